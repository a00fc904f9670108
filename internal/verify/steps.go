package verify

import (
	"errors"
	"fmt"
	"slices"

	"github.com/berth-planner/berth/internal/phrase"
	"github.com/berth-planner/berth/model"
)

// Steps replays a plan's steps from the problem's previous plan. It reports the
// first that is not safe, or that they do not end at the plan.
func Steps(problem *model.Problem, plan *model.Plan) error {
	return Replayer(problem, plan)(plan.Steps)
}

// Replayer does the part of [Steps] that needs no steps yet, and gives the rest, to be called once.
func Replayer(problem *model.Problem, plan *model.Plan) func(steps [][]model.Change) error {
	r := &replay{uptime: newUptime(problem, plan), settled: map[int32]int{}, domains: map[string]map[string][]int32{}}
	return r.run
}

func (r *replay) run(steps [][]model.Change) error {
	r.listRules(steps)
	for i, step := range steps {
		if err := r.play(i+1, step); err != nil {
			return fmt.Errorf("step %d %w", i+1, err)
		}
	}
	for i := range r.units {
		u, end := &r.units[i], int32(none)
		if i < r.asked && u.Host != "" {
			end = u.host
		}
		if r.at[i] != end {
			return fmt.Errorf("the steps do not take %s to where the plan has it", u.Name())
		}
		if u.target != nil && r.movesWith(u, u.target) && r.settled[u.index] != r.settled[u.target.index] {
			return fmt.Errorf("%s and %s move in different steps", u.Name(), u.target.Name())
		}
	}
	return nil
}

// replay follows steps. During one, a host's residents include those who arrive.
type replay struct {
	*uptime
	// settled is the last step in which each unit arrived.
	settled map[int32]int
	// rulesOf lists, for the units that may meet an arrival, the hard rules to try.
	rulesOf  [][]*boundRule
	domains  map[string]map[string][]int32 // hosts, by scope and value
	arriving map[int32]int32               // each unit's new host, in this step
	cleared  map[ruleAt]bool               // in this step
}

// boundRule is a hard host rule, anti-affinity or isolation, with its units.
type boundRule struct {
	*model.Rule
	subjects, others *unitSet
}

// ruleAt is all that decides whether an arrival breaks a rule.
type ruleAt struct {
	rule               *boundRule
	domain, value      string
	isSubject, isOther bool
}

// movesWith reports whether two units left one running host for another.
func (r *replay) movesWith(a, b *unit) bool {
	return r.settled[a.index] > 0 && r.settled[b.index] > 0 && a.before != nil && b.before != nil && a.before.Host == b.before.Host
}

// listRules gives each rule to its subjects. One that is about whole domains
// also goes to the others that arrive, since their host may hold no subject.
func (r *replay) listRules(steps [][]model.Change) {
	r.rulesOf = make([][]*boundRule, len(r.units))

	met := make([]bool, len(r.units))
	for _, change := range slices.Concat(steps...) {
		if h, known := r.hostNamed[change.To]; known && r.unitCalled(change.Unit) != nil {
			met[r.unitCalled(change.Unit).index] = true
			for _, u := range r.hosts[h].residents {
				met[u] = true
			}
		}
	}
	arrivalsIn := map[*unitSet][]int32{}
	for i := range r.problem.Rules {
		source := &r.problem.Rules[i]
		if source.Kind == model.Spread && r.countsFromZero(source, met) {
			capped := *source
			capped.Kind, source = model.Apart, &capped
		}
		if source.Weight > 0 || !isHostRule(source) && source.Kind != model.Apart && source.Kind != model.AwayFrom && source.Kind != model.Isolate {
			continue
		}
		rule := &boundRule{source, r.selectUnits(source.Units), r.othersOf(source)}
		for _, u := range rule.subjects.units {
			if met[u] {
				r.rulesOf[u] = append(r.rulesOf[u], rule)
			}
		}
		if rule.others == nil || rule.Scope == "host" {
			continue
		}
		if _, known := arrivalsIn[rule.others]; !known {
			arrivalsIn[rule.others] = slices.DeleteFunc(slices.Clone(rule.others.units), func(u int32) bool { return !met[u] })
		}
		for _, u := range arrivalsIn[rule.others] {
			r.rulesOf[u] = append(r.rulesOf[u], rule)
		}
	}
}

