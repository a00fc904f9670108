package compose

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/berth-planner/berth/internal/phrase"
	"github.com/berth-planner/berth/internal/platform/inventory"
	"github.com/berth-planner/berth/model"
)

// This file holds written files to what deploying them does to a stack that runs.

// checkNeighbours refuses pins whose room a service outside the files may hold, or take first.
func (w *writer) checkNeighbours() {
	if w.guessed != nil {
		w.refuse(model.Position{}, "the pins could take room that %s holds already; %s", phrase.List(w.guessed, 4), listAllTasks)
	}
	needsRoom, unknown := false, map[string]bool{}
	for _, s := range w.stacks {
		for _, wl := range s.workloads {
			for _, host := range w.gaining(s.application(wl)) {
				if wl.takesRoom() {
					needsRoom = true
					maps.Copy(unknown, w.uncounted[host])
				}
			}
		}
	}
	if len(unknown) > 0 {
		w.refuse(model.Position{}, "the pins could take room that %s holds already; %s", phrase.List(slices.Sorted(maps.Keys(unknown)), 4), inspectAllServices)
	}
	for _, other := range w.outside {
		if needsRoom && !other.template.Global && w.previous[other.name] != nil && w.gaining(other.name) != nil {
			w.refuse(other.template.At, "Swarm chooses where %s restarts, and may give it the room that a pin needs; let it move first, then list the nodes and tasks again", other.name)
		}
	}
}

// checkOmittedStacks refuses to give a stack a host of its own where one that the run leaves out may still be.
func (w *writer) checkOmittedStacks() {
	if !w.PerHost || w.problem.Previous == nil {
		return
	}
	named, owners := map[string]bool{}, map[string]string{}
	for _, s := range w.stacks {
		named[s.name] = true
	}
	for _, unit := range w.problem.Previous.Units {
		// A global service's unit goes by its host's name, and makes that host nobody's.
		if name, _, inStack := strings.Cut(unit.Application, "/"); inStack && !named[name] && unit.Key != unit.Host {
			owners[unit.Host] = name
		}
	}
	for _, s := range w.stacks {
		for _, wl := range s.workloads {
			for _, host := range w.gaining(s.application(wl)) {
				if owners[host] != "" && !wl.template.Global {
					w.refuse(w.host(host).At, "%s would share %s with %s, which this run leaves out; name that stack too, or if it is gone, first write a plan that only drops it", s.name, host, owners[host])
					return
				}
			}
		}
	}
}

// gaining gives the hosts where the plan has more units of an application than run there.
func (w *writer) gaining(application string) (hosts []string) {
	for host, count := range w.counts[application] {
		if count > w.previous[application][host] {
			hosts = append(hosts, host)
		}
	}
	slices.Sort(hosts)
	return hosts
}

// isUnpinnedOn reports whether the platform's own listing shows that a host has no label for a service.
func (w *writer) isUnpinnedOn(s *stack, wl *workload, host *model.Host) bool {
	stem := labelStem(s, wl)
	for key := range host.Labels {
		if key == stem || strings.HasPrefix(key, stem+".") {
			return false
		}
	}
	return host.Labels[inventory.NodeID]+host.Labels[inventory.RancherID] != ""
}

// checkRestart refuses a first pin that makes the platform replace containers which would not come back where they are.
func (w *writer) checkRestart(s *stack, wl *workload, p pin) {
	var staying []*model.Host
	for _, name := range p.hosts {
		if host := w.host(name); w.previous[p.application][name] > 0 && w.isUnpinnedOn(s, wl, host) {
			staying = append(staying, host)
		}
	}
	if at := slices.IndexFunc(staying, func(host *model.Host) bool { return !host.IsReady() }); at >= 0 {
		w.refuse(staying[at].At, "the first pin of %s replaces its containers, and %s takes no new one; activate it while you deploy, or empty it with --drain", p.application, staying[at].Name)
	}
	if staying == nil || wl.localVolumes == nil || w.gaining(p.application) == nil || w.Allows("moving-data") {
		return
	}
	for _, name := range slices.Sorted(maps.Keys(w.previous[p.application])) {
		if at, known := w.index[name]; known && w.counts[p.application][name] == 0 && w.problem.Hosts[at].State != model.Down {
			w.refuse(wl.localVolumes[0].Pos(), "the first pin of %s replaces all its containers, and one that should stay with its volume could take the new place of the one on %s; "+
				"deploy pins for it as it runs, then list the hosts again and make this change", p.application, name)
			return
		}
	}
}

// deployNotes say how to deploy a stack's files so that the plan results.
func (w *writer) deployNotes(s *stack) []string {
	notes := []string{"Pinned by berth for the stack " + s.deployedAs() + ". Run ../" + scriptName + " before you deploy it.",
		"A pinned service has no failover beyond its own hosts: when one dies, plan again."}
	var scales []string
	own := map[string]bool{}
	for _, wl := range s.workloads {
		application, before := s.application(wl), 0
		for _, count := range w.previous[application] {
			before += count
		}
		// Rancher's files leave out a service that must wait.
		if units := w.placed(application); units > 0 || !w.onRancher {
			if own[application] = true; w.onRancher && !wl.template.Global && before > 0 && before != units {
				scales = append(scales, wl.name+"="+strconv.Itoa(units))
			}
		}
	}
	var dropped []string
	for application := range w.previous {
		if name, inStack := strings.CutPrefix(application, s.prefix); inStack && !own[application] && w.counts[application] == nil {
			dropped = append(dropped, name)
		}
	}
	var actions []string
	if slices.Sort(dropped); dropped != nil {
		actions = append(actions, "remove "+phrase.List(dropped, len(dropped))+", which deploying leaves running"+phrase.Agree(w.onRancher, " without --prune", ""))
	}
	if scales != nil {
		actions = append(actions, "run rancher-compose scale "+strings.Join(scales, " ")+", since up keeps the scale that a service has")
	}
	for _, action := range actions {
		notes = append(notes, "To reach the plan, also "+action+".")
		w.diags.Warnf(s.documents[0].root.Pos(), "by-hand", "no file can say this, so to reach the plan of %s, also %s", s.name, action)
	}
	return notes
}

// deployedAs is the name that a stack runs under, which its volumes have in theirs.
func (s *stack) deployedAs() string {
	if s.runsAs == "" && s.prefix == "" && s.dialect == current {
		return s.documents[0].vars.values[projectNameVariable]
	}
	return cmp.Or(s.runsAs, s.name)
}
