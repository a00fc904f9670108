package hot

import (
	"slices"
	"strings"

	"github.com/berth-planner/berth/internal/yamlnode"
)

// DefaultIndex is a group's index variable unless it sets index_var.
const DefaultIndex = "%index%"

// IsLookup reports whether a node is a function that needs the value of an
// index variable. Heat runs functions before it fills that in, so they fail.
func (t *Template) IsLookup(node yamlnode.Node, token string) bool {
	name, args := t.Function(node)
	switch items := args.Items(); name {
	case "get_param", "get_attr", "get_resource", "Ref":
		return Mentions(args, token)
	case "str_split":
		return len(items) == 3 && Mentions(items[2], token)
	case "Fn::Select":
		return len(items) == 2 && Mentions(items[0], token)
	}
	return false
}

// Lookups are the outermost lookups by an index variable within a node.
func (t *Template) Lookups(node yamlnode.Node, token string) []yamlnode.Node {
	if t.IsLookup(node, token) {
		return []yamlnode.Node{node}
	}
	var found []yamlnode.Node
	for _, item := range node.Items() {
		found = append(found, t.Lookups(item, token)...)
	}
	for _, pair := range node.Pairs() {
		found = append(found, t.Lookups(pair.Value, token)...)
	}
	return found
}

// MemberLookup reads the arguments of a get_attr as an attempt to reach the
// member of a ResourceGroup that token names. It gives the group, or nil, and
// the path within the member, which is empty for its ID.
func (s *Stack) MemberLookup(args []*Expr, token string) (group *Resource, path []*Expr) {
	if len(args) < 2 {
		return nil, nil
	}
	if group = s.Resource(args[0].Text()); group == nil || group.Type != ResourceGroup {
		return nil, nil
	}
	found := 0
	for _, arg := range args[1:] {
		if !Mentions(arg.Node, token) {
			path = append(path, arg)
			continue
		}
		for part := range strings.SplitSeq(arg.Text(), ".") {
			if part == token {
				found++
			} else if path = append(path, Constant(part, arg.At)); part == "" || strings.Contains(part, token) {
				return nil, nil
			}
		}
	}
	if found != 1 {
		return nil, nil
	}
	if len(path) > 0 && slices.Contains([]string{"resource", "attributes", "refs", "refs_map"}, path[0].Text()) {
		path = path[1:]
	}
	if len(path) > 1 && path[0].Text() == "resource" { // a resource of the member's template: one dotted name
		name, rest := "resource."+path[1].Text(), path[2:]
		if len(rest) > 0 && !rest[0].Node.Exists() {
			name, rest = name+"."+rest[0].Text(), rest[1:]
		}
		path = append([]*Expr{Constant(name, path[0].At)}, rest...)
	}
	return group, path
}

// IsGroupAttribute reports whether a ResourceGroup answers for an attribute itself, and not through its members.
func IsGroupAttribute(name string) bool {
	return slices.Contains([]string{"refs", "refs_map", "attributes", "removed_rsrc_list"}, name) || strings.HasPrefix(name, "resource.")
}

// NewCall makes a call of a function, to be written on one line.
func NewCall(function string, args ...yamlnode.Node) yamlnode.Node {
	if len(args) == 1 {
		return yamlnode.NewMap().Add(function, args[0]).Flow()
	}
	return yamlnode.NewMap().Add(function, yamlnode.NewList(args...)).Flow()
}
