package compose

import (
	"slices"
	"strings"
)

// selfItem matches the other replicas of the service that has the label.
const selfItem = serviceLabel + "=${stack_name}/${service_name}"

// pinRancher confines a service to its hosts with a label. That is exact for one
// host, and with an anti-affinity to itself for one replica on each.
func (w *writer) pinRancher(d *editedProject, s *stack, wl *workload, p pin, needed bool) {
	added := map[string][]string{}
	if needed {
		added[byHostLabel] = []string{w.labelHosts(s, wl, p) + "=true"}
	}
	switch {
	case wl.template.Global || len(p.hosts) < 2:
	case p.most == 1:
		added[byContainerLabel+"_ne"] = []string{selfItem}
	default:
		w.warnInexact(wl, p, "Rancher can keep replicas on one host or one to a host, but cannot count them")
	}
	w.rewriteLabels(d, wl, added, func(a *affinity) bool { return a.mayDeadlock })
	if w.PerHost && !wl.template.Global {
		// Copies in the anchor form must see that this host is taken.
		d.setLabel(wl.service, takenLabel, "true")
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
			case a.label == nil && dropped(a):
				w.diags.Warnf(a.at, "never-starts", "berth does not rewrite rules in the environment; delete this one from the written files, or it may keep %s from starting", c.name)
			case a.label == nil:
			case dropped(a):
				note(a.label.name, true)
			default:
				written := a.label.node.Text()
				note(a.label.name, strings.Count(a.label.text, "${") > strings.Count(written, "$${"))
				items[a.label.name] = append(items[a.label.name], a.meant)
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
