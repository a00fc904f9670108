package purchase

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/berth-planner/berth/internal/ground"
	"github.com/berth-planner/berth/model"
)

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
