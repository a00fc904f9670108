package purchase

import (
	"fmt"
	"math"
	"slices"

	"github.com/berth-planner/berth/internal/ground"
)

// demand is what one scenario has to place, and the room that its fixed units leave.
type demand struct {
	Scenario
	room  []int64 // by host and resource
	isNew ground.HostSet
	// globals are the fixed groups on each sample.
	globals map[int32][]int32
	items   []item
	itemOf  []int32 // by group; None for a fixed one
	// regions are the distinct sets of hosts to which items are confined.
	regions  []ground.HostSet
	regionOf map[string]int
	reaches  map[[2]int]reach
	mixes    *mixes
	clusters []cluster
	pools    []pool
	rows     []row
}

// An item is equal units, or one block of units that must share a host.
type item struct {
	count   int64
	needs   []int64
	region  int
	perHost int64
	group   int32 // or one of the block's
}

const plenty = math.MaxInt32

func newDemand(scenario Scenario, types []Type) *demand {
	if anchored, by := scenario.Anchored(); len(by) > 0 {
		scenario.Problem = anchored.Problem
	}
	d := &demand{Scenario: scenario, regionOf: map[string]int{}, reaches: map[[2]int]reach{}}
	d.subtractFixed()
	d.Samples = slices.Clone(d.Samples)
	for t, offer := range types {
		if offer.Stock == 0 {
			d.Samples[t] = ground.None
		}
	}
	d.capCordoned()
	d.listItems()
	d.roundDown()
	return d
}

func (d *demand) left(host int32) []int64 {
	return d.room[int(host)*len(d.Resources) : int(host+1)*len(d.Resources)]
}

func (d *demand) subtractFixed() {
	d.isNew, d.globals = ground.NewHostSet(len(d.Hosts)), map[int32][]int32{}
	for _, host := range d.Samples {
		if host != ground.None {
			d.isNew.Add(host)
		}
	}
	for _, host := range d.Hosts {
		d.room = append(d.room, host.Capacity...)
	}
	for i, group := range d.Groups {
		for _, host := range group.Fixed {
			for r, need := range group.Needs {
				d.left(host)[r] -= need
			}
			if d.isNew.Has(host) {
				d.globals[host] = append(d.globals[host], int32(i))
			}
		}
	}
}

// capCordoned leaves a cordoned host no more room than its own units take.
func (d *demand) capCordoned() {
	taken := make([]int64, len(d.room))
	for _, pool := range d.Pools {
		for r := range d.Resources {
			var largest int64
			for _, group := range pool.Groups {
				largest = max(largest, d.Groups[group].Needs[r])
			}
			for _, home := range pool.Homes {
				taken[int(home.Host)*len(d.Resources)+r] += largest * int64(home.Count)
			}
		}
	}
	for at := range d.room {
		if d.room[at] = max(0, d.room[at]); d.Hosts[at/len(d.Resources)].Cordoned {
			d.room[at] = min(d.room[at], taken[at])
		}
	}
}

// roundDown takes from each host the room that is less than the step of all needs.
func (d *demand) roundDown() {
	for r := range d.Resources {
		var step int64
		for _, it := range d.items {
			for rest := it.needs[r]; rest != 0; {
				step, rest = rest, step%rest
			}
		}
		for at := r; at < len(d.room) && step > 0; at += len(d.Resources) {
			d.room[at] -= d.room[at] % step
		}
	}
}

func (d *demand) has(set, group int32) bool {
	if set == ground.None {
		return false
	}
	_, found := slices.BinarySearch(d.Sets[set], group)
	return found
}

// judges reports whether a host lies in a domain of a rule.
func (d *demand) judges(rule *ground.Rule, host int32) bool {
	return d.Scopes[rule.Scope].DomainOf[host] != d.Scopes[rule.Scope].Exempt()
}

