package roster

import (
	"strings"

	"github.com/berth-planner/berth/internal/selection"
	"github.com/berth-planner/berth/model"
)

// refs is what the rest of the problem asks of one application's units. Those
// that something points at are the last to go when it shrinks.
type references struct {
	keys, retired map[string]bool
	slots         map[int]bool
	stranded      map[string]bool // keys whose copy would have to move
	filters       []filter        // of a global application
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
		for _, to := range r.Problem.Applications[i].To {
			target, ok := r.Index.Find(to.Target)
			if ok && to.Kind == model.OnSlot {
				r.referToSlot(target, to.Slot)
			} else if ok && to.Kind == model.OnUnit {
				r.referToKey(target, to.Key)
			}
		}
	}
	for i := range r.Problem.Rules {
		rule := &r.Problem.Rules[i]
		r.referToNamed(rule.Units)
		r.referToNamed(rule.Others)
		if globals && rule.Weight == 0 && (rule.Kind == model.OnHosts || rule.Kind == model.OffHosts) {
			r.addFilter(rule)
		}
	}
	r.markStranded()
	for _, name := range r.Problem.Retired {
		if app, key, ok := r.Index.FindUnit(name); ok {
			mark(&r.Apps[app].references.retired, key)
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

func (r *Roster) referToNamed(selector model.Selector) {
	for _, terms := range selector {
		for _, term := range terms {
			if term.Kind != model.Named || strings.Contains(term.Value, "*") {
				continue
			}
			if app, key, ok := r.Index.FindUnit(term.Value); ok {
				r.referToKey(app, key)
			}
		}
	}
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
