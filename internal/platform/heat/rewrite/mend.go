package rewrite

import (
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

func removalPolicy(names []string) yamlnode.Node {
	list := yamlnode.NewList().Flow()
	for _, name := range names {
		list.Append(yamlnode.String(name))
	}
	return yamlnode.NewMap().Add("resource_list", list)
}
