package solver

import (
	"maps"
	"slices"
	"strconv"

	"github.com/berth-planner/berth/internal/roster"
	"github.com/berth-planner/berth/internal/selection"
	"github.com/berth-planner/berth/model"
)

// resizer gives a problem with any number of one application's units.
type resizer struct {
	*roster.Roster
	app int32
	// family is the application and those that copy it through for-each.
	family map[int32]bool
	// asked is how many units the files ask for, and running how many the previous plan has.
	asked, running int
	// members are those that the platform names, and patterns those that new ones are like, in turn.
	members, patterns []model.Member
}

func newResizer(r *roster.Roster, index int32) *resizer {
	z, app := &resizer{Roster: r, app: index, family: map[int32]bool{index: true}, asked: int(r.Apps[index].Count)}, &r.Problem.Applications[index]
	for known := 0; known < len(z.family); {
		known = len(z.family)
		for i := range r.Problem.Applications {
			if parent, ok := r.Index.Find(r.Problem.Applications[i].ForEach); ok && z.family[parent] {
				z.family[int32(i)] = true
			}
		}
	}
	if previous := r.Problem.Previous; previous != nil {
		for _, units := range [][]model.Unit{previous.Units, previous.Pending} {
			for i := range units {
				if units[i].Application == app.Name {
					z.running++
				}
			}
		}
	}
	if z.members = app.Members; app.Members == nil && app.Resident {
		z.members = []model.Member{}
		for _, unit := range r.UnitsOf(index) {
			z.members = append(z.members, model.Member{Key: unit.Key})
		}
	}
	z.patterns = slices.DeleteFunc(slices.Clone(app.Members), func(member model.Member) bool { return !member.Extra })
	if z.asked -= len(z.patterns); len(z.patterns) == 0 {
		z.patterns = app.Members
	}
	return z
}

func (z *resizer) name() string { return z.Problem.Applications[z.app].Name }

// resized gives a variant of the problem with that many units.
func (z *resizer) resized(variant *model.Problem, units int) *model.Problem {
	problem := *variant
	problem.Applications = slices.Clone(problem.Applications)
	app := &problem.Applications[z.app]
	if z.members == nil {
		app.Units = units
		return &problem
	}
	app.Members = slices.Clip(z.members[:min(units, len(z.members))])
	likes := map[string][]string{}
	for i, key := 0, z.Apps[z.app].Next; len(app.Members) < units; key++ {
		member := model.Member{Key: strconv.Itoa(key)}
		if slices.Contains(app.Retired, member.Key) {
			continue
		}
		if len(z.patterns) > 0 {
			pattern := z.patterns[i%len(z.patterns)]
			name := app.Name + "/" + pattern.Key
			member.Needs, member.Flavor, likes[name] = pattern.Needs, pattern.Flavor, append(likes[name], app.Name+"/"+member.Key)
		}
		app.Members, i = append(app.Members, member), i+1
	}
	for _, member := range z.members[min(units, len(z.members)):] {
		likes[app.Name+"/"+member.Key] = nil
	}
	problem.Rules = slices.Clone(problem.Rules)
	for i := range problem.Rules {
		// A rule in its user's own words means the unit that it names.
		if rule := &problem.Rules[i]; rule.Text != "" {
			rule.Units, rule.Others = withLikes(rule.Units, likes), withLikes(rule.Others, likes)
		}
	}
	return &problem
}

// withLikes also picks the new units that are like one which a selector names. It no longer
// names a unit whose entry is nil, since that one is gone.
func withLikes(selector model.Selector, likes map[string][]string) model.Selector {
	isKnown := func(terms []model.Term) bool {
		if len(terms) != 1 || terms[0].Kind != model.Named {
			return false
		}
		_, known := likes[terms[0].Value]
		return known
	}
	if !slices.ContainsFunc(selector, isKnown) {
		return selector
	}
	changed := model.Selector{}
	for _, terms := range selector {
		if !isKnown(terms) {
			changed = append(changed, terms)
		} else if names := likes[terms[0].Value]; names != nil {
			changed = append(append(changed, terms), model.Names(names...)...)
		}
	}
	return changed
}

// A relaxation has a plan wherever the problem has, and from some number of units on it
// has one for any fewer too. So where it has none, the problem has none for any more.
//
// The problem itself need not behave so: four units keep no quorum in three zones, and five do.
type relaxation struct {
	*model.Problem
	from int
	// isExact says that nothing was taken out.
	isExact bool
}

