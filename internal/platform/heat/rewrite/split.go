package rewrite

import (
	"slices"
	"strings"

	"github.com/berth-planner/berth/internal/platform/heat/hot"
	"github.com/berth-planner/berth/internal/platform/heat/misuse"
	"github.com/berth-planner/berth/internal/yamlnode"
)

// splitter divides a property that looks something up by the index. The parent
// template still works out what is looked in, and passes it among values; the
// wrapper, which knows its member's name, does the looking.
type splitter struct {
	member    *hot.Resource
	instances []*hot.Resource
	template  *hot.Template
	tokens    []string // the index variables in force, outermost first

	values    yamlnode.Node
	usesIndex bool
	name      string // of the property being divided
	// guards wrap a value in the ifs that it stood under, so that the parent evaluates no more than before.
	guards []func(yamlnode.Node) yamlnode.Node
}

func newSplitter(member *hot.Resource, instances []*hot.Resource) *splitter {
	s := &splitter{member: member, instances: instances, template: member.Stack.Template, values: yamlnode.NewMap()}
	for _, outer := range memberships(member) {
		s.tokens = append(s.tokens, outer.Group.IndexVariable())
	}
	return s
}

func (s *splitter) mentionsIndex(node yamlnode.Node) bool {
	return slices.ContainsFunc(s.tokens, func(token string) bool { return hot.Mentions(node, token) })
}

func (s *splitter) looksUp(node yamlnode.Node) bool {
	return slices.ContainsFunc(s.tokens, func(token string) bool { return len(s.template.Lookups(node, token)) > 0 })
}

func (s *splitter) isLookup(node yamlnode.Node) bool {
	return slices.ContainsFunc(s.tokens, func(token string) bool { return s.template.IsLookup(node, token) })
}

// property gives a property's value as the wrapper writes it.
func (s *splitter) property(pair yamlnode.Pair) yamlnode.Node {
	s.name = pair.Name()
	return s.inWrapper(pair.Value)
}

func (s *splitter) inWrapper(node yamlnode.Node) yamlnode.Node {
	return transform(node, func(part yamlnode.Node) (changed yamlnode.Node) {
		function, args := s.template.Function(part)
		switch {
		case s.isLookup(part):
			changed = s.lookup(part)
		case function == "if" && len(args.Items()) > 1 && s.looksUp(part):
			changed = s.choice(args.Items())
		case part.IsScalar() && part.Text() == s.member.Group.IndexVariable():
			changed = s.index()
		case part.IsScalar() && s.mentionsIndex(part), function != "" && !s.looksUp(part):
			return s.pass(part)
		default:
			return changed
		}
		return changed.WithComments(part)
	})
}

func (s *splitter) index() yamlnode.Node {
	s.usesIndex = true
	return getParam(misuse.IndexParameter)
}

// pass has the parent work out a value, and gives the wrapper's way to a path within it.
func (s *splitter) pass(value yamlnode.Node, path ...yamlnode.Node) yamlnode.Node {
	for _, guard := range slices.Backward(s.guards) {
		value = guard(value)
	}
	key := freeName(s.name, func(name string) bool { return s.values.Get(name).Exists() })
	s.values.Add(key, value.Clone())
	return getParam(valuesParameter, append([]yamlnode.Node{yamlnode.String(key)}, path...)...)
}

// choice passes the outcome of a condition, which the wrapper does not have.
func (s *splitter) choice(args []yamlnode.Node) yamlnode.Node {
	condition, taken, null := args[0], yamlnode.String("taken"), yamlnode.Plain("null")
	mended := []yamlnode.Node{hot.NewCall("equals", s.pass(hot.NewCall("if", condition, taken, yamlnode.String("passed over"))), taken)}
	for i, branch := range args[1:] {
		s.guards = append(s.guards, func(value yamlnode.Node) yamlnode.Node {
			if i == 0 {
				return hot.NewCall("if", condition, value, null)
			}
			return hot.NewCall("if", condition, null, value)
		})
		mended = append(mended, s.inWrapper(branch))
		s.guards = s.guards[:len(s.guards)-1]
	}
	return hot.NewCall("if", mended...)
}

func (s *splitter) lookup(node yamlnode.Node) yamlnode.Node {
	function, args := s.template.Function(node)
	items := args.Items()
	if function == "get_attr" {
		if mended := s.memberLookup(node); mended.Exists() {
			return mended
		}
	}
	// The arguments before the first with the index say what is looked in.
	first, fewest := slices.IndexFunc(items, s.mentionsIndex), map[string]int{"get_param": 1, "get_attr": 2}
	switch {
	case function == "str_split":
		return hot.NewCall(function, s.inWrapper(items[0]), s.inWrapper(items[1]), s.inWrapper(items[2]))
	case function == "Fn::Select":
		return hot.NewCall(function, s.inWrapper(items[0]), s.inWrapper(items[1]))
	case fewest[function] == 0 || first < fewest[function]:
		return s.unrolled(node)
	}
	path := slices.Clone(items[first:])
	for i := range path {
		path[i] = s.inWrapper(path[i])
	}
	return s.pass(hot.NewCall(function, items[:first]...), path...)
}

// memberLookup asks another group for its members by name, which outlasts a removal.
func (s *splitter) memberLookup(node yamlnode.Node) yamlnode.Node {
	_, args := s.member.Stack.Expr(node).Function()
	for _, token := range s.tokens {
		group, path := s.member.Stack.MemberLookup(args, token)
		if group == nil {
			continue
		}
		asked := []yamlnode.Node{args[0].Node, yamlnode.String("attributes")}
		if len(path) == 0 {
			asked[1] = yamlnode.String("refs_map")
		}
		within := []yamlnode.Node{s.inWrapper(yamlnode.String(token))}
		for _, step := range path {
			written := step.Node
			if !written.Exists() {
				written = yamlnode.String(step.Text())
			}
			if len(within) > 1 || s.mentionsIndex(written) {
				within = append(within, s.inWrapper(written))
			} else {
				asked = append(asked, written)
			}
		}
		return s.pass(hot.NewCall("get_attr", asked...), within...)
	}
	return yamlnode.Node{}
}

// unrolled writes a lookup out once for each member. That is the only way when
// the index is part of the name of a parameter or a resource.
func (s *splitter) unrolled(node yamlnode.Node) yamlnode.Node {
	table, seen := yamlnode.NewMap(), map[string]bool{}
	for _, instance := range s.instances {
		key := memberKey(instance)
		if seen[key] {
			continue
		}
		seen[key] = true
		table.Add(key, transform(node, func(part yamlnode.Node) (changed yamlnode.Node) {
			text := part.Text()
			for i, member := range memberships(instance) {
				text = strings.ReplaceAll(text, s.tokens[i], member.Name)
			}
			if text != part.Text() {
				changed = yamlnode.String(text)
			}
			return changed
		}))
	}
	return s.pass(table, s.inWrapper(yamlnode.String(strings.Join(s.tokens, "."))))
}

// memberKey joins the names that r has in the groups of its own template.
func memberKey(r *hot.Resource) string {
	var names []string
	for _, member := range memberships(r) {
		names = append(names, member.Name)
	}
	return strings.Join(names, ".")
}
