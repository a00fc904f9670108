package juju

import (
	"maps"
	"slices"
	"strings"

	"github.com/berth-planner/berth/internal/shell"
	"github.com/berth-planner/berth/internal/yamlnode"
	"github.com/berth-planner/berth/model"
)

// changeModel adds the hosts, applications and relations that the model lacks, then
// takes the steps. Applications arrive with no units, since only `juju add-unit --to`
// can name a container that exists, or have MAAS allocate a host with its disks.
func (s *script) changeModel(steps [][]model.Change) {
	s.chooseModel()
	start, book := s.Len(), newRunbook(s, steps)
	book.checkLostUnits()
	for _, m := range s.hostMachines {
		if !m.running && !s.comesWithUnit(m) {
			s.addMachine(m)
		}
	}
	s.addMissingApplications()
	s.addMissingRelations()
	book.write()
	if s.Len() == start {
		s.line("echo 'The model already matches the plan.'")
	}
}

// chooseModel lets neither the current model nor the environment send the ids to another one.
func (s *script) chooseModel() {
	if s.live == nil || s.live.name == "" {
		return
	}
	name := s.live.name
	if s.live.controller != "" {
		name = s.live.controller + ":" + name
	}
	s.line("# The ids below are this model's. If it is another user's, pass CONTROLLER:OWNER/MODEL.")
	s.line("model=" + shell.Quote(name))
	s.line(`export JUJU_MODEL="${1:-$model}"`)
}

// comesWithUnit reports whether a machine is left for Juju to allocate with a unit that needs its disks.
func (s *script) comesWithUnit(m *instance) bool {
	return !m.running && slices.ContainsFunc(m.units, s.needsDisks)
}

func (s *script) needsDisks(unit *placedUnit) bool {
	disks, _ := unit.app.maasDisks(s.isMAASByName(unit.on))
	return len(disks) > 0 && !unit.runs
}

// argument quotes a name so that Juju cannot take it for a flag either.
func argument(name string) string {
	if strings.HasPrefix(name, "-") {
		name = " " + name // which Juju refuses, as it does any such name
	}
	return shell.Quote(name)
}

// quoteIDs quotes text that has only ids and the script's own variables.
func quoteIDs(text string) string {
	if strings.Contains(text, "$") {
		return `"` + text + `"`
	}
	return text
}

func (s *script) addMissingApplications() {
	missing := slices.DeleteFunc(slices.Clone(s.apps), func(app *application) bool { return s.live.runs(app.name) })
	if len(missing) == 0 {
		return
	}
	var entries []yamlnode.Tree
	for _, app := range missing {
		body := s.stockApplication(app).Without("to", "scale")
		if app.units > 0 {
			body = body.With(yamlnode.NewEntry("num_units", yamlnode.Int(0)))
		}
		entries = append(entries, body)
	}
	s.saveBundle(s.stockBundle().Without("machines", "relations", "saas").With(s.tree.Get("applications").WithEntries(entries)))
	s.deployBundle(missing)
}

func (s *script) addMissingRelations() {
	for _, name := range slices.Sorted(maps.Keys(s.offers)) {
		if s.live == nil || !s.live.consumed[name].Exists() {
			s.line("juju consume", argument(s.offers[name]), name)
		}
	}
	verb := "juju integrate"
	if s.live.major() == 2 {
		verb = "juju relate"
	}
	for _, r := range s.relations {
		if !s.live.has(r) {
			s.line(verb, r.ends[0].String(), r.ends[1].String())
		}
	}
}
