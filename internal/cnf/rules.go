package cnf

import (
	"slices"

	"github.com/berth-planner/berth/internal/ground"
	"github.com/berth-planner/berth/internal/sat"
	"github.com/berth-planner/berth/model"
)

// demand adds the clauses of a hard rule.
func (e *Encoding) demand(rule *ground.Rule) {
	guard := e.Guard(rule.Constraint)
	switch rule.Kind {
	case model.Apart:
		e.demandApart(rule, guard)
	case model.Together:
		if rule.Scope != ground.HostScope || !e.tied[e.g.Sets[rule.A][0]] {
			e.f.AtMost(guard, e.domainsUsed(rule), 1)
		}
	case model.Spread:
		e.demandSpread(rule, guard)
	default:
		e.eachSubject(rule, func(count sat.Count, wrong sat.Lit) {
			e.f.Add(guard.Not(), count.Reaches(1).Not(), wrong.Not())
		})
	}
}

// demandApart also says when every place is needed, so that none can stay empty.
// gini cannot count its way to that, and interlocked rules hinge on it.
func (e *Encoding) demandApart(rule *ground.Rule, guard sat.Lit) {
	subjects := e.tally(rule.A, rule.Scope)
	spare := len(subjects.domains)*int(rule.Limit) - e.g.Size(rule.A)
	for _, domain := range subjects.domains {
		if counts := subjects.in[domain].counts; spare <= 0 {
			e.f.Exactly(guard, counts, int(rule.Limit))
		} else {
			e.f.AtMost(guard, counts, int(rule.Limit))
		}
	}
}

// violations gives counts that, with base, add up to at least a rule's violations,
// and can add up to exactly that.
func (e *Encoding) violations(rule *ground.Rule) (base int64, counts []sat.Count) {
	switch rule.Kind {
	case model.Apart:
		subjects, units := e.tally(rule.A, rule.Scope), e.g.Size(rule.A)
		for _, domain := range subjects.domains {
			counts = append(counts, e.sum(subjects.in[domain], units).Over(int(rule.Limit)))
		}
	case model.Together:
		return -1, e.domainsUsed(rule)
	case model.Spread:
		counts = append(counts, e.excessSkew(rule))
	default:
		e.eachSubject(rule, func(count sat.Count, wrong sat.Lit) {
			for n := 1; n <= count.Most() && wrong != sat.False; n++ {
				counts = append(counts, sat.Bit(e.f.Any(count.Reaches(n).Not(), wrong.Not()).Not()))
			}
		})
	}
	return 0, counts
}

// eachSubject visits the cells of a rule that judges its subjects one by one,
// with a literal that holds when units there break it.
func (e *Encoding) eachSubject(rule *ground.Rule, visit func(count sat.Count, wrong sat.Lit)) {
	if rule.Hosts != ground.None {
		for _, group := range e.g.Sets[rule.A] {
			for _, cell := range e.Cells[group] {
				if e.f.Step(); e.g.HostSets[rule.Hosts].Has(cell.Host) != (rule.Kind == model.OnHosts) {
					visit(cell.Count, sat.True)
				}
			}
		}
		return
	}
	subjects, others := e.tally(rule.A, rule.Scope), e.tally(rule.B, rule.Scope)
	for _, domain := range subjects.domains {
		here, wrong := subjects.in[domain], sat.False
		if rule.Kind == model.Isolate {
			wrong = e.outsider(rule, others.in[domain])
		}
		for i, group := range here.groups {
			// A unit is not its own neighbour.
			self := 0
			if e.has(rule.Both, group) {
				self = 1
			}
			if rule.Kind == model.Beside {
				wrong = e.sum(others.in[domain], self+1).Reaches(self + 1).Not()
			} else if tooMany := int(rule.Limit) + self + 1; rule.Kind == model.AwayFrom {
				wrong = e.sum(others.in[domain], tooMany).Reaches(tooMany)
			}
			visit(here.counts[i], wrong)
		}
	}
}

