package compose

import (
	"slices"
	"strings"

	"github.com/berth-planner/berth/internal/phrase"
	"github.com/berth-planner/berth/internal/yamlnode"
	"github.com/berth-planner/berth/model"
)

// readSwarm reads the services of docker stack or of current Compose.
func (r *reader) readSwarm() {
	off := map[string]bool{}
	for _, s := range r.services {
		if off[s.name] = !r.isActive(s); off[s.name] || s.body.Get("provider").Exists() {
			continue
		}
		if !s.body.Get("image").Exists() && !s.body.Get("build").Exists() {
			r.Diags.Warnf(s.body.KeyPos(), "no-image", "no file gives %s an image, so it cannot be deployed%s", s.name, r.otherService(r.project, s.name))
		}
		w := &workload{service: s}
		deploy := s.body.Get("deploy")
		r.bears(deploy.Get("mode"), deploy.Get("replicas"), deploy.Get("placement"), deploy.Get("resources", "reservations"), deploy.Get("resources", "limits", "cpus"),
			s.body.Get("scale"), s.body.Get("ports"), s.body.Get("mem_reservation"), s.body.Get("cpus"), s.body.Get("platform"))
		r.readMode(w)
		r.readSwarmLabels(w)
		r.readResources(w)
		r.readPlacement(w)
		r.readSwarmPorts(w)
		r.readVolumes(w, s)
		r.workloads = append(r.workloads, w)
	}
	if r.dialect == current {
		r.checkDependencies(off)
		r.checkHostPorts()
	}
}

// isActive reports whether a service has no profiles, or one that COMPOSE_PROFILES names.
func (r *reader) isActive(s *service) bool {
	const variable = "COMPOSE_PROFILES"
	profiles := s.body.Get("profiles")
	if len(profiles.Items()) == 0 {
		return true
	}
	r.bears(profiles)
	r.used[variable] = true
	chosen, isSet := r.vars.values[variable]
	names := strings.Split(strings.ReplaceAll(chosen, " ", ""), ",")
	if !isSet {
		r.Diags.Warnf(profiles.KeyPos(), "profile-off", "%s is left out, because its profile is off; plan it with --set %s=%s, or confirm with --set %[2]s=", s.name, variable, profiles.Items()[0].Word())
	}
	return slices.Contains(names, "*") || slices.ContainsFunc(profiles.Items(), func(profile yamlnode.Tree) bool { return slices.Contains(names, profile.Word()) })
}

// checkDependencies refuses a service that needs one whose profile is off, as Compose does.
func (r *reader) checkDependencies(off map[string]bool) {
	for _, w := range r.workloads {
		for _, needed := range asMap(w.body.Get("depends_on")).Entries() {
			if off[needed.Name()] && needed.Get("required").Word() != "false" {
				r.Diags.Errorf(needed.KeyPos(), "profile-off", "Compose rejects this: %s depends on %s, whose profile is off; turn it on with COMPOSE_PROFILES, or write required: false", w.name, needed.Name())
			}
		}
	}
}

func (r *reader) readMode(w *workload) {
	app, mode, replicas, scale := &w.template, w.body.Get("deploy", "mode"), w.body.Get("deploy", "replicas"), w.body.Get("scale")
	units, given := r.count(replicas)
	if scaled, ok := r.count(scale); ok {
		if given && scaled != units {
			r.Diags.Errorf(scale.Pos(), "bad-value", "%s has scale %d but deploy.replicas %d; keep one of them", w.name, scaled, units)
		}
		units, given, replicas = scaled, true, scale
	}
	switch mode.Word() {
	case "", "replicated", "replicated-job":
		if app.Units = units; !given {
			app.Units = 1
		}
	case "global", "global-job":
		if app.Global = true; given {
			r.Diags.Errorf(replicas.KeyPos(), "bad-value", "%s is global, so it cannot have %s", w.name, replicas.Name())
		}
	default:
		modes := []string{"replicated", "global", "replicated-job", "global-job"}
		r.Diags.Errorf(mode.Pos(), "bad-value", "mode must be %s, not %s", phrase.Either(modes, len(modes)), describe(mode))
	}
	if name := w.body.Get("container_name"); r.dialect == current && name.Word() != "" && app.Units > 1 {
		r.Diags.Errorf(name.KeyPos(), "bad-value", "Compose rejects container_name on a service with %d containers, since they cannot share a name; remove it from %s%s", app.Units, w.name, r.orElse())
	}
	if order := w.body.Get("deploy", "update_config", "order"); order.Word() == "start-first" {
		w.startFirst = order
	}
}

