package misuse

import (
	"slices"
	"strings"

	"github.com/berth-planner/berth/internal/platform/heat/hot"
	"github.com/berth-planner/berth/internal/yamlnode"
)

// IndexParameter is the parameter in which a mended template gets its member's name.
const IndexParameter = "berth_index"

type lookupKey struct {
	properties yamlnode.Node
	token      string
}

// checkGroup examines the definition of a ResourceGroup's members.
func (f *Findings) checkGroup(group *hot.Resource) {
	member := group.Sample()
	if member == nil {
		return
	}
	if token := group.IndexVariable(); group.IndexIsTaken() && hot.Mentions(member.Properties().Node, token) {
		f.warn(group.At, "index-taken", false, "the outer group replaces %s before this one can, so all its members get the same value; give it another index_var", token)
	}
	if member.Type == hot.ResourceGroup && member.Sample() != nil && member.Sample().Definition.IsWrittenMap() {
		// The innermost definition is the one to mend.
		for _, property := range []string{"count", "removal_policies"} {
			f.warnOfLookups(member, member.Properties().Get(property).Node, false)
		}
		return
	}
	mendable := member.IsWritten()
	if f.warnOfLookups(member, member.Properties().Node, mendable) && mendable {
		f.Lookups = append(f.Lookups, member)
	}
	f.checkIndexedReads(group, member)
}

// warnOfLookups reports whether part of a member's definition has lookups by the index of any group around it.
func (f *Findings) warnOfLookups(member *hot.Resource, part yamlnode.Node, mendable bool) (found bool) {
	for group := member.Group; group != nil; group = group.Group {
		if group.Type != hot.ResourceGroup || group.IndexIsTaken() {
			continue
		}
		key := lookupKey{part, group.IndexVariable()}
		if _, ok := f.lookups[key]; !ok {
			f.lookups[key] = member.Stack.Template.Lookups(part, key.token)
		}
		for _, node := range f.lookups[key] {
			found = true
			name, args := member.Stack.Expr(node).Function()
			why := "it looks for the text " + key.token + " itself"
			if other, _ := member.Stack.MemberLookup(args, key.token); name == "get_attr" && other != nil {
				why = "it cannot pick a member of " + other.Name
				f.pairs = append(f.pairs, pair{group, other, node.Pos()})
			}
			if f.isNew(node) {
				hot.Scalars(node, "", func(_ string, scalar yamlnode.Node) { f.examined[scalar] = true })
				f.warn(mention(node, key.token).Pos(), "index-lookup", mendable,
					"Heat works out %s once for the whole group, before it replaces %s, so %s; the lookup belongs in a nested template", name, key.token, why)
			}
		}
	}
	return found
}

// mention is the first scalar of a node that holds a token.
func mention(node yamlnode.Node, token string) (first yamlnode.Node) {
	hot.Scalars(node, "", func(_ string, scalar yamlnode.Node) {
		if !first.Exists() && strings.Contains(scalar.Text(), token) {
			first = scalar
		}
	})
	return first
}

// checkStrayLookups finds lookups by an index where no group ever fills one in.
func (f *Findings) checkStrayLookups(resources []*hot.Resource) {
	users := map[*hot.Template][]*hot.Resource{}
	for _, r := range resources {
		users[r.Template] = append(users[r.Template], r)
	}
	for _, template := range f.tree.Templates {
		stack, members, token := f.tree.Root, users[template], hot.DefaultIndex
		if len(members) > 0 && members[0].Nested() != nil {
			stack = members[0].Nested()
		}
		ofGroups := len(members) > 0 && !slices.ContainsFunc(members, func(r *hot.Resource) bool {
			return r.Group == nil || r.Group.Type != hot.ResourceGroup || r.Group.IndexIsTaken() || !r.IsWritten()
		})
		if ofGroups {
			token = members[0].Group.IndexVariable()
		}
		mended := false
		for _, call := range template.Calls {
			if !template.IsLookup(call.Node, token) || f.examined[mention(call.Node, token)] || stack.Template == template && !stack.Counts(call) {
				continue
			}
			mendable := ofGroups && call.Name == "get_param" && !call.InGroup
			if mendable {
				f.passIndex(template, call.Args, token)
				mended = true
			}
			if scalar := mention(call.Node, token); f.isNew(scalar) {
				f.warn(scalar.Pos(), "index-lookup", mendable, "Heat replaces %s only in the properties that a ResourceGroup's resource_def itself holds, so this %s looks for that very text",
					token, call.Name)
			}
		}
		if mended {
			f.Indexed = append(f.Indexed, members...)
		}
	}
}

// passIndex makes the arguments of a lookup take the index from IndexParameter.
func (f *Findings) passIndex(template *hot.Template, args yamlnode.Node, token string) {
	hot.Scalars(args, "", func(_ string, scalar yamlnode.Node) {
		if !strings.Contains(scalar.Text(), token) {
			return
		}
		index := hot.NewCall("get_param", yamlnode.String(IndexParameter))
		if scalar.Text() != token {
			index = hot.NewCall("str_replace", yamlnode.NewMap().Add("template", yamlnode.String(scalar.Text())).Add("params", yamlnode.NewMap().Add(token, index)))
		}
		f.replace(template, scalar, index.WithComments(scalar))
	})
}
