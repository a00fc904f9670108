package generate

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/berth-planner/berth/model"
)

// These kinds already run. Their optimum is not known, so berth's bound is what a cost is held against.

var equalHost = size{64, 256}

// run fills equal hosts unevenly, to the fill on average, with services whose hidden plan is the previous one.
func (d *draft) run(hosts []*host, fill float64, fields string) {
	var pieces stock
	for _, h := range hosts {
		own := fill + min(fill, 1-fill)*(d.random.Float64()-0.5)
		d.shelve(&pieces, h, d.carve(size{max(1, share(h.size.cores, own)), max(1, share(h.size.gib, own))}))
	}
	d.dealReplicas(&pieces, fields)
	d.answer.Open, d.before = true, same
}

// dealReplicas makes services of up to five replicas that must be on different hosts.
func (d *draft) dealReplicas(pieces *stock, fields string) {
	d.deal(pieces, func(of lot, homes []*host) {
		for len(homes) > 0 {
			units, most := 1, 1+d.random.IntN(5)
			for units < min(most, len(homes)) && !slices.Contains(homes[:units], homes[units]) {
				units++
			}
			d.services = append(d.services, d.addApp(fmt.Sprint("svc-", len(d.services)), homes[:units], ", needs: {%s}%s", of.size, fields))
			homes = homes[units:]
		}
	})
}

const replicasApart = "anti-affinity: svc-*, each: application"

func (d *draft) addEqualHosts(count int) []*host {
	for range count {
		d.addHost(equalHost)
	}
	return d.hosts[len(d.hosts)-count:]
}

// consolidate asks for the fewest hosts, then the fewest moves.
func (d *draft) consolidate() {
	d.run(d.addEqualHosts(d.Size), d.Fill, "")
	d.addRule(replicasApart)
	d.answer.Objective, d.answer.Then = model.Hosts, model.Moves
}

// withinBudget lets a tenth of the units move.
func (d *draft) withinBudget() {
	units := 0
	for _, app := range d.apps {
		units += len(app.homes)
	}
	d.answer.MaxMoves = new(units / 10)
}

// pools consolidates sets of about ten hosts that share nothing.
func (d *draft) pools() {
	for left := d.Size; left > 0; {
		pool := fmt.Sprint("p", left)
		hosts := d.addEqualHosts(min(left, 8+d.random.IntN(5)))
		for _, h := range hosts {
			h.pool = pool
		}
		d.run(hosts, d.Fill, ", labels: {pool: "+pool+"}")
		d.addRule("affinity: pool=%s, hosts: pool=%[1]s", pool)
		left -= len(hosts)
	}
	d.addRule(replicasApart)
	d.answer.Objective, d.answer.Then = model.Hosts, model.Moves
}

// lose has the units of every fiftieth host come from another, which is down.
func (d *draft) lose() {
	dead := map[*host]*host{}
	for i := 0; i < d.Size; i += 50 {
		dead[d.hosts[i]] = d.addHost(d.hosts[i].size)
		dead[d.hosts[i]].down = true
	}
	d.answer.Objective, d.answer.Then, d.answer.Optimum = model.Moves, model.Penalty, 0
	d.before = func(h *host) *host { return cmp.Or(dead[h], h) }
	for _, app := range d.apps {
		for _, home := range app.homes {
			if dead[home] != nil {
				d.answer.Optimum++
			}
		}
	}
}

// rebalance has the last zone empty, and services that would rather be spread.
func (d *draft) rebalance() {
	older := slices.DeleteFunc(slices.Clone(d.addEqualHosts(d.Size)), func(h *host) bool { return h.zone == d.Zones-1 && h.zone > 0 })
	d.run(older, d.Fill, "")
	d.addRule(replicasApart)
	d.addRule("spread: svc-*, each: application, soft: 1")
	d.answer.Then = model.Moves
}
