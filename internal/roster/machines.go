package roster

import (
	"slices"
	"strconv"
	"strings"
)

// labeller names the machines and containers of a layout.
type labeller struct {
	*Roster
	layout     Layout
	identities []Identity
	numbers    map[string]string // by site
	nextNumber int
}

// label gives each unit's machine. order lists the units of each application by slot.
func (r *Roster) label(identities []Identity, layout Layout, order []int32) []string {
	l := labeller{Roster: r, layout: layout, identities: identities}
	if r.Problem.NumberMachines || layout.Units == nil {
		order = slices.Clone(order)
		// Juju adds applications in name order.
		slices.SortStableFunc(order, func(a, b int32) int {
			return strings.Compare(r.Problem.Applications[r.Units[a].App].Name, r.Problem.Applications[r.Units[b].App].Name)
		})
		l.number(order)
	}
	containers := l.nameContainers(order)
	machines := make([]string, len(r.Units))
	for i := range r.Units {
		if container := r.Units[i].Container; container != None {
			machines[i] = containers[container]
		} else {
			machines[i] = l.metal(int32(i))
		}
	}
	return machines
}

// site is a unit's host, or without an inventory a stand-in for one.
func (l *labeller) site(unit int32) string {
	if l.layout.Units != nil {
		return l.layout.Units[unit]
	}
	root := l.Units[unit].Root
	if machine := l.Units[root].Declared; machine != None {
		return l.declaredSite(int(machine))
	}
	if pinned := l.Units[root].Pinned; pinned != "" {
		return pinned
	}
	return "\x00seat " + strconv.Itoa(int(root))
}

func (l *labeller) declaredSite(machine int) string {
	if l.layout.Units != nil {
		return l.layout.Machines[machine]
	}
	return "\x00machine " + strconv.Itoa(machine)
}

func (l *labeller) metal(unit int32) string {
	if l.numbers == nil {
		return l.site(unit)
	}
	return l.numbers[l.site(unit)]
}

// number counts machines as Juju makes them: those that a live model has, the
// declared ones in numeric order, then each that a unit needs.
func (l *labeller) number(order []int32) {
	l.numbers = map[string]string{}
	if previous := l.Problem.Previous; previous != nil && previous.Live {
		for host, id := range previous.LiveMachines {
			l.numbers[host] = id
			if number, err := strconv.Atoi(id); err == nil {
				l.nextNumber = max(l.nextNumber, number+1)
			}
		}
	}
	declared := make([]int, len(l.Problem.Machines))
	for i := range declared {
		declared[i] = i
	}
	slices.SortFunc(declared, func(a, b int) int { return CompareKeys(l.Problem.Machines[a].ID, l.Problem.Machines[b].ID) })
	for _, machine := range declared {
		l.claim(l.declaredSite(machine))
	}
	for _, unit := range order {
		if l.Placement(&l.Units[unit]).NewMachine {
			l.claim(l.site(unit))
		}
	}
	for _, unit := range order {
		l.claim(l.site(unit))
	}
}

func (l *labeller) claim(site string) {
	if _, ok := l.numbers[site]; !ok && site != "" {
		l.numbers[site] = strconv.Itoa(l.nextNumber)
		l.nextNumber++
	}
}

// nameContainers labels each container under the unit that made it.
func (l *labeller) nameContainers(order []int32) map[int32]string {
	names, next := l.liveContainers(order)
	for _, unit := range order {
		if l.Units[unit].Container == unit && names[unit] == "" {
			prefix := l.containerPrefix(unit)
			names[unit] = prefix + strconv.Itoa(next[prefix])
			next[prefix]++
		}
	}
	return names
}

func (l *labeller) containerPrefix(owner int32) string {
	return l.metal(owner) + "/" + l.kindOf(&l.Units[owner]) + "/"
}

// liveContainers keeps the ids of a live model's containers that stay, and gives
// the next free number for each parent and type.
func (l *labeller) liveContainers(order []int32) (names map[int32]string, next map[string]int) {
	names, next = map[int32]string{}, map[string]int{}
	previous := l.Problem.Previous
	if previous == nil || !previous.Live {
		return names, next
	}
	for _, placed := range previous.Units {
		end := strings.LastIndexByte(placed.Machine, '/') + 1
		if number, err := strconv.Atoi(placed.Machine[end:]); err == nil && end > 0 {
			next[placed.Machine[:end]] = max(next[placed.Machine[:end]], number+1)
		}
	}
	used := map[string]bool{}
	for _, ownersFirst := range []bool{true, false} {
		for _, unit := range order {
			owner, old := l.Units[unit].Container, l.identities[unit].Old
			if owner == None || (owner == unit) != ownersFirst || names[owner] != "" || old == nil || !strings.HasPrefix(old.Machine, l.containerPrefix(owner)) {
				continue
			}
			if l.Problem.Applications[l.Units[owner].App].Staged { // it stays where it is, whoever else is there
				names[owner] = old.Machine
			} else if !used[old.Machine] {
				names[owner], used[old.Machine] = old.Machine, true
			}
		}
	}
	return names, next
}
