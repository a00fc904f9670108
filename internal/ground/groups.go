package ground

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/berth-planner/berth/internal/roster"
	"github.com/berth-planner/berth/model"
)

// classify gives each roster unit a class, equal only for roster units that nothing tells apart.
func (b *builder) classify() []int32 {
	type kind struct {
		app, role, pool, singular int32
		needs                     string
		stays                     bool
	}
	listedUnits := b.roster.Units
	class, known := make([]int32, len(listedUnits)), make(map[kind]int32, len(b.source.Applications))
	for _, run := range b.roster.Runs() {
		var needs string
		if b.source.Applications[listedUnits[run[0]].App].Members != nil {
			needs = fmt.Sprint(listedUnits[run[0]].Needs)
		}
		var last kind
		for i := run[0]; i < run[1]; i++ {
			k := kind{listedUnits[i].App, listedUnits[i].Role, listedUnits[i].Pool, None, needs, b.stays(&listedUnits[i])}
			if listedUnits[i].Singular {
				k.singular = i
			}
			if i > run[0] && k == last {
				class[i] = class[i-1]
				continue
			}
			if _, ok := known[k]; !ok {
				known[k] = int32(len(known))
			}
			class[i], last = known[k], k
		}
	}
	next := int32(len(known))
	for i := range b.source.Rules {
		next = b.split(class, next, b.source.Rules[i].Units)
		next = b.split(class, next, b.source.Rules[i].Others)
	}
	return class
}

// split moves the roster units that a selector picks out of part of an application into
// classes of their own, numbered from next.
func (b *builder) split(class []int32, next int32, selector model.Selector) int32 {
	if _, whole := b.wholeApplication(selector); whole || selector == nil {
		return next
	}
	first, moved := next, map[int32]int32{}
	for _, pick := range b.picks(selector) {
		if pick.Only == nil {
			continue
		}
		for _, listed := range b.roster.Picked(pick) {
			if class[listed] >= first {
				continue
			}
			if _, ok := moved[class[listed]]; !ok {
				moved[class[listed]] = next
				next++
			}
			class[listed] = moved[class[listed]]
		}
	}
	return next
}

func (b *builder) addGroups() {
	listedUnits := b.roster.Units
	b.groupOf, b.appGroups = make([]int32, len(listedUnits)), make([][]int32, len(b.source.Applications))
	b.appSets = slices.Repeat([]int32{None}, len(b.source.Applications))
	b.Groups = make([]Group, 0, len(b.source.Applications))
	classes, known := b.classify(), make(map[int32]int32, len(b.source.Applications))
	for i, class := range classes {
		if i > 0 && class == classes[i-1] {
			b.groupOf[i] = b.groupOf[i-1]
		} else if group, ok := known[class]; ok {
			b.groupOf[i] = group
		} else {
			known[class], b.groupOf[i] = int32(len(b.Groups)), int32(len(b.Groups))
			b.appGroups[listedUnits[i].App] = append(b.appGroups[listedUnits[i].App], b.groupOf[i])
			b.Groups = append(b.Groups, b.newGroup(&listedUnits[i]))
		}
		b.Groups[b.groupOf[i]].Count++
	}
	for i := range b.Groups {
		group := &b.Groups[i]
		group.First, b.Units, group.Count = b.Units, b.Units+group.Count, 0
	}
	b.RosterUnits = make([]int32, len(listedUnits))
	for i := range listedUnits {
		group := &b.Groups[b.groupOf[i]]
		b.RosterUnits[group.First+group.Count] = int32(i)
		group.Count++
		if listedUnits[i].Pinned != "" {
			group.Fixed = append(group.Fixed, b.hostIndex[listedUnits[i].Pinned])
		}
	}
	b.nameGroups()
}

func (b *builder) newGroup(listed *roster.Unit) Group {
	app := &b.source.Applications[listed.App]
	group := Group{Application: app, Name: app.Name, Needs: make([]int64, len(b.Resources)), Free: app.Global, Pool: None,
		Stays: b.stays(listed), Renewed: app.Renewed}
	for r, resource := range b.Resources {
		group.Needs[r] = int64(listed.Needs[resource.Name] / resource.Step)
	}
	return group
}

// stays reports whether a unit is fixed where it was, if any rule cares.
func (b *builder) stays(unit *roster.Unit) bool {
	return b.anyOnArrival && unit.Pinned != "" && unit.Old != nil && unit.Old.Host == unit.Pinned && !b.source.Applications[unit.App].Renewed
}

func (b *builder) nameGroups() {
	const longest = 3
	for _, groups := range b.appGroups {
		if len(groups) == 1 {
			continue
		}
		for _, i := range groups {
			group := &b.Groups[i]
			var names []string
			for _, listed := range b.RosterUnits[group.First : group.First+min(group.Count, longest)] {
				names = append(names, b.roster.Name(listed))
			}
			if group.Name = strings.Join(names, ", "); group.Count > longest {
				group.Name += fmt.Sprintf(" and %d more", group.Count-longest)
			}
		}
	}
}

// addPools gives each group with previous units a pool, shared where the roster's is.
func (b *builder) addPools() {
	if b.source.Previous == nil {
		return
	}
	shared := make([][]int32, len(b.roster.Pools))
	for i := range b.Groups {
		if pool := b.roster.Units[b.RosterUnits[b.Groups[i].First]].Pool; pool != None {
			shared[pool] = append(shared[pool], int32(i))
		} else if b.Groups[i].Fixed == nil {
			b.addPool([]int32{int32(i)}, nil)
		}
	}
	for pool, groups := range shared {
		b.addPool(groups, b.roster.Pools[pool].Spare)
	}
}

func (b *builder) addPool(groups []int32, spare []roster.Identity) {
	var old, lost, listedUnits int32
	homes := map[int32]int32{}
	count := func(identity roster.Identity) {
		if identity.Old != nil {
			old++
			if host, ok := b.hostIndex[identity.Old.Host]; ok {
				homes[host]++
			} else if !b.draining[identity.Old.Host] {
				lost++
			}
		}
	}
	for _, i := range groups {
		group := &b.Groups[i]
		listedUnits += group.Count
		for _, listed := range b.RosterUnits[group.First : group.First+group.Count] {
			count(b.roster.Units[listed].Identity)
		}
	}
	for _, identity := range spare {
		count(identity)
	}
	if min(old, listedUnits) == 0 {
		return
	}
	pool := Pool{Groups: groups, Remain: min(old, listedUnits), Lost: lost}
	for _, host := range slices.Sorted(maps.Keys(homes)) {
		pool.Homes = append(pool.Homes, Home{host, homes[host]})
	}
	for _, i := range groups {
		b.Groups[i].Pool = int32(len(b.Pools))
	}
	b.Pools = append(b.Pools, pool)
}