// countsFromZero reports whether a hard spread of some units that are met compares too
// few domains, or a dead one. Its limit then holds for each domain, in every step.
func (r *replay) countsFromZero(spread *model.Rule, met []bool) bool {
	if spread.Weight > 0 || spread.Within == nil || spread.Others != nil || spread.Limit == 0 ||
		!slices.ContainsFunc(r.selectUnits(spread.Units).units, func(u int32) bool { return met[u] }) {
		return false
	}
	rule, live := &boundRule{Rule: spread}, 0
	for _, hosts := range r.domainsIn(spread.Scope) {
		inside := func(h int32) bool { return !r.hosts[h].unknown && r.inside(r.hosts[h].Host, rule) }
		if slices.ContainsFunc(hosts, func(h int32) bool { return r.hosts[h].Runs() && inside(h) }) {
			live++
		} else if spread.WithDown && slices.ContainsFunc(hosts, inside) {
			return true
		}
	}
	return live < spread.MinDomains
}

func (r *replay) play(number int, step []model.Change) error {
	if len(step) == 0 {
		return errors.New("is empty")
	}
	r.arriving, r.cleared = map[int32]int32{}, map[ruleAt]bool{}
	var acting, down []int32
	excused := map[int32]bool{}
	for _, change := range step {
		u := r.unitCalled(change.Unit)
		if u == nil && change.Action == "remove" {
			continue // of an application that has gone, and about which nothing is known
		}
		if u == nil {
			return fmt.Errorf("names %s, which is no unit", change.Unit)
		} else if _, twice := excused[u.index]; twice {
			return fmt.Errorf("names %s twice", change.Unit)
		}
		acting, excused[u.index] = append(acting, u.index), change.Below != ""
		if at := r.at[u.index]; at != none {
			if down = append(down, u.index); r.hosts[at].Name != change.From {
				return fmt.Errorf("takes %s from where it is not", change.Unit)
			}
		}
		if change.To == "" {
			continue
		}
		h, known := r.hostNamed[change.To]
		if !known || !r.hosts[h].IsReady() || h == r.at[u.index] {
			return fmt.Errorf("puts %s on %s, which cannot take it", change.Unit, change.To)
		}
		r.arriving[u.index], r.settled[u.index] = h, number
		r.hosts[h].residents = append(r.hosts[h].residents, u.index)
	}
	if err := r.shortfall(down, excused); err != nil {
		return err
	}
	for _, u := range acting {
		if h, arrives := r.arriving[u]; arrives {
			if id := r.objection(&r.units[u], h); id != "" {
				return fmt.Errorf("puts %s on %s, and so breaks %s", r.units[u].Name(), r.hosts[h].Name, id)
			}
		}
	}

	for _, u := range acting {
		r.finish(u)
	}
	return nil
}

func (r *replay) finish(u int32) {
	from := r.at[u]
	to, arrives := r.arriving[u]
	if !arrives {
		to = none
	}
	if from != none {
		r.hosts[from].residents = slices.DeleteFunc(r.hosts[from].residents, func(other int32) bool { return other == u })
	}
	for _, m := range r.minimumsOf(u) {
		m.up += when(to != none, 1) - when(from != none, 1)
	}
	r.at[u] = to
}

// objection is the id of what forbids a unit to arrive on a host, or "".
func (r *replay) objection(u *unit, h int32) string {
	target := &r.hosts[h]
	r.faults = faults{}
	for _, resource := range r.resources {
		if u.needs[resource] > 0 {
			r.checkCapacity(target, resource)
		}
	}
	if len(r.faults.list) > 0 {
		return r.faults.list[0].ID
	}
	if f := r.filterOfItem(u.placement()); f != nil && !f.allows(target.Host) || u.declared != nil && !allAllow(u.declared.filters, target.Host) {
		return "to:" + u.Application
	}
	for _, other := range target.residents {
		if port := r.portClash(u, &r.units[other], h); port != "" {
			return "port:" + port
		}
		for _, rule := range r.rulesOf[other] {
			if r.breaks(u, target.Host, rule) {
				return rule.ID
			}
		}
	}
	return ""
}

func (r *replay) portClash(u, other *unit, h int32) string {
	for _, a := range u.app.Ports {
		for _, b := range other.app.Ports {
			if other != u && a.Number == b.Number && a.Protocol == b.Protocol &&
				(a.Address == "" || b.Address == "" || a.Address == b.Address) && r.shareMachine(u, other, h) {
				return phrase.Port(a)
			}
		}
	}
	return ""
}

