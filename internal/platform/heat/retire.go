package heat

import (
	"maps"
	"slices"
	"strings"

	"github.com/berth-planner/berth/internal/diag"
	"github.com/berth-planner/berth/internal/platform"
	"github.com/berth-planner/berth/internal/platform/heat/hot"
	"github.com/berth-planner/berth/internal/platform/heat/misuse"
	"github.com/berth-planner/berth/internal/platform/heat/nova"
	"github.com/berth-planner/berth/model"
)

var nowhere model.Position

func checkRetiredStacks(in *platform.Input) {
	for _, unit := range in.Retire {
		if len(in.Stacks) > 0 && !slices.ContainsFunc(in.Stacks, func(stack string) bool { return strings.HasPrefix(unit, nova.Prefix(stack)) }) {
			in.Diags.Errorf(nowhere, "usage", "--retire %s: with --stack, a unit is named STACK/APPLICATION/KEY", unit)
		}
	}
}

// removals turns --retire into names for removal_policies, by the path of each
// group. Groups that pair up with one lose the same member, so they stay paired.
func removals(config hot.Config, retired []string, diags *diag.List) map[string][]string {
	if len(retired) == 0 {
		return nil
	}
	// The expansion that follows this one reports the mistakes.
	config.Removals, config.Files = nil, &hot.Files{Open: config.Files.Open, Diags: &diag.List{}}
	tree := hot.Expand(config)
	units, partners := map[string]*hot.Resource{}, misuse.Find(tree).Partners()
	holdsServers := map[*hot.Resource]bool{}
	for _, r := range tree.Resources {
		if r.Type == hot.Server || r.Group != nil {
			units[r.Unit()] = r
		}
		for outer := r.Outer(); outer != nil && r.Type == hot.Server; outer = outer.Outer() {
			holdsServers[outer] = true
		}
	}
	removed := map[string][]string{}
	var remove func(group *hot.Resource, name string)
	remove = func(group *hot.Resource, name string) {
		if !slices.Contains(removed[group.Path], name) && !slices.Contains(group.Removed(), name) {
			removed[group.Path] = append(removed[group.Path], name)
			for _, partner := range partners[group] {
				if holdsServers[partner] && !slices.Contains(removed[partner.Path], name) {
					diags.Warnf(partner.At, "retired-partner", "member %s of %s goes too, with its servers, since that group pairs up with %s", name, partner.Application, group.Application)
				}
				remove(partner, name)
			}
		}
	}
	for _, given := range retired {
		unit, ours := strings.CutPrefix(given, nova.Prefix(config.Name))
		switch member := innermostMember(units[unit]); {
		case !ours:
		case member != nil && member.Group.Type == hot.ResourceGroup:
			remove(member.Group, member.Name)
		case units[unit] != nil:
			diags.Errorf(units[unit].At, "usage", "--retire %s: only a member of an %s can be retired by name", given, hot.ResourceGroup)
		case wasRemoved(tree, unit):
			diags.Warnf(nowhere, "already-retired", "--retire %s: removal_policies already lists that member", given)
		default:
			diags.Errorf(nowhere, "no-such-unit", "--retire %s: there is no such unit%s", given, diags.Hint(unit, slices.Sorted(maps.Keys(units))))
		}
	}
	return removed
}

// innermostMember is the group's member that r is or lies in, or nil.
func innermostMember(r *hot.Resource) *hot.Resource {
	for r != nil && r.Group == nil {
		r = r.Outer()
	}
	return r
}

// wasRemoved reports whether a unit would exist but for removal_policies.
func wasRemoved(tree *hot.Tree, unit string) bool {
	application, key, _ := strings.Cut(unit, "/")
	return slices.ContainsFunc(slices.Concat(tree.Resources, tree.InEmptyGroups), func(r *hot.Resource) bool {
		member := innermostMember(r)
		if member == nil || r.Application != application {
			return false
		}
		name, ok := strings.CutPrefix(key, strings.TrimSuffix(member.Key, member.Name))
		return ok && slices.Contains(member.Group.Removed(), name)
	})
}
