package generate

import (
	"fmt"
	"slices"
)

var sidecar = size{1, 1}

// addService makes an application of some pieces, with rules that hold where they lie.
func (d *draft) addService(of lot, homes []*host) {
	name, needs := fmt.Sprint("svc-", len(d.services)), of.size
	if needs.cores > sidecar.cores && needs.gib > sidecar.gib && d.chance(d.Rules/4) {
		needs = needs.less(sidecar)
		d.addApp(name+"-proxy", homes, ", needs: {%s}", sidecar)
		d.addRule("affinity: %s-proxy, with: %[1]s%s", name, d.weight())
		d.addRule("anti-affinity: %s-proxy, max: %d", name, fullest(homes, byHost))
	}
	app := d.addApp(name, homes, ", needs: {%s}", needs)
	if of.picky {
		d.addRule("affinity: %s, hosts: disk=ssd%s", name, d.weight())
	}
	if len(homes) > 1 && d.chance(d.Rules) {
		d.addRule("anti-affinity: %s, max: %d%s", name, fullest(homes, byHost), d.weight())
	}
	if len(homes) > 2 && d.chance(d.Rules/3) {
		d.addRule("anti-affinity: %s, scope: rack, max: %d%s", name, fullest(homes, byRack), d.weight())
	}
	if perZone := d.perZone(homes); len(homes) > 2 && slices.Max(perZone)-slices.Min(perZone) <= 1 && d.chance(d.Rules) {
		d.addRule("spread: %s%s", name, d.weight())
	}
	if len(d.services) > 0 && d.chance(d.Rules/2) {
		if other := pick(d, d.services); !shareAHost(app, other) {
			d.addRule("anti-affinity: %s, with: %s%s", name, other.name, d.weight())
		}
	}
	d.services = append(d.services, app)
}

// weight is the field that makes a rule soft, or nothing.
func (d *draft) weight() string {
	if !d.chance(d.Soft) {
		return ""
	}
	return fmt.Sprint(", soft: ", 1+d.random.IntN(9))
}

func byHost(h *host) any { return h }
func byRack(h *host) any { return [2]int{h.zone, h.rack} }

// fullest is the most units that any domain holds.
func fullest(homes []*host, domain func(*host) any) (most int) {
	counts := map[any]int{}
	for _, h := range homes {
		counts[domain(h)]++
		most = max(most, counts[domain(h)])
	}
	return most
}

func (d *draft) perZone(homes []*host) []int {
	counts := make([]int, d.Zones)
	for _, h := range homes {
		counts[h.zone]++
	}
	return counts
}

// tear gives a third of the services preferences that cannot all be met. No plan
// pays less for any one set of them than the hidden plan, so the sum is the optimum.
func (d *draft) tear() {
	for _, app := range d.services {
		if !d.chance(1.0 / 3) {
			continue
		}
		light := 1 + d.random.IntN(4)
		heavy, units := light+1+d.random.IntN(5), len(app.homes)
		switch {
		case !slices.ContainsFunc(app.homes, func(h *host) bool { return !h.ssd }):
			// Each unit pays for one of the two.
			d.addRule("affinity: %s, hosts: disk=ssd, soft: %d", app.name, heavy)
			d.addRule("anti-affinity: %s, hosts: disk=ssd, soft: %d", app.name, light)
			d.answer.Optimum += int64(light * units)
		case units > d.Zones && slices.Min(d.perZone(app.homes)) > 0 && d.chance(0.5):
			// One unit a zone goes free.
			d.addRule("anti-affinity: %s, scope: zone, soft: %d", app.name, light)
			d.answer.Optimum += int64(light * (units - d.Zones))
		case units > 1 && fullest(app.homes, byHost) == 1:
			// Each unit after the first either shares a host or takes another.
			d.addRule("anti-affinity: %s, soft: %d", app.name, heavy)
			d.addRule("affinity: %s, soft: %d", app.name, light)
			d.answer.Optimum += int64(light * (units - 1))
		}
	}
}
