package compose

import (
	"slices"
	"strings"

	"github.com/berth-planner/berth/internal/yamlnode"
)

// selfItem matches the other replicas of the service that has the label.
const selfItem = serviceLabel + "=${stack_name}/${service_name}"

// pinRancher confines each service to its hosts with a label. That is exact for one
// host, and with an anti-affinity to itself for one replica on each.
func (w *writer) pinRancher(d *editedProject, s *stack) {
	for _, wl := range s.workloads {
		if wl.template.Global || w.writeScale(d, s, wl) {
			w.pinRancherService(d, s, wl)
		}
	}
}

// writeScale leaves out the units that a plan does not place, and reports whether any remain.
// Rancher reads a scale of 0 as 1, so a service with none goes altogether.
func (w *writer) writeScale(d *editedProject, s *stack, wl *workload) (remains bool) {
	units := w.placed(s.application(wl))
	if units == wl.template.Units {
		return true
	}
	for _, doc := range d.files {
		if body := d.bodies[doc][wl.name]; units > 0 && body.Exists() {
			body.Set("scale", yamlnode.Int(units))
		}
		for _, stated := range doc.services {
			if units == 0 && slices.ContainsFunc(wl.members, func(c *container) bool { return c.name == stated.name }) {
				d.section(doc, stated.section).Delete(stated.name)
			}
		}
	}
	if units > 0 {
		return true
	}
	for _, other := range s.workloads {
		for _, link := range slices.Concat(other.body.Get("links").Items(), other.body.Get("depends_on").Items()) {
			if name, _, _ := strings.Cut(link.Word(), ":"); name == wl.name && len(w.counts[s.application(other)]) > 0 {
				w.refuse(link.Pos(), "%s refers to %s, which must wait for room, and Rancher cannot create a service with no container; make room for one", other.name, wl.name)
			}
		}
	}
	return false
}

func (w *writer) pinRancherService(d *editedProject, s *stack, wl *workload) {
	added := map[string][]string{}
	p, needed := w.pinOf(s, wl)
	if needed {
		added[byHostLabel] = []string{w.labelHosts(s, wl, p) + "=true"}
		if !wl.template.Global {
			w.checkRestart(s, wl, p)
		}
	}
	if !wl.template.Global && len(p.hosts) > 1 && p.most == 1 {
		added[byContainerLabel+"_ne"] = []string{selfItem}
	}
	w.rewriteLabels(d, wl, added, func(a *affinity) bool { return a.mayDeadlock })
	if w.PerHost && !wl.template.Global {
		// Copies in the anchor form must see that this host is taken.
		d.setLabel(wl.service, takenLabel, "true")
	}
}

// dropVariable takes a rule out of a service's environment, in every file.
func (d *editedProject) dropVariable(s *service, text string) {
	for _, doc := range d.files {
		body := d.bodies[doc][s.name]
		if environment := body.Get("environment"); environment.IsMap() {
			body.Edit("environment").Delete(text)
		} else if environment.IsList() {
			body.Set("environment", environment.WithItems(slices.DeleteFunc(environment.Items(), func(item yamlnode.Node) bool { return item.Text() == literal(text) })))
		}
	}
}

// rewriteLabels adds items to a primary's scheduling labels, by their suffix, and
// drops others from its whole unit. Macros come out with two dollar signs.
func (w *writer) rewriteLabels(d *editedProject, wl *workload, added map[string][]string, dropped func(*affinity) bool) {
	for _, c := range wl.members {
		var keys []string
		items, changed := map[string][]string{}, map[string]bool{}
		note := func(key string, change bool) {
			if _, known := changed[key]; !known {
				keys = append(keys, key)
			}
			changed[key] = changed[key] || change
		}
		for _, a := range c.affinities {
			switch {
			case !a.label.Exists() && dropped(a):
				d.dropVariable(c.service, a.variable)
			case !a.label.Exists():
			case dropped(a):
				note(a.label.Name(), true)
			default:
				written := a.label.Node.Text()
				note(a.label.Name(), strings.Count(a.label.Text(), "${") > strings.Count(written, "$${"))
				items[a.label.Name()] = append(items[a.label.Name()], a.meant)
			}
		}
		for _, suffix := range []string{byHostLabel, byHostLabel + "_ne", byContainerLabel, byContainerLabel + "_ne"} {
			for _, item := range added[suffix] {
				if key := affinityPrefix + suffix; !slices.Contains(items[key], item) {
					note(key, true)
					items[key] = append(items[key], item)
				}
			}
		}
		for _, key := range keys {
			if changed[key] {
				d.setLabel(c.service, key, strings.Join(items[key], ","))
			}
		}
		added = nil
	}
}
