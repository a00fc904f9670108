package rewrite

import (
	"maps"
	"slices"

	"github.com/berth-planner/berth/internal/diag"
	"github.com/berth-planner/berth/internal/phrase"
	"github.com/berth-planner/berth/internal/platform/heat/hot"
	"github.com/berth-planner/berth/internal/platform/heat/misuse"
	"github.com/berth-planner/berth/internal/platform/heat/nova"
	"github.com/berth-planner/berth/internal/platform/heat/value"
	"github.com/berth-planner/berth/model"
)

// verify refuses edited files that would not deploy the plan. Given are the servers before the edits.
func (w *workspace) verify(given map[string]*hot.Resource, target nova.Target, wasTooDeep bool) {
	whole, servers := model.Position{File: w.config.Root.Name}, w.servers()
	for _, mistake := range w.mistakes.Items {
		if mistake.Severity == model.Error {
			w.diags.Errorf(whole, "cannot-rewrite", "the edited templates would not be sound: in %s, %s", mistake.At.File, mistake.Text)
			return
		}
	}
	units := slices.DeleteFunc(slices.Sorted(maps.Keys(given)), func(unit string) bool { return target.Pending[unit] })
	switch {
	case slices.Equal(units, slices.Sorted(maps.Keys(servers))):
	case len(target.Pending) > 0:
		w.diags.Errorf(whole, "cannot-rewrite", "the templates cannot leave out just %s, as Heat can do without only the last members of a ResourceGroup; add hosts, lower the counts, or --retire such a member so that its replacement comes last",
			phrase.List(slices.Sorted(maps.Keys(target.Pending)), mostNamed))
		return
	default:
		w.diags.Errorf(whole, "cannot-rewrite", "the edited templates would not make the same servers; look for a resource_registry entry under resources:")
		return
	}
	var replaced []string
	for _, unit := range units {
		server := servers[unit]
		if pin := target.Pins[unit]; pin != "" && server.Property(nova.ZoneProperty).Text() != pin {
			w.diags.Errorf(model.Position{File: server.At.File}, "unpinned", "%s cannot be pinned: %s; state its availability_zone and use --pin zone, or use --pin none", server.Application, whyUnpinned(server))
		}
		if target.Untouched[unit] && isReplaced(given[unit], server) {
			replaced = append(replaced, unit)
		}
	}
	if replaced != nil {
		way := "mend the templates by hand"
		if len(target.Pins) > 0 {
			way = "use --pin none and let Nova place the new servers"
		}
		w.diags.Errorf(whole, "pin-replaces", "the edits would make Heat replace %s, which the plan keeps running; if the stack was made from templates that berth wrote, plan from those, or else %s",
			phrase.List(replaced, mostNamed), way)
	}
	misuse.Find(w.tree).Refuse(w.diags)
	if text := w.tooDeep(); text != "" && !wasTooDeep {
		w.diags.Errorf(whole, "heat-limit", "with berth's wrappers, %s; nest the templates less deeply, or use --pin none", text)
	}
}

const mostNamed = 3

// isReplaced reports whether Heat would make a server anew: it has moved into a
// wrapper, or its zone differs, if only as "" does from none.
func isReplaced(before, after *hot.Resource) bool {
	return before.Depth != after.Depth || !value.Equal(before.Property(nova.ZoneProperty).Value(), after.Property(nova.ZoneProperty).Value())
}

// tooDeep says what lies deeper than Heat allows by default, if anything does.
func (w *workspace) tooDeep() string {
	var deep diag.List
	if w.tree.CheckDepth(&deep); len(deep.Items) == 0 {
		return ""
	}
	return deep.Items[0].Text
}

func whyUnpinned(server *hot.Resource) string {
	for r := server; r != nil; r = r.Outer() {
		if r.Group != nil && r.Group.Type != hot.ResourceGroup {
			return "the members of an " + r.Group.Type + " have no index to tell them apart"
		}
	}
	return "its definition is computed, or is shared with servers that cannot be pinned"
}
