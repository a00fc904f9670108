package encode

import (
	"maps"
	"slices"

	"github.com/berth-planner/berth/internal/sat"
)

// tally is the cells of one set, by the domains of one scope.
type tally struct {
	domains []int32 // those with a cell, rising
	in      map[int32]*domainCells
}

// domain is the cells of a set in one domain.
type domainCells struct {
	groups []int32
	counts []sat.Count
	sum    sat.Count
	capped int // what sum is capped at; 0 before it is made
}

func (e *Encoding) tally(set, scope int32) *tally {
	t := e.tallies[[2]int32{set, scope}]
	if t != nil {
		return t
	}
	t = &tally{in: map[int32]*domainCells{}}
	for _, group := range e.g.Sets[set] {
		for _, cell := range e.cells[group] {
			e.f.Step()
			domain := e.g.Scopes[scope].DomainOf[cell.Host]
			p := t.in[domain]
			if p == nil {
				p = &domainCells{}
				t.in[domain] = p
			}
			p.groups, p.counts = append(p.groups, group), append(p.counts, cell.Count)
		}
	}
	t.domains, e.tallies[[2]int32{set, scope}] = slices.Sorted(maps.Keys(t.in)), t
	return t
}

// sum counts a domain, which may be nil, up to most.
func (e *Encoding) sum(p *domainCells, most int) sat.Count {
	if p == nil {
		return sat.Count{}
	}
	if p.capped < most {
		p.sum, p.capped = e.f.Sum(p.counts, most), most
	}
	return p.sum.Capped(most)
}

func (e *Encoding) has(set, group int32) bool {
	_, ok := slices.BinarySearch(e.g.Sets[set], group)
	return ok
}
