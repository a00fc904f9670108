package rewrite

import (
	"strconv"

	"github.com/berth-planner/berth/internal/platform/heat/hot"
	"github.com/berth-planner/berth/internal/platform/heat/misuse"
	"github.com/berth-planner/berth/internal/yamlnode"
)

const indexDescription = "The name of this member of its group."

// mend makes the edits that need no new template.
func (w *workspace) mend() {
	found := misuse.Find(w.tree)
	w.replace(found.Replacements)
	for template, server := range found.Unexported {
		w.editable(template).Edit("outputs").Add(hot.StackID, output(hot.NewCall("get_resource", yamlnode.String(server))))
	}
	done := map[definitionSite]bool{}
	for _, member := range found.Indexed {
		w.declare(member.Template, misuse.IndexParameter, "string", indexDescription)
		if !done[siteOf(member)] && isEditable(member) {
			done[siteOf(member)] = true
			w.properties(member).Set(misuse.IndexParameter, yamlnode.String(member.Group.IndexVariable()))
		}
	}
	for _, r := range w.tree.Resources {
		if names := w.config.Removals[r.Path]; r.Type == hot.ResourceGroup && len(names) > 0 {
			w.retire(r, names)
		}
	}
}

// retire adds names to a group's removal_policies.
func (w *workspace) retire(group *hot.Resource, names []string) {
	if !isEditable(group) || len(w.instances[siteOf(group)]) > 1 {
		w.diags.Errorf(group.At, "cannot-rewrite", "--retire cannot be written for %s alone, as its definition is computed or makes other groups too; pass it removal_policies as a parameter", group.Path)
		return
	}
	properties := w.properties(group)
	switch written := properties.Get("removal_policies"); {
	case written.IsList():
		properties.Edit("removal_policies").Append(removalPolicy(names))
	case !written.IsNull() && group.Stack.Template.Has("list_concat"):
		properties.Set("removal_policies", hot.NewCall("list_concat", written, yamlnode.NewList(removalPolicy(names))))
	default:
		if !written.IsNull() {
			w.diags.Warnf(group.At, "written-out", "the removal_policies of %s are now written out, as this template's version cannot add to a computed list", group.Application)
		}
		properties.Set("removal_policies", yamlnode.NewList(removalPolicy(group.Removed())))
	}
}

// leaveOut lowers the count of each group by its members that wait for room, and
// those of the groups that pair up with it. That serves only if they are its last.
func (w *workspace) leaveOut(pending map[string]bool) {
	if len(pending) == 0 {
		return
	}
	waiting, counts := map[*hot.Resource]bool{}, map[*hot.Resource]int{}
	for _, r := range w.tree.Resources {
		if member := r.InnermostMember(); r.Type == hot.Server && pending[r.Unit()] && member != nil && !waiting[member] {
			waiting[member] = true
			counts[member.Group]++
		}
	}
	partners := misuse.Find(w.tree).Partners()
	for _, group := range w.tree.Resources {
		fewer := counts[group]
		for _, partner := range partners[group] {
			fewer = max(fewer, counts[partner])
		}
		if fewer > 0 && group.Type == hot.ResourceGroup && isEditable(group) {
			count := strconv.Itoa(max(0, len(group.Members())-fewer))
			w.properties(group).Set("count", yamlnode.Plain(count))
			w.diags.Warnf(group.At, "written-out", "the count of %s is written as %s, for the members that have room; raise it again when the rest do", group.Application, count)
		}
	}
}

func removalPolicy(names []string) yamlnode.Node {
	list := yamlnode.NewList().Flow()
	for _, name := range names {
		list.Append(yamlnode.String(name))
	}
	return yamlnode.NewMap().Add("resource_list", list)
}
