package bound

import (
	"cmp"
	"math"
	"slices"
)

// market bounds the cost of hosts that meet several wants at once, were
// fractions of hosts for sale. Put any prices on the wants: no purchase costs
// less than the wants are worth, less what each host is worth above its cost.
// So every choice of prices gives a bound, and the search for good ones needs
// no proof of its own.
//
// Products are wrapped in float64() so that no processor fuses them with a sum,
// which would make the result differ between machines.
type market struct {
	wants  []float64
	offers []offer
}

// An offer is equal hosts, with what each gives as a share of every want.
type offer struct {
	cost  int64
	count float64
	gives []float64
}

func (m *market) add(cost int64, gives []float64) {
	for i, want := range m.wants {
		gives[i] = min(1, gives[i]/want)
	}
	m.offers = append(m.offers, offer{cost, 1, gives})
}

func (m *market) leastCost() int64 {
	m.mergeOffers()
	var step int64
	for _, o := range m.offers {
		for rest := o.cost; rest != 0; {
			step, rest = rest, step%rest
		}
	}
	if step == 0 {
		return 0
	}
	var best float64
	var start []float64
	for want := range m.wants {
		prices := m.priceAlone(want)
		if worth := m.worth(prices, make([]float64, len(prices))); worth > best {
			best, start = worth, prices
		}
	}
	if start != nil && len(m.offers) > 1 {
		best = m.haggle(start, best)
	}
	return int64(math.Ceil(best/float64(step))) * step
}

func (m *market) mergeOffers() {
	compare := func(a, b offer) int { return cmp.Or(cmp.Compare(a.cost, b.cost), slices.Compare(a.gives, b.gives)) }
	slices.SortFunc(m.offers, compare)
	merged := m.offers[:0]
	for _, o := range m.offers {
		if last := len(merged) - 1; last >= 0 && compare(merged[last], o) == 0 {
			merged[last].count++
		} else {
			merged = append(merged, o)
		}
	}
	m.offers = merged
}

// priceAlone gives the best prices when only one want has any: the rate of the
// last host bought, cheapest first.
func (m *market) priceAlone(want int) []float64 {
	rate := func(o offer) float64 { return float64(o.cost) / o.gives[want] }
	useful := slices.DeleteFunc(slices.Clone(m.offers), func(o offer) bool { return o.gives[want] == 0 })
	slices.SortStableFunc(useful, func(a, b offer) int { return cmp.Compare(rate(a), rate(b)) })
	prices, unmet := make([]float64, len(m.wants)), 1.0
	for _, o := range useful {
		prices[want] = rate(o)
		if unmet -= float64(o.gives[want] * o.count); unmet <= 0 {
			break
		}
	}
	return prices
}

// worth gives the bound for some prices, a shade low to outweigh rounding. It
// sets unmet to what buying every bargain leaves of each want.
func (m *market) worth(prices, unmet []float64) float64 {
	const rounding = 1e-10
	var worth, gains, scale float64
	for i, price := range prices {
		worth, unmet[i] = worth+price, 1
	}
	for _, o := range m.offers {
		var value float64
		for i, price := range prices {
			value += float64(price * o.gives[i])
		}
		scale += float64(value * o.count)
		if value > float64(o.cost) {
			gains += float64((value - float64(o.cost)) * o.count)
			for i := range unmet {
				unmet[i] -= float64(o.gives[i] * o.count)
			}
		}
	}
	return worth - gains - float64(rounding*(worth+scale))
}

// haggle raises the prices of unmet wants and lowers the others, in ever smaller steps.
func (m *market) haggle(prices []float64, best float64) float64 {
	const work, firstStride, lastStride = 1 << 22, 0.3, 1e-5
	rounds := min(600, work/(len(m.offers)*len(m.wants)))
	unmet, stride := make([]float64, len(prices)), firstStride*best
	for round := range rounds {
		best = max(best, m.worth(prices, unmet))
		var length float64
		for i := range unmet {
			if prices[i] == 0 {
				unmet[i] = max(0, unmet[i])
			}
			length += float64(unmet[i] * unmet[i])
		}
		if length == 0 || stride < lastStride*best {
			break
		}
		for i := range prices {
			prices[i] = max(0, prices[i]+float64(stride*unmet[i])/math.Sqrt(length))
		}
		if round%(rounds/15+1) == rounds/15 {
			stride /= 2
		}
	}
	return best
}
