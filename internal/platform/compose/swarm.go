package compose

import (
	"slices"
	"strings"

	"github.com/berth-planner/berth/internal/phrase"
	"github.com/berth-planner/berth/model"
)

// publishedPort is a port that a Swarm service publishes.
type publishedPort struct {
	model.Port
	service  string
	hostMode bool
}

func (r *reader) readSwarm(p *project) {
	var published []publishedPort
	for _, s := range p.services {
		if !r.isActive(s) {
			continue
		}
		if s.body.get("image") == nil && s.body.get("build") == nil {
			r.Diags.Warnf(s.body.keyAt, "no-image", "no file gives %s an image, so it cannot be deployed%s", s.name, r.otherService(p, s.name))
		}
		w := &workload{service: s}
		r.readMode(w)
		r.readSwarmLabels(w)
		r.readReservations(w)
		r.readPlacement(w)
		for _, port := range r.readSwarmPorts(s) {
			if published = append(published, port); port.hostMode {
				w.template.Ports = append(w.template.Ports, port.Port)
			}
		}
		w.template.Ports = distinctPorts(w.template.Ports)
		p.workloads = append(p.workloads, w)
	}
	r.checkIngress(published)
}

// isActive reports whether a service has no profiles, or one that COMPOSE_PROFILES names.
func (r *reader) isActive(s *service) bool {
	const variable = "COMPOSE_PROFILES"
	profiles := s.body.get("profiles")
	if len(profiles.items()) == 0 {
		return true
	}
	r.vars.used[variable] = true
	chosen, isSet := r.vars.values[variable]
	names := strings.Split(strings.ReplaceAll(chosen, " ", ""), ",")
	if !isSet {
		r.Diags.Warnf(profiles.keyAt, "profile-off", "%s is left out, because its profile is off; plan it with --set %s=%s", s.name, variable, profiles.items()[0].word())
	}
	return chosen == "*" || slices.ContainsFunc(profiles.items(), func(profile *value) bool { return slices.Contains(names, profile.word()) })
}

func (r *reader) readMode(w *workload) {
	app, mode, replicas, scale := &w.template, w.body.get("deploy", "mode"), w.body.get("deploy", "replicas"), w.body.get("scale")
	units, given := r.count(replicas)
	if scaled, ok := r.count(scale); ok {
		if given && scaled != units {
			r.Diags.Errorf(scale.at, "bad-value", "%s has scale %d but deploy.replicas %d; keep one of them", w.name, scaled, units)
		}
		units, given, replicas = scaled, true, scale
	}
	switch mode.word() {
	case "", "replicated", "replicated-job":
		if app.Units = units; !given {
			app.Units = 1
		}
	case "global", "global-job":
		if app.Global = true; given {
			r.Diags.Errorf(replicas.keyAt, "bad-value", "%s is global, so it cannot have %s", w.name, replicas.name)
		}
	default:
		modes := []string{"replicated", "global", "replicated-job", "global-job"}
		r.Diags.Errorf(mode.at, "bad-value", "mode must be %s, not %s", phrase.Either(modes, len(modes)), mode.describe())
	}
	if order := w.body.get("deploy", "update_config", "order"); order.word() == "start-first" {
		w.startFirst = order
	}
}

func (r *reader) readSwarmLabels(w *workload) {
	for _, label := range slices.Concat(w.body.get("labels").pairs(), w.body.get("deploy", "labels").pairs()) {
		if w.template.Labels == nil {
			w.template.Labels = map[string]string{}
		}
		w.template.Labels[label.name] = label.text
		if hasPrefixFold(label.name, schedulerPrefix) || label.name == sidekicksLabel {
			r.Diags.Warnf(label.keyAt, "ignored-label", "these files use deploy, so they are Swarm's, and Swarm ignores %s; use deploy.placement", label.name)
		}
	}
	for _, variable := range w.body.get("environment").pairs() {
		if strings.HasPrefix(variable.name, "constraint:") || strings.HasPrefix(variable.name, "affinity:") {
			r.Diags.Warnf(variable.keyAt, "ignored-key", "Swarm mode reads no rules from the environment; use deploy.placement.constraints")
		}
	}
	if mode := w.body.get("network_mode"); strings.HasPrefix(mode.word(), "service:") || strings.HasPrefix(mode.word(), "container:") {
		r.Diags.Warnf(mode.at, "ignored-key", "Swarm ignores network_mode and does not keep the two together; to plan them on one host, add an affinity rule")
	}
	if from := w.body.get("volumes_from"); from != nil {
		r.Diags.Warnf(from.keyAt, "not-understood", "berth does not keep %s with the services in volumes_from; add an affinity rule", w.name)
	}
	if stated := w.body.get("platform"); stated != nil {
		r.Diags.Warnf(stated.keyAt, "not-understood", "berth does not choose nodes by platform; add a constraint on node.platform.arch")
	}
}

