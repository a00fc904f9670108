package compose

import (
	"slices"

	"github.com/berth-planner/berth/internal/phrase"
	"github.com/berth-planner/berth/internal/yamlnode"
	"github.com/berth-planner/berth/model"
)

// publishedPort is a port that a service of Swarm or current Compose publishes.
type publishedPort struct {
	model.Port
	// ingress says that it belongs to the routing mesh, and not to a host.
	ingress bool
	// choices, unless 0, is the length of a range from Number, of which a container takes one.
	choices int
}

func (r *reader) readSwarmPorts(w *workload) {
	var random yamlnode.Tree
	lastFile := map[int]string{}
	for _, item := range w.body.Get("ports").Items() {
		spec, ok := r.readPort(item)
		ingress := r.dialect == swarm && !spec.hostMode
		switch {
		case !ok:
			continue
		case ingress && w.body.Get("deploy", "endpoint_mode").Word() == "dnsrr":
			r.Diags.Errorf(item.Pos(), "bad-value", "Swarm rejects an ingress port on a service with endpoint_mode: dnsrr; write it in the long form with mode: host, or use endpoint_mode: vip")
		case spec.published.first == 0:
			random = item
		case r.dialect == swarm:
			spec.address = ""
		case spec.picksOne():
			port := model.Port{Number: spec.published.first, Protocol: spec.protocol, Address: spec.address, At: item.Pos()}
			w.published = append(w.published, publishedPort{Port: port, choices: spec.published.last - spec.published.first + 1})
			continue
		}
		for _, port := range r.expandPorts(spec, item.Pos()) {
			w.published, lastFile[port.Number] = append(w.published, publishedPort{Port: port, ingress: ingress}), port.At.File
		}
	}
	if r.dialect == swarm { // a later file's port replaces an earlier one's of that number
		w.published = slices.DeleteFunc(w.published, func(p publishedPort) bool { return lastFile[p.Number] != p.At.File })
	}
	for _, port := range w.published {
		if !port.ingress && port.choices == 0 {
			w.template.Ports = append(w.template.Ports, port.Port)
		}
	}
	w.template.Ports = distinctPorts(w.template.Ports)
	r.checkScaledPort(w)
	r.checkRancherDoubt(w, random)
}

// checkScaledPort warns of replicas that plain Compose, on its one host, cannot all start.
func (r *reader) checkScaledPort(w *workload) {
	at := slices.IndexFunc(w.published, func(p publishedPort) bool { return max(p.choices, 1) < w.template.Units })
	if at < 0 {
		return
	}
	switch port := w.published[at]; {
	case r.dialect == current:
		r.Diags.Warnf(port.At, "scaled-port", "%s has %d containers, and docker compose, which runs them on one host, cannot give them all port %s; berth plans them on several hosts. For one host, publish a range or no number%s",
			w.name, w.template.Units, phrase.Port(port.Port), r.orElse())
	case port.ingress && r.mayBe(current) && !r.sources[0].Root().Has("version") && len(r.Listings) == 0:
		r.Diags.Warnf(port.At, "dialect", "the replicas of %s share port %s under docker stack, which berth follows, and cannot under docker compose; say which with --dialect swarm or --dialect compose", w.name, phrase.Port(port.Port))
	}
}

// checkHostPorts warns of services that plain Compose cannot start side by side.
func (r *reader) checkHostPorts() {
	type user struct {
		*workload
		publishedPort
	}
	users := map[model.Port][]user{}
	for _, w := range r.workloads {
		if w.template.Units == 0 && !w.template.Global {
			continue
		}
		for _, p := range w.published {
			key := model.Port{Number: p.Number, Protocol: p.Protocol}
			at := slices.IndexFunc(users[key], func(u user) bool {
				return u.workload != w && (u.Address == "" || p.Address == "" || u.Address == p.Address)
			})
			if at < 0 {
				users[key] = append(users[key], user{w, p})
			} else if other := users[key][at]; p.choices+other.choices == 0 {
				r.Diags.Warnf(p.At, "port-taken", "%s and %s both bind %s, and docker compose runs them on one host; berth plans them apart", other.name, w.name, phrase.Port(p.Port))
				break
			}
		}
	}
	for _, w := range r.workloads {
		for _, p := range w.published {
			for number := p.Number; number < p.Number+p.choices; number++ {
				if slices.ContainsFunc(users[model.Port{Number: number, Protocol: p.Protocol}], func(u user) bool { return u.workload != w }) {
					r.Diags.Warnf(p.At, "not-understood", "another service binds port %d of this range, and berth counts the whole range as free for %s; make them disjoint", number, w.name)
					break
				}
			}
		}
	}
}

// checkIngress refuses a port of the routing mesh that anything else publishes.
func (c *cluster) checkIngress() {
	type owner struct {
		name     string
		workload *workload
		ingress  bool
	}
	first, said := map[model.Port]owner{}, map[model.Position]bool{}
	claim := func(name string, w *workload, advice string) {
		for _, p := range w.published {
			key := model.Port{Number: p.Number, Protocol: p.Protocol}
			other, taken := first[key]
			if !taken {
				first[key] = owner{name, w, p.ingress}
			}
			if !taken || other.name == name || !p.ingress && !other.ingress || said[p.At] {
				continue
			}
			said[p.At] = true
			if other.workload.body.Key == w.body.Key {
				c.Diags.Errorf(p.At, "port-taken", "every stack would publish %s, and an ingress port belongs to one service in the whole swarm; write it in the long form with mode: host%s", phrase.Port(p.Port), advice)
			} else {
				c.Diags.Errorf(p.At, "port-taken", "%s and %s both publish %s, and an ingress port belongs to one service in the whole swarm; change one, or give both mode: host%s", other.name, name, phrase.Port(p.Port), advice)
			}
		}
	}
	for _, w := range c.outside {
		claim(w.name, w, "")
	}
	for _, stacks := range c.projects() {
		for _, s := range stacks[:min(len(stacks), 2)] { // further copies clash as the second does
			for _, w := range s.workloads {
				claim(s.application(w), w, s.orElse())
			}
		}
	}
}
