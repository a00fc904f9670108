package generate

import "fmt"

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
