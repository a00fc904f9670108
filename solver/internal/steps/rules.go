package steps

import (
	"fmt"
	"maps"
	"slices"

	"github.com/berth-planner/berth/internal/selection"
	"github.com/berth-planner/berth/model"
)

// rule is a hard anti-affinity or isolation, for one value of its `each`.
type rule struct {
	kind  model.RuleKind
	limit int32
	// others and both, which counts the units that are in the two, may be nil.
	subjects, others, both *tally
}

// tally counts a set's units in each domain.
type tally struct {
	*scope
	members []*listed
	// changing are the members that do.
	changing  []*unit
	count     map[int32]int32
	subjectOf []*rule
	// watchers are the rules whose others these are, by each domain that has held a subject.
	watchers map[int32][]*rule
}

// scope gives each host's domain, or none.
type scope struct {
	domains []int32
	isHost  bool
}

func (t *tally) in(domain int32) int32 {
	if t == nil {
		return 0
	}
	return t.count[domain]
}

func (t *tally) add(domain, by int32) {
	if domain == none {
		return
	}
	count, seen := t.count[domain]
	if t.count[domain] = count + by; seen {
		return
	}
	for _, r := range t.subjectOf {
		if r.others != nil {
			r.others.watchers[domain] = append(r.others.watchers[domain], r)
		}
	}
}

func (r *rule) brokenIn(domain int32) bool {
	a, b, both := r.subjects.in(domain), r.others.in(domain), r.both.in(domain)
	switch {
	case r.kind == model.Apart:
		return a > r.limit
	case r.kind == model.Isolate:
		return a > 0 && b > both
	case a > both:
		return b > r.limit
	}
	return a > 0 && b-1 > r.limit // no unit counts itself
}

// broken yields the rules that a unit which holds room on a host has a part in breaking.
func (u *unit) broken(h *host) func(yield func(*rule) bool) {
	return func(yield func(*rule) bool) {
		for _, t := range u.tallies {
			domain := t.domains[h.index]
			for _, rules := range [...][]*rule{t.subjectOf, t.watchers[domain]} {
				for _, r := range rules {
					if r.brokenIn(domain) && !yield(r) {
						return
					}
				}
			}
		}
	}
}

// clashes reports whether a unit that holds room on a host may not be there.
func (u *unit) clashes(h *host) bool {
	for r, need := range u.needs {
		if need > 0 && h.free[r] < 0 {
			return true
		}
	}
	for range u.broken(h) {
		return true
	}
	// A machine is there already if one of its units stays.
	claims := u.machine != 0 && !slices.ContainsFunc(h.units, func(other *unit) bool { return other.task == nil && other.machine == u.machine })
	return slices.ContainsFunc(h.units, func(other *unit) bool {
		switch {
		case other == u:
			return false
		case other.app == nil:
			// Nothing says what it takes, so whoever might mind waits until it has gone.
			return len(u.ports())+len(u.tallies) > 0 || claims || slices.ContainsFunc(u.needs, func(need model.Quantity) bool { return need > 0 })
		case claims && other.machine != 0 && other.machine != u.machine && (!u.belongsOn(h) || !other.belongsOn(h)):
			return true
		}
		return u.containerOn(h) == other.containerOn(h) && sharePort(u.ports(), other.ports())
	})
}

// belongsOn reports whether the plan has a unit on a host where it holds room.
func (u *unit) belongsOn(h *host) bool { return u.task == nil || u.task.to == h }

func (u *unit) containerOn(h *host) string {
	if h == u.home {
		return u.oldContainer
	}
	return u.container
}

func sharePort(ours, theirs []model.Port) bool {
	return slices.ContainsFunc(ours, func(a model.Port) bool {
		return slices.ContainsFunc(theirs, func(b model.Port) bool {
			return a.Number == b.Number && a.Protocol == b.Protocol && (a.Address == b.Address || a.Address == "" || b.Address == "")
		})
	})
}

// ruleBuilder makes the tallies of the rules that an arriving unit may break.
type ruleBuilder struct {
	*builder
	arrives  []bool // by application
	scopes   map[string]*scope
	sets     map[string]*unitSet
	tallies  []*tally
	compared map[string]comparison
}

