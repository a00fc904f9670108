package misuse

import (
	"slices"

	"github.com/berth-planner/berth/internal/phrase"
	"github.com/berth-planner/berth/internal/platform/heat/hot"
	"github.com/berth-planner/berth/internal/yamlnode"
	"github.com/berth-planner/berth/model"
)

// pair is a group whose members each look up the member of their name in another.
type pair struct {
	group, other *hot.Resource
	at           model.Position
}

// Partners gives, for each group, those that must have the same members.
func (f *Findings) Partners() map[*hot.Resource][]*hot.Resource {
	partners := map[*hot.Resource][]*hot.Resource{}
	for _, p := range f.pairs {
		partners[p.group], partners[p.other] = append(partners[p.group], p.other), append(partners[p.other], p.group)
	}
	return partners
}

func (f *Findings) checkPair(p pair) {
	if !p.group.HasKnownMembers() || !p.other.HasKnownMembers() || !f.isNew([2]*hot.Resource{p.group, p.other}) {
		return
	}
	if own, others := memberNames(p.group), memberNames(p.other); !slices.Equal(own, others) {
		f.warn(p.at, "unpaired-groups", false, "%s pairs up with %s by member name, but has %s against %s; give both the same count and removal_policies",
			p.group.Application, p.other.Application, describeMembers(own), describeMembers(others))
	}
}

func memberNames(group *hot.Resource) []string {
	var names []string
	for _, member := range group.Members() {
		names = append(names, member.Name)
	}
	return names
}

func describeMembers(names []string) string {
	const mostNamed = 8
	if len(names) == 0 {
		return "no members"
	}
	return phrase.Count(len(names), "member") + " (" + phrase.List(names, mostNamed) + ")"
}

// indexedRead is a get_param in a nested template with another parameter in its path.
type indexedRead struct {
	call *hot.Call
	// table is the path before that parameter, and index the parameter.
	table []yamlnode.Node
	index string
}

func (f *Findings) indexedReads(template *hot.Template) []indexedRead {
	reads, ok := f.indexed[template]
	if ok {
		return reads
	}
	for _, call := range template.Calls {
		items := call.Args.Items()
		i := slices.IndexFunc(items, func(item yamlnode.Node) bool { return !item.IsScalar() })
		if call.Name == "get_param" && i > 0 && items[i].Get("get_param").IsScalar() {
			reads = append(reads, indexedRead{call, items[:i], items[i].Get("get_param").Text()})
		}
	}
	f.indexed[template] = reads
	return reads
}

// checkIndexedReads examines the form that works: a member's template that gets
// the index and something of every member of another group.
func (f *Findings) checkIndexedReads(group, member *hot.Resource) {
	if member.Template == nil {
		return
	}
	if nested := member.Nested(); nested != nil && nested.Resource(hot.Wrapped) != nil {
		f.checkIndexedReads(group, nested.Resource(hot.Wrapped))
	}
	reads := f.indexedReads(member.Template)
	for _, read := range reads {
		table := member.Properties()
		for _, key := range read.table {
			table = table.Get(key.Text())
		}
		other := groupOf(table.Origin())
		if other == nil || other.Type != hot.ResourceGroup || !isIndex(member.Properties().Get(read.index), group) {
			continue
		}
		f.pairs = append(f.pairs, pair{group, other, table.At})
		named := member.Template.ParameterType(read.index) == "string"
		if _, keyed := byName(table); keyed.Exists() {
			parameter := read.table[0].Text()
			mendable := named && member.Template.ParameterType(parameter) == "json" && onlyReadBy(member.Template, parameter, read.index, reads)
			if mendable {
				f.replace(table.Stack.Template, table.Node.Get("get_attr"), keyed)
			}
			f.warn(table.At, "positional-lookup", mendable, "%s picks from this list by member name, which is right only until a member of %s is removed; pass its %s as a json parameter, and the index as a string",
				member.Type, other.Name, keyed.Items()[1].Text())
		} else if _, keyed := byName(table.Origin()); !named && !keyed.Exists() {
			f.warn(read.call.Node.Pos(), "index-type", false, "members' names are text, so parameter %s must have the type string; as a number it matches none, and get_param gives \"\"", read.index)
		}
	}
}

// isIndex reports whether a property is a group's index variable, perhaps by way of a wrapper.
func isIndex(property *hot.Expr, group *hot.Resource) bool {
	return property.Node.Text() == group.IndexVariable() || property.Origin().Node.Text() == group.IndexVariable()
}

// onlyReadBy reports whether every use of a parameter picks from it by the index.
func onlyReadBy(template *hot.Template, parameter, index string, reads []indexedRead) bool {
	return !slices.ContainsFunc(template.Calls, func(call *hot.Call) bool {
		return call.Name == "get_param" && call.Target() == parameter &&
			!slices.ContainsFunc(reads, func(read indexedRead) bool { return read.call == call && read.index == index })
	})
}
