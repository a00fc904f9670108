package heat

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/berth-planner/berth/internal/diag"
	"github.com/berth-planner/berth/internal/limit"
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

// retirement gathers names for removal_policies.
type retirement struct {
	config hot.Config
	diags  *diag.List
	listed map[[2]string]bool // by a group's path and a member's name

	tree         *hot.Tree
	partners     map[*hot.Resource][]*hot.Resource
	holdsServers map[*hot.Resource]bool
}

// removals gives the members that each group must skip beyond those that its template
// lists, by the group's path: those that earlier plans retired, and those of --retire.
func removals(config hot.Config, in *platform.Input) map[string][]string {
	if len(in.Retire) == 0 && in.Previous == nil {
		return nil
	}
	// The expansion that follows these reports the mistakes.
	config.Removals, config.Files = map[string][]string{}, &hot.Files{Open: config.Files.Open, Diags: &diag.List{}}
	r := &retirement{config: config, diags: in.Diags, listed: map[[2]string]bool{}}
	// A removal brings in another member, whose own groups may have had removals too.
	for before := -1; before < len(r.listed) && !r.diags.HasErrors(); {
		r.expand()
		before = len(r.listed)
		for _, plan := range []*model.Plan{in.Previous, in.Plan} {
			r.recall(plan)
		}
	}
	if r.tree != nil {
		r.retire(in.Retire, in.Previous)
	}
	return config.Removals
}

func (r *retirement) expand() {
	r.tree, r.holdsServers = hot.Expand(r.config), map[*hot.Resource]bool{}
	r.partners = misuse.Find(r.tree).Partners()
	for _, resource := range r.tree.Resources {
		for outer := resource; outer != nil && resource.Type == hot.Server; outer = outer.Outer() {
			r.holdsServers[outer] = true
		}
		if resource.Type == hot.ResourceGroup {
			for _, name := range resource.Removed() {
				r.listed[[2]string{resource.Path, name}] = true
			}
		}
	}
}

// remove takes a member from a group, and from those groups that pair up with it and that follows accepts.
func (r *retirement) remove(group *hot.Resource, name string, follows func(partner *hot.Resource) bool) {
	r.listed[[2]string{group.Path, name}] = true
	r.config.Removals[group.Path] = append(r.config.Removals[group.Path], name)
	for _, partner := range r.partners[group] {
		if !r.has(partner, name) && follows(partner) {
			r.remove(partner, name, follows)
		}
	}
}

func (r *retirement) has(group *hot.Resource, name string) bool {
	return r.listed[[2]string{group.Path, name}]
}

// recall removes the members that a plan records as retired, and those missing
// below its highest: Heat leaves no other gaps.
func (r *retirement) recall(plan *model.Plan) {
	if plan == nil {
		return
	}
	keys := map[string][]string{}
	for _, unit := range slices.Concat(plan.Units, plan.Pending) {
		keys[unit.Application] = append(keys[unit.Application], unit.Key)
	}
	live, retired := map[string]members{}, map[string]members{}
	serverless := func(partner *hot.Resource) bool { return !r.holdsServers[partner] } // the plan speaks for the others
	for _, group := range r.tree.Resources {
		if group.Type != hot.ResourceGroup {
			continue
		}
		if name := nova.Prefix(r.config.Name) + group.Application; live[group.Application] == nil {
			live[group.Application], retired[group.Application] = membersWithin(name, keys, true), membersWithin(name, plan.Retired, false)
		}
		has, gone := live[group.Application][group.Key], retired[group.Application][group.Key]
		if len(has) > 0 {
			if highest := has[len(has)-1]; highest+1-len(has) > mostRetired-len(r.listed) {
				r.diags.Errorf(group.At, limit.Code, "the plan has member %d of %s, so more members were retired than the limit of %d", highest, group.Application, mostRetired)
				return
			}
			gone = slices.Concat(gone, r.gaps(group, has))
		}
		for _, number := range gone {
			if name := strconv.Itoa(number); !r.has(group, name) {
				r.remove(group, name, serverless)
			}
		}
	}
}

// mostRetired is the limit on the members that a stack's groups skip.
const mostRetired = 250_000

