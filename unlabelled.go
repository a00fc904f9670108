package berth

import (
	"slices"

	"github.com/berth-planner/berth/internal/diag"
	"github.com/berth-planner/berth/internal/ground"
	"github.com/berth-planner/berth/internal/phrase"
	"github.com/berth-planner/berth/internal/roster"
	"github.com/berth-planner/berth/model"
)

// checkUnlabelled refuses a hard native rule whose units may use both hosts that
// have its scope's label and hosts that lack it. One of the latter could be in any
// rack, and would pass for a rack of its own.
func (e *execution) checkUnlabelled() {
	const code, shown = "unlabelled-host", 5
	if e.Command == Convert || e.onlyRewrites() || slices.Contains(e.Allow, code) {
		return
	}
	doubtful := rulesOnPartialLabels(e.NativeRules, e.Problem.Hosts)
	if len(doubtful) == 0 {
		return
	}
	var mistakes diag.List
	units := roster.Check(e.Problem, &mistakes)
	if mistakes.HasErrors() {
		return // the command reports them
	}
	use := newHostUse(ground.FromRoster(units), e.Problem.Previous)
	for i := range use.Rules {
		rule := &use.Rules[i]
		source := use.Constraints[rule.Constraint].Rule
		if source == nil || !doubtful[source.ID] || !rule.Hard() || rule.Scope == ground.HostScope {
			continue
		}
		if a, b := use.of(rule.A, rule.Scope), use.of(rule.B, rule.Scope); (a.labelled || b.labelled) && len(a.bare)+len(b.bare) > 0 {
			bare := a.bare
			if len(bare) == 0 {
				bare = b.bare
			}
			many := len(bare) > 1
			e.diags.Errorf(source.At, code, "%[1]s %[2]s no %[3]s, so berth cannot tell whether this rule holds there; give %[4]s one, keep the rule's units off %[4]s, or count all hosts with no %[3]s as one with --allow %[5]s",
				phrase.List(bare, shown), phrase.Agree(many, "has", "have"), source.Scope, phrase.Agree(many, "it", "them"), code)
			delete(doubtful, source.ID)
		}
	}
}

// rulesOnPartialLabels gives the ids of the hard rules whose scope only some usable hosts have.
func rulesOnPartialLabels(rules []model.Rule, hosts []model.Host) map[string]bool {
	ids, isPartial := map[string]bool{}, map[string]bool{}
	for i := range rules {
		rule := &rules[i]
		if rule.Weight > 0 {
			continue
		}
		partial, known := isPartial[rule.Scope]
		if !known {
			has := func(labelled bool) bool {
				return slices.ContainsFunc(hosts, func(host model.Host) bool {
					return host.State != model.Down && labelled == (host.Domain(rule.Scope) != "")
				})
			}
			partial = has(true) && has(false)
			isPartial[rule.Scope] = partial
		}
		if partial {
			ids[rule.ID] = true
		}
	}
	return ids
}

// hostUse finds the hosts that sets of units may use.
type hostUse struct {
	*ground.Problem
	allowed  ground.Allowed
	occupied map[string]bool // a cordoned host that is not takes no unit
	// Thousands of rules share their sets of units and of hosts. Each key ends in a scope.
	bySet, byAllowed map[[2]int32]labelUse
}

// labelUse says whether some hosts have a label, and names those that do not.
type labelUse struct {
	labelled bool
	bare     []string
}

func (u *labelUse) add(host *model.Host, scope string) {
	if host.Domain(scope) != "" {
		u.labelled = true
	} else {
		u.bare = append(u.bare, host.Name)
	}
}

func newHostUse(p *ground.Problem, previous *model.Plan) *hostUse {
	use := &hostUse{Problem: p, allowed: p.Allowed(), occupied: map[string]bool{}, bySet: map[[2]int32]labelUse{}, byAllowed: map[[2]int32]labelUse{}}
	if previous != nil {
		for i := range previous.Units {
			use.occupied[previous.Units[i].Host] = true
		}
	}
	return use
}

// of sums up the hosts of a set of groups. Its bare ones are those of the first group that has any.
func (u *hostUse) of(set, scope int32) labelUse {
	sum, known := u.bySet[[2]int32{set, scope}]
	if known || set == ground.None {
		return sum
	}
	for _, group := range u.Sets[set] {
		part := u.ofGroup(group, scope)
		if sum.labelled = sum.labelled || part.labelled; sum.bare == nil {
			sum.bare = part.bare
		}
	}
	u.bySet[[2]int32{set, scope}] = sum
	return sum
}

func (u *hostUse) ofGroup(group, scope int32) (use labelUse) {
	label := u.Scopes[scope].Name
	if fixed := u.Groups[group].Fixed; fixed != nil {
		for _, h := range slices.Compact(slices.Sorted(slices.Values(fixed))) {
			use.add(u.Hosts[h].Source, label)
		}
		return use
	}
	key := [2]int32{u.allowed.Of[group], scope}
	use, known := u.byAllowed[key]
	if !known {
		for h, host := range u.Hosts {
			if u.allowed.Sets[key[0]].Has(int32(h)) && (!host.Cordoned || u.occupied[host.Source.Name]) {
				use.add(host.Source, label)
			}
		}
		u.byAllowed[key] = use
	}
	return use
}
