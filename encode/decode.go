package encode

import (
	"github.com/berth-planner/berth/internal/ground"
	"github.com/berth-planner/berth/internal/sat"
)

// Decode reads an assignment from the values of the counts in a model.
func (e *Encoding) Decode(value func(sat.Count) int) ground.Assignment {
	a := make(ground.Assignment, 0, e.g.Units)
	for i, cells := range e.cells {
		if fixed := e.g.Groups[i].Fixed; fixed != nil {
			a = append(a, fixed...)
			continue
		}
		for _, cell := range cells {
			for range value(cell.Count) {
				a = append(a, cell.Host)
			}
		}
	}
	return a
}

// Occupied gives the literals that an assignment makes true.
func (e *Encoding) Occupied(a ground.Assignment) (lits []sat.Lit) {
	for i, cells := range e.cells {
		group := &e.g.Groups[i]
		if group.Fixed != nil {
			continue
		}
		units := map[int32]int{}
		for _, host := range a.Hosts(group) {
			units[host]++
		}
		for _, cell := range cells {
			lits = append(lits, cell.Count.Capped(units[cell.Host]).Lits...)
		}
	}
	return lits
}
