package compose

import (
	"maps"
	"slices"
	"strings"

	"github.com/berth-planner/berth/internal/phrase"
	"github.com/berth-planner/berth/internal/yamlnode"
	"github.com/berth-planner/berth/model"
)

// container is one Rancher service inside a unit: the primary or a sidekick.
type container struct {
	*service
	path       string // primary, or primary/sidekick
	labels     map[string]string
	affinities []*affinity
	sidekicks  yamlnode.Tree
	global     bool
	randomPort yamlnode.Tree // the first port that leaves the host's side to Rancher
}

func (c *container) automaticLabels(s *stack) map[string]string {
	name := strings.ToLower(s.name)
	return map[string]string{
		"io.rancher.stack.name": name, serviceLabel: name + "/" + c.path,
		"io.rancher.project.name": name, "io.rancher.project_service.name": name + "/" + c.path,
	}
}

// runsContainers is false for a service that is only a name in DNS.
func runsContainers(s *service) bool {
	image, _, _ := strings.Cut(s.body.Get("image").Word(), ":")
	return s.section != "external_services" && s.section != "aliases" &&
		!slices.Contains([]string{"rancher/external-service", "rancher/dns-service", "rancher/none"}, image)
}

func isBalancer(s *service) bool {
	image := s.body.Get("image").Word()
	return s.section == "load_balancers" || s.body.Get("lb_config").Exists() ||
		strings.HasPrefix(image, "rancher/load-balancer-service") || strings.HasPrefix(image, "rancher/lb-service-")
}

func (r *reader) readRancher() {
	p := r.project
	var containers []*container
	byName, isService := map[string]*container{}, map[string]bool{}
	for _, s := range p.services {
		if !runsContainers(s) {
			continue
		}
		if !s.body.Get("image").Exists() && !s.body.Get("build").Exists() && !isBalancer(s) {
			r.Diags.Warnf(s.body.KeyPos(), "no-image", "no file gives %s an image, so Rancher cannot start it%s", s.name, r.otherService(p, s.name))
		}
		byName[s.name] = &container{service: s, path: s.name}
		containers = append(containers, byName[s.name])
		isService[strings.ToLower(s.name)] = true
		r.readLabels(byName[s.name])
	}
	r.noteMatchedLabels(containers)
	primaries := r.findPrimaries(p, containers, byName)
	for _, c := range containers {
		if qualify(c, isService); primaries[c] != nil {
			continue
		}
		w := &workload{service: c.service, members: []*container{c}}
		for _, name := range sidekickNames(c) {
			if sidekick := byName[name]; primaries[sidekick] == c && !slices.Contains(w.members, sidekick) {
				sidekick.path = c.name + "/" + name
				w.members = append(w.members, sidekick)
			}
		}
		r.readUnit(w)
		r.checkSharing(w)
		for _, member := range w.members {
			r.readVolumes(w, member.service)
		}
		p.workloads = append(p.workloads, w)
	}

}

// otherService suggests the service that a name may have meant.
func (r *reader) otherService(p *project, name string) string {
	return r.Diags.Hint(name, slices.DeleteFunc(namesOf(p.services), func(other string) bool { return other == name }))
}

func sidekickNames(c *container) []string {
	var names []string
	for name := range strings.SplitSeq(c.sidekicks.Word(), ",") {
		if name = strings.TrimSpace(name); name != "" {
			names = append(names, name)
		}
	}
	return names
}

// findPrimaries gives each sidekick's primary.
func (r *reader) findPrimaries(p *project, containers []*container, byName map[string]*container) map[*container]*container {
	primaries := map[*container]*container{}
	for _, c := range containers {
		for _, name := range sidekickNames(c) {
			switch sidekick, at := byName[name], c.sidekicks.KeyPos(); {
			case sidekick == nil:
				r.Diags.Errorf(at, "sidekick", "%s has the sidekick %q, but there is no such service%s", c.name, name, r.otherService(p, name))
			case len(sidekickNames(sidekick)) > 0:
				r.Diags.Errorf(at, "sidekick", "%s cannot be a sidekick of %s, because it has sidekicks itself; list them all on one primary", name, c.name)
			case primaries[sidekick] != nil && primaries[sidekick] != c:
				r.Diags.Errorf(at, "sidekick", "%s is a sidekick of both %s and %s; give each its own", name, primaries[sidekick].name, c.name)
			default:
				primaries[sidekick] = c
			}
		}
	}
	return primaries
}

// readUnit sums up a primary and its sidekicks.
func (r *reader) readUnit(w *workload) {
	app := &w.template
	app.Labels = map[string]string{}
	for _, c := range slices.Backward(w.members) {
		maps.Copy(app.Labels, c.labels)
	}
	for _, c := range w.members {
		app.Global = app.Global || c.global
		memory, cpu := c.body.Get("mem_reservation"), c.body.Get("milli_cpu_reservation")
		r.bears(memory, cpu, c.body.Get("ports"), c.body.Get("scale"))
		r.reserve(app, "memory", memory, r.size(memory))
		r.reserve(app, "cpu", cpu, r.number(cpu, -3))
		app.Ports = append(app.Ports, r.readRancherPorts(c)...)
	}
	app.Ports = distinctPorts(app.Ports)
	scale := w.body.Get("scale")
	units, given := r.count(scale)
	switch {
	case app.Global && units > 1:
		r.Diags.Warnf(scale.KeyPos(), "ignored-key", "%s is global, so Rancher ignores its scale", w.name)
	case given && units == 0:
		r.Diags.Warnf(scale.KeyPos(), "ignored-key", "Rancher reads scale 0 as 1, and so does berth; remove %s to run none", w.name)
	}
	if !app.Global {
		app.Units = max(units, 1)
	}
	if policy := w.body.Get("scale_policy"); policy.Exists() && !given {
		r.Diags.Warnf(policy.KeyPos(), "not-understood", "berth ignores scale_policy and plans %s of %s; set scale to plan more", phrase.Count(app.Units, "unit"), w.name)
	}
	for _, c := range w.members[1:] {
		if own := c.body.Get("scale"); !own.IsNull() && own.Word() != "1" && own.Word() != scale.Word() {
			r.Diags.Warnf(own.KeyPos(), "ignored-key", "%s is a sidekick, so it takes the scale of %s", c.name, w.name)
		}
	}
}

func (r *reader) readRancherPorts(c *container) (ports []model.Port) {
	for _, item := range c.body.Get("ports").Items() {
		spec, ok := r.readPort(item)
		switch {
		case !ok:
		case spec.published.first == 0 && isBalancer(c.service):
			spec.published = spec.target
		case spec.published.first == 0 && !c.randomPort.Exists():
			c.randomPort = item
		case spec.picksOne():
			r.Diags.Errorf(item.Pos(), "bad-value", "Rancher cannot pick one host port out of a range; name one, or give two ranges of one length")
		}
		if ok {
			ports = append(ports, r.expandPorts(spec, item.Pos())...)
		}
	}
	return ports
}