// fixedOn counts a rule's units among the global ones of a sample, and some more.
func (d *demand) fixedOn(host int32, rule *ground.Rule, more ...int32) (tally ground.Tally) {
	for _, group := range slices.Concat(d.globals[host], more) {
		inA, inB := d.has(rule.A, group), d.has(rule.B, group)
		if inA {
			tally.A++
		}
		if inB {
			tally.B++
		}
		if inA && inB {
			tally.Both++
		}
	}
	tally.Arrived = 1
	return tally
}

func (d *demand) region(hosts ground.HostSet) int {
	key := fmt.Sprintf("%x", []uint64(hosts))
	if _, known := d.regionOf[key]; !known {
		d.regionOf[key], d.regions = len(d.regions), append(d.regions, hosts)
	}
	return d.regionOf[key]
}

// barredSamples gives each group the samples from which rules other than plain host rules bar it.
func (d *demand) barredSamples() map[int32][]int32 {
	barred := map[int32][]int32{}
	for i := range d.Rules {
		rule := &d.Rules[i]
		if !rule.Hard() || !separates(rule) && (rule.Hosts == ground.None || !rule.OnArrival) {
			continue
		}
		for _, host := range d.Samples {
			if host == ground.None {
				continue
			}
			var groups []int32
			if rule.Hosts != ground.None && d.Bars(rule, host) {
				groups = d.Sets[rule.A]
			} else if tally := d.fixedOn(host, rule); rule.Hosts == ground.None && tally.A+tally.B > 0 {
				if groups = slices.Clone(d.Sets[rule.A]); rule.B != ground.None {
					groups = append(groups, d.Sets[rule.B]...)
				}
				groups = slices.DeleteFunc(groups, func(group int32) bool { return rule.Broken(d.fixedOn(host, rule, group)) == 0 })
			}
			for _, group := range groups {
				barred[group] = append(barred[group], host)
			}
		}
	}
	return barred
}

func (d *demand) listItems() {
	allowed, barred, ready := d.Allowed(), d.barredSamples(), ground.AllHosts(len(d.Hosts))
	for h, host := range d.Hosts {
		if host.Cordoned {
			ready.Remove(int32(h))
		}
	}
	blockOf, _ := d.Blocks()
	known, itemOfBlock := map[string]int{}, map[int32]int32{}
	d.itemOf = slices.Repeat([]int32{ground.None}, len(d.Groups))
	for i, group := range d.Groups {
		if group.Fixed != nil {
			continue
		}
		isNew := group.Pool == ground.None && !group.IsMachine()
		key := fmt.Sprint(allowed.Of[i], barred[int32(i)], isNew)
		if _, ok := known[key]; !ok {
			hosts := slices.Clone(allowed.Sets[allowed.Of[i]])
			for _, host := range barred[int32(i)] {
				hosts.Remove(host)
			}
			if isNew {
				hosts.Keep(ready)
			}
			known[key] = d.region(hosts)
		}
		at, isJoined := itemOfBlock[blockOf[i]]
		if !isJoined {
			at, d.items = int32(len(d.items)), append(d.items, item{int64(group.Count), group.Needs, known[key], plenty, int32(i)})
		}
		if d.itemOf[i] = at; blockOf[i] == ground.None {
			continue
		}
		block := &d.items[at]
		if itemOfBlock[blockOf[i]] = at; !isJoined {
			block.count, block.needs = 1, make([]int64, len(group.Needs))
		} else if block.region != known[key] {
			hosts := slices.Clone(d.regions[block.region])
			hosts.Keep(d.regions[known[key]])
			block.region = d.region(hosts)
		}
		for r, need := range group.Needs {
			block.needs[r] += need * int64(group.Count)
		}
	}
}

// fit is how many of an item one host can take.
func (d *demand) fit(it *item, host int32) int64 {
	if !d.regions[it.region].Has(host) {
		return 0
	}
	most := it.perHost
	for r, left := range d.left(host) {
		if it.needs[r] > 0 {
			most = min(most, left/it.needs[r])
		}
	}
	return most
}
