package bound

import (
	"cmp"
	"math"
	"slices"
)

// lagrangian is the Lagrangian relaxation of a covering problem: the cheapest
// hosts that meet several demands at once. Each demand gets a multiplier. Every
// choice of multipliers gives a lower bound, so the subgradient search for good
// ones needs no proof of its own.
//
// Products are wrapped in float64() so that no processor fuses them with a sum,
// which would make the result differ between machines.
type lagrangian struct {
	demands   []float64
	hostTypes []hostType
}

// A hostType is equal hosts, with the share of every demand that one of them covers.
type hostType struct {
	cost   int64
	count  float64
	covers []float64
}

func (m *lagrangian) add(cost int64, covers []float64) {
	for i, demand := range m.demands {
		covers[i] = min(1, covers[i]/demand)
	}
	m.hostTypes = append(m.hostTypes, hostType{cost, 1, covers})
}

func (m *lagrangian) leastCost() int64 {
	m.mergeHostTypes()
	var step int64
	for _, o := range m.hostTypes {
		for rest := o.cost; rest != 0; {
			step, rest = rest, step%rest
		}
	}
	if step == 0 {
		return 0
	}
	var best float64
	var start []float64
	for demand := range m.demands {
		multipliers := m.singleMultiplier(demand)
		if dual := m.dual(multipliers, make([]float64, len(multipliers))); dual > best {
			best, start = dual, multipliers
		}
	}
	if start != nil && len(m.hostTypes) > 1 {
		best = m.subgradient(start, best)
	}
	return int64(math.Ceil(best/float64(step))) * step
}

func (m *lagrangian) mergeHostTypes() {
	compare := func(a, b hostType) int {
		return cmp.Or(cmp.Compare(a.cost, b.cost), slices.Compare(a.covers, b.covers))
	}
	slices.SortFunc(m.hostTypes, compare)
	merged := m.hostTypes[:0]
	for _, o := range m.hostTypes {
		if last := len(merged) - 1; last >= 0 && compare(merged[last], o) == 0 {
			merged[last].count++
		} else {
			merged = append(merged, o)
		}
	}
	m.hostTypes = merged
}

// singleMultiplier gives the best multipliers when only one is not 0: the cost per
// share of the last host that the demand needs, cheapest first.
func (m *lagrangian) singleMultiplier(demand int) []float64 {
	rate := func(o hostType) float64 { return float64(o.cost) / o.covers[demand] }
	useful := slices.DeleteFunc(slices.Clone(m.hostTypes), func(o hostType) bool { return o.covers[demand] == 0 })
	slices.SortStableFunc(useful, func(a, b hostType) int { return cmp.Compare(rate(a), rate(b)) })
	multipliers, shortfall := make([]float64, len(m.demands)), 1.0
	for _, o := range useful {
		multipliers[demand] = rate(o)
		if shortfall -= float64(o.covers[demand] * o.count); shortfall <= 0 {
			break
		}
	}
	return multipliers
}

// dual gives the bound for some multipliers, a shade low to outweigh rounding. It sets
// shortfall to the subgradient: what the hosts of negative reduced cost leave uncovered.
func (m *lagrangian) dual(multipliers, shortfall []float64) float64 {
	const rounding = 1e-10
	var dual, gains, scale float64
	for i, price := range multipliers {
		dual, shortfall[i] = dual+price, 1
	}
	for _, o := range m.hostTypes {
		var value float64
		for i, price := range multipliers {
			value += float64(price * o.covers[i])
		}
		scale += float64(value * o.count)
		if value > float64(o.cost) {
			gains += float64((value - float64(o.cost)) * o.count)
			for i := range shortfall {
				shortfall[i] -= float64(o.covers[i] * o.count)
			}
		}
	}
	return dual - gains - float64(rounding*(dual+scale))
}

// subgradient improves the multipliers by subgradient steps of falling size.
func (m *lagrangian) subgradient(multipliers []float64, best float64) float64 {
	const work, firstStep, lastStep = 1 << 22, 0.3, 1e-5
	rounds := min(600, work/(len(m.hostTypes)*len(m.demands)))
	shortfall, stepSize := make([]float64, len(multipliers)), firstStep*best
	for round := range rounds {
		best = max(best, m.dual(multipliers, shortfall))
		var length float64
		for i := range shortfall {
			if multipliers[i] == 0 {
				shortfall[i] = max(0, shortfall[i])
			}
			length += float64(shortfall[i] * shortfall[i])
		}
		if length == 0 || stepSize < lastStep*best {
			break
		}
		for i := range multipliers {
			multipliers[i] = max(0, multipliers[i]+float64(stepSize*shortfall[i])/math.Sqrt(length))
		}
		if round%(rounds/15+1) == rounds/15 {
			stepSize /= 2
		}
	}
	return best
}
