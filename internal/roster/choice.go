package roster

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/berth-planner/berth/internal/diag"
	"github.com/berth-planner/berth/model"
)

// Choice is a set of ways to pick the units that remain, and their slots. It is a
// node of a branch and bound: its roster relaxes them all, [Choice.Branches] parts
// them, and [Choice.Round] picks among them.
type Choice struct {
	problem  *model.Problem
	families map[int32]*family // by counted application
	// unfiltered has the ids of host rules and `to` lists that keep no global application from a host.
	unfiltered   map[string]bool
	keepsCompany bool
}

// Choice gives every way to pick the units of the roster's problem.
func (r *Roster) Choice() *Choice { return &Choice{problem: r.Problem, families: r.families} }

// Problem is the one whose units are chosen.
func (c *Choice) Problem() *model.Problem { return c.problem }

// Exact reports whether the choice's roster has just the plans that the choice has.
func (c *Choice) Exact() bool { return c.inexact() == nil }

// inexact lists the counted applications that pools only relax.
func (c *Choice) inexact() (apps []int32) {
	for app, f := range c.families {
		if !f.exact() {
			apps = append(apps, app)
		}
	}
	slices.Sort(apps)
	return apps
}

// Shrinking names the applications for which it matters which units remain.
func (c *Choice) Shrinking() (names []string) {
	for _, app := range c.inexact() {
		if f := c.families[app]; len(f.open) > f.vacancies() {
			names = append(names, c.problem.Applications[app].Name)
		}
	}
	return names
}

// Unfiltered gives the choice as it would be without some host rules and `to` lists
// of global applications, which then have more units. The rules stay in the problem.
func (c *Choice) Unfiltered(ids map[string]bool) *Choice {
	return &Choice{c.problem, c.families, ids, c.keepsCompany}
}

// Roster has every plan of the choice at no higher cost, and unless that is exact, others
// too. It is nil for an exact choice whose `to` items cannot be followed, and for another
// that cannot be relaxed.
func (c *Choice) Roster() *Roster {
	var diags diag.List
	r := build(c.problem, nil, c, &diags)
	if c.Exact() && diags.HasErrors() || !c.Exact() && !r.relax() {
		return nil
	}
	return r
}

func (c *Choice) with(app int32, edit func(*family)) *Choice {
	families := maps.Clone(c.families)
	families[app] = families[app].clone()
	edit(families[app])
	return &Choice{c.problem, families, c.unfiltered, c.keepsCompany}
}

// Branches parts a choice that is not exact. Each part is made when it is asked for.
func (c *Choice) Branches() (parts []func() *Choice) {
	// A small family is soon decided, and a large one that does not matter never needs to be.
	app := slices.MinFunc(c.inexact(), func(a, b int32) int { return len(c.families[a].open) - len(c.families[b].open) })
	branch := func(edit func(*family)) { parts = append(parts, func() *Choice { return c.with(app, edit) }) }
	f := c.families[app]
	if i := slices.IndexFunc(f.classes, func(c class) bool { return c.least < c.most }); i >= 0 {
		middle := (f.classes[i].least + f.classes[i].most) / 2
		branch(func(f *family) { f.classes[i].least = middle + 1; f.propagate() })
		branch(func(f *family) { f.classes[i].most = middle; f.propagate() })
		return parts
	}
	unit := slices.MinFunc(f.open, func(a, b candidate) int {
		return cmp.Or(first(a.named, b.named), first(a.picked, b.picked), a.Slot-b.Slot)
	})
	slots := []int{unit.Slot}
	if f.loose {
		slots = f.slotsFor(unit.Identity)
	}
	for _, slot := range slots {
		branch(func(f *family) { f.settle(Identity{unit.Key, slot, unit.Old}) })
	}
	if !unit.named && len(f.open) > f.vacancies() {
		branch(func(f *family) { f.remove(unit.Identity) })
	}
	return parts
}

// first orders what has a property before what lacks it.
func first(a, b bool) int {
	switch {
	case a == b:
		return 0
	case a:
		return -1
	}
	return 1
}

// Hint steers [Choice.Round]. The zero value keeps to the defaults.
type Hint struct {
	// Plan comes from the choice's roster, where an application and its copies may keep
	// different units. Lead says whose to follow: the application's, or the nth copy's.
	Plan *model.Plan
	Lead int
	// Moves counts, by name, how often a unit had to move in earlier plans.
	Moves map[string]int
}

