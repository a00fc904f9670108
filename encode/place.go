package encode

import (
	"maps"
	"slices"

	"github.com/berth-planner/berth/internal/ground"
	"github.com/berth-planner/berth/internal/sat"
)

// placeGroups makes the cells, and has each group's add up to its units.
func (e *Encoding) placeGroups() {
	p := e.presolve()
	pins := make([]ground.HostSet, len(p.blocks))
	for b, groups := range p.blocks {
		for _, i := range groups {
			if fixed := e.g.Groups[i].Fixed; fixed != nil {
				pins[b] = ground.NewHostSet(len(e.g.Hosts))
				pins[b].Add(fixed[0])
			}
		}
	}
	for i := range int32(len(e.g.Groups)) {
		switch block := p.blockOf[i]; {
		case e.g.Groups[i].Fixed != nil:
			e.placeFixed(i)
		case block == ground.None:
			e.placeGroup(&p, i, p.Sets[p.Of[i]])
		case pins[block] != nil:
			e.placeGroup(&p, i, pins[block])
		case !e.tied[i]:
			e.placeBlock(&p, p.blocks[block])
		}
	}
}

func (e *Encoding) placeFixed(index int32) {
	group, units := &e.g.Groups[index], map[int32]int{}
	for _, host := range group.Fixed {
		units[host]++
	}
	for _, host := range slices.Sorted(maps.Keys(units)) {
		e.addCell(index, host, sat.Count{Base: units[host]})
	}
}

func (e *Encoding) addCell(index, host int32, count sat.Count) {
	group := &e.g.Groups[index]
	e.cells[index] = append(e.cells[index], cell{host, count})
	e.loads[host] = append(e.loads[host], load{count, group.Needs, !group.Free})
}

// cordonLimit is how many units of a group a host's cordon, if any, lets in.
func (e *Encoding) cordonLimit(group *ground.Group, host int32) int32 {
	switch {
	case !e.g.Hosts[host].Cordoned || group.IsMachine():
		return group.Count
	case group.Pool == ground.None:
		return 0
	}
	return e.g.Pools[group.Pool].HomeUnits(host)
}

func (e *Encoding) placeGroup(p *presolve, index int32, hosts ground.HostSet) {
	group := &e.g.Groups[index]
	var usable, most []int32
	spare := -int(group.Count)
	for host := range hosts.All() {
		e.f.Step()
		if n := p.fitting(host, group.Needs, min(e.vacancies(p, index, host), e.cordonLimit(group, host))); n > 0 {
			usable, most, spare = append(usable, host), append(most, n), spare+int(n)
		}
	}
	counts := make([]sat.Count, len(usable))
	for i, host := range usable {
		// A host must take what all the others cannot.
		counts[i] = e.f.NewCount(max(0, int(most[i])-max(0, spare)), int(most[i]))
		e.addCell(index, host, counts[i])
	}
	e.f.Exactly(sat.True, counts, int(group.Count))
}

func (e *Encoding) placeBlock(p *presolve, groups []int32) {
	hosts, whole := slices.Clone(p.Sets[0]), load{needs: make([]int64, len(e.g.Resources))}
	for _, i := range groups {
		group := &e.g.Groups[i]
		e.tied[i], whole.paid = true, whole.paid || !group.Free
		hosts.Keep(p.Sets[p.Of[i]])
		for r, need := range group.Needs {
			whole.needs[r] += need * int64(group.Count)
		}
	}
	var choices []sat.Count
	for host := range hosts.All() {
		barred := func(i int32) bool { e.f.Step(); return e.cordonLimit(&e.g.Groups[i], host) < e.g.Groups[i].Count }
		if p.fitting(host, whole.needs, 1) == 0 || slices.ContainsFunc(groups, barred) {
			continue
		}
		whole.count = sat.Bit(e.f.NewLit())
		choices, e.loads[host] = append(choices, whole.count), append(e.loads[host], whole)
		for _, i := range groups {
			e.cells[i] = append(e.cells[i], cell{host, sat.Count{Lits: slices.Repeat(whole.count.Lits, int(e.g.Groups[i].Count))}})
		}
	}
	e.f.Exactly(sat.True, choices, 1)
}

// countsOn gives the counts of some groups on a host.
func (e *Encoding) countsOn(groups []int32, host int32) (counts []sat.Count) {
	for _, group := range groups {
		e.f.Step()
		if at, ok := slices.BinarySearchFunc(e.cells[group], host, func(c cell, host int32) int { return int(c.Host - host) }); ok {
			counts = append(counts, e.cells[group][at].Count)
		}
	}
	return counts
}

func (e *Encoding) keepCordons() {
	for _, pool := range e.g.Pools {
		for _, home := range pool.Homes {
			if e.g.Hosts[home.Host].Cordoned {
				e.f.AtMost(sat.True, e.countsOn(pool.Groups, home.Host), int(home.Count))
			}
		}
	}
}
