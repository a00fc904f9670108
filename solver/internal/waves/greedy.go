package waves

import "slices"

// firstFit puts some hosts, in turn, in the first wave that can take each.
// waveOf has the waves of the others.
func (p *problem) firstFit(waveOf, hosts []int) []int {
	// The waves before a limit's firstOpen have none of it left.
	down, firstOpen := make(map[[2]int]int, len(p.limits)), make([]int, len(p.limits))
	put := func(h, wave int) {
		waveOf[h] = wave
		for _, s := range p.stakes[h] {
			down[[2]int{s.limit, wave}] += s.units
			for down[[2]int{s.limit, firstOpen[s.limit]}] == p.limits[s.limit].Spare {
				firstOpen[s.limit]++
			}
		}
	}
	for h, wave := range waveOf {
		if wave != none {
			put(h, wave)
		}
	}
	for _, h := range hosts {
		wave := 0
		for _, s := range p.stakes[h] {
			wave = max(wave, firstOpen[s.limit])
		}
		for slices.ContainsFunc(p.stakes[h], func(s stake) bool { return down[[2]int{s.limit, wave}]+s.units > p.limits[s.limit].Spare }) {
			wave++
		}
		put(h, wave)
	}
	return waveOf
}

// remainder counts, for each limit, the units and hosts that are still in play.
type remainder struct{ units, hosts int }

func (p *problem) whole() []remainder {
	left := make([]remainder, len(p.limits))
	for i := range p.limits {
		left[i] = remainder{p.limits[i].total(), len(p.limits[i].Shares)}
	}
	return left
}

// degree is the most waves that the other hosts could bar one from.
func (p *problem) degree(h int, left []remainder) (barred int) {
	for _, s := range p.stakes[h] {
		barred += min(left[s.limit].hosts-1, (left[s.limit].units-s.units)/(p.limits[s.limit].Spare-s.units+1))
	}
	return barred
}

// byDegree lists the hosts, the most constrained first.
func (p *problem) byDegree() []int {
	order, degrees, left := make([]int, len(p.stakes)), make([]int, len(p.stakes)), p.whole()
	for h := range order {
		order[h], degrees[h] = h, p.degree(h, left)
	}
	slices.SortStableFunc(order, func(a, b int) int { return degrees[b] - degrees[a] })
	return order
}

// peel sets aside, in turn, each host that the rest cannot bar from all of so many
// waves. Any grouping of the core that is left extends to those, in reverse order.
func (p *problem) peel(waves int) (core, peeled []int) {
	const mostPasses = 64 // a chain may lose only its ends in each
	left := p.whole()
	isPeeled := func(h int) bool {
		if p.degree(h, left) >= waves {
			return false
		}
		for _, s := range p.stakes[h] {
			left[s.limit].units -= s.units
			left[s.limit].hosts--
		}
		peeled = append(peeled, h)
		return true
	}
	for h := range p.stakes {
		core = append(core, h)
	}
	for range mostPasses {
		before := len(core)
		if core = slices.DeleteFunc(core, isPeeled); len(core) == before {
			break
		}
	}
	return core, peeled
}
