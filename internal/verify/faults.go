package verify

import (
	"slices"
	"strings"

	"github.com/berth-planner/berth/internal/phrase"
	"github.com/berth-planner/berth/model"
)

// A violation words its first few cases and names its first few units.
const (
	mostCases     = 3
	mostUnits     = 50
	mostUnitsSaid = 4
)

// faults gathers what is wrong under each id, in order of discovery.
type faults struct {
	list []*fault
	byID map[faultID]*fault
}

type faultID struct {
	id   string
	soft bool
}

type fault struct {
	model.Violation
	cases  []string
	unsaid int
}

func (f *faults) under(id faultID, at model.Position, demand string) *fault {
	if f.byID[id] == nil {
		if f.byID == nil {
			f.byID = map[faultID]*fault{}
		}
		f.byID[id] = &fault{Violation: model.Violation{ID: id.id, At: at, Text: demand, Soft: id.soft}}
		f.list = append(f.list, f.byID[id])
	}
	return f.byID[id]
}

func (f *faults) hard(id string, at model.Position, demand string) *fault {
	return f.under(faultID{id: id}, at, demand)
}

func (f *faults) rule(rule *model.Rule) *fault {
	id := faultID{rule.ID, rule.Weight > 0}
	if known := f.byID[id]; known != nil {
		return known
	}
	return f.under(id, rule.At, phrase.Rule(rule))
}

func (f *faults) anyHard() bool {
	return slices.ContainsFunc(f.list, func(one *fault) bool { return !one.Soft })
}

// add records one case that counts for count violations. Only the first few are worded.
func (f *fault) add(count int, word func() string, units ...*unit) {
	f.Count += count
	if len(f.cases) < mostCases {
		f.cases = append(f.cases, word())
	} else {
		f.unsaid++
	}
	for _, u := range units {
		if len(f.Units) == mostUnits {
			break
		}
		if name := u.Name(); !slices.Contains(f.Units, name) {
			f.Units = append(f.Units, name)
		}
	}
}

func (f *faults) violations() []model.Violation {
	var hard, soft []model.Violation
	for _, one := range f.list {
		violation := one.Violation
		violation.Text += ", but " + strings.Join(one.cases, "; ")
		if one.unsaid > 0 {
			violation.Text += "; and " + phrase.Count(one.unsaid, "more case")
		}
		if one.Soft {
			soft = append(soft, violation)
		} else {
			hard = append(hard, violation)
		}
	}
	return append(hard, soft...)
}

func nameUnits(units []*unit) string {
	names := make([]string, len(units))
	for i, u := range units {
		names[i] = u.Name()
	}
	return phrase.List(names, mostUnitsSaid)
}

// unitsAre gives "db/0 is" or "db/0 and db/1 are".
func unitsAre(units []*unit) string {
	if len(units) == 1 {
		return nameUnits(units) + " is"
	}
	return nameUnits(units) + " are"
}
