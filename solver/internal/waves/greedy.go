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

// peel sets aside, in turn, each host that the rest cannot bar from all of so many
// waves. Any grouping of the core that is left extends to those, in reverse order.
func (p *problem) peel(waves int) (core, peeled []int) {
	const mostPasses = 64 // a chain loses only its ends in each
	units, hosts := make([]int, len(p.limits)), make([]int, len(p.limits))
	for i := range p.limits {
		units[i], hosts[i] = p.limits[i].total(), len(p.limits[i].Shares)
	}
	isPeeled := func(h int) bool {
		barred := 0
		for _, s := range p.stakes[h] {
			barred += min(hosts[s.limit]-1, (units[s.limit]-s.units)/(p.limits[s.limit].Spare-s.units+1))
		}
		if barred >= waves {
			return false
		}
		for _, s := range p.stakes[h] {
			units[s.limit], hosts[s.limit] = units[s.limit]-s.units, hosts[s.limit]-1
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
