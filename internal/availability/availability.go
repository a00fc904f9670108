// Package availability works out how many units must stay up: the `available`
// rules as numbers, and a default for each application that none covers.
package availability

import (
	"fmt"
	"slices"

	"github.com/berth-planner/berth/internal/phrase"
	"github.com/berth-planner/berth/internal/roster"
	"github.com/berth-planner/berth/internal/selection"
	"github.com/berth-planner/berth/model"
)

// DefaultPrefix and an application's name make the id of its default minimum.
const DefaultPrefix = "available:"

// Minimum is an `available` rule for one value of its `each`, or an application's default.
type Minimum struct {
	ID string
	At model.Position
	// Rule is nil for a default.
	Rule *model.Availability
	// Name says whose units these are: "db", "tier=front".
	Name string
	// Selector picks the units, whichever keys they get.
	Selector model.Selector
	// Units are those that the files ask for, as rising indices in the roster.
	Units []int32
	// Loss is how many must stay up through a failure, and Planned through steps and waves.
	Loss, Planned int
}

// Text words the minimum, given as its Loss or its Planned: "2 of the 3 units of db must stay up".
func (m *Minimum) Text(least int) string {
	switch size := len(m.Units); {
	case size == 1:
		return "the only unit of " + m.Name + " must stay up"
	case least >= size:
		return fmt.Sprintf("all %d units of %s must stay up", size, m.Name)
	default:
		return fmt.Sprintf("%d of the %d units of %s must stay up", least, size, m.Name)
	}
}

// Culprit words the minimum as a member of a conflict.
func (m *Minimum) Culprit(least int) model.Culprit {
	culprit := model.Culprit{ID: m.ID, At: m.At, Text: m.Text(least)}
	if m.Rule == nil {
		culprit.Text += ", by default"
	} else if m.Rule.Text != "" {
		culprit.Text, culprit.Detail = m.Rule.Text, culprit.Text
	}
	return culprit
}

// Minimums are those of one problem. None is about no units.
type Minimums struct {
	All []Minimum

	index  *selection.Applications
	covers [][]cover // by application
}

type cover struct {
	minimum int32
	pick    selection.Pick
}

// New gives the minimums of a roster's problem: the stated ones, then the defaults.
func New(r *roster.Roster) *Minimums {
	m := &Minimums{index: r.Index, covers: make([][]cover, len(r.Apps))}
	for i := range r.Problem.Availability {
		m.addStated(r, &r.Problem.Availability[i])
	}
	for i := range r.Problem.Applications {
		// A rule about one unit leaves its application the default.
		if !slices.ContainsFunc(m.covers[i], func(c cover) bool { return len(c.pick.Only) == 0 }) {
			m.addDefault(r, int32(i))
		}
	}
	return m
}

// Of lists the minimums that count a unit, as indices in All. The unit may be one
// that the plan removes.
func (m *Minimums) Of(application, key string) []int32 {
	app, ok := m.index.Find(application)
	if !ok {
		return nil
	}
	var list []int32
	for _, c := range m.covers[app] {
		if c.pick.Has(key, roster.None) {
			list = append(list, c.minimum)
		}
	}
	return slices.Compact(list)
}

func (m *Minimums) addStated(r *roster.Roster, rule *model.Availability) {
	var values []string
	picks := map[string][]selection.Pick{}
	for _, pick := range r.Index.Select(rule.Units) {
		value, has := "", true
		if rule.Each != "" {
			value, has = selection.Value(&r.Problem.Applications[pick.App], rule.Each)
		}
		if !has {
			continue
		}
		if picks[value] == nil {
			values = append(values, value)
		}
		picks[value] = append(picks[value], pick)
	}
	for _, value := range values {
		minimum := Minimum{ID: rule.ID, At: rule.At, Rule: rule, Selector: rule.Units, Units: unitsOf(r, picks[value])}
		if rule.Each != "" {
			minimum.Selector = nil
			for _, terms := range rule.Units {
				minimum.Selector = append(minimum.Selector, append(slices.Clip(terms), model.Term{Kind: model.Equal, Key: rule.Each, Value: value}))
			}
		}
		minimum.Name = nameOf(r, minimum.Selector, picks[value])
		minimum.Loss = least(rule.Kind, rule.Amount, len(minimum.Units))
		minimum.Planned = minimum.Loss
		m.add(minimum, picks[value]...)
	}
}

func (m *Minimums) addDefault(r *roster.Roster, index int32) {
	app, whole := &r.Problem.Applications[index], selection.Pick{App: index}
	minimum := Minimum{ID: DefaultPrefix + app.Name, At: app.At, Name: app.Name, Units: unitsOf(r, []selection.Pick{whole}), Loss: 1,
		Selector: model.Selector{{{Kind: model.Equal, Key: "application", Value: app.Name}}}}
	size := len(minimum.Units)
	if size >= 3 && !app.NoQuorum {
		minimum.Loss = least(model.Quorum, 0, size)
	}
	if size > 1 && !app.Global {
		minimum.Planned = minimum.Loss
	}
	m.add(minimum, whole)
}

func (m *Minimums) add(minimum Minimum, picks ...selection.Pick) {
	if len(minimum.Units) == 0 {
		return
	}
	for _, pick := range picks {
		m.covers[pick.App] = append(m.covers[pick.App], cover{int32(len(m.All)), pick})
	}
	m.All = append(m.All, minimum)
}

func least(kind model.AvailabilityKind, amount, size int) int {
	share := (amount*size + 99) / 100
	switch kind {
	case model.MinUp:
		return amount
	case model.MinUpPercent:
		return share
	case model.Quorum:
		return size/2 + 1
	case model.MaxDown:
		return max(0, size-amount)
	case model.MaxDownPercent:
		return max(0, size-share)
	}
	return 0
}

func unitsOf(r *roster.Roster, picks []selection.Pick) []int32 {
	var units []int32
	for _, pick := range picks {
		if len(pick.Only) > 0 {
			units = append(units, r.Picked(pick)...)
			continue
		}
		own := &r.Apps[pick.App]
		units = slices.Grow(units, int(own.Count))
		for unit := range own.Count {
			units = append(units, own.First+unit)
		}
	}
	slices.Sort(units)
	return slices.Compact(units)
}

func nameOf(r *roster.Roster, selector model.Selector, picks []selection.Pick) string {
	if !slices.ContainsFunc(picks, func(pick selection.Pick) bool { return pick.App != picks[0].App || len(pick.Only) > 0 }) {
		return r.Problem.Applications[picks[0].App].Name
	}
	return phrase.Selector(selector)
}

// Shortfalls gives the minimums for which a plan leaves too many units pending.
func Shortfalls(r *roster.Roster, plan *model.Plan) (below []model.Shortfall) {
	minimums, lacking := New(r), map[int32]int{}
	for _, unit := range plan.Pending {
		for _, m := range minimums.Of(unit.Application, unit.Key) {
			lacking[m]++
		}
	}
	for i := range minimums.All {
		m := &minimums.All[i]
		if placed := len(m.Units) - lacking[int32(i)]; placed < min(m.Loss, len(m.Units)) {
			culprit := m.Culprit(m.Loss)
			below = append(below, model.Shortfall{ID: m.ID, At: m.At, Text: culprit.Text, Placed: placed, Least: m.Loss})
		}
	}
	return below
}
