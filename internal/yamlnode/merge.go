package yamlnode

import "slices"

// Merge lays entries over the map. Where it has the key, combine gives the
// result; otherwise old is absent. An absent result leaves the key out.
func (t Tree) Merge(entries []Tree, combine func(old, over Tree) Tree) Tree {
	merged := slices.Clone(t.Entries())
	index := make(map[string]int, len(merged))
	for i, entry := range merged {
		index[entry.Name()] = i
	}
	for _, over := range entries {
		if i, found := index[over.Name()]; found {
			merged[i] = combine(merged[i], over)
		} else {
			merged = append(merged, combine(Tree{}, over))
		}
	}
	return t.WithEntries(slices.DeleteFunc(merged, isAbsent))
}

// Overlay lays over on t at every depth. Maps merge by key, and a null changes
// nothing. A value tagged !reset removes the old one and is itself left out, even
// where t is absent; one tagged !override replaces it whole. For any other two
// values, of which at most one is a map, combine gives the result.
func (t Tree) Overlay(over Tree, combine func(old, over Tree) Tree) Tree {
	switch {
	case over.Node.Tag() == "!reset":
		return Tree{}
	case over.Node.Tag() == "!override" || t.IsNull() && over.Exists():
		return withoutResets(over)
	case over.IsNull():
		return t
	case t.IsMap() && over.IsMap():
		return t.Merge(over.Entries(), func(old, over Tree) Tree { return old.Overlay(over, combine) })
	}
	return combine(t, withoutResets(over))
}

func withoutResets(t Tree) Tree {
	if t.Node.Tag() == "!reset" {
		return Tree{}
	}
	return t.MapChildren(withoutResets)
}
