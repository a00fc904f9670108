package native

import (
	"strings"

	"github.com/berth-planner/berth/internal/limit"
	"github.com/berth-planner/berth/internal/platform"
	"github.com/berth-planner/berth/internal/yamlnode"
	"github.com/berth-planner/berth/model"
)

var applicationKeys = []string{"units", "for-each", "stack", "labels", "needs", "ports", "to"}

// applicationSet gathers applications; a later file overrides the fields that it states.
type applicationSet struct {
	*reader
	applications []model.Application
	index        map[string]int
}

func newApplicationSet(r *reader) *applicationSet {
	return &applicationSet{reader: r, index: map[string]int{}}
}

func (s *applicationSet) read(section yamlnode.Node) {
	entries := s.entries(section, "applications")
	if len(entries) > limit.Applications {
		s.diags.Errorf(entries[limit.Applications].Key.Pos(), limit.Code, "there are more applications than the limit of %d", limit.Applications)
		return
	}
	if s.applications == nil {
		s.applications, s.index = make([]model.Application, 0, len(entries)), make(map[string]int, len(entries))
	}
	for _, entry := range entries {
		if !s.has(entry.Name()) {
			s.index[entry.Name()] = len(s.applications)
			s.applications = append(s.applications, model.Application{Name: entry.Name(), Units: 1, At: entry.Key.Pos()})
		}
		if leader := entry.Value.Get("for-each"); !leader.IsNull() && !entry.Value.Get("units").IsNull() {
			s.diags.Errorf(leader.Pos(), "bad-value", "for-each decides how many units %s has, so it cannot have units too", entry.Name())
		}
		for _, field := range s.fields(entry.Value, "an application", applicationKeys) {
			if !field.Value.IsNull() {
				s.set(&s.applications[s.index[entry.Name()]], field)
			}
		}
	}
}

func (s *applicationSet) has(name string) bool {
	_, known := s.index[name]
	return known
}

func (s *applicationSet) set(app *model.Application, field yamlnode.Pair) {
	switch key, value := field.Name(), field.Value; key {
	case "units":
		app.Units, app.ForEach = 0, ""
		if app.Global = strings.EqualFold(strings.TrimSpace(value.Text()), "all"); !app.Global {
			app.Units = s.whole(value, key, 0, limit.Units)
		}
	case "for-each":
		if leader := s.text(value, key); leader != "" {
			app.Units, app.Global, app.ForEach = 0, false, leader
		}
	case "stack":
		app.Stack = s.text(value, key)
	case "labels":
		app.Labels = platform.MergeMaps(app.Labels, s.labels(value, s.applicationLabels, "application", "stack"))
	case "needs":
		app.Needs, app.NeedsAt = platform.MergeMaps(app.Needs, s.resources(value, key)), field.Key.Pos()
	case "ports":
		app.Ports = s.ports(value)
	case "to":
		app.To, app.ToAt = nil, field.Key.Pos()
		for _, item := range s.scalars(value, key) {
			app.To = append(app.To, model.Placement{Text: item.Text(), At: item.Pos()})
		}
	}
}

func (s *applicationSet) ports(node yamlnode.Node) []model.Port {
	var ports []model.Port
	seen := map[model.Port]bool{}
	for _, item := range s.scalars(node, "ports") {
		port, err := parsePort(item.Text())
		if err != nil {
			s.diags.Errorf(item.Pos(), "bad-value", "%v", err)
		} else if !seen[port] {
			seen[port] = true
			port.At = item.Pos()
			ports = append(ports, port)
		}
	}
	return ports
}

// finish reads the `to` items, which takes every application's name.
func (s *applicationSet) finish() []model.Application {
	for _, app := range s.applications {
		for i, written := range app.To {
			item, err := parsePlacement(written.Text, s.has)
			if err != nil {
				s.diags.Errorf(written.At, "bad-value", "%v", err)
				continue
			}
			item.At = written.At
			app.To[i] = item
		}
	}
	return s.applications
}