// gaps gives the numbers that live lacks below its last, bar members that have no server to show for them.
func (r *retirement) gaps(group *hot.Resource, live []int) (missing []int) {
	for number := range live[len(live)-1] {
		_, isLive := slices.BinarySearch(live, number)
		if member := group.Member(strconv.Itoa(number)); !isLive && (member == nil || r.holdsServers[member]) {
			missing = append(missing, number)
		}
	}
	return missing
}

// members holds members' numbers in order, by the key of their group.
type members map[string][]int

// membersWithin reads the keys of the applications that lie in a group. With
// ancestors, a key such as 2.1 stands for member 2 of the outer group as well.
func membersWithin(group string, keys map[string][]string, ancestors bool) members {
	found := members{}
	for application, own := range keys {
		if rest, ok := strings.CutPrefix(application, group); !ok || rest != "" && rest[0] != '.' {
			continue
		}
		for _, key := range own {
			for more := true; more; more = ancestors && key != "" {
				dot := strings.LastIndexByte(key, '.')
				number, err := strconv.Atoi(key[dot+1:])
				if key = key[:max(dot, 0)]; err == nil && number >= 0 {
					found[key] = append(found[key], number)
				}
			}
		}
	}
	for key, numbers := range found {
		slices.Sort(numbers)
		found[key] = slices.Compact(numbers)
	}
	return found
}

// retire applies --retire. Groups that pair up with one lose the same member, so they stay paired.
func (r *retirement) retire(retired []string, previous *model.Plan) {
	units := map[string]*hot.Resource{}
	for _, resource := range r.tree.Resources {
		if resource.Type == hot.Server || resource.Group != nil {
			units[resource.Unit()] = resource
		}
	}
	for _, given := range retired {
		unit, ours := strings.CutPrefix(given, nova.Prefix(r.config.Name))
		runs := previous != nil && slices.ContainsFunc(previous.Units, func(was model.Unit) bool { return was.Name() == given })
		switch member := units[unit].InnermostMember(); {
		case !ours:
		case member != nil && member.Group.Type == hot.ResourceGroup:
			if !r.has(member.Group, member.Name) {
				r.remove(member.Group, member.Name, func(partner *hot.Resource) bool {
					if r.holdsServers[partner] {
						r.diags.Warnf(partner.At, "retired-partner", "member %s of %s goes too, with its servers, since that group pairs up with %s", member.Name, partner.Application, member.Application)
					}
					return true
				})
			}
		case units[unit] != nil && runs: // it keeps its name, and package nova has it change host
		case units[unit] != nil:
			r.diags.Errorf(units[unit].At, "usage", "--retire %s: a server outside an %s is replaced on another host, so --previous must say where it is", given, hot.ResourceGroup)
		default:
			r.retireAbsent(given, unit, runs, slices.Sorted(maps.Keys(units)))
		}
	}
}

// retireAbsent sees to a unit that the template does not make.
func (r *retirement) retireAbsent(given, unit string, runs bool, valid []string) {
	switch group, name := groupOf(r.tree, unit); {
	case group != nil && r.has(group, name):
		r.diags.Warnf(nowhere, "already-retired", "--retire %s: that member is retired already", given)
	case group != nil && runs: // a lower count drops it anyway, but its name would return
		r.remove(group, name, func(*hot.Resource) bool { return true })
	default:
		r.diags.Errorf(nowhere, "no-such-unit", "--retire %s: there is no such unit%s", given, r.diags.Hint(unit, valid))
	}
}

// groupOf gives the ResourceGroup that a unit would be a member of, and its name there.
func groupOf(tree *hot.Tree, unit string) (group *hot.Resource, name string) {
	application, key, _ := strings.Cut(unit, "/")
	for _, r := range slices.Concat(tree.Resources, tree.InEmptyGroups) {
		if member := r.InnermostMember(); member != nil && r.Application == application && member.Group.Type == hot.ResourceGroup {
			if name, ok := strings.CutPrefix(key, member.Group.MemberKey("")); ok && hot.IsMemberName(name) {
				return member.Group, name
			}
		}
	}
	return nil, ""
}
