package bound

import (
	"cmp"
	"slices"

	"github.com/berth-planner/berth/internal/ground"
)

// A demand must be met inside one region.
type demand struct {
	region region
	amount int64
}

// A supply is what the domains of a scope offer: the same each, or so much by host.
type supply struct {
	scope  int32
	each   int64
	byHost []int64
}

// A shortage is a set of regions whose demands exceed what they hold together.
type shortage struct {
	regions        map[region]bool
	hosts          region
	demand, supply int64
	// missing is how much goes unmet in all, which is at least demand - supply.
	missing int64
}

func (c *Counter) offered(r region, s supply) int64 {
	if s.byHost == nil {
		return c.view(r, s.scope).count * s.each
	}
	var sum int64
	for host := range c.sets[r].All() {
		sum = plus(sum, s.byHost[host])
	}
	return sum
}

// shortage tests Hall's condition, and gives nil unless it is seen to fail.
func (c *Counter) shortage(demands []demand, s supply) *shortage {
	demands = byRegion(demands)
	work := 0
	for _, d := range demands {
		work += len(c.sets[d.region]) + int(c.view(d.region, s.scope).count)
	}
	if s.byHost != nil && len(demands) > 1 && !c.afford(work) {
		return c.shortOf(demands, s)
	}
	if c.plainlyEnough(demands, s) {
		return nil
	}
	whole := c.shortOf(demands, s)
	if len(demands) == 1 || !c.afford(work) {
		return whole
	}
	missing, unmet := c.route(demands, s)
	if missing == 0 {
		return nil
	}
	// Counting everything is easier to follow, where that is enough.
	short := cmp.Or(whole, c.shortOf(unmet, s))
	short.missing = missing
	return short
}

// byRegion sums the demands on each region.
func byRegion(demands []demand) []demand {
	if len(demands) < 2 {
		return demands
	}
	var summed []demand
	at := map[region]int{}
	for _, d := range demands {
		if i, known := at[d.region]; known {
			summed[i].amount += d.amount
		} else {
			at[d.region] = len(summed)
			summed = append(summed, d)
		}
	}
	return summed
}

// plainlyEnough holds if each region could meet its own demand and those of all
// poorer ones: then the richest region of any subset can meet the subset's.
func (c *Counter) plainlyEnough(demands []demand, s supply) bool {
	hostTypes := make([][2]int64, len(demands))
	for i, d := range demands {
		hostTypes[i] = [2]int64{c.offered(d.region, s), d.amount}
	}
	slices.SortFunc(hostTypes, func(a, b [2]int64) int { return cmp.Compare(a[0], b[0]) })
	var sum int64
	for _, hostType := range hostTypes {
		if sum += hostType[1]; sum > hostType[0] {
			return false
		}
	}
	return true
}

// shortOf sets the sum of the demands against the union of their regions.
func (c *Counter) shortOf(demands []demand, s supply) *shortage {
	short := &shortage{regions: map[region]bool{}}
	parts := make([]region, len(demands))
	for i, d := range demands {
		parts[i], short.regions[d.region] = d.region, true
		short.demand += d.amount
	}
	short.hosts = c.join(parts)
	short.supply = c.offered(short.hosts, s)
	if short.missing = short.demand - short.supply; short.missing <= 0 {
		return nil
	}
	return short
}

// route sends as much as it can from the demands to the domains. It gives what
// is left over, and demands that fall short together.
func (c *Counter) route(demands []demand, s supply) (missing int64, unmet []demand) {
	classes := c.classify(demands, s)
	net := newNetwork(len(demands) + len(classes))
	for i, d := range demands {
		net.link(net.source, i, d.amount)
		missing += d.amount
	}
	for k, class := range classes {
		if class.supply == 0 {
			continue
		}
		net.link(len(demands)+k, net.sink, class.supply)
		for at := k; at != 0; at = classes[at].parent {
			net.link(classes[at].demand, len(demands)+k, ground.Unlimited)
		}
	}
	if missing -= net.saturate(); missing > 0 {
		for i, inside := range net.bottleneck()[:len(demands)] {
			if inside {
				unmet = append(unmet, demands[i])
			}
		}
	}
	return missing, unmet
}

// A class is the domains that serve one demand and those of the parent class.
type class struct {
	parent, demand int
	supply         int64
	child          int32 // the class last split off this one
}

// classify groups the domains by the demands that they serve. Class 0 serves none.
func (c *Counter) classify(demands []demand, s supply) []class {
	if domains := len(c.g.Scopes[s.scope].Domains); len(c.labels) < domains {
		c.labels = make([]int32, domains)
	}
	classes := []class{{demand: ground.None}}
	var touched []int32
	for i, d := range demands {
		for domain := range c.view(d.region, s.scope).domains.All() {
			old := c.labels[domain]
			if old == 0 {
				touched = append(touched, domain)
			}
			if classes[classes[old].child].demand != i {
				classes[old].child = int32(len(classes))
				classes = append(classes, class{parent: int(old), demand: i})
			}
			c.labels[domain] = classes[old].child
		}
	}
	for _, domain := range touched {
		class, hostType := &classes[c.labels[domain]], s.each
		if s.byHost != nil {
			hostType = s.byHost[domain]
		}
		class.supply, c.labels[domain] = plus(class.supply, hostType), 0
	}
	return classes
}
