package rewrite

import (
	"regexp"
	"strings"

	"github.com/berth-planner/berth/internal/platform/heat/hot"
	"github.com/berth-planner/berth/internal/yamlnode"
)

// exports are the outputs by which a wrapper passes for what it wraps.
func (w *workspace) exports(member *hot.Resource) yamlnode.Node {
	wrapped := yamlnode.String(hot.Wrapped)
	outputs := yamlnode.NewMap().Add(hot.StackID, output(hot.NewCall("get_resource", wrapped)))
	export := func(attribute string) {
		if attribute != "" && !outputs.Get(attribute).Exists() {
			outputs.Add(attribute, output(hot.NewCall("get_attr", wrapped, yamlnode.String(attribute))))
		}
	}
	if member.Template != nil {
		for _, pair := range member.Template.Source.Root().Get("outputs").Pairs() {
			export(pair.Name())
		}
		return outputs
	}
	at := siteOf(member)
	for _, r := range w.instances[definitionSite{at.template, at.name, 0}] {
		// The group is asked by name in its own stack, and as resource.NAME in those above.
		for route := []string{at.name}; r != nil; r = r.Stack.Parent {
			for _, call := range r.Stack.Template.Calls {
				if call.Name == "get_attr" && call.Target() == route[0] {
					export(attributeAsked(r.Stack, call, route))
				}
			}
			if r.Stack.Parent != nil {
				route = append([]string{siteOf(r.Stack.Parent).name}, route...)
			}
		}
	}
	return outputs
}

// attributeAsked gives the attribute that a get_attr asks of the members of the
// group at the end of a route of resource names, or "".
func attributeAsked(stack *hot.Stack, call *hot.Call, route []string) string {
	route = route[1:]
	items := call.Args.Items()
	for i := 1; i < len(items); i++ {
		for word := range strings.SplitSeq(stack.Expr(items[i]).Text(), ".") {
			switch {
			case word == "resource" || word == "attributes" || !attributeName.MatchString(word) || stack.Template.HoldsIndex(call, word):
			case len(route) > 0 && word == route[0]:
				route = route[1:]
			case len(route) > 0 || hot.IsGroupAttribute(word):
				return ""
			default:
				return word
			}
		}
	}
	return ""
}

var attributeName = regexp.MustCompile(`^[A-Za-z]`)

// reachThroughWrappers mends each get_attr that reaches into a member's template
// by resource.NAME, which a wrapper has put one level further down.
func (w *workspace) reachThroughWrappers() {
	const through = "resource." + hot.Wrapped + "."
	replacements := map[*hot.Template]map[yamlnode.Node]yamlnode.Node{}
	for at, instances := range w.instances {
		wrapper := instances[0].Nested()
		if at.depth == 0 || wrapper == nil || wrapper.Resource(hot.Wrapped) == nil || wrapper.Resource(hot.Wrapped).Template == nil {
			continue
		}
		for _, call := range at.template.Calls {
			if call.Name != "get_attr" || call.Target() != at.name {
				continue
			}
			for _, arg := range call.Args.Items() {
				if found := innerResource.FindStringIndex(arg.Text()); found != nil && !strings.Contains(arg.Text(), through) {
					if replacements[at.template] == nil {
						replacements[at.template] = map[yamlnode.Node]yamlnode.Node{}
					}
					replacements[at.template][arg] = arg.WithText(arg.Text()[:found[0]] + through + arg.Text()[found[0]:])
				}
			}
		}
	}
	w.replace(replacements)
}

// innerResource tells a resource from a member, whose name is a number.
var innerResource = regexp.MustCompile(`\bresource\.\D`)
