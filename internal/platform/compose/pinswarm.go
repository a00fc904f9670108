package compose

import (
	"crypto/sha256"
	"encoding/hex"
	"slices"
	"strings"

	"github.com/berth-planner/berth/internal/yamlnode"
)

// pinSwarm confines each service to its nodes, and to as many tasks as the plan places.
func (w *writer) pinSwarm(d *editedProject, s *stack) {
	for _, wl := range s.workloads {
		if !wl.body.Get("image").Exists() {
			w.refuse(wl.body.KeyPos(), "docker stack builds nothing, so %s needs an image; push one, and name it under image", wl.name)
		}
		w.checkReferences(s, wl)
		if units := w.placed(s.application(wl)); !wl.template.Global && units != wl.template.Units {
			d.body(wl.service).Edit("deploy").Set("replicas", yamlnode.Int(units))
		}
		if p, needed := w.pinOf(s, wl); needed {
			w.pinSwarmService(d, s, wl, p)
		}
	}
	if s.mayBe(rancher) {
		w.diags.Warnf(s.documents[0].root.Pos(), "dialect", "nothing in these files is Rancher's, so they are written for docker stack; say which with --dialect compose or --dialect rancher")
	}
}

// labelNodes gives a pin's nodes a label that stands for just those nodes. No label is ever
// taken away, since Swarm would stop all the tasks there at once: a new plan has a new
// label, and so its moves are a rolling update.
func (w *writer) labelNodes(s *stack, wl *workload, p pin) (key string) {
	digest := sha256.Sum256([]byte(strings.Join(p.hosts, "\n")))
	key = labelStem(s, wl) + "." + hex.EncodeToString(digest[:4])
	w.setLabel(p.hosts, key, "true")
	return key
}

// isOnlyMatch reports whether a constraint on a host's name, which ignores letter case, picks only that host.
func (w *writer) isOnlyMatch(name string) bool {
	if w.folded == nil {
		w.folded = map[string]int{}
		for _, host := range w.problem.Hosts {
			w.folded[strings.ToLower(host.Name)]++
		}
	}
	return constraintValue.MatchString(name) && w.folded[strings.ToLower(name)] == 1
}

func (w *writer) pinSwarmService(d *editedProject, s *stack, wl *workload, p pin) {
	var text string
	if len(p.hosts) == 1 && w.isOnlyMatch(p.hosts[0]) {
		text = nodeHostname + " == " + p.hosts[0]
	} else {
		text = nodeLabels + w.labelNodes(s, wl, p) + " == true"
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
	// Swarm leaves a task alone if only its constraints change, and its node meets the new ones.
	if limit != wl.limit {
		w.checkRestart(s, wl, p)
	}
	hasRoom := func(name string) bool {
		host := w.host(name)
		return (limit == 0 || w.counts[p.application][name] < limit) && host.IsReady() && w.hasRoom(wl, host)
	}
	if wl.startFirst.Exists() && !slices.ContainsFunc(p.hosts, hasRoom) && !w.isStuck(wl, p.application) {
		w.diags.Errorf(wl.startFirst.KeyPos(), "stuck-update", "once pinned, %s has no node for the extra task of a start-first update, which would wait for ever; use order: stop-first", wl.title)
	}
}

// raiseVersion makes max_replicas_per_node legal. Every file must have the same version.
func (w *writer) raiseVersion(d *editedProject) {
	for _, doc := range d.files {
		version := d.roots[doc].Get("version")
		if minor, _ := minorVersion(strings.TrimSpace(version.Text())); minor < since["max_replicas_per_node"] {
			w.diags.Warnf(version.Pos(), "version-raised", "the pinned files have version 3.8, which max_replicas_per_node needs, and so need Docker 19.03 or later")
			d.roots[doc].Set("version", yamlnode.String("3.8"))
		}
	}
}
