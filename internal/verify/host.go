package verify

import (
	"fmt"
	"math"
	"math/bits"
	"slices"

	"github.com/berth-planner/berth/internal/phrase"
	"github.com/berth-planner/berth/model"
)

// checkHost checks all that depends only on a host and the units on it.
func (c *checker) checkHost(h *host) {
	if len(h.residents) == 0 || h.Name == nowhere {
		return
	}
	c.checkState(h)
	c.checkPorts(h)
	c.checkMachines(h)
	c.checkContainers(h)
	if !h.unknown {
		for _, resource := range c.resources {
			c.checkCapacity(h, resource)
		}
	}
}

func (c *checker) checkState(h *host) {
	if h.IsReady() {
		return
	}
	intruders, state := c.pointers(h.residents), " is down"
	switch {
	case h.unknown:
		state = " is in no inventory"
	case h.Draining:
		state = " is being drained"
	case h.State == model.Cordoned:
		intruders, state = slices.DeleteFunc(intruders, c.isAtHome), " is cordoned and takes no new unit"
	}
	if len(intruders) > 0 {
		c.faults.hard("state:"+h.Name, h.At, h.Name+state).
			add(len(intruders), func() string { return unitsAre(intruders) + " on it" }, intruders...)
	}
}

// wide is a 128-bit sum of products of quantities, which no input can overflow.
type wide struct{ high, low uint64 }

func (w wide) plus(a, b model.Quantity) wide {
	high, low := bits.Mul64(uint64(a), uint64(b))
	low, carry := bits.Add64(w.low, low, 0)
	return wide{w.high + high + carry, low}
}

func (w wide) exceeds(other wide) bool {
	return w.high > other.high || w.high == other.high && w.low > other.low
}

// quantity is for messages, so it may stop at the largest that there is.
func (w wide) quantity() model.Quantity {
	if w.exceeds(wide{}.plus(math.MaxInt64, model.One)) {
		return math.MaxInt64
	}
	quotient, _ := bits.Div64(w.high, w.low, uint64(model.One))
	return model.Quantity(quotient)
}

func (c *checker) load(h *host, resource string) wide {
	var load wide
	for _, u := range h.residents {
		load = load.plus(c.units[u].needs[resource], model.One)
	}
	return load
}

func (c *checker) checkCapacity(h *host, resource string) {
	load := c.load(h, resource)
	factor, stated := c.problem.Overcommit[resource]
	if !stated {
		factor = model.One
	}
	total := wide{}.plus(h.Resources[resource], factor)
	if load == (wide{}) || !load.plus(h.Used[resource], model.One).exceeds(total) {
		return
	}
	users := slices.DeleteFunc(c.pointers(h.residents), func(u *unit) bool { return u.needs[resource] == 0 })
	c.faults.hard("capacity:"+resource, h.At, "units must fit their host's "+resource).add(1, func() string {
		offered := max(0, total.quantity()-h.Used[resource])
		return fmt.Sprintf("%s has %s, against %s for %s", h.Name, c.problem.Format(offered, resource), c.problem.Format(load.quantity(), resource), nameUnits(users))
	}, users...)
}

// binding is a port on one machine and one address, where "" is all addresses.
type binding struct {
	container container
	number    int
	protocol  string
	address   string
}

// anyAddress files a binding under whatever address it has; no real one reads so.
const anyAddress = " "

func (c *checker) checkPorts(h *host) {
	holders := map[binding]*unit{}
	for _, index := range h.residents {
		u := &c.units[index]
		for _, port := range u.app.Ports {
			rivals := []string{"", port.Address}
			if port.Address == "" {
				rivals = []string{anyAddress}
			}
			for _, address := range rivals {
				if holder := holders[binding{u.container, port.Number, port.Protocol, address}]; holder != nil {
					c.faults.hard("port:"+phrase.Port(port), port.At, "only one unit on a machine may use port "+phrase.Port(port)).
						add(1, func() string { return holder.Name() + " and " + u.Name() + " are on " + h.Name }, holder, u)
					break
				}
			}
		}
		for _, port := range u.app.Ports {
			holders[binding{u.container, port.Number, port.Protocol, port.Address}] = u
			holders[binding{u.container, port.Number, port.Protocol, anyAddress}] = u
		}
	}
}

// checkContainers finds units that should each have a new container and share one.
func (c *checker) checkContainers(h *host) {
	owners := map[string]*unit{}
	for _, index := range h.residents {
		u := &c.units[index]
		if item := u.placement(); item != nil && item.Container != "" && u.container.label != "" {
			if owner := owners[u.container.label]; owner != nil {
				c.misplace(u, "shares its container with "+owner.Name())
			}
			owners[u.container.label] = u
		}
	}
}

// checkMachines holds a host to one machine. Staged units have one already, which
// only a machine that was there with them may be.
func (c *checker) checkMachines(h *host) {
	var claimants []*unit
	var staged *unit
	wasHere := false
	seen := map[*machine]bool{}
	for _, index := range h.residents {
		u := &c.units[index]
		switch item := u.placement(); {
		case u.app.Staged:
			staged = u
			continue
		case u.declared != nil && !seen[u.declared]:
			seen[u.declared] = true
			claimants = append(claimants, u)
		case u.declared == nil && item != nil && item.NewMachine:
			claimants = append(claimants, u)
		}
		wasHere = wasHere || c.isAtHome(u)
	}
	if staged != nil && !wasHere {
		claimants = append(claimants, staged)
	}
	if len(claimants) > 1 {
		c.faults.hard("machines", c.problem.MachinesAt, "each machine must have a host to itself").
			add(len(claimants)-1, func() string { return "those of " + nameUnits(claimants) + " share " + h.Name }, claimants...)
	}
}
