package generate

import (
	"cmp"
	"fmt"
	"slices"
)

// In these kinds, rules bind many units into groups that no single move can shift.

func (d *draft) carveFor(h *host) []size {
	return d.carve(size{share(h.size.cores, d.Fill), share(h.size.gib, d.Fill)})
}

// teams has the services of each host prefer to be with two others of them.
func (d *draft) teams() {
	d.addHosts(d.Size)
	for _, h := range d.hosts {
		var team []*application
		for _, piece := range d.carveFor(h) {
			team = append(team, d.addApp(fmt.Sprint("svc-", len(d.apps)), []*host{h}, ", needs: {%s}", piece))
		}
		for _, app := range team {
			for range 2 {
				if other := pick(d, team); other != app {
					d.addRule("affinity: %s, with: %s, soft: %d", app.name, other.name, 1+d.random.IntN(9))
				}
			}
		}
	}
}

// stackOn adds a stack whose services fill some hosts.
func (d *draft) stackOn(hosts []*host) {
	var pieces stock
	for _, h := range hosts {
		d.shelve(&pieces, h, d.carveFor(h))
	}
	d.dealReplicas(&pieces, fmt.Sprint(", stack: stack-", len(d.apps)))
}

// rackStacks ties each stack to a rack, of which it needs from one host to all.
func (d *draft) rackStacks() {
	d.addHosts(d.Size)
	byRack := slices.SortedStableFunc(slices.Values(d.hosts), func(a, b *host) int { return cmp.Or(a.zone-b.zone, a.rack-b.rack) })
	for len(byRack) > 0 {
		count, most := 1, 1+d.random.IntN(hostsPerRack)
		for count < min(most, len(byRack)) && byRack[count].zone == byRack[0].zone && byRack[count].rack == byRack[0].rack {
			count++
		}
		d.stackOn(byRack[:count])
		byRack = byRack[count:]
	}
	d.addRule(replicasApart)
	d.addRule("affinity: svc-*, each: stack, scope: rack")
}

// tenants isolates stacks that each need up to eight hosts, with none to spare in the hidden plan.
func (d *draft) tenants() {
	d.addHosts(d.Size)
	for left := d.hosts; len(left) > 0; {
		count := min(len(left), 1+d.random.IntN(8))
		d.stackOn(left[:count])
		left = left[count:]
	}
	d.addRule(replicasApart)
	d.addRule("isolate: svc-*, each: stack")
}

// depend has a tenth of the services need, in their zone, up to thirty others each.
func (d *draft) depend() {
	var some []*application
	zones := map[*application][]int{}
	for _, app := range d.services {
		if d.chance(0.1) {
			some, zones[app] = append(some, app), d.perZone(app.homes)
		}
	}
	for _, app := range some {
		for _, at := range d.random.Perm(len(some))[:min(30, len(some))] {
			covers := some[at] != app
			for zone, units := range zones[app] {
				covers = covers && (units == 0 || zones[some[at]][zone] > 0)
			}
			if covers {
				d.addRule("affinity: %s, with: %s, scope: zone", app.name, some[at].name)
			}
		}
	}
}
