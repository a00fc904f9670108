package purchase

import (
	"context"
	"fmt"
	"slices"

	"github.com/berth-planner/berth/internal/clock"
	"github.com/berth-planner/berth/internal/ground"
	"github.com/berth-planner/berth/model"
	"github.com/berth-planner/berth/solver/internal/lp"
)

// mixes is Gilmore and Gomory's linear programme for one scenario: so many hosts of each kind take each
// mix of items that fits one. Unlike volumes, it sees that items are whole, and which cannot share a host.
type mixes struct {
	classes []class
	// kinds are the types, and then the hosts that there are.
	kinds []kind
	// columns are the mixes found so far, which serve any purchase.
	columns []lp.Column
}

// A class is items that are alike on any one host.
type class struct {
	item
	// tenant is equal for classes that may share a host.
	tenant int
}

type kind struct {
	left  []int64
	takes []bool // by class
	count float64
}

// tenants numbers the items, equally unless a rule isolates one from the other. The rest have 0.
func (d *demand) tenants() []int {
	tenants, spans, next := make([]int, len(d.items)), map[int32]bool{}, 0
	for i := range d.Rules {
		rule := &d.Rules[i]
		if rule.Kind != model.Isolate || !rule.Hard() || rule.Scope != ground.HostScope || !d.Plain(rule) {
			continue
		}
		if _, known := spans[rule.B]; !known {
			spans[rule.B] = !slices.ContainsFunc(d.items, func(it item) bool { return !d.has(rule.B, it.group) })
		}
		parts := map[int]int{}
		for at := 0; spans[rule.B] && at < len(d.items); at++ {
			if d.has(rule.A, d.items[at].group) {
				if parts[tenants[at]] == 0 {
					next++
					parts[tenants[at]] = next
				}
				tenants[at] = parts[tenants[at]]
			}
		}
	}
	return tenants
}

// classify merges tenants of one item that are alike and, if asked, all items that differ only in how many a host may take.
func (d *demand) classify(tenants []int, merges bool) (classes []class) {
	known, sizes := map[string]int{}, map[int]int{}
	for _, tenant := range tenants {
		sizes[tenant]++
	}
	for i, it := range d.items {
		if !slices.ContainsFunc(it.needs, func(need int64) bool { return need > 0 }) {
			continue
		}
		it.perHost = min(it.perHost, it.count)
		key, isAlone := fmt.Sprint(it.needs, it.region), tenants[i] != 0 && sizes[tenants[i]] == 1
		switch {
		case isAlone:
			key += fmt.Sprint(" alone ", it.perHost)
		case !merges && it.perHost < it.count:
			key += fmt.Sprint(" item ", i)
		default:
			key += fmt.Sprint(" of ", tenants[i])
		}
		at, ok := known[key]
		if !ok {
			known[key], classes = len(classes), append(classes, class{it, tenants[i]})
		} else if classes[at].count += it.count; !isAlone {
			classes[at].perHost += it.perHost
		}
	}
	return classes
}

// newMixes gives nil if the items or the hosts differ too much.
func (d *demand) newMixes() *mixes {
	const fewClasses, mostClasses, mostKinds, mostTypes, mostItems = 64, 128, 48, 150, 20_000
	if len(d.items) > mostItems || len(d.Samples) > mostTypes {
		return nil
	}
	tenants := d.tenants()
	m := &mixes{classes: d.classify(tenants, false), kinds: make([]kind, len(d.Samples))}
	if len(m.classes) > fewClasses {
		m.classes = d.classify(tenants, true)
	}
	if len(m.classes) == 0 || len(m.classes) > mostClasses {
		return nil
	}
	known := map[string]int{}
	for host := range int32(len(d.Hosts)) {
		k := kind{left: d.left(host), takes: make([]bool, len(m.classes))}
		for i := range m.classes {
			k.takes[i] = d.fit(&m.classes[i].item, host) > 0
		}
		if d.isNew.Has(host) {
			if t := slices.Index(d.Samples, host); t >= 0 {
				m.kinds[t] = k
			}
		} else if key := fmt.Sprint(k.left, k.takes); slices.Contains(k.takes, true) {
			if _, ok := known[key]; !ok {
				known[key], m.kinds = len(m.kinds), append(m.kinds, k)
			}
			if m.kinds[known[key]].count++; len(known) > mostKinds {
				return nil
			}
		}
	}
	return m
}

// The nodes of a knapsack's search, while mixes are easy to find and afterwards.
const quickNodes, thoroughNodes = 150, 15_000

// best gives a value that no mix on a kind of host exceeds, and the best mix that it found.
// Each class is worth its value in all.
func (m *mixes) best(k *kind, values []float64, nodes int, work *int) (most float64, mix []float64) {
	byTenant, tenants := map[int][]lp.Item{}, []int{}
	for i, takes := range k.takes {
		if c := &m.classes[i]; takes && values[i] > 0 {
			if byTenant[c.tenant] == nil {
				tenants = append(tenants, c.tenant)
			}
			byTenant[c.tenant] = append(byTenant[c.tenant], lp.Item{Class: i, Needs: c.needs, Most: c.perHost, Value: values[i] / float64(c.count)})
		}
	}
	found := 0.0
	for _, tenant := range tenants {
		left := nodes
		ceiling, counts := lp.Fill(byTenant[tenant], k.left, len(m.classes), &left)
		*work += 60*(nodes-left) + 1000*len(byTenant[tenant])
		if cells := 200 * nodes; left <= 0 && nodes > quickNodes {
			if exact, mix := lp.FillByTable(byTenant[tenant], k.left, len(m.classes), &cells); mix != nil {
				ceiling, counts, *work = exact, mix, *work+200*nodes-cells
			}
		}
		most = max(most, ceiling)
		for i := range counts {
			counts[i] /= float64(m.classes[i].count)
		}
		if value := lp.Dot(counts, values); value > found {
			found, mix = value, counts
		}
	}
	return most, mix
}

