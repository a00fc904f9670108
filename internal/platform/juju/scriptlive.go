package juju

import (
	"maps"
	"slices"
	"strings"

	"github.com/berth-planner/berth/internal/shell"
	"github.com/berth-planner/berth/internal/yamlnode"
)

// completeModel adds what a live model lacks. Applications arrive with no units,
// since only `juju add-unit --to` can name a container that exists.
func (s *script) completeModel() {
	if s.live.name != "" {
		s.line("\n# The ids below are those of this model.")
		s.line("model=" + shell.Quote(s.live.name))
		s.line(`export JUJU_MODEL="${JUJU_MODEL:-$model}"`)
	}
	start := s.Len()
	s.addMissingMachines()
	s.addMissingApplications()
	for _, app := range s.apps {
		for _, unit := range s.units[app] {
			if unit.isNew() {
				s.line("juju add-unit", argument(app.name), "--to", quoteIDs(s.target(unit.on)), shell.Comment("on "+unit.Host))
			}
		}
	}
	s.addMissingRelations()
	s.listManualSteps()
	if s.Len() == start {
		s.line("echo 'The model already matches the plan.'")
	}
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

// addMissingMachines adds a container only if units share it; Juju makes the others with their unit.
func (s *script) addMissingMachines() {
	for _, m := range s.hostMachines {
		if !m.running {
			s.addMachine(m)
		}
		for _, container := range m.containers {
			if !container.running && len(container.units) > 1 {
				s.addMachine(container)
			}
		}
	}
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
		if !s.live.consumed[name] {
			s.line("juju consume", argument(s.offers[name]), name)
		}
	}
	verb := "juju integrate"
	if strings.HasPrefix(s.live.version, "2.") {
		verb = "juju relate"
	}
	for _, r := range s.relations {
		if !s.live.has(r) {
			s.line(verb, r.ends[0].String(), r.ends[1].String())
		}
	}
}

// listManualSteps prints the moves and removals. They destroy data, so they are the operator's to make.
func (s *script) listManualSteps() {
	var steps []string
	for _, app := range s.apps {
		for _, unit := range s.units[app] {
			if unit.moves() {
				how := "  move " + unit.Name() + " from " + unit.was.Host + " to " + unit.Host + ": add a unit with --to "
				steps = append(steps, shell.Quote(how)+`"`+s.target(unit.on)+`, then remove the old one"`)
			}
		}
	}
	for _, unit := range s.leaving {
		steps = append(steps, shell.Quote("  remove "+unit.Name()+" from "+unit.Host))
	}
	if len(steps) > 0 {
		s.line("\necho 'Left for you to do:'")
	}
	for _, step := range steps {
		s.line(`printf '%s\n'`, step)
	}
}
