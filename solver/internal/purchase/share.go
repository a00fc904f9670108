package purchase

import (
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/berth-planner/berth/solver/internal/lp"

	"github.com/berth-planner/berth/internal/ground"
)

// A cluster is items of like proportions that suit the same hosts, which the linear program moves as one.
type cluster struct {
	items  []int
	volume []float64 // by resource, as a share of all demand
	suits  []bool    // by type
	hosts  ground.HostSet
}

// A pool is hosts that there are, of like proportions, which suit the same clusters.
type pool struct {
	suits uint64
	room  []float64 // by resource, as a share of all demand
}

// totals is all demand for each resource, and 1 where there is none.
func (d *demand) totals() []float64 {
	totals := make([]float64, len(d.Resources))
	for r := range totals {
		for _, it := range d.items {
			totals[r] += float64(it.needs[r] * it.count)
		}
		totals[r] = max(totals[r], 1)
	}
	return totals
}

// shareOf gives a host's room as a share of all demand. More than a few times that is no use.
func (d *demand) shareOf(host int32, totals []float64) []float64 {
	shares := make([]float64, len(totals))
	for r, left := range d.left(host) {
		shares[r] = min(8, float64(left)/totals[r])
	}
	return shares
}

// proportions is equal for amounts that point about the same way. A finer grain tells more apart.
func proportions(amounts, totals []float64, grain int) string {
	sum, key := 0.0, make([]byte, len(amounts))
	for r := range amounts {
		sum += amounts[r] / totals[r]
	}
	for r := range amounts {
		if sum > 0 {
			key[r] = byte(math.Round(float64(float64(grain)*amounts[r]) / totals[r] / sum))
		}
	}
	return string(key)
}

func floats[N int | int64](amounts []N) []float64 {
	converted := make([]float64, len(amounts))
	for r, amount := range amounts {
		converted[r] = float64(amount)
	}
	return converted
}

// numbered gives equal keys one number. It coarsens the grain until they are few, and then gives the rest the last number.
func numbered(count, most int, key func(i, grain int) string) (numbers []int, distinct int) {
	numbers = make([]int, count)
	for grain := 32; ; grain = grain * 2 / 3 {
		known := map[string]int{}
		for i := 0; i < count && (len(known) <= most || grain == 0); i++ {
			k := key(i, grain)
			if _, ok := known[k]; !ok {
				known[k] = len(known)
			}
			numbers[i] = min(known[k], most-1)
		}
		if len(known) <= most || grain == 0 {
			return numbers, min(len(known), most)
		}
	}
}

func (d *demand) suits(it *item) []bool {
	suits := make([]bool, len(d.Samples))
	for t, host := range d.Samples {
		suits[t] = host != ground.None && d.fit(it, host) > 0
	}
	return suits
}

// gather forms at most so many clusters, and the pools.
func (d *demand) gather(most int) {
	const mostPools = 16
	totals, where := d.totals(), make([]string, len(d.items))
	for i := range d.items {
		where[i] = fmt.Sprint(d.items[i].region, d.suits(&d.items[i]))
	}
	numbers, count := numbered(len(d.items), most, func(i, grain int) string { return where[i] + proportions(floats(d.items[i].needs), totals, grain) })
	d.clusters = make([]cluster, count)
	smallest := make([][]int64, count)
	for i, it := range d.items {
		c := &d.clusters[numbers[i]]
		if c.items == nil {
			*c = cluster{volume: make([]float64, len(totals)), suits: make([]bool, len(d.Samples)), hosts: ground.NewHostSet(len(d.Hosts))}
			smallest[numbers[i]] = slices.Clone(it.needs)
		}
		c.items = append(c.items, i)
		c.hosts.Join(d.regions[it.region])
		for t, suits := range d.suits(&it) {
			c.suits[t] = c.suits[t] || suits
		}
		for r, need := range it.needs {
			c.volume[r] += float64(need*it.count) / totals[r]
			smallest[numbers[i]][r] = min(smallest[numbers[i]][r], need)
		}
	}
	var hosts []int32
	var masks []uint64
	for host := range int32(len(d.Hosts)) {
		var mask uint64
		for i, c := range d.clusters {
			if c.hosts.Has(host) && !isAnyBelow(d.left(host), smallest[i]) {
				mask |= 1 << i
			}
		}
		if mask != 0 && !d.isNew.Has(host) {
			hosts, masks = append(hosts, host), append(masks, mask)
		}
	}
	numbers, count = numbered(len(hosts), mostPools, func(i, grain int) string {
		return strconv.FormatUint(masks[i], 32) + " " + proportions(floats(d.left(hosts[i])), totals, grain)
	})
	d.pools = make([]pool, count)
	for i, host := range hosts {
		p := &d.pools[numbers[i]]
		if p.suits |= masks[i]; p.room == nil {
			p.room = make([]float64, len(totals))
		}
		for r, share := range d.shareOf(host, totals) {
			p.room[r] += share
		}
	}
}

