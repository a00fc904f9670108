package load

import (
	"errors"
	"slices"
	"strings"

	"github.com/berth-planner/berth/internal/limit"
	"github.com/berth-planner/berth/internal/native"
	"github.com/berth-planner/berth/internal/platform"
	"github.com/berth-planner/berth/model"
)

// topLevelKeys are top-level keys that a file of unknown kind may have misspelt.
var topLevelKeys = []string{"berth", "hosts", "rules", "applications", "services", "machines", "relations", "heat_template_version", "parameter_defaults"}

// classify groups the inputs by kind, and reports those that are of no use.
func (l *loader) classify(entries []entry) {
	for _, e := range entries {
		switch {
		case e.err != nil:
			l.unreadable(e.file)
		case e.kind == planKind:
			l.strayPlan(e)
			continue
		case e.kind != nil:
			l.byKind[e.kind] = append(l.byKind[e.kind], e.source)
			l.choosePlatform(e.file)
		case e.source.Syntax != nil:
			l.diags.Add(*e.source.Syntax)
		case !l.unrecognised(e):
			continue
		}
		l.incomplete = l.incomplete || e.kind == nil
		l.markUsed(e.file)
	}
}

func (l *loader) unreadable(f *file) {
	at := model.Position{File: f.source.Name}
	switch {
	case errors.Is(f.err, errTooLarge):
		l.diags.Errorf(at, limit.Code, "cannot read this file: %v", f.err)
	case errors.Is(f.err, errFolder):
		l.diags.Errorf(at, "unreadable", "this is a folder, with no .yaml, .yml, .json or .tpl file that berth can read directly in it")
	default:
		l.diags.Errorf(at, "unreadable", "cannot read this file: %v", f.err)
	}
}

// strayPlan reports a plan among the inputs, unless a flag names it too.
func (l *loader) strayPlan(e entry) {
	if name := e.source.Name; name == cleanName(l.Previous) || name == cleanName(l.Plan) {
		return
	}
	const text = "this is a plan, which berth reads only after --previous or --plan"
	if at := e.source.Root().Pos(); e.inFolder {
		l.diags.Warnf(at, "unused-file", text)
	} else {
		l.diags.Errorf(at, "unused-file", text)
	}
}

// unrecognised reports a file of no known kind, and whether that is an error.
// A folder may hold other tools' files, so there it is one only for a near miss.
func (l *loader) unrecognised(e entry) (isError bool) {
	root := e.source.Root()
	if len(root.Pairs())+len(root.Items()) == 0 && !root.IsScalar() {
		if !e.inFolder && (root.IsList() || strings.TrimSpace(e.source.Text) == "") {
			l.diags.Warnf(model.Position{File: e.source.Name, Line: 1}, "empty-file", "this file is empty; did the command that wrote it fail?")
		}
		l.markUsed(e.file)
		return false
	}
	if cause := platform.DiagnoseClientOutput(e.source.Name, e.source.Text); cause != nil {
		l.diags.Add(*cause)
		return true
	}
	const mostKeysTried = 50
	pairs := root.Pairs()
	for _, pair := range pairs[:min(len(pairs), mostKeysTried)] {
		if hint := l.diags.Hint(pair.Name(), topLevelKeys); hint != "" && !slices.Contains(topLevelKeys, pair.Name()) {
			l.diags.Errorf(pair.Key.Pos(), "unknown-key", "no file that berth reads has the key %q at its top%s", pair.Name(), hint)
			return true
		}
	}
	const text = "this is not a deployment, an inventory or a rule file that berth knows"
	if e.inFolder {
		l.diags.Warnf(root.Pos(), "unused-file", text+", so it is left out")
		l.markUsed(e.file)
		return false
	}
	l.diags.Errorf(root.Pos(), "unrecognised", text+"; a native file is a map with the keys hosts, applications or rules")
	return true
}

// choosePlatform lets the first deployment file decide the platform.
func (l *loader) choosePlatform(f *file) {
	if f.kind.deployment == nil && (f.kind != nativeKind || !native.IsDeployment(f.source)) {
		return
	}
	if l.base == nil {
		l.base = f
	} else if l.base.kind != f.kind {
		l.incomplete = true
		l.diags.Errorf(f.source.Root().Pos(), "two-deployments", "berth plans one deployment at a time, but this is a %s and %s is a %s; a native file beside another kind may hold only hosts and rules",
			f.kind.Name, l.base.source.Name, l.base.kind.Name)
	}
}