// Leads is how many values of a hint's Lead can differ.
func (c *Choice) Leads() (most int) {
	for _, app := range c.inexact() {
		most = max(most, len(c.families[app].apps))
	}
	return most
}

// Round gives an exact part of the choice.
func (c *Choice) Round(hint Hint) *Choice {
	rounded, hinted := &Choice{c.problem, maps.Clone(c.families), c.unfiltered, c.keepsCompany}, byApplication(hint.Plan)
	for _, app := range c.inexact() {
		f, slots, moves := c.families[app], map[string]int{}, map[string]int{}
		for _, unit := range hinted[c.problem.Applications[f.apps[hint.Lead%len(f.apps)]].Name] {
			slots[unit.Key] = unit.Slot
		}
		for _, unit := range f.open {
			for _, member := range f.apps {
				moves[unit.Key] += hint.Moves[c.problem.Applications[member].Name+"/"+unit.Key]
			}
		}
		rounded.families[app] = f.round(slots, moves)
	}
	return rounded
}

// round keeps the units that moved least, and of those the ones that have a hinted slot.
func (f *family) round(hinted map[string]int, moves map[string]int) *family {
	f = f.clone()
	slices.SortStableFunc(f.open, func(a, b candidate) int {
		_, hasA := hinted[a.Key]
		_, hasB := hinted[b.Key]
		return cmp.Or(first(a.named, b.named), moves[a.Key]-moves[b.Key], first(hasA, hasB))
	})
	ranks := map[int]int{}
	for i := range slices.Backward(f.open) {
		if slot, ok := hinted[f.open[i].Key]; ok && f.loose {
			f.open[i].Slot = slot
		}
		ranks[f.open[i].Slot] = i - len(f.open)
	}
	f.fixCounts(ranks)
	if f.loose {
		f.settlePicked()
	}
	if !f.exact() {
		filled, _ := f.places()
		units := make([]Identity, len(filled))
		for i := range filled {
			units[i] = filled[i].Identity
		}
		f.settle(units...)
	}
	return f
}

// fixCounts fills the slots of lowest rank, as far as each class's range allows.
func (f *family) fixCounts(ranks map[int]int) {
	byRank := func(a, b int) int { return ranks[a] - ranks[b] }
	short, classOf := maps.Clone(f.wanted), map[int]*class{}
	var optional []int
	for i := range f.classes {
		c := &f.classes[i]
		c.slots = slices.SortedStableFunc(slices.Values(c.slots), byRank)
		for _, slot := range c.slots[c.least:c.most] {
			optional, classOf[slot] = append(optional, slot), c
		}
		short[c.quota], c.most = short[c.quota]-c.least, c.least
	}
	slices.SortStableFunc(optional, byRank)
	for _, slot := range optional {
		if c := classOf[slot]; short[c.quota] > 0 {
			short[c.quota]--
			c.least, c.most = c.least+1, c.most+1
		}
	}
	f.propagate()
}

// settlePicked decides the loose units that something tells apart, and leaves the others to a pool.
func (f *family) settlePicked() {
	filled, spare := f.places()
	picked := map[string]bool{}
	for _, c := range f.open {
		picked[c.Key] = c.picked
	}
	var suited, unsuited []Identity
	for _, p := range filled {
		switch c := f.classes[p.class]; {
		case !picked[p.Key]:
		case p.Old == nil || c.anyContainer || c.container == containerType(p.Old.Machine):
			suited = append(suited, p.Identity)
		default:
			unsuited = append(unsuited, p.Identity)
		}
	}
	gone := map[string]bool{}
	for _, p := range spare {
		gone[p.Key] = picked[p.Key]
	}
	f.open = slices.DeleteFunc(f.open, func(c candidate) bool { return gone[c.Key] })
	f.settle(suited...)
	for _, unit := range unsuited {
		f.settle(Identity{unit.Key, f.slotsFor(unit)[0], unit.Old})
	}
}

// String is equal for exact choices that have the same plans for the same reasons.
func (c *Choice) String() string {
	var text strings.Builder
	for _, app := range slices.Sorted(maps.Keys(c.families)) {
		f := c.families[app]
		for _, unit := range slices.SortedFunc(slices.Values(f.decided), func(a, b Identity) int { return a.Slot - b.Slot }) {
			fmt.Fprintf(&text, "%s#%d ", unit.Key, unit.Slot)
		}
		for _, class := range f.classes {
			fmt.Fprint(&text, slices.Sorted(slices.Values(class.slots)), class.least)
		}
		text.WriteByte('\n')
	}
	return text.String()
}