// comparison is the domains that a spread compares while the steps run.
type comparison struct {
	domains int
	hasDead bool
}

// unitSet is what a selector picks.
type unitSet struct {
	picks   []selection.Pick
	arrives bool
	tallies map[*scope]*tally
	// values lists the keys of parts, for each key of an `each`.
	values map[string][]string
	parts  map[[2]string]*unitSet
}

func (b *builder) addRules() {
	rb := ruleBuilder{builder: b, arrives: make([]bool, len(b.units)), scopes: map[string]*scope{}, sets: map[string]*unitSet{},
		compared: map[string]comparison{}}
	for app, units := range b.units {
		rb.arrives[app] = slices.ContainsFunc(units, func(one listed) bool { return one.changes() && one.full.task.to != nil })
	}
	for i := range b.problem.Rules {
		if r := &b.problem.Rules[i]; r.Weight == 0 && (r.Kind == model.Apart || r.Kind == model.AwayFrom || r.Kind == model.Isolate) {
			rb.add(r)
		} else if rb.isCap(r) {
			apart := *r
			apart.Kind = model.Apart
			rb.add(&apart)
		}
	}
	for _, t := range rb.tallies {
		for _, one := range t.members {
			if one.changes() {
				t.changing, one.full.tallies = append(t.changing, one.full), append(one.full.tallies, t)
			} else {
				t.add(t.domains[one.home.index], +1)
			}
		}
	}
}

// isCap reports whether a rule is a hard spread whose emptiest domain counts as 0 in
// every step. That is an anti-affinity: nothing that arrives elsewhere raises its limit.
func (b *ruleBuilder) isCap(r *model.Rule) bool {
	if r.Kind != model.Spread || r.Weight > 0 || r.Within == nil || r.Others != nil || r.Limit == 0 {
		return false
	}
	key := fmt.Sprint(r.Scope, r.WithDown, selection.Fingerprint(r.Within))
	if _, known := b.compared[key]; !known {
		runs := map[string]bool{}
		for i := range b.problem.Hosts {
			if h := &b.problem.Hosts[i]; (h.Runs() || r.WithDown) && selection.MatchesHost(h, r.Within) {
				runs[h.Domain(r.Scope)] = runs[h.Domain(r.Scope)] || h.Runs()
			}
		}
		b.compared[key] = comparison{len(runs), slices.Contains(slices.Collect(maps.Values(runs)), false)}
	}
	return b.compared[key].hasDead || b.compared[key].domains < r.MinDomains
}

func (b *ruleBuilder) add(source *model.Rule) {
	subjects, others := b.selected(source.Units), &unitSet{}
	if source.Kind != model.Apart {
		others = b.selected(source.Others)
	}
	if !subjects.arrives && !others.arrives {
		return
	}
	if source.Each == "" {
		b.addPart(source, subjects, others)
		return
	}
	for _, value := range b.cut(subjects, source.Each) {
		own := others
		if source.Kind == model.AwayFrom {
			b.cut(others, source.Each)
			own = others.parts[[2]string{source.Each, value}]
		}
		if own != nil {
			b.addPart(source, subjects.parts[[2]string{source.Each, value}], own)
		}
	}
}

func (b *ruleBuilder) addPart(source *model.Rule, subjects, others *unitSet) {
	if !subjects.arrives && !others.arrives {
		return
	}
	s := b.scope(source)
	r := &rule{kind: source.Kind, limit: int32(min(source.Limit, 1<<30)), subjects: b.tally(subjects, s)}
	r.subjects.subjectOf = append(r.subjects.subjectOf, r)
	if source.Kind == model.Apart {
		return
	}
	r.others = b.tally(others, s)
	small, large := r.subjects, others
	if len(small.members) > len(r.others.members) {
		small, large = r.others, subjects
	}
	both := slices.DeleteFunc(slices.Clone(small.members), func(one *listed) bool { return !b.holds(large, one) })
	if len(both) == len(small.members) {
		r.both = small
	} else if len(both) > 0 {
		r.both = b.newTally(both, s)
	}
}

