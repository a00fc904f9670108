package search

import (
	"slices"

	"github.com/berth-planner/berth/internal/ground"
	"github.com/berth-planner/berth/model"
)

// arrivalShare is the units that an item adds to a counter of arrivals: those that
// always arrive, and those of pools, which arrive where they are not at home.
type arrivalShare struct {
	*counter
	always int32
	pools  []poolShare
}

// countArrivals gives the rules that bind on arrival their counters. Pools come first.
func (s *state) countArrivals() {
	for i := range s.constraints {
		if rule := &s.constraints[i]; rule.OnArrival {
			if s.trackArrivals(rule.a, rule.A); rule.othersArrive() {
				s.trackArrivals(rule.b, rule.B)
			}
		}
	}
}

// othersArrive reports whether one of the others makes the rule judge a domain too.
func (g *constraint) othersArrive() bool { return g.Kind == model.AwayFrom || g.Kind == model.Isolate }

func (s *state) trackArrivals(c *counter, set int32) {
	if c.arrived != nil {
		return
	}
	c.arrived = make(counts, len(c.counts))
	for _, index := range s.g.Sets[set] {
		group, k := &s.g.Groups[index], &s.types[s.typeOfGroup[index]]
		if last := len(k.arrivals) - 1; last < 0 || k.arrivals[last].counter != c {
			k.arrivals = append(k.arrivals, arrivalShare{counter: c})
		}
		switch part := &k.arrivals[len(k.arrivals)-1]; {
		case group.Stays:
		case group.Pool == none || group.Renewed:
			part.always += s.unitsPerItem(k, index)
		default:
			isOwn := func(p poolShare) bool { return p.pool == &s.pools[group.Pool] }
			if !slices.ContainsFunc(part.pools, isOwn) {
				part.pools = append(part.pools, k.pools[slices.IndexFunc(k.pools, isOwn)])
			}
		}
	}
}

// arriving is the change in arrivals when the item joins a host, or with a sign of -1 leaves it.
func (a *arrivalShare) arriving(host, sign int32) int32 {
	units := sign * a.always
	for _, part := range a.pools {
		units += sign*part.units - part.homeGain(host, sign*part.units)
	}
	return units
}

// arriving is that change in what a rule's tally calls Arrived.
func (k *itemType) arriving(rule *constraint, host, sign int32) (units int32) {
	for i := range k.arrivals {
		part := &k.arrivals[i]
		if part.counter == rule.a {
			units += part.arriving(host, sign)
		}
		if part.counter == rule.b && rule.othersArrive() {
			units += part.arriving(host, sign)
		}
	}
	return units
}

func (g *constraint) arrivedIn(domain int32) int32 {
	switch {
	case !g.OnArrival:
		return 0
	case g.othersArrive():
		return g.a.arrived.in(domain) + g.b.arrived.in(domain)
	}
	return g.a.arrived.in(domain)
}

// conditionalSlope is slope for a rule that is not plain.
func (g *constraint) conditionalSlope(k *itemType, host int32, more ground.Tally) float64 {
	domain := g.domainOf[host]
	if domain == g.exempt {
		return 0
	}
	before := g.tally(domain)
	if g.OnArrival {
		more.Arrived = k.arriving(g, host, 1)
	}
	after := plus(before, more)
	switch g.Kind {
	case model.OnHosts, model.OffHosts:
		return float64(g.violationsIn(domain, after) - g.violationsIn(domain, before))
	case model.Spread:
		return g.window.levelSlope(domain, g.counted(before), g.counted(after), g.judges(before), g.judges(after), g.broken > 0)
	case model.Together:
		if !g.OnArrival || g.anchored == 0 {
			return g.slope(domain, more)
		} else if after.A > after.Arrived {
			return 0
		}
		return float64(more.A)
	case model.Apart:
		return float64(g.Broken(after) - g.Broken(before))
	case model.Beside, model.AwayFrom, model.Isolate, model.Stay:
	}
	return g.clash(after) - g.clash(before)
}

// counted is the units that a Spread counts in a domain.
func (g *constraint) counted(t ground.Tally) int32 {
	if g.b != nil {
		return t.B
	}
	return t.A
}

// judges reports whether a Spread holds a domain to its skew.
func (g *constraint) judges(t ground.Tally) bool {
	return t.A > 0 && (!g.OnArrival || t.Arrived > 0)
}
