package compose

import (
	"cmp"
	"slices"
	"strings"

	"github.com/berth-planner/berth/internal/yamlnode"
)

var (
	// pairKeys take a map or a list of KEY=VALUE, and nameKeys a map or a list of its keys.
	pairKeys = []string{"labels", "environment", "sysctls", "extra_hosts", "args", "annotations"}
	nameKeys = []string{"depends_on", "networks"}
	// listOrTextKeys take a list, or its only item.
	listOrTextKeys = []string{"env_file", "dns", "dns_search", "tmpfs"}
	// wholeKeys are lists that an override replaces.
	wholeKeys = []string{"command", "entrypoint", "test"}
)

// overlay lays over on base: maps by key, lists appended, scalars replaced.
func overlay(base, over yamlnode.Tree) yamlnode.Tree { return base.Overlay(over, combine) }

func combine(base, over yamlnode.Tree) yamlnode.Tree {
	switch name := over.Name(); {
	case slices.Contains(pairKeys, name):
		base, over = asList(base), asList(over)
	case slices.Contains(listOrTextKeys, name):
		base, over = base.WithItems(oneOrMore(base)), over.WithItems(oneOrMore(over))
	case slices.Contains(nameKeys, name) && base.IsMap() != over.IsMap():
		return overlay(asMap(base), asMap(over))
	}
	if !base.IsList() || !over.IsList() || slices.Contains(wholeKeys, over.Name()) {
		return over
	}
	items, index := []yamlnode.Tree{}, map[string]int{}
	for _, item := range slices.Concat(base.Items(), over.Items()) {
		key := itemKey(over.Name(), item)
		if at, known := index[key]; known && key != "" {
			items[at] = item
		} else {
			index[key], items = len(items), append(items, item)
		}
	}
	return base.WithItems(items)
}

// itemKey is equal for the items of a list that replace each other, and "" for one that replaces none.
func itemKey(list string, item yamlnode.Tree) string {
	switch list {
	case "labels", "environment", "sysctls":
		if name, _, _ := strings.Cut(item.Text(), "="); !isEnvironmentRule(name) {
			return name
		}
	case "volumes":
		return parseMount(item).target
	case "secrets", "configs":
		return cmp.Or(item.Get("target").Word(), item.Get("source").Word(), item.Word())
	}
	return item.Text()
}

func isReset(t yamlnode.Tree) bool { return t.Node.Tag() == "!reset" }

func withoutResets(t yamlnode.Tree) yamlnode.Tree { return overlay(yamlnode.Tree{}, t) }

// onlyResets keeps of a map what it takes away from an earlier one.
func onlyResets(t yamlnode.Tree) yamlnode.Tree {
	if tag := t.Node.Tag(); tag == "!reset" || tag == "!override" {
		return t
	} else if !t.IsMap() {
		return yamlnode.Tree{}
	}
	return t.MapChildren(onlyResets)
}

// oneOrMore gives a list's items, or a lone value as one.
func oneOrMore(t yamlnode.Tree) []yamlnode.Tree {
	if t.IsNull() || t.IsList() {
		return t.Items()
	}
	t.Key = yamlnode.Node{}
	return []yamlnode.Tree{t}
}

// pairsOf reads labels or an environment, from a map or a list of KEY=VALUE. The
// last of a key wins.
func pairsOf(t yamlnode.Tree) []yamlnode.Tree {
	if !t.IsList() {
		return t.Entries()
	}
	var pairs []yamlnode.Tree
	index := map[string]int{}
	for _, item := range t.Items() {
		name, text, _ := strings.Cut(item.Text(), "=")
		pair := item.WithText(text)
		pair.Key = item.Node.WithText(name)
		if at, known := index[name]; known {
			pairs[at] = pair
		} else if item.IsScalar() {
			index[name], pairs = len(pairs), append(pairs, pair)
		}
	}
	return pairs
}

// asList turns a map into a list of KEY=VALUE.
func asList(t yamlnode.Tree) yamlnode.Tree {
	if !t.IsMap() {
		return t
	}
	var items []yamlnode.Tree
	for _, entry := range t.Entries() {
		written, text := entry.Name(), entry.Name()
		if !entry.IsNull() {
			written, text = written+"="+entry.Node.Text(), text+"="+entry.Text()
		}
		entry.Key, entry.Node = yamlnode.Node{}, entry.Node.WithText(written)
		items = append(items, entry.WithText(text))
	}
	return t.WithItems(items)
}

// asMap turns a list of names into a map with those keys.
func asMap(t yamlnode.Tree) yamlnode.Tree {
	if !t.IsList() {
		return t
	}
	var entries []yamlnode.Tree
	for _, item := range t.Items() {
		entries = append(entries, yamlnode.Tree{Key: item.Node.WithText(item.Text()), Node: yamlnode.NewMap()})
	}
	return t.WithEntries(entries)
}
