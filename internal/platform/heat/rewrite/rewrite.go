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
	"github.com/berth-planner/berth/internal/platform/heat/nova"
	"github.com/berth-planner/berth/internal/yamlnode"
	"github.com/berth-planner/berth/model"
)

// workspace is a stack's files with the edits made so far.
type workspace struct {
	config   hot.Config
	original *hot.Files
	edited   map[string]*platform.Source
	pending  map[string]yamlnode.Node // the edits of this pass, by file
	diags    *diag.List

	tree     *hot.Tree
	mistakes *diag.List // of the latest reading
	// users are the resources that each template is the type of, and instances those that each site makes.
	users     map[*hot.Template][]*hot.Resource
	instances map[definitionSite][]*hot.Resource
}

// Write gives the files of a stack that meets a target, or none after an error.
func Write(config hot.Config, target nova.Target, diags *diag.List) []platform.File {
	w := &workspace{config: config, original: config.Files, edited: map[string]*platform.Source{}, diags: diags}
	w.read()
	given, wasTooDeep := w.servers(), w.tooDeep() != ""
	w.mend()
	w.leaveOut(target.Pending)
	w.config.Removals = nil // the templates hold them now
	w.commit()
	w.wrap(target.Pins)
	w.commit()
	w.reachThroughWrappers()
	w.commit()
	w.pin(target.Pins)
	w.record(target.Record)
	w.commit()
	if !diags.HasErrors() {
		w.verify(given, target, wasTooDeep)
	}
	if diags.HasErrors() {
		return nil
	}
	return w.files(len(target.Pins) > 0)
}

func (w *workspace) open(name string) (*platform.Source, error) {
	if source := w.edited[path.Clean(name)]; source != nil {
		return source, nil
	}
	return w.original.Open(name)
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
