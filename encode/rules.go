package encode

import (
	"github.com/berth-planner/berth/internal/ground"
	"github.com/berth-planner/berth/internal/sat"
	"github.com/berth-planner/berth/model"
)

// family encodes one kind of rule.
type family struct {
	// demand adds the clauses that make the rule hold while guard does.
	demand func(e *Encoding, rule *ground.Rule, guard sat.Lit)
	// violations gives counts that, with base, add up to at least the rule's
	// violations, and can add up to exactly that.
	violations func(e *Encoding, rule *ground.Rule) (base int64, counts []sat.Count)
}

func familyOf(kind model.RuleKind) family {
	switch kind {
	case model.OnHosts, model.OffHosts:
		return byUnit((*Encoding).onWrongHost)
	case model.Beside:
		return byUnit((*Encoding).withoutPartner)
	case model.Together:
		return family{(*Encoding).demandTogether, (*Encoding).extraDomains}
	case model.AwayFrom:
		return byUnit((*Encoding).withTooMany)
	case model.Apart:
		return family{(*Encoding).demandApart, (*Encoding).excessUnits}
	case model.Spread:
		return family{(*Encoding).demandSpread, (*Encoding).excessSkew}
	case model.Isolate:
		return byUnit((*Encoding).withOutsider)
	case model.Stay:
		return family{(*Encoding).demandStay, (*Encoding).unitsAway}
	}
	panic("encode: a rule of no known kind passed roster.Check")
}

// cellVisitor hears of a count of subjects in a domain, and of the literal that holds when they break their rule.
type cellVisitor func(domain int32, count sat.Count, wrong sat.Lit)

// byUnit is the family of a rule that each subject keeps or breaks by itself.
func byUnit(cells func(*Encoding, *ground.Rule, cellVisitor)) family {
	return family{
		demand: func(e *Encoding, rule *ground.Rule, guard sat.Lit) {
			cells(e, rule, func(domain int32, count sat.Count, wrong sat.Lit) {
				e.f.Add(guard.Not(), e.judges(rule, domain).Not(), count.Reaches(1).Not(), wrong.Not())
			})
		},
		violations: func(e *Encoding, rule *ground.Rule) (_ int64, counts []sat.Count) {
			cells(e, rule, func(domain int32, count sat.Count, wrong sat.Lit) {
				for n := 1; n <= count.Most() && wrong != sat.False && e.judges(rule, domain) == sat.True; n++ {
					counts = append(counts, sat.Bit(e.f.Any(count.Reaches(n).Not(), wrong.Not()).Not()))
				}
			})
			return 0, counts
		},
	}
}

// eachNeighbourCount visits the subjects' cells of a rule with others. wrong gets the
// others in their domain, and 1 if the subject is one of them: a unit is not its own neighbour.
func (e *Encoding) eachNeighbourCount(rule *ground.Rule, visit cellVisitor, wrong func(others *domainCells, self int) sat.Lit) {
	subjects, others := e.tally(rule.A, rule.Scope), e.tally(rule.B, rule.Scope)
	for _, domain := range subjects.domains {
		here := subjects.in[domain]
		for i, group := range here.groups {
			self := 0
			if e.has(rule.Both, group) {
				self = 1
			}
			visit(domain, here.counts[i], wrong(others.in[domain], self))
		}
	}
}
