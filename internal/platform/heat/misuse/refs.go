package misuse

import (
	"slices"
	"strings"

	"github.com/berth-planner/berth/internal/platform/heat/hot"
	"github.com/berth-planner/berth/internal/platform/heat/value"
	"github.com/berth-planner/berth/internal/yamlnode"
)

// checkServers examines the properties that must hold the IDs of servers.
func (f *Findings) checkServers(r *hot.Resource) {
	switch strings.TrimPrefix(r.Type, "OS::Heat::") {
	case "SoftwareDeploymentGroup", "SoftwareDeployments", "StructuredDeploymentGroup", "StructuredDeployments":
		f.checkIsMap(r, r.Property("servers"))
		f.checkIDs(r.Property("servers"))
	case "SoftwareDeployment", "StructuredDeployment":
		f.checkIDs(r.Property("server"))
	case hot.Server:
		f.checkIDs(r.Property("scheduler_hints").Get("same_host"))
		f.checkIDs(r.Property("scheduler_hints").Get("different_host"))
	}
}

func (f *Findings) checkIsMap(r *hot.Resource, servers *hot.Expr) {
	const why = "the servers of %s must be a map, whose keys name the deployments; "
	origin := servers.Origin()
	if group, keyed := byName(origin); keyed.Exists() {
		mendable := passedAsMap(servers)
		if mendable {
			f.replace(origin.Stack.Template, origin.Node.Get("get_attr"), keyed)
		}
		f.warn(origin.Node.Pos(), "refs-list", mendable, why+"this is a list, and Heat finds that out only while creating the stack: ask %s for its %s",
			r.Application, group.Name, keyed.Items()[1].Text())
		return
	}
	switch v := servers.Value().(type) {
	case *value.List:
		f.warn(servers.At, "refs-list", false, why+"this is a list: write NAME: ID for each server, or use a group's refs_map", r.Application)
	case *value.Unknown:
		if v.Cause == value.Mistake && v.Code == "bad-value" {
			f.warn(v.At, "refs-list", false, why+"%s", r.Application, v.Text)
		}
	}
}

// byName takes a get_attr that lists something of each member of a group. It
// gives the group, and the arguments that ask for the same by members' names.
func byName(e *hot.Expr) (group *hot.Resource, keyed yamlnode.Node) {
	if group = groupOf(e); group == nil {
		return nil, keyed
	}
	_, args := e.Function()
	written, attribute := e.Node.Get("get_attr"), args[1].Text()
	items := written.Items()
	switch {
	case attribute == "refs" && len(items) == 2:
		items[1] = items[1].WithText("refs_map")
	case attribute == "outputs_list" && group.Type == hot.ScalingGroup:
		items[1] = items[1].WithText("outputs")
	case group.Type == hot.ResourceGroup && attribute != "" && !hot.IsGroupAttribute(attribute):
		items = slices.Insert(items, 1, yamlnode.String("attributes"))
	default:
		return group, keyed
	}
	return group, written.WithItems(items)
}

// groupOf gives the group with named members that a get_attr asks about, or nil.
func groupOf(e *hot.Expr) *hot.Resource {
	if name, args := e.Function(); name == "get_attr" && len(args) > 1 {
		if group := e.Stack.Resource(args[0].Text()); group != nil && (group.Type == hot.ResourceGroup || group.Type == hot.ScalingGroup) {
			return group
		}
	}
	return nil
}

// passedAsMap reports whether every parameter that a value comes through could
// take a map instead, without upsetting another use of it.
func passedAsMap(e *hot.Expr) bool {
	for ; e.Source() != nil; e = e.Source() {
		name, args := e.Function()
		if name != "get_param" || len(args) > 1 {
			continue
		}
		template, parameter := e.Stack.Template, args[0].Text()
		otherUse := func(call *hot.Call) bool {
			return call.Name == name && call.Target() == parameter && call.Node != e.Node && call.Key != "servers"
		}
		if template.ParameterType(parameter) != "json" || slices.ContainsFunc(template.Calls, otherUse) {
			return false
		}
	}
	return true
}

// checkIDs finds nested stacks that stand where their servers were meant.
func (f *Findings) checkIDs(property *hot.Expr) {
	type use struct{ at, value any }
	if property.Value() == nil || !f.isNew(use{property.At, property.Value()}) {
		return
	}
	ids := []any{property.Value()}
	switch v := property.Value().(type) {
	case *value.List:
		ids = v.Items
	case *value.Map:
		for _, key := range v.Keys {
			ids = append(ids, v.Get(key))
		}
	}
	for _, id := range ids {
		nested := f.tree.ByID(id)
		if nested == nil || nested.Template == nil || !f.isNew(use{property.At, nested.Template}) {
			continue
		}
		server, name := nested.LoneServer(), "SERVER"
		mendable := server != nil && !nested.Template.Source.Root().Get("outputs", hot.StackID).Exists()
		if mendable {
			name, f.Unexported[nested.Template] = server.Name, server.Name
		}
		f.warn(property.At, "no-stack-id", mendable, "%s yields the ID of a nested stack here, not of a server, because %s does not output %s: {value: {get_resource: %s}}",
			nested.Application, nested.Type, hot.StackID, name)
	}
}
