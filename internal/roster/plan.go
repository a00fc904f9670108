package roster

import (
	"maps"
	"slices"

	"github.com/berth-planner/berth/model"
)

// Layout is where the solver put the units and the declared machines.
type Layout struct {
	Units, Machines []string // host names, empty for what is pending; nil without an inventory
	// Groups are units that nothing tells apart, each in one pool or in none.
	Groups [][]int32
}

// Plan names the units so that as many units as possible stay where they were.
func (r *Roster) Plan(layout Layout) *model.Plan {
	identities := make([]Identity, len(r.Units))
	for i := range r.Units {
		identities[i] = r.Units[i].Identity
	}
	pooled := make([][]int32, len(r.Pools))
	for _, units := range layout.Groups {
		if pool := r.Units[units[0]].Pool; pool != None {
			pooled[pool] = append(pooled[pool], units...)
		} else if r.Problem.Previous != nil && len(units) > 1 {
			r.match(units, Pool{}, layout.Units, identities)
		}
	}
	for pool, units := range pooled {
		slices.Sort(units)
		r.match(units, r.Pools[pool], layout.Units, identities)
	}
	for _, units := range layout.Groups {
		if pool := r.Units[units[0]].Pool; pool != None && r.Pools[pool].Loose {
			slotInKeyOrder(units, identities)
		}
	}
	r.keepContainers(layout.Units, identities)
	return r.list(identities, layout)
}

// match hands out the identities of some units and a pool's spare ones.
func (r *Roster) match(units []int32, pool Pool, hosts []string, identities []Identity) {
	offered := make([]Identity, 0, len(units)+len(pool.Spare))
	for _, unit := range units {
		offered = append(offered, r.Units[unit].Identity)
	}
	offered = append(offered, pool.Spare...)
	given, filled := make([]bool, len(offered)), make([]bool, len(units))
	give := func(identity, unit int) {
		given[identity], filled[unit] = true, true
		identities[units[unit]] = offered[identity]
		if pool.Loose {
			identities[units[unit]].Slot = r.Units[units[unit]].Slot
		}
	}
	waiting := map[string][]int{}
	for i, identity := range offered {
		switch {
		case identity.Old == nil:
		case i < len(units) && identity.Old.Host == hosts[units[i]]:
			give(i, i)
		default:
			waiting[identity.Old.Host] = append(waiting[identity.Old.Host], i)
		}
	}
	for i, unit := range units {
		if queue := waiting[hosts[unit]]; !filled[i] && len(queue) > 0 {
			give(queue[0], i)
			waiting[hosts[unit]] = queue[1:]
		}
	}
	for i, next := 0, 0; i < len(units); i++ {
		for ; hosts[units[i]] == "" && !filled[i] && next < len(offered) && r.Units[units[i]].Pool != None; next++ {
			if !given[next] && r.StandingOf(offered[next]) != Running {
				give(next, i)
			}
		}
	}
	r.dropSurplus(offered, given, len(units))
	for i := range units {
		if !filled[i] && !given[i] && offered[i].Old != nil {
			give(i, i)
		}
	}
	next := 0
	for i := range units {
		if !filled[i] {
			for given[next] {
				next++
			}
			give(next, i)
		}
	}
}

// dropSurplus marks as given the identities for which there is no place. Of those
// that would have to move, the ones on dead hosts remain first, since no Stay binds them.
func (r *Roster) dropSurplus(offered []Identity, given []bool, places int) {
	surplus := len(offered) - places
	for _, dead := range []bool{false, true} {
		for i, identity := range slices.Backward(offered) {
			if surplus > 0 && !given[i] && identity.Old != nil && r.dead(identity.Old.Host) == dead {
				given[i] = true
				surplus--
			}
		}
	}
}

func slotInKeyOrder(units []int32, identities []Identity) {
	slots := make([]int, len(units))
	for i, unit := range units {
		slots[i] = identities[unit].Slot
	}
	slices.Sort(slots)
	byKey := slices.SortedFunc(slices.Values(units), func(a, b int32) int { return CompareKeys(identities[a].Key, identities[b].Key) })
	for i, unit := range byKey {
		identities[unit].Slot = slots[i]
	}
}

// list writes the plan: applications in the problem's order, units in slot order.
func (r *Roster) list(identities []Identity, layout Layout) *model.Plan {
	plan := &model.Plan{Units: make([]model.Unit, 0, len(r.Units)), Next: make(map[string]int, len(r.Apps))}
	if previous := r.Problem.Previous; previous != nil {
		// Keys stay used up even while their application is out of the deployment.
		maps.Copy(plan.Next, previous.Next)
		for name := range r.previous {
			if _, ok := r.Index.Find(name); !ok {
				plan.Next[name] = r.firstUnused(&model.Application{Name: name})
			}
		}
	}
	order := make([]int32, len(r.Units))
	for i := range order {
		order[i] = int32(i)
	}
	for _, owner := range r.Apps {
		slices.SortFunc(order[owner.First:owner.First+owner.Count], func(a, b int32) int { return identities[a].Slot - identities[b].Slot })
	}
	machines, pendingAliases := r.label(identities, layout, order), map[[2]string]string{}
	for unit := range r.pending {
		pendingAliases[[2]string{unit.Application, unit.Key}] = unit.Alias
	}
	for app, owner := range r.Apps {
		name := r.Problem.Applications[app].Name
		plan.Next[name] = owner.Next
		for _, unit := range order[owner.First : owner.First+owner.Count] {
			placed := model.Unit{Application: name, Key: identities[unit].Key, Slot: identities[unit].Slot, Machine: machines[unit]}
			if layout.Units != nil {
				placed.Host = layout.Units[unit]
			}
			if old := identities[unit].Old; old != nil && old.Host == placed.Host {
				placed.Alias = old.Alias
			} else {
				placed.Alias = pendingAliases[[2]string{name, placed.Key}]
			}
			if layout.Units != nil && placed.Host == "" {
				placed.Machine = ""
				plan.Pending = append(plan.Pending, placed)
			} else {
				plan.Units = append(plan.Units, placed)
			}
		}
	}
	return plan
}