// outsider holds when a domain has a unit that is not a subject of the rule.
func (e *Encoding) outsider(rule *ground.Rule, others *domainCells) sat.Lit {
	if others == nil {
		return sat.False
	}
	var present []sat.Lit
	for i, group := range others.groups {
		if e.f.Step(); !e.has(rule.Both, group) {
			present = append(present, others.counts[i].Reaches(1))
		}
	}
	return e.f.Any(present...)
}

func (e *Encoding) domainsUsed(rule *ground.Rule) (used []sat.Count) {
	subjects := e.tally(rule.A, rule.Scope)
	for _, domain := range subjects.domains {
		used = append(used, e.sum(subjects.in[domain], 1))
	}
	return used
}

// mean gives the most that the emptiest compared domain can hold, and the least
// that the fullest must. Saying so spares gini a counting argument.
func (e *Encoding) mean(rule *ground.Rule) (below, above int) {
	units, domains := e.g.Size(rule.A), len(rule.Domains)
	for _, domain := range e.tally(rule.A, rule.Scope).domains {
		if _, compared := slices.BinarySearch(rule.Domains, domain); !compared {
			return units / domains, 0
		}
	}
	return units / domains, (units + domains - 1) / domains
}

func (e *Encoding) demandSpread(rule *ground.Rule, guard sat.Lit) {
	if len(rule.Domains) == 0 {
		return
	}
	below, above := e.mean(rule)
	skew := int(rule.Limit)
	if above-skew > below {
		e.f.Add(guard.Not())
		return
	}
	least, subjects := e.f.NewCount(max(0, above-skew), below), e.tally(rule.A, rule.Scope)
	for _, domain := range rule.Domains {
		count := e.sum(subjects.in[domain], below+skew+1)
		for n := least.Base; n <= below; n++ {
			e.f.Add(guard.Not(), least.Reaches(n).Not(), count.Reaches(n))
			e.f.Add(guard.Not(), count.Reaches(n+skew+1).Not(), least.Reaches(n+1))
		}
	}
}

func (e *Encoding) excessSkew(rule *ground.Rule) sat.Count {
	if len(rule.Domains) == 0 {
		return sat.Count{}
	}
	below, above := e.mean(rule)
	units, subjects := e.g.Size(rule.A), e.tally(rule.A, rule.Scope)
	least, most := e.f.NewCount(0, below), e.f.NewCount(above, units)
	for _, domain := range rule.Domains {
		count := e.sum(subjects.in[domain], units)
		for n := 1; n <= max(below, count.Most()); n++ {
			e.f.Add(least.Reaches(n).Not(), count.Reaches(n))
			e.f.Add(count.Reaches(n).Not(), most.Reaches(n))
		}
	}
	return e.f.Sum([]sat.Count{most, least.Under(below)}, units+below).Over(below + int(rule.Limit))
}

// Cost gives a total that is at least a plan's cost, and can be exactly that.
func (e *Encoding) Cost(objective model.Objective) *sat.Total {
	var base int64
	var terms []sat.Term
	switch objective {
	case model.Penalty:
		for i := range e.g.Rules {
			if rule := &e.g.Rules[i]; !rule.Hard() {
				constant, counts := e.violations(rule)
				base += constant * rule.Weight
				for _, count := range counts {
					terms = append(terms, sat.Term{Count: count, Weight: rule.Weight})
				}
			}
		}
	case model.Moves:
		for _, pool := range e.g.Pools {
			base += int64(pool.Remain)
			for _, home := range pool.Homes {
				cordonLimit := int(home.Count)
				vacant := e.f.Sum(e.countsOn(pool.Groups, home.Host), cordonLimit).Under(cordonLimit)
				base, terms = base-int64(cordonLimit), append(terms, sat.Term{Count: vacant, Weight: 1})
			}
		}
	case model.Hosts:
		for h, loads := range e.loads {
			var present []sat.Lit
			for _, l := range loads {
				if l.paid {
					present = append(present, l.count.Reaches(1))
				}
			}
			terms = append(terms, sat.Term{Count: sat.Bit(e.f.Any(present...)), Weight: e.g.Hosts[h].Cost})
		}
	}
	return e.f.NewTotal(base, terms)
}