// selected takes nil for all but the global applications.
func (b *ruleBuilder) selected(selector model.Selector) *unitSet {
	key := selection.Fingerprint(selector)
	if b.sets[key] != nil {
		return b.sets[key]
	}
	picks := b.roster.Index.Select(selector)
	for app := 0; selector == nil && app < len(b.problem.Applications); app++ {
		if !b.problem.Applications[app].Global {
			picks = append(picks, selection.Pick{App: int32(app)})
		}
	}
	slices.SortStableFunc(picks, func(a, b selection.Pick) int { return int(a.App - b.App) })
	b.sets[key] = &unitSet{picks: picks, arrives: slices.ContainsFunc(picks, func(pick selection.Pick) bool { return b.arrives[pick.App] })}
	return b.sets[key]
}

// cut divides a set by a key, and gives the values.
func (b *ruleBuilder) cut(set *unitSet, key string) []string {
	if set.values == nil {
		set.values, set.parts = map[string][]string{}, map[[2]string]*unitSet{}
	}
	if values, known := set.values[key]; known {
		return values
	}
	var values []string
	for _, pick := range set.picks {
		value, has := selection.Value(&b.problem.Applications[pick.App], key)
		if !has {
			continue
		}
		part := set.parts[[2]string{key, value}]
		if part == nil {
			part, values = &unitSet{}, append(values, value)
			set.parts[[2]string{key, value}] = part
		}
		part.picks, part.arrives = append(part.picks, pick), part.arrives || b.arrives[pick.App]
	}
	set.values[key] = values
	return values
}

func (b *ruleBuilder) holds(set *unitSet, one *listed) bool {
	app, _ := b.roster.Index.Find(one.Application)
	first, _ := slices.BinarySearchFunc(set.picks, app, func(pick selection.Pick, app int32) int { return int(pick.App - app) })
	for _, pick := range set.picks[first:] {
		if pick.App != app || b.picked(pick, one) {
			return pick.App == app
		}
	}
	return false
}

func (b *ruleBuilder) picked(pick selection.Pick, one *listed) bool {
	return len(pick.Only) == 0 || pick.Has(one.Key, itemOf(&b.problem.Applications[pick.App], one.Unit))
}

func (b *ruleBuilder) tally(set *unitSet, s *scope) *tally {
	if set.tallies[s] != nil {
		return set.tallies[s]
	}
	var members []*listed
	for picks := set.picks; len(picks) > 0; {
		app, n := picks[0].App, 1
		for n < len(picks) && picks[n].App == app {
			n++
		}
		for i := range b.units[app] {
			if one := &b.units[app][i]; slices.ContainsFunc(picks[:n], func(pick selection.Pick) bool { return b.picked(pick, one) }) {
				members = append(members, one)
			}
		}
		picks = picks[n:]
	}
	if set.tallies == nil {
		set.tallies = map[*scope]*tally{}
	}
	set.tallies[s] = b.newTally(members, s)
	return set.tallies[s]
}

func (b *ruleBuilder) newTally(members []*listed, s *scope) *tally {
	t := &tally{scope: s, members: members, count: make(map[int32]int32, min(len(members), len(b.hosts))), watchers: map[int32][]*rule{}}
	b.tallies = append(b.tallies, t)
	return t
}

func (b *ruleBuilder) scope(r *model.Rule) *scope {
	key := r.Scope
	if r.Within != nil {
		key += "\x00" + selection.Fingerprint(r.Within)
	}
	if b.scopes[key] != nil {
		return b.scopes[key]
	}
	s, numbers := &scope{domains: make([]int32, len(b.hosts)), isHost: r.Scope == "host"}, map[string]int32{}
	for i := range b.hosts {
		h := b.hosts[i].Host
		if r.Within != nil && !selection.MatchesHost(h, r.Within) {
			s.domains[i] = none
			continue
		}
		if _, seen := numbers[h.Domain(r.Scope)]; !seen {
			numbers[h.Domain(r.Scope)] = int32(len(numbers))
		}
		s.domains[i] = numbers[h.Domain(r.Scope)]
	}
	b.scopes[key] = s
	return s
}
