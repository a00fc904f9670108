package roster

import (
	"slices"
	"strconv"
	"strings"

	"github.com/berth-planner/berth/internal/selection"
	"github.com/berth-planner/berth/model"
)

// references is what the rest of the problem asks of one application's units. Those
// that something points at are the last to go when it shrinks.
type references struct {
	keys, retired map[string]bool
	slots         map[int]bool
	stranded      map[string]bool // keys whose copy would have to move
	filters       []filter        // of a global application
	copies        []int32         // the applications with a for-each of this one

	// patterns are what rules match keys against, and byItem has, for each item of
	// `to`, a number for each selector that picks its units.
	patterns []string
	byItem   map[int][]int
	// pastByItem says that such a selector's rule depends on where the units were.
	pastByItem bool
	// inTurn says that the order of the slots decides who follows whom.
	inTurn bool
}

// filter is a hard host rule and the units of one application that it holds for.
type filter struct {
	rule *model.Rule
	pick selection.Pick
}

func mark[K comparable](set *map[K]bool, key K) {
	if *set == nil {
		*set = map[K]bool{}
	}
	(*set)[key] = true
}

func (r *Roster) gatherReferences() {
	globals := false
	for i := range r.Problem.Applications {
		globals = globals || r.Problem.Applications[i].Global
		if parent, ok := r.parent(int32(i)); ok && r.isCopy(int32(i)) {
			r.Apps[parent].references.copies = append(r.Apps[parent].references.copies, int32(i))
		}
	}
	for _, name := range r.Problem.Retired {
		if app, key, ok := r.Index.FindUnit(name); ok {
			mark(&r.Apps[app].references.retired, key)
		}
	}
	for i := range r.Problem.Applications {
		r.referToTargets(int32(i))
	}
	for i := range r.Problem.Rules {
		rule := &r.Problem.Rules[i]
		r.referToPicked(rule, rule.Units, 2*i)
		r.referToPicked(rule, rule.Others, 2*i+1)
		if globals && isHardHostRule(rule) && !r.unfiltered(rule.ID) {
			r.addFilter(rule)
		}
	}
	r.markStranded()
}

func isHardHostRule(rule *model.Rule) bool {
	return rule.Weight == 0 && (rule.Kind == model.OnHosts || rule.Kind == model.OffHosts)
}

func dependsOnPast(rule *model.Rule) bool { return rule.Kind == model.Stay || rule.OnArrival }

func isPattern(name string) bool { return strings.Contains(name, "*") }

func (r *Roster) unfiltered(id string) bool { return r.choice != nil && r.choice.unfiltered[id] }

func (r *Roster) isCopy(app int32) bool {
	a := &r.Problem.Applications[app]
	return a.ForEach != "" && a.Members == nil && !a.Staged && !a.Resident && !a.Global
}

// followsNamesake reports whether each unit of a copy goes to the unit whose key it has.
func (r *Roster) followsNamesake(app int32) bool {
	a := &r.Problem.Applications[app]
	return r.isCopy(app) && len(a.To) == 1 && a.To[0].Kind == model.InTurn && a.To[0].Target == a.ForEach
}

func (r *Roster) referToTargets(app int32) {
	running := map[int32]map[string]*model.Unit{}
	for _, to := range r.Problem.Applications[app].To {
		switch target, ok := r.Index.Find(to.Target); {
		case !ok:
		case to.Kind == model.OnSlot:
			r.referToSlot(target, to.Slot)
		case to.Kind == model.InTurn && !r.followsNamesake(app):
			r.Apps[app].references.inTurn, r.Apps[target].references.inTurn = true, true
		case to.Kind == model.OnUnit:
			r.referToKey(target, to.Key)
			if running[target] == nil {
				running[target] = r.oldByKey(target)
			}
			if slot, err := strconv.Atoi(to.Key); err == nil && to.OrSlot && (running[target][to.Key] == nil || r.Apps[target].references.retired[to.Key]) {
				r.referToSlot(target, slot)
			}
		}
	}
}

// referToSlot and referToKey pass a reference up to the application that a for-each copies,
// since that one decides which units there are.
func (r *Roster) referToSlot(app int32, slot int) {
	for ok := true; ok && !r.Apps[app].references.slots[slot]; app, ok = r.parent(app) {
		mark(&r.Apps[app].references.slots, slot)
	}
}

func (r *Roster) referToKey(app int32, key string) {
	for ok := true; ok && !r.Apps[app].references.keys[key]; app, ok = r.parent(app) {
		mark(&r.Apps[app].references.keys, key)
	}
}

func (r *Roster) parent(app int32) (int32, bool) {
	name := r.Problem.Applications[app].ForEach
	parent, ok := r.Index.Find(name)
	return parent, ok && name != ""
}

// markStranded notes the units with a for-each copy that has lost its host.
func (r *Roster) markStranded() {
	for i := range r.Problem.Applications {
		parent, ok := r.parent(int32(i))
		if !ok {
			continue
		}
		for _, placed := range r.previous[r.Problem.Applications[i].Name] {
			if !r.usable(placed.Host) {
				mark(&r.Apps[parent].references.stranded, placed.Key)
			}
		}
	}
}

// referToPicked notes how a selector, which has that number, tells an application's units apart.
func (r *Roster) referToPicked(rule *model.Rule, selector model.Selector, number int) {
	picksSome := func(term model.Term) bool {
		return term.Kind == model.PlacedBy || term.Kind == model.Named && strings.Contains(term.Value, "/")
	}
	for i, terms := range selector {
		if !slices.ContainsFunc(terms, picksSome) {
			continue
		}
		for _, term := range terms {
			if app, key, ok := r.Index.FindUnit(term.Value); ok && term.Kind == model.Named && !isPattern(key) {
				r.referToKey(app, key)
			}
		}
		if r.Problem.Previous == nil {
			continue
		}
		for _, pick := range r.Index.Select(selector[i : i+1]) {
			refs := &r.Apps[pick.App].references
			for _, term := range pick.Only {
				switch {
				case term.Kind == model.PlacedBy:
					if refs.byItem == nil {
						refs.byItem = map[int][]int{}
					}
					refs.byItem[term.Item], refs.pastByItem = append(refs.byItem[term.Item], number), refs.pastByItem || dependsOnPast(rule)
				case !refs.keys[term.Value] && !slices.Contains(refs.patterns, term.Value):
					refs.patterns = append(refs.patterns, term.Value)
				}
			}
		}
	}
}

// Filters gives what decides the hosts of the global applications that a selector picks,
// or picks copies of: the ids of host rules, and the applications with a `to` list.
func (r *Roster) Filters(selector model.Selector) (rules map[string]bool, lists []*model.Application) {
	for _, pick := range r.Index.Select(selector) {
		app := pick.App
		for r.isCopy(app) {
			app, _ = r.parent(app)
		}
		for _, f := range r.Apps[app].references.filters {
			mark(&rules, f.rule.ID)
		}
		if application := &r.Problem.Applications[app]; application.Global && len(application.To) > 0 && !slices.Contains(lists, application) {
			lists = append(lists, application)
		}
	}
	return rules, lists
}

func (r *Roster) addFilter(rule *model.Rule) {
	for _, pick := range r.Index.Select(rule.Units) {
		app := &r.Problem.Applications[pick.App]
		if _, keyed := selection.Value(app, rule.Each); app.Global && (keyed || rule.Each == "") {
			refs := &r.Apps[pick.App].references
			refs.filters = append(refs.filters, filter{rule, pick})
		}
	}
}