func (r *reader) readSwarmLabels(w *workload) {
	for _, label := range slices.Concat(pairsOf(w.body.Get("labels")), pairsOf(w.body.Get("deploy", "labels"))) {
		if w.template.Labels == nil {
			w.template.Labels = map[string]string{}
		}
		w.template.Labels[label.Name()] = label.Text()
		if hasPrefixFold(label.Name(), schedulerPrefix) || label.Name() == sidekicksLabel {
			r.Diags.Warnf(label.KeyPos(), "ignored-label", "berth reads these files as %s does, which ignores %s; use deploy.placement in its place", r.dialect.program(), label.Name())
		}
	}
	for _, variable := range w.body.Get("environment").Children() {
		if isEnvironmentRule(variable.Name()) || !variable.Key.Exists() && isEnvironmentRule(variable.Text()) {
			r.Diags.Warnf(variable.Pos(), "ignored-key", "%s reads no rules from the environment; use deploy.placement.constraints in their place%s", r.dialect.program(), r.orElse())
		}
	}
	if mode := w.body.Get("network_mode"); r.dialect == swarm && (strings.HasPrefix(mode.Word(), "service:") || strings.HasPrefix(mode.Word(), "container:")) {
		r.Diags.Warnf(mode.Pos(), "ignored-key", "Swarm ignores network_mode and does not keep the two together; remove it, and use an affinity rule to plan them on one host%s", r.orElse())
	}
}

func (r *reader) readResources(w *workload) {
	app, reservations := &w.template, w.body.Get("deploy", "resources", "reservations")
	cpu, memory, cpuLimit := reservations.Get("cpus"), reservations.Get("memory"), w.body.Get("deploy", "resources", "limits", "cpus")
	if memory.IsNull() {
		memory = w.body.Get("mem_reservation")
	}
	if cpuLimit.IsNull() {
		cpuLimit = w.body.Get("cpus")
	}
	r.reserve(app, "cpu", cpu, r.number(cpu, 0))
	r.reserve(app, "memory", memory, r.size(memory))
	w.cpuLimit, w.cpuLimitAt = r.number(cpuLimit, 0), cpuLimit.KeyPos()
	generic := reservations.Get("generic_resources")
	for _, item := range generic.Items() {
		kind, amount := item.Get("discrete_resource_spec", "kind").Word(), item.Get("discrete_resource_spec", "value")
		if kind == "" || kind == "cpu" || model.IsSize(kind) || amount.IsNull() {
			r.Diags.Errorf(item.Pos(), "bad-value", "a generic resource needs discrete_resource_spec with a value and a kind other than cpu, memory and disk")
		} else {
			delete(app.Needs, kind) // an override file replaces the amount
			r.reserve(app, kind, amount, r.number(amount, 0))
		}
	}
	for _, devices := range []yamlnode.Tree{reservations.Get("devices"), w.body.Get("gpus")} {
		if devices.Exists() && !generic.Exists() {
			r.Diags.Warnf(devices.KeyPos(), "not-understood", "berth does not plan %s, which Swarm cannot reserve; add generic_resources", devices.Name())
		}
	}
}

func (r *reader) readPlacement(w *workload) {
	placement := w.body.Get("deploy", "placement")
	for _, item := range placement.Get("constraints").Items() {
		if k, err := parseConstraint(item.Text()); err != nil {
			r.Diags.Errorf(item.Pos(), "bad-constraint", "Swarm rejects the constraint %s: %v", describe(item), err)
		} else {
			k.at = item.Pos()
			w.constraints = append(w.constraints, k)
		}
	}
	for _, item := range placement.Get("preferences").Items() {
		spread := item.Get("spread")
		if _, isLabel := labelKey(spread.Word()); isLabel {
			w.spreads = append(w.spreads, spread)
		} else if spread.Exists() {
			r.Diags.Warnf(spread.Pos(), "ignored-spread", "Swarm silently ignores spread: %s, as it spreads only over node.labels.KEY and engine.labels.KEY; for one task a node, write max_replicas_per_node: 1 in its place", spread.Word())
		}
	}
	most := placement.Get("max_replicas_per_node")
	w.limit, _ = r.count(most)
	w.limitAt = most.KeyPos()
}
