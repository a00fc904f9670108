package purchase

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/berth-planner/berth/internal/ground"
	"github.com/berth-planner/berth/model"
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
}

const plenty = math.MaxInt32

func newDemand(scenario Scenario) *demand {
	if anchored, by := scenario.Anchored(); len(by) > 0 {
		scenario.Problem = anchored.Problem
	}
	d := &demand{Scenario: scenario, regionOf: map[string]int{}, reaches: map[[2]int]reach{}}
	d.subtractFixed()
	d.capCordoned()
	d.listItems()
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
			at, d.items = int32(len(d.items)), append(d.items, item{int64(group.Count), group.Needs, known[key], plenty})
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

// addRow asks that hosts give so much in all, unless those that there are give plenty.
func (d *demand) addRow(wanted float64, isVolume bool, gives func(host int32) float64) {
	const spare = 4 // no proposal has more slack
	r, enough := row{wanted: wanted, gives: make([]float64, len(d.Samples)), isVolume: isVolume, losesOne: d.LosesOne}, wanted
	if isVolume {
		enough *= 1 + spare
	}
	for host := int32(0); int(host) < len(d.Hosts) && r.have < enough; host++ {
		if !d.isNew.Has(host) {
			r.have += gives(host)
		}
	}
	for t, host := range d.Samples {
		if host != ground.None {
			r.gives[t] = min(gives(host), enough)
		}
	}
	if r.have < enough {
		d.rows = append(d.rows, r)
	}
}

// mostRowsOfAKind bounds the passes over the hosts.
const mostRowsOfAKind = 300

// addRuleRows counts the places that the hard rules against sharing a host leave.
func (d *demand) addRuleRows() {
	type apart struct {
		*ground.Rule
		units int64
		fixed []int32
		items []int32
	}
	var rules []apart
	for i := range d.Rules {
		a := apart{Rule: &d.Rules[i]}
		if a.Kind != model.Apart || !a.Hard() || a.Scope != ground.HostScope {
			continue
		}
		for _, index := range d.Sets[a.A] {
			group, at := &d.Groups[index], d.itemOf[index]
			// Units at home may break a rule that binds those which arrive.
			if a.fixed = append(a.fixed, group.Fixed...); at == ground.None || a.OnArrival && group.Pool != ground.None && len(d.Pools[group.Pool].Homes) > 0 {
				continue
			}
			a.units, a.items, d.items[at].perHost = a.units+int64(group.Count), append(a.items, at), min(d.items[at].perHost, int64(a.Limit))
		}
		if len(a.items) > 1 || a.items != nil && a.fixed != nil {
			rules = append(rules, a)
		}
	}
	slices.SortStableFunc(rules, func(a, b apart) int { return cmp.Compare(b.units*int64(a.Limit), a.units*int64(b.Limit)) })
	for _, a := range rules[:min(len(rules), mostRowsOfAKind)] {
		taken := map[int32]int32{}
		for _, host := range a.fixed {
			taken[host]++
		}
		d.addRow(float64(a.units), false, func(host int32) float64 {
			const sample = 64 // of more items, any host is taken to suit one
			if len(a.items) <= sample && !slices.ContainsFunc(a.items, func(at int32) bool { return d.fit(&d.items[at], host) > 0 }) {
				return 0
			}
			return float64(max(0, a.Limit-taken[host]))
		})
	}
}

// addCountRows counts the places for each item, and for it together with those that are no smaller.
func (d *demand) addCountRows() {
	type shape struct {
		item
		all int64
	}
	var shapes []*shape
	known := map[string]*shape{}
	for _, it := range d.items {
		key := fmt.Sprint(it.needs, it.region, it.perHost)
		if known[key] == nil {
			known[key] = &shape{item: it}
			shapes = append(shapes, known[key])
		}
		known[key].count, known[key].all = max(known[key].count, it.count), known[key].all+it.count
	}
	// Every region is heard before any is heard twice.
	slices.SortStableFunc(shapes, func(a, b *shape) int { return cmp.Compare(b.all, a.all) })
	heard := map[int]int{}
	for i, s := range shapes {
		if heard[s.region]++; i >= mostRowsOfAKind && (heard[s.region] > 1 || len(heard) > mostRowsOfAKind) {
			continue
		}
		if s.perHost < plenty {
			d.addRow(float64(s.count), false, func(host int32) float64 { return float64(d.fit(&s.item, host)) })
		}
		var count int64
		for _, other := range shapes {
			if other.region == s.region && !isAnyBelow(other.needs, s.needs) {
				count += other.all
			}
		}
		free := s.item
		free.perHost = plenty
		d.addRow(float64(count), false, func(host int32) float64 { return float64(d.fit(&free, host)) })
	}
}

func isAnyBelow(needs, than []int64) bool {
	for r, need := range needs {
		if need < than[r] {
			return true
		}
	}
	return false
}

// addVolumeRows sets each resource of all hosts, and of the first regions, against the items that are confined to them.
func (d *demand) addVolumeRows() {
	const mostRegions = 24
	volumes := make([][]float64, len(d.regions))
	for _, it := range d.items {
		if volumes[it.region] == nil {
			volumes[it.region] = make([]float64, len(d.Resources))
		}
		for r, need := range it.needs {
			volumes[it.region][r] += float64(need * it.count)
		}
	}
	all, regions := ground.NewHostSet(len(d.Hosts)), []ground.HostSet{}
	for region, volume := range volumes {
		if volume != nil {
			all.Join(d.regions[region])
			regions = append(regions, d.regions[region])
		}
	}
	regions = slices.DeleteFunc(regions, func(hosts ground.HostSet) bool { return slices.Equal(hosts, all) })
	slices.SortStableFunc(regions, func(a, b ground.HostSet) int { return b.Len() - a.Len() })
	for _, hosts := range append(regions[:min(len(regions), mostRegions)], all) {
		wanted := make([]float64, len(d.Resources))
		for region, volume := range volumes {
			outside := slices.Clone(d.regions[region])
			if outside.Drop(hosts); outside.Len() == 0 {
				for r := range volume {
					wanted[r] += volume[r]
				}
			}
		}
		for r := range wanted {
			d.addRow(wanted[r], true, func(host int32) float64 {
				if !hosts.Has(host) {
					return 0
				}
				return float64(d.left(host)[r])
			})
		}
	}
}