// share solves the linear program that buys fractions of hosts, and shares each cluster out among the
// types and pools. It gives the count of each type, and a cut for each scenario. Unless among is nil, it
// buys only the types that those counts have.
func (c *Cover) share(slack float64, among []float64) (counts []float64, cuts []row) {
	const mostRows, mostClusters = 900, 48
	p, scale := &lp.Program{Columns: make([]lp.Column, len(c.types))}, 1.0
	for _, offer := range c.types {
		scale = max(scale, float64(offer.Cost))
	}
	isOffered := func(t int) bool { return c.types[t].Stock > 0 && (among == nil || among[t] > 1e-6) }
	for t, offer := range c.types {
		if p.Columns[t].Cost = float64(offer.Cost)/scale + 1e-7; isOffered(t) {
			p.Columns[t].Entries = []lp.Entry{{Row: p.AddRow(-float64(offer.Stock)), Value: -1}}
		}
	}
	for _, r := range c.rows {
		if short := r.short(0); short > 0 && !r.isVolume && len(p.Floors) < len(c.types)+60 {
			at := p.AddRow(1)
			for t, gives := range r.gives {
				if gives > 0 && isOffered(t) {
					p.Columns[t].Entries = append(p.Columns[t].Entries, lp.Entry{Row: at, Value: min(1, gives/short)})
				}
			}
		}
	}
	firstRows := make([][]int, len(c.demands))
	for i, d := range c.demands {
		if d.clusters == nil {
			d.gather(max(16, mostClusters/len(c.demands)))
		}
		if firstRows[i] = d.addTo(p, slack, isOffered); len(p.Floors) > mostRows {
			return nil, nil
		}
	}
	values, multipliers := p.Solve(nil)
	for i, d := range c.demands {
		if among == nil {
			cuts = append(cuts, d.cut(multipliers, firstRows[i]))
		}
	}
	return values[:len(c.types)], cuts
}

// addTo adds a scenario's rows and columns. It gives the first row of each type's resources, or -1, and then of each pool's.
func (d *demand) addTo(p *lp.Program, slack float64, isOffered func(int) bool) (firstRows []int) {
	// Rows that all start at 0 would keep the simplex method going round.
	addRow := func(floor float64) int { return p.AddRow(floor - float64(1e-9*float64(1+len(p.Floors)%97))) }
	totals := d.totals()
	for t, host := range d.Samples {
		if firstRows = append(firstRows, -1); host != ground.None && isOffered(t) {
			firstRows[t] = len(p.Floors)
			for _, share := range d.shareOf(host, totals) {
				p.Columns[t].Entries = append(p.Columns[t].Entries, lp.Entry{Row: addRow(0), Value: share})
			}
		}
	}
	for _, pool := range d.pools {
		firstRows = append(firstRows, len(p.Floors))
		for _, room := range pool.room {
			addRow(-room)
		}
	}
	for i, c := range d.clusters {
		whole := p.AddRow(1 + slack)
		for k, first := range firstRows {
			if first < 0 || k < len(c.suits) && !c.suits[k] || k >= len(c.suits) && d.pools[k-len(c.suits)].suits>>i&1 == 0 {
				continue
			}
			entries := []lp.Entry{{Row: whole, Value: 1}}
			for r, volume := range c.volume {
				entries = append(entries, lp.Entry{Row: first + r, Value: -volume})
			}
			p.Columns = append(p.Columns, lp.Column{Entries: entries})
		}
	}
	return firstRows
}

// cut values each item at the least that its needs cost, at the multipliers of any type or
// pool that it suits. No host can then hold more value than its own room costs.
func (d *demand) cut(multipliers []float64, firstRows []int) row {
	cut, totals := row{gives: make([]float64, len(d.Samples)), isVolume: true, losesOne: d.LosesOne}, d.totals()
	value := func(first int, shares []float64) (sum float64) {
		for r, share := range shares {
			sum += float64(multipliers[first+r] * share)
		}
		return sum
	}
	for k, first := range firstRows {
		if k >= len(d.Samples) {
			cut.have += value(first, d.pools[k-len(d.Samples)].room)
		} else if first >= 0 {
			cut.gives[k] = value(first, d.shareOf(d.Samples[k], totals))
		}
	}
	for i, c := range d.clusters {
		for _, at := range c.items {
			it, least := &d.items[at], math.Inf(1)
			suits, shares := d.suits(it), floats(it.needs)
			for r := range shares {
				shares[r] = float64(shares[r]*float64(it.count)) / totals[r]
			}
			for k, first := range firstRows {
				if first >= 0 && (k < len(suits) && suits[k] || k >= len(suits) && d.pools[k-len(suits)].suits>>i&1 != 0) {
					least = min(least, value(first, shares))
				}
			}
			if least == math.Inf(1) { // it suits no host
				return row{wanted: 1, gives: make([]float64, len(d.Samples))}
			}
			cut.wanted += least
		}
	}
	return cut
}