// relax takes out of a variant of the problem the rules that the loss of a unit could break.
// One spread can stay, by taking the unit from its fullest domain, so each gives a relaxation.
func (z *resizer) relax(variant *model.Problem) (relaxations []relaxation) {
	const mostSpreads = 2
	base, isExact := *variant, variant.Survive == ""
	from, alike := z.settledFrom()
	var spreads []model.Rule
	base.Rules = slices.DeleteFunc(slices.Clone(base.Rules), func(rule model.Rule) bool {
		breaks := rule.Weight == 0 && z.breaksByRemoval(&rule)
		if breaks && alike && z.isOwnSpread(&rule) && len(spreads) < mostSpreads {
			spreads = append(spreads, rule)
		} else if breaks {
			isExact = false
		}
		return breaks || rule.Weight > 0
	})
	base.Availability, base.MayDegrade = slices.Clone(base.Availability), true
	for i := range base.Availability {
		if rule := &base.Availability[i]; z.picksFamily(rule.Units) {
			rule.Kind, rule.Amount, isExact = model.MinUp, 0, false
		}
	}
	for i := range base.Applications {
		if base.Survive != "" && z.family[int32(i)] {
			base.Availability = append(base.Availability, model.Availability{ID: excluded, Units: model.Names(base.Applications[i].Name)})
		}
	}
	if spreads == nil {
		return []relaxation{{&base, from, isExact}}
	}
	for _, spread := range spreads {
		problem := base
		problem.Rules = append(slices.Clip(base.Rules), spread)
		relaxations = append(relaxations, relaxation{&problem, max(from, z.spreadFrom(&spread)), isExact && len(spreads) == 1})
	}
	return relaxations
}

func (z *resizer) picksFamily(selector model.Selector) bool {
	return slices.ContainsFunc(z.Index.Select(selector), func(pick selection.Pick) bool { return z.family[pick.App] })
}

func (z *resizer) breaksByRemoval(rule *model.Rule) bool {
	switch rule.Kind {
	case model.Beside:
		return z.picksFamily(rule.Others)
	case model.Spread:
		return z.picksFamily(rule.Units) || z.picksFamily(rule.Others)
	case model.Together:
		return rule.OnArrival && z.picksFamily(rule.Units)
	case model.OnHosts, model.OffHosts, model.AwayFrom, model.Apart, model.Isolate, model.Stay:
	}
	return false
}

// isOwnSpread reports whether a rule spreads the application's units and counts no others with them.
func (z *resizer) isOwnSpread(rule *model.Rule) bool {
	isOwn := func(selector model.Selector) bool {
		picks := z.Index.Select(selector)
		return len(picks) == 1 && picks[0].App == z.app || rule.Each == "application" && rule.Others == nil
	}
	return rule.Kind == model.Spread && rule.Limit > 0 && isOwn(rule.Units) && (rule.Others == nil || isOwn(rule.Others))
}

// settledFrom gives the number of units past which the last is new, and no other depends on it.
// If they are alike, then any one can go.
func (z *resizer) settledFrom() (from int, alike bool) {
	app := &z.Problem.Applications[z.app]
	alike = len(z.family) == 1 && len(app.To) <= 1 && !slices.ContainsFunc(app.To, func(to model.Placement) bool { return to.Kind == model.InTurn }) &&
		!slices.ContainsFunc(z.members, func(member model.Member) bool { return member.Needs != nil && !maps.Equal(member.Needs, app.Needs) })
	for i := range z.Problem.Applications {
		for _, to := range z.Problem.Applications[i].To {
			if target, ok := z.Index.Find(to.Target); ok && z.family[target] && !z.family[int32(i)] && to.Kind >= model.OnUnit && to.Kind <= model.InTurn {
				from, alike = max(from, int(z.Apps[i].Count), to.Slot+1, z.asked), false
			}
		}
	}
	picksSome := func(pick selection.Pick) bool { return z.family[pick.App] && len(pick.Only) > 0 }
	for i := range z.Problem.Rules {
		if rule := &z.Problem.Rules[i]; rule.Weight == 0 && slices.ContainsFunc(z.Index.Select(slices.Concat(rule.Units, rule.Others)), picksSome) {
			alike = false
		}
	}
	if !alike || z.members != nil {
		from = max(from, z.running)
	}
	return from, alike
}

// spreadFrom gives the number of units past which a fullest domain has one that is new.
func (z *resizer) spreadFrom(rule *model.Rule) int {
	if z.running == 0 || rule.OnArrival {
		return z.running
	}
	domainOf, held, fullest := map[string]string{}, map[string]int{}, 0
	for i := range z.Problem.Hosts {
		host := &z.Problem.Hosts[i]
		domainOf[host.Name], held[host.Domain(rule.Scope)] = host.Domain(rule.Scope), 0
	}
	for _, unit := range z.Problem.Previous.Units {
		if unit.Application == z.name() {
			held[domainOf[unit.Host]]++
			fullest = max(fullest, held[domainOf[unit.Host]])
		}
	}
	return max(z.running, fullest*len(held))
}
