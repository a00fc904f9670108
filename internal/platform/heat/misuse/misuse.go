// Package misuse finds what Heat accepts in a template and then fails on,
// halfway through creating the stack: lists where members' names are needed,
// lookups by %index%, and groups that do not pair up.
package misuse

import (
	"fmt"
	"slices"

	"github.com/berth-planner/berth/internal/diag"
	"github.com/berth-planner/berth/internal/platform/heat/hot"
	"github.com/berth-planner/berth/internal/yamlnode"
	"github.com/berth-planner/berth/model"
)

// Findings are a stack's misuses, with what it takes to mend those that can be.
type Findings struct {
	// Replacements are values to write in place of others.
	Replacements map[*hot.Template]map[yamlnode.Node]yamlnode.Node
	// Unexported gives the server that a template should output as its ID.
	Unexported map[*hot.Template]string
	// Indexed are members whose templates need IndexParameter.
	Indexed []*hot.Resource
	// Lookups are members, one for each group, whose properties look something up by the index.
	Lookups []*hot.Resource

	tree     *hot.Tree
	warnings []warning
	pairs    []pair
	// examined holds the values that have been looked at, since members share them.
	examined map[any]bool
	lookups  map[lookupKey][]yamlnode.Node
	indexed  map[*hot.Template][]indexedRead
}

type warning struct {
	at         model.Position
	code, text string
	mendable   bool
}

// Find examines every resource that Heat would create.
func Find(tree *hot.Tree) *Findings {
	f := &Findings{
		tree: tree, Replacements: map[*hot.Template]map[yamlnode.Node]yamlnode.Node{}, Unexported: map[*hot.Template]string{},
		examined: map[any]bool{}, lookups: map[lookupKey][]yamlnode.Node{}, indexed: map[*hot.Template][]indexedRead{},
	}
	resources := slices.Concat(tree.Resources, tree.InEmptyGroups)
	for _, r := range resources {
		f.checkServers(r)
		if r.Type == hot.ResourceGroup {
			f.checkGroup(r)
		}
	}
	f.checkStrayLookups(resources)
	for _, p := range f.pairs {
		f.checkPair(p)
	}
	return f
}

func (f *Findings) warn(at model.Position, code string, mendable bool, format string, args ...any) {
	f.warnings = append(f.warnings, warning{at, code, fmt.Sprintf(format, args...), mendable})
}

func (f *Findings) replace(template *hot.Template, old, mended yamlnode.Node) {
	if f.Replacements[template] == nil {
		f.Replacements[template] = map[yamlnode.Node]yamlnode.Node{}
	}
	f.Replacements[template][old] = mended
}

// isNew reports whether something has not been examined yet, and notes that now it has.
func (f *Findings) isNew(key any) bool {
	seen := f.examined[key]
	f.examined[key] = true
	return !seen
}

// Refuse reports, of templates that were edited, the misuses that would still make Heat fail.
func (f *Findings) Refuse(diags *diag.List) {
	for _, w := range f.warnings {
		if slices.Contains([]string{"refs-list", "no-stack-id", "index-lookup"}, w.code) {
			diags.Errorf(model.Position{File: w.at.File}, w.code, "berth cannot mend this, so mend it by hand: %s", w.text)
		}
	}
}

// Report warns of each misuse. Mending says that the mended templates are being written.
func (f *Findings) Report(mending bool, diags *diag.List) {
	for _, w := range f.warnings {
		switch {
		case w.mendable && mending:
			w.text += hot.Mended
		case w.mendable:
			w.text += hot.Mendable
		}
		diags.Warnf(w.at, w.code, "%s", w.text)
	}
}