// cut finds the largest share of every class that the hosts of a purchase can take. If that is less
// than wanted, it gives the row that shows so: no host holds more value than its best mix.
func (m *mixes) cut(ctx context.Context, counts []float64, wanted float64, work *int) (cut row, isCut bool) {
	// A trace of every type has the values heed what is not bought.
	const trace = 1e-4
	p, share := &lp.Program{}, lp.Column{Cost: -1}
	for i := range m.classes {
		share.Entries = append(share.Entries, lp.Entry{Row: p.AddRow(-1e-9 * float64(1+i)), Value: -1})
	}
	for k := range m.kinds {
		if k < len(counts) {
			m.kinds[k].count = counts[k] + trace
		}
		p.AddRow(-m.kinds[k].count)
	}
	share.Entries = append(share.Entries, lp.Entry{Row: p.AddRow(-wanted), Value: -1})
	p.Columns = append([]lp.Column{share}, m.columns...)
	_, multipliers := p.Solve(func(multipliers []float64) (columns []lp.Column) {
		for _, nodes := range []int{quickNodes, thoroughNodes} {
			if columns != nil || *work+p.Work >= 0 || clock.Expired(ctx) {
				break
			}
			for k := range m.kinds {
				at := len(m.classes) + k
				if _, mix := m.best(&m.kinds[k], multipliers, nodes, work); lp.Dot(mix, multipliers) > multipliers[at]*(1+5e-4)+1e-9 {
					columns = append(columns, columnOf(mix, at))
				}
			}
		}
		return columns
	})
	const mostColumns = 1500
	m.columns, *work = p.Columns[max(1, len(p.Columns)-mostColumns):], *work+p.Work
	cut = row{gives: make([]float64, len(counts)), isVolume: true}
	for _, value := range multipliers[:len(m.classes)] {
		cut.wanted += value
	}
	if cut.wanted < 0.5 { // they add up to 1, unless the hosts take all that is wanted
		return cut, false
	}
	for k := range m.kinds {
		if most, _ := m.best(&m.kinds[k], multipliers, thoroughNodes, work); k < len(counts) {
			cut.gives[k] = most
		} else {
			cut.have += float64(most * m.kinds[k].count)
		}
	}
	return cut, cut.have+lp.Dot(cut.gives, counts) < float64(cut.wanted*wanted)*(1-2e-4)
}

func columnOf(mix []float64, kindRow int) (column lp.Column) {
	for i, share := range mix {
		if share > 0 {
			column.Entries = append(column.Entries, lp.Entry{Row: i, Value: share})
		}
	}
	column.Entries = append(column.Entries, lp.Entry{Row: kindRow, Value: -1})
	return column
}

// Sharpen lets the rows learn from mixes of whole items, for so many more products. From
// then on, purchases are held to those before they are given.
func (c *Cover) Sharpen(ctx context.Context, work int) {
	if c.overdrawn = -work; c.isSharp {
		return
	}
	c.isSharp = true
	for _, d := range c.demands {
		d.mixes = d.newMixes()
	}
	if before := len(c.rows); c.cheapestPoint(ctx, 0) != nil && len(c.rows) > before {
		c.shares = nil // which did not know those rows
	}
}

// cheapestPoint gives the cheapest fractional purchase that no cut is found against, or nil.
func (c *Cover) cheapestPoint(ctx context.Context, slack float64) []float64 {
	const mostRounds = 60
	t := c.newTree(make([]int, len(c.types)), slack)
	for round := 0; t.relax(t.open[0]); round++ {
		if round == mostRounds || !c.addCuts(ctx, t.open[0].point, slack) {
			return t.open[0].point
		}
	}
	return nil
}

// addCuts reports whether it found rows that a purchase does not meet.
func (c *Cover) addCuts(ctx context.Context, counts []float64, slack float64) (added bool) {
	for _, d := range c.demands {
		if d.mixes == nil || c.overdrawn >= 0 || clock.Expired(ctx) {
			continue
		}
		left, dearest := slices.Clone(counts), -1
		for t, count := range counts {
			if d.LosesOne && count >= 1 && (dearest < 0 || c.types[t].Cost > c.types[dearest].Cost) {
				dearest = t
			}
		}
		if dearest >= 0 {
			left[dearest]--
		}
		if cut, isCut := d.mixes.cut(ctx, left, 1+slack, &c.overdrawn); isCut {
			cut.losesOne = d.LosesOne
			// A fractional purchase may lose less than a whole host, and then the row does not part it from the rest.
			c.rows, added = append(c.rows, cut), added || !d.LosesOne || !slices.ContainsFunc(counts, func(count float64) bool { return count != float64(int(count)) })
		}
	}
	return added
}
