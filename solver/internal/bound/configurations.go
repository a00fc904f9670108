package bound

import (
	"cmp"
	"encoding/binary"
	"math"
	"slices"

	"github.com/berth-planner/berth/solver/internal/lp"

	"github.com/berth-planner/berth/internal/ground"
)

// configurationLP is Gilmore and Gomory's linear programme: so many hosts of each type take
// each mix of items that fits one. It sees all resources at once, and that items are whole.
// Column generation finds a value for each class of items. Whatever the values, no plan costs
// less than the items' value less what the hosts' best mixes are worth beyond their cost.
type configurationLP struct {
	classes []itemClass
	types   []configurationHost
}

// An itemClass is blocks whose items have equal needs, region and price.
type itemClass struct {
	blocks         []int32
	needs          []int64
	region         region
	items, perHost int64
	price          float64 // of an item that gets no host of its region
}

type configurationHost struct {
	left        []int64
	takes       uint64 // a bit for each class
	count, cost int64
}

// A request is a block's items, which lie in a region or else each pay a price.
type request struct {
	block  int32
	region region
	price  int64
}

// The most classes and types. Leaving out the classes of least volume is a relaxation.
const mostClasses, mostTypes = 64, 64

// configurations sets up the programme, or gives nil if it would say nothing or the hosts differ too much.
func (c *Counter) configurations(requests []request, costOf func(host int32) int64) *configurationLP {
	if !c.afford(len(requests) + len(c.g.Hosts)) {
		return nil
	}
	program := &configurationLP{classes: c.itemClasses(requests)}
	known := map[string]int{}
	var key []byte
	for host := range int32(len(c.g.Hosts)) {
		own := configurationHost{count: 1, cost: costOf(host)}
		for i := range program.classes {
			if c.sets[program.classes[i].region].Has(host) {
				own.takes |= 1 << i
			}
		}
		if own.takes == 0 {
			continue
		}
		key = binary.AppendVarint(binary.AppendUvarint(key[:0], own.takes), own.cost)
		for r := range c.residuals {
			key = binary.AppendVarint(key, c.scarceLeft(r, host))
		}
		if at, ok := known[string(key)]; ok {
			program.types[at].count++
			continue
		}
		for r := range c.residuals {
			own.left = append(own.left, c.scarceLeft(r, host))
		}
		if known[string(key)], program.types = len(program.types), append(program.types, own); len(program.types) > mostTypes {
			return nil
		}
	}
	if program.classes == nil {
		return nil
	}
	return program
}

func (c *Counter) scarceLeft(r int, host int32) int64 {
	if !c.residuals[r].scarce {
		return 0
	}
	return c.residuals[r].left[host]
}

func (c *Counter) itemClasses(requests []request) (classes []itemClass) {
	known, total := map[string]int{}, make([]float64, len(c.residuals))
	var key []byte
	needs := make([]int64, len(c.residuals))
	for _, wanted := range requests {
		b := &c.blocks[wanted.block]
		key = binary.AppendVarint(binary.AppendVarint(key[:0], int64(wanted.region)), wanted.price)
		for r, need := range b.needs {
			if needs[r] = 0; c.residuals[r].scarce {
				needs[r], total[r] = need, total[r]+float64(need*b.items)
			}
			key = binary.AppendVarint(key, needs[r])
		}
		if !slices.ContainsFunc(needs, func(need int64) bool { return need > 0 }) {
			continue
		}
		at, ok := known[string(key)]
		if !ok {
			at, known[string(key)] = len(classes), len(classes)
			classes = append(classes, itemClass{needs: slices.Clone(needs), region: wanted.region, price: float64(wanted.price)})
		}
		class := &classes[at]
		class.blocks, class.items, class.perHost = append(class.blocks, wanted.block), class.items+b.items, class.perHost+b.perDomain(ground.HostScope)
	}
	volume := func(class itemClass) (sum float64) {
		for r, need := range class.needs {
			sum += float64(need*class.items) / max(1, total[r])
		}
		return sum / float64(max(1, c.sizes[class.region]))
	}
	slices.SortStableFunc(classes, func(a, b itemClass) int { return cmp.Compare(volume(b), volume(a)) })
	return classes[:min(len(classes), mostClasses)]
}

