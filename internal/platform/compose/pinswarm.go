package compose

import (
	"slices"
	"strings"

	"github.com/berth-planner/berth/internal/yamlnode"
)

// pinSwarm confines a service to its nodes. That is exact when they hold equal shares.
func (w *writer) pinSwarm(d *editedProject, s *stack, wl *workload, p pin) {
	var text string
	if len(p.hosts) == 1 && constraintValue.MatchString(p.hosts[0]) {
		text = nodeHostname + " == " + p.hosts[0]
	} else {
		text = nodeLabels + w.labelHosts(s, wl, p) + " == true"
	}
	placement := d.body(wl.service).Edit("deploy").Edit("placement")
	if !slices.ContainsFunc(wl.constraints, func(c constraint) bool { return c.text == text }) {
		if !placement.Get("constraints").IsList() {
			placement.Set("constraints", yamlnode.NewList())
		}
		placement.Edit("constraints").Append(yamlnode.String(literal(text)))
	}
	if wl.template.Global {
		return
	}
	limit := wl.limit
	if len(p.hosts) > 1 {
		limit = p.most
		placement.Set("max_replicas_per_node", yamlnode.Int(limit))
		w.raiseVersion(d)
	}
	if p.least != p.most {
		w.warnInexact(wl, p, "Swarm has one max_replicas_per_node for all nodes")
	}
	hasRoom := func(name string) bool {
		host := &w.problem.Hosts[w.index[name]]
		return (limit == 0 || w.counts[p.application][name] < limit) && host.IsReady() && w.hasRoom(wl, host)
	}
	if wl.startFirst != nil && !w.stuck[wl.name] && !slices.ContainsFunc(p.hosts, hasRoom) {
		w.stuck[wl.name] = true
		w.diags.Warnf(wl.startFirst.keyAt, "stuck-update", "once pinned, %s has no node for the extra task of a start-first update; use order: stop-first", p.application)
	}
}

// raiseVersion makes max_replicas_per_node legal. Every file must have the same version.
func (w *writer) raiseVersion(d *editedProject) {
	for _, doc := range d.documents {
		version := d.roots[doc].Get("version")
		if minor, _ := minorVersion(strings.TrimSpace(version.Text())); w.dialect == swarm && minor < since["max_replicas_per_node"] {
			w.diags.Warnf(version.Pos(), "version-raised", "the pinned files have version 3.8, which max_replicas_per_node needs, and so need Docker 19.03 or later")
			d.roots[doc].Set("version", yamlnode.String("3.8"))
		}
	}
}
