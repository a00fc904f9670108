// Package rewrite writes a stack's files back, mended and pinned.
//
// It works in passes, and reads the edited files again after each: mend.go edits
// values in place, wrap.go moves inline members into templates of their own, and
// pin.go then meets only plain servers and nested templates. The last reading
// checks the result against the plan.
package rewrite

import (
	"maps"
	"path"
	"slices"

	"github.com/berth-planner/berth/internal/diag"
	"github.com/berth-planner/berth/internal/platform"
	"github.com/berth-planner/berth/internal/platform/heat/hot"
	"github.com/berth-planner/berth/internal/platform/heat/misuse"
	"github.com/berth-planner/berth/internal/platform/heat/nova"
	"github.com/berth-planner/berth/internal/yamlnode"
	"github.com/berth-planner/berth/model"
)

// workspace is a stack's files with the edits made so far.
type workspace struct {
	config   hot.Config
	original func(name string) (*platform.Source, error)
	edited   map[string]*platform.Source
	pending  map[string]yamlnode.Node // the edits of this pass, by file
	diags    *diag.List

	tree     *hot.Tree
	mistakes *diag.List // of the latest reading
	// users are the resources that each template is the type of, and instances those that each site makes.
	users     map[*hot.Template][]*hot.Resource
	instances map[definitionSite][]*hot.Resource
}

// Write gives the files of a stack in which each unit of pins has that availability_zone.
func Write(config hot.Config, pins map[string]string, diags *diag.List) []platform.File {
	w := &workspace{config: config, original: config.Files.Open, edited: map[string]*platform.Source{}, diags: diags}
	w.read()
	units := slices.Sorted(maps.Keys(w.servers()))
	w.mend()
	w.config.Removals = nil // the templates hold them now
	w.commit()
	w.wrap(pins)
	w.commit()
	w.reachThroughWrappers()
	w.commit()
	w.pin(pins)
	w.commit()
	if diags.HasErrors() || !w.verify(units, pins) {
		return nil
	}
	return w.files()
}

func (w *workspace) open(name string) (*platform.Source, error) {
	if source := w.edited[path.Clean(name)]; source != nil {
		return source, nil
	}
	return w.original(name)
}

func (w *workspace) read() {
	w.mistakes, w.pending = &diag.List{}, map[string]yamlnode.Node{}
	w.config.Files = &hot.Files{Open: w.open, Mend: true, Diags: w.mistakes}
	w.tree = hot.Expand(w.config)
	w.users, w.instances = map[*hot.Template][]*hot.Resource{}, map[definitionSite][]*hot.Resource{}
	for _, r := range slices.Concat(w.tree.Resources, w.tree.InEmptyGroups) {
		w.users[r.Template] = append(w.users[r.Template], r)
		w.instances[siteOf(r)] = append(w.instances[siteOf(r)], r)
	}
}

// commit ends a pass.
func (w *workspace) commit() {
	if len(w.pending) == 0 {
		return
	}
	texts := map[string]string{}
	for _, template := range w.tree.Templates {
		texts[fileOf(template)] = template.Source.Text
	}
	for _, name := range slices.Sorted(maps.Keys(w.pending)) {
		if source := w.encode(name, w.pending[name], texts[name]); source != nil {
			w.edited[name] = source
		}
	}
	if root := w.edited[path.Clean(w.config.Root.Name)]; root != nil {
		w.config.Root = root
	}
	w.read()
}

func (w *workspace) encode(name string, root yamlnode.Node, original string) *platform.Source {
	data, err := yamlnode.EncodeSpaced(root, original)
	if source := platform.NewSource(name, data); err == nil && source.Syntax == nil {
		return source
	}
	w.diags.Errorf(model.Position{File: name}, "cannot-rewrite", "this file is not valid YAML once edited; look for a comment inside [ ] or { }, and move it out")
	return nil
}

func (w *workspace) servers() map[string]*hot.Resource {
	servers := map[string]*hot.Resource{}
	for _, r := range w.tree.Resources {
		if r.Type == hot.Server {
			servers[r.Unit()] = r
		}
	}
	return servers
}

// verify reports whether the edited files still describe the planned units, and
// warns of those that they do not pin.
func (w *workspace) verify(units []string, pins map[string]string) bool {
	whole, servers := model.Position{File: w.config.Root.Name}, w.servers()
	for _, mistake := range w.mistakes.Items {
		if mistake.Severity == model.Error {
			w.diags.Errorf(whole, "cannot-rewrite", "the edited templates would not be sound: in %s, %s", mistake.At.File, mistake.Text)
			return false
		}
	}
	if !slices.Equal(units, slices.Sorted(maps.Keys(servers))) {
		w.diags.Errorf(whole, "cannot-rewrite", "the edited templates would not make the same servers; look for a resource_registry entry under resources:")
		return false
	}
	for _, unit := range units {
		if server := servers[unit]; pins[unit] != "" && server.Property(nova.ZoneProperty).Text() != pins[unit] {
			w.diags.Warnf(model.Position{File: server.At.File}, "unpinned", "%s is not pinned, so Nova will choose its hosts: %s", server.Application, whyUnpinned(server))
		}
	}
	for _, member := range misuse.Find(w.tree).Lookups {
		w.diags.Warnf(model.Position{File: member.At.File}, "index-lookup", "the lookup in %s is not mended after all, as its members differ in type", member.Application)
	}
	if len(w.edited) > 0 {
		deep := &diag.List{}
		w.tree.CheckDepth(deep)
		for _, warning := range deep.Items {
			w.diags.Warnf(whole, warning.Code, "in the written templates, %s", warning.Text)
		}
	}
	return true
}

func whyUnpinned(server *hot.Resource) string {
	for r := server; r != nil; r = r.Outer() {
		if r.Group != nil && r.Group.Type != hot.ResourceGroup {
			return "the members of an " + r.Group.Type + " have no index to tell them apart"
		}
	}
	return "its definition is computed, or is shared with servers that cannot be pinned"
}