func (r *reader) readReservations(w *workload) {
	app, reservations := &w.template, w.body.get("deploy", "resources", "reservations")
	r.reserveNumber(app, "cpu", reservations.get("cpus"), 1)
	memory := reservations.get("memory")
	if !memory.isSet() {
		memory = w.body.get("mem_reservation")
	}
	r.reserveMemory(app, memory)
	for _, item := range reservations.get("generic_resources").items() {
		spec := item.get("discrete_resource_spec")
		if kind := spec.get("kind").word(); kind == "" || kind == "cpu" || model.IsSize(kind) || !spec.get("value").isSet() {
			r.Diags.Errorf(item.at, "bad-value", "a generic resource needs discrete_resource_spec with a value and a kind other than cpu, memory and disk")
		} else {
			delete(app.Needs, kind) // an override file replaces the amount
			r.reserveNumber(app, kind, spec.get("value"), 1)
		}
	}
	for _, devices := range []*value{reservations.get("devices"), w.body.get("gpus")} {
		if devices != nil {
			r.Diags.Warnf(devices.keyAt, "not-understood", "berth does not plan %s, which Swarm cannot reserve; use generic_resources", devices.name)
		}
	}
}

func (r *reader) readPlacement(w *workload) {
	placement := w.body.get("deploy", "placement")
	for _, item := range placement.get("constraints").items() {
		if c, err := parseConstraint(item.text); err != nil {
			r.Diags.Errorf(item.at, "bad-constraint", "Swarm rejects the constraint %s: %v", item.describe(), err)
		} else {
			c.at = item.at
			w.constraints = append(w.constraints, c)
		}
	}
	for _, item := range placement.get("preferences").items() {
		spread := item.get("spread")
		if _, isLabel := labelKey(spread.word()); isLabel {
			w.spreads = append(w.spreads, spread)
		} else if spread != nil {
			r.Diags.Warnf(spread.at, "ignored-spread", "Swarm silently ignores spread: %s, as it spreads only over node.labels.KEY and engine.labels.KEY; for one task a node, set max_replicas_per_node: 1", spread.word())
		}
	}
	w.maxPerNode = placement.get("max_replicas_per_node")
	w.limit, _ = r.count(w.maxPerNode)
}

// readSwarmPorts lets a later file's port replace an earlier one's of that number.
func (r *reader) readSwarmPorts(s *service) []publishedPort {
	var ports []publishedPort
	lastFile := map[model.Port]string{}
	key := func(port model.Port) model.Port {
		if r.dialect == swarm {
			port.Protocol = ""
		}
		return socket(port)
	}
	for _, item := range s.body.get("ports").items() {
		if spec, ok := r.readPort(item); ok {
			spec.address = ""
			for _, port := range r.expandPorts(spec, item.at) {
				ports = append(ports, publishedPort{port, s.name, spec.hostMode})
				lastFile[key(port)] = item.at.File
			}
		}
	}
	return slices.DeleteFunc(ports, func(p publishedPort) bool { return lastFile[key(p.Port)] != p.At.File })
}

// checkIngress refuses a port of the routing mesh that anything else publishes.
func (r *reader) checkIngress(ports []publishedPort) {
	first, said := map[model.Port]publishedPort{}, map[model.Position]bool{}
	for _, p := range ports {
		other, taken := first[socket(p.Port)]
		switch {
		case said[p.At]:
		case taken && other.service != p.service && (!p.hostMode || !other.hostMode):
			said[p.At] = true
			r.Diags.Errorf(p.At, "port-taken", "%s and %s both publish %d/%s, and an ingress port belongs to one service in the whole swarm; change one, or give both mode: host", other.service, p.service, p.Number, p.Protocol)
		case !p.hostMode && len(r.Stacks) > 1:
			said[p.At] = true
			r.Diags.Errorf(p.At, "port-taken", "every stack would publish %d/%s, and an ingress port belongs to one service in the whole swarm; write it in the long form with mode: host", p.Number, p.Protocol)
		}
		if !taken {
			first[socket(p.Port)] = p
		}
	}
}