// least gives a lower bound on the hosts' cost and the prices paid, and the values that prove
// it. It stops early once it is plain that no bound is above known.
func (c *Counter) least(program *configurationLP, known int64) (bound int64, values []float64) {
	var rightSide, costs []float64
	for _, class := range program.classes {
		rightSide, costs = append(rightSide, float64(class.items)), append(costs, class.price)
	}
	for _, hosts := range program.types {
		rightSide, costs = append(rightSide, float64(hosts.count)), append(costs, 0)
	}
	const nodeWork, margin = 8, 1e-6
	master, rows := lp.NewSimplex(rightSide, costs), len(costs)
	for master.Objective() > float64(max(known, bound))+margin && c.afford(rows*rows/4) {
		duals := master.Duals()
		if row, entry, cost := program.enteringSlack(duals, costs); row >= 0 {
			column := make([]float64, rows)
			if column[row] = entry; !master.Enter(column, cost) {
				break
			}
			continue
		}
		nodes := c.budget / nodeWork
		dual, column, cost := program.price(duals, &nodes)
		c.budget = max(0, nodes*nodeWork-len(program.classes)*len(program.types)*nodeWork)
		if proven := int64(math.Ceil(min(dual, ground.Unlimited) - margin)); proven > bound {
			bound, values = proven, duals[:len(program.classes)]
		}
		if column == nil || !master.Enter(column, cost) {
			break
		}
	}
	return bound, values
}

// enteringSlack finds a slack column of negative reduced cost: an item that pays, one too many, or an idle host.
func (program *configurationLP) enteringSlack(duals, costs []float64) (row int, entry, cost float64) {
	const tolerance = 1e-7
	for i, dual := range duals {
		if dual > costs[i]+tolerance {
			return i, 1, costs[i]
		} else if i < len(program.classes) && dual < -tolerance {
			return i, -1, 0
		}
	}
	return -1, 0, 0
}

// price gives the bound that the duals prove, and the mix of lowest reduced cost if that is negative.
func (program *configurationLP) price(duals []float64, nodes *int) (bound float64, column []float64, cost float64) {
	const tolerance, rounding = 1e-7, 1e-12
	for i, class := range program.classes {
		duals[i] = min(max(0, duals[i]), class.price)
		bound += float64(duals[i] * float64(class.items))
	}
	bound *= 1 - rounding
	lowest := -tolerance
	for t, hosts := range program.types {
		var items []lp.Item
		for i, class := range program.classes {
			if hosts.takes>>i&1 != 0 && duals[i] > 0 {
				items = append(items, lp.Item{Class: i, Needs: class.needs, Most: class.perHost, Value: duals[i]})
			}
		}
		most, mix := lp.Fill(items, hosts.left, len(duals), nodes)
		bound -= float64(max(0, most-float64(hosts.cost)) * float64(hosts.count))
		mix[len(program.classes)+t] = 1
		if reduced := float64(hosts.cost) - lp.Dot(mix, duals); reduced < lowest {
			lowest, column, cost = reduced, mix, float64(hosts.cost)
		}
	}
	return bound, column, cost
}

func free(int32) int64 { return 0 }

func (c *Counter) unitsPerItem(b *block) (units int64) {
	for _, group := range b.groups {
		units += int64(c.g.Groups[group].Count)
	}
	return units / b.items
}

// refuteConfigurations looks for units that no mixes of them on the hosts can take in full.
func (c *Counter) refuteConfigurations() *Refutation {
	requests := make([]request, len(c.blocks))
	for i := range c.blocks {
		requests[i] = request{int32(i), c.blocks[i].region, c.unitsPerItem(&c.blocks[i])}
	}
	program := c.configurations(requests, free)
	if program == nil {
		return nil
	}
	leftOver, values := c.least(program, 0)
	if leftOver == 0 {
		return nil
	}
	figures, on := Refutation{Argument: Room}, premises{limited: true}
	var regions []region
	for i, class := range program.classes {
		if values[i] > 0 {
			on.blocks, regions = append(on.blocks, class.blocks...), append(regions, class.region)
			figures.Demand += class.items * int64(class.price)
		}
	}
	figures.Hosts, figures.Supply = c.sets[c.join(regions)], figures.Demand-leftOver
	return c.conclude(figures, on)
}

// hostsByConfigurations raises a bound on the hosts' cost.
func (c *Counter) hostsByConfigurations(known int64, taken region) int64 {
	var sunk, dearest int64
	for host := range int32(len(c.g.Hosts)) {
		if dearest = max(dearest, c.g.Hosts[host].Cost); c.sets[taken].Has(host) {
			sunk += c.g.Hosts[host].Cost
		}
	}
	var requests []request
	for i := range c.blocks {
		if c.blocks[i].paid {
			// Any price gives a bound; at this one no item goes without a host to save one.
			requests = append(requests, request{int32(i), c.blocks[i].region, 4 * dearest})
		}
	}
	program := c.configurations(requests, func(host int32) int64 {
		if c.sets[taken].Has(host) {
			return 0
		}
		return c.g.Hosts[host].Cost
	})
	if program == nil {
		return known
	}
	least, _ := c.least(program, known-sunk)
	return max(known, sunk+least)
}
