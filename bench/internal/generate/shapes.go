package generate

import (
	"fmt"
	"slices"
	"strings"

	"github.com/berth-planner/berth/model"
)

func (d *draft) addHosts(count int) {
	for range count {
		d.addHost(pick(d, hostSizes))
	}
}

// hugeApplication has five units a host, evenly over the zones.
func (d *draft) hugeApplication() {
	d.addHosts(d.Size)
	homes := make([]*host, 5*d.Size)
	for i := range homes {
		homes[i] = d.hosts[i%(d.Size-d.Size%d.Zones)]
	}
	d.addApp("worker", homes, ", needs: {%s}", size{2, 8})
	d.addRule("spread: worker")
	d.addRule("anti-affinity: worker, max: %d", fullest(homes, byHost))
}

// isolatedStacks gives each stack a host of its own, with a tenth to spare.
func (d *draft) isolatedStacks() {
	d.addHosts(d.Size + d.Size/10)
	for _, i := range d.random.Perm(len(d.hosts))[:d.Size] {
		quarter := size{d.hosts[i].size.cores / 4, d.hosts[i].size.gib / 4}
		d.addTenant(d.hosts[i], []size{quarter, quarter, quarter})
	}
	d.isolateTenants()
}

// chain puts each application's two units where those of the one before are.
func (d *draft) chain() {
	d.addHosts(smallest)
	d.addApp("link-0", d.hosts[:2], "")
	d.addRule("anti-affinity: link-0")
	for i := 1; i < d.Size; i++ {
		d.addApp(fmt.Sprint("link-", i), d.hosts[:2], ", to: [link-%d]", i-1)
	}
}

// wildcards gives each host five pairs of services, and each pair two rules whose patterns start with a star.
func (d *draft) wildcards() {
	d.addHosts(d.Size)
	for pair := range 5 * d.Size {
		home := pair % (d.Size - 1)
		d.addApp(fmt.Sprintf("api-%d-live", pair), d.hosts[home:][:1], ", needs: {%s}", size{2, 4})
		d.addApp(fmt.Sprintf("api-%d-standby", pair), d.hosts[home+1:][:1], ", needs: {%s}", size{2, 4})
		d.addRule(`anti-affinity: "*-%d-*"`, pair)
		d.addRule(`anti-affinity: "*-%d-live", hosts: "*-%d"`, pair, home+1)
	}
}

// colouring has 25 units for each of half the hosts, and keeps random pairs from different hosts apart.
// One unit of each host excludes those of all the others, so that no fewer will do.
func (d *draft) colouring() {
	d.addHosts(d.Size)
	colours := d.Size / 2
	for i := range 25 * colours {
		app := d.addApp(fmt.Sprint("v", i), d.hosts[i%colours:][:1], "")
		for j, other := range d.apps[:i] {
			if i < colours || (i-j)%colours != 0 && d.chance(0.2) {
				d.addRule("anti-affinity: %s, with: %s", app.name, other.name)
			}
		}
	}
	d.answer.Objective, d.answer.Optimum = model.Hosts, int64(colours)
}

// scarce has every unit prefer an SSD. A host takes two, which leave a quarter of it idle.
func (d *draft) scarce() {
	hosts := d.addEqualHosts(d.Size)
	hosts[0].ssd = true
	byDisk := slices.SortedStableFunc(slices.Values(hosts), func(a, b *host) int { return strings.Compare(b.disk(), a.disk()) })
	for i, h := range byDisk[:max(1, share(d.Size, d.Fill))] {
		d.addApp(fmt.Sprint("svc-", i), []*host{h, h}, ", needs: {%s}", size{24, 32 + 32*(i%3)})
		if !h.ssd {
			d.answer.Optimum += 2
		}
	}
	d.addRule("affinity: svc-*, hosts: disk=ssd, soft: 1")
}

// stranded has hosts rich in cpu and hosts rich in memory, each of which takes three units, and one unit too many.
func (d *draft) stranded() {
	for i := range d.Size {
		d.addHost([]size{{96, 128}, {32, 512}}[i%2])
	}
	for i, needs := range []size{{9, 40}, {10, 36}, {10, 42}} {
		d.addApp(fmt.Sprint("svc-", i), make([]*host, d.Size+i/2), ", needs: {%s}", needs)
	}
	d.answer.Guilty = []string{"capacity:cpu", "capacity:memory"}
}

// triples cuts some of many equal hosts into three units each, which leave nothing free.
func (d *draft) triples() {
	whole := size{512, 512}
	full := max(1, share(d.Size, d.Fill))
	for i := range d.Size {
		h, left := d.addHost(whole), whole
		for piece := 0; piece < 3 && i < full; piece++ {
			needs := left
			if piece < 2 {
				needs = size{128 + d.random.IntN(64), 128 + d.random.IntN(64)}
			}
			d.addApp(fmt.Sprint("vm-", len(d.apps)), []*host{h}, ", needs: {%s}", needs)
			left = left.less(needs)
		}
	}
	d.answer.Objective, d.answer.Optimum = model.Hosts, int64(full)
}