// shareMachine reports whether an arrival and a resident have one operating system.
func (r *replay) shareMachine(u, other *unit, h int32) bool {
	if leaves := other.before != nil && other.before.Host == r.hosts[h].Name && (other.host != h || int(other.index) >= r.asked); !leaves {
		return u.container == other.container
	}
	label := other.before.Machine
	if label == "" || label == other.before.Host || containerKind(label) == "" {
		return u.container == container{} && (label != "" || other.container == container{})
	}
	// Plans number containers afresh, so only one who stays shows that two labels mean the same.
	return slices.ContainsFunc(r.pointers(r.hosts[h].residents), func(stayer *unit) bool {
		return int(stayer.index) < r.asked && r.isAtHome(stayer) && stayer.before.Machine == label && stayer.container == u.container
	})
}

// breaks reports whether an arrival has a part in breaking a rule.
func (r *replay) breaks(u *unit, h *model.Host, rule *boundRule) bool {
	value, has := valueOf(u, rule)
	isSubject := has && rule.subjects.holds(u)
	if isHostRule(rule.Rule) {
		return isSubject && !r.filterOfRule(rule.Rule).allows(h)
	}
	isOther := rule.others != nil && rule.others.holds(u) && (has || rule.Kind == model.Isolate)
	if !isSubject && !isOther || !r.inside(h, rule) {
		return false
	}
	key := ruleAt{rule, h.Domain(rule.Scope), value, isSubject, isOther}
	if r.cleared[key] {
		return false
	}
	r.cleared[key] = true
	subjects := r.near(rule.subjects, h, rule)
	if rule.Kind == model.Isolate {
		return len(subjects) > 0 && intrudes(u, subjects, r.near(rule.others, h, rule), rule)
	}
	elsewhere := func(other *unit) bool { own, has := valueOf(other, rule); return !has || own != value }
	if subjects = slices.DeleteFunc(subjects, elsewhere); rule.Kind == model.Apart {
		return len(subjects) > rule.Limit
	}
	others := slices.DeleteFunc(r.near(rule.others, h, rule), elsewhere)
	return slices.ContainsFunc(subjects, func(subject *unit) bool { return len(others)-when(rule.others.holds(subject), 1) > rule.Limit })
}

// intrudes reports whether a unit is in an isolated group that meets an outsider, or is that outsider.
func intrudes(u *unit, subjects, others []*unit, rule *boundRule) bool {
	own, has := valueOf(u, rule)
	inside := func(other *unit, value string) bool {
		own, has := valueOf(other, rule)
		return has && own == value && rule.subjects.holds(other)
	}
	if has && inside(u, own) && slices.ContainsFunc(others, func(other *unit) bool { return !inside(other, own) }) {
		return true
	}
	return rule.others.holds(u) && slices.ContainsFunc(subjects, func(subject *unit) bool {
		value, has := valueOf(subject, rule)
		return has && !inside(u, value)
	})
}

// valueOf is a unit's value for a rule's `each`.
func valueOf(u *unit, rule *boundRule) (value string, has bool) {
	if rule.Each == "" {
		return "", true
	}
	return unitValue(u.app.Application, rule.Each)
}

func (r *replay) inside(h *model.Host, rule *boundRule) bool {
	return rule.Within == nil || slices.ContainsFunc(rule.Within, func(terms []model.Term) bool { return hostMatches(h, terms) })
}

// near lists, once each, the units of a set that hold room in a host's domain.
func (r *replay) near(set *unitSet, h *model.Host, rule *boundRule) (units []*unit) {
	hosts := r.hostsOf(rule.Scope, h)
	there := func(other int32) bool {
		if other == none {
			return false
		}
		_, found := slices.BinarySearch(hosts, other)
		return found && r.inside(r.hosts[other].Host, rule)
	}
	candidates := set.units
	if len(candidates) > 8*len(hosts) { // then the domain has the fewer units
		candidates = nil
		for _, other := range hosts {
			candidates = append(candidates, r.hosts[other].residents...)
		}
		slices.Sort(candidates)
		candidates = slices.DeleteFunc(slices.Compact(candidates), func(u int32) bool { return !set.holds(&r.units[u]) })
	}
	for _, u := range candidates {
		if to, arrives := r.arriving[u]; there(r.at[u]) || arrives && there(to) {
			units = append(units, &r.units[u])
		}
	}
	return units
}

func (r *replay) hostsOf(scope string, h *model.Host) []int32 {
	if scope == "host" {
		return []int32{r.hostNamed[h.Name]}
	}
	return r.domainsIn(scope)[h.Domain(scope)]
}

func (r *replay) domainsIn(scope string) map[string][]int32 {
	if r.domains[scope] == nil {
		r.domains[scope] = map[string][]int32{}
		for i := range r.hosts {
			value := r.hosts[i].Domain(scope)
			r.domains[scope][value] = append(r.domains[scope][value], int32(i))
		}
	}
	return r.domains[scope]
}
