package load

import (
	"errors"
	"slices"
	"strings"

	"github.com/berth-planner/berth/internal/limit"
	"github.com/berth-planner/berth/internal/native"
	"github.com/berth-planner/berth/internal/phrase"
	"github.com/berth-planner/berth/internal/platform"
	"github.com/berth-planner/berth/model"
)

// classify groups the inputs by format, and reports those that are of no use.
func (l *loader) classify(entries []entry) {
	for _, e := range entries {
		switch {
		case e.err != nil:
			l.unreadable(e.file)
		case e.format == planFormat:
			l.strayPlan(e)
			continue
		case e.format != nil:
			l.byFormat[e.format] = append(l.byFormat[e.format], e.source)
			l.addDeploymentFile(e)
		case e.source.Syntax != nil:
			l.diags.Add(*e.source.Syntax)
		case !l.unrecognised(e):
			continue
		}
		l.incomplete = l.incomplete || e.format == nil
		l.markUsed(e.file)
	}
}

func (l *loader) unreadable(f *file) {
	at := model.Position{File: f.source.Name}
	switch {
	case errors.Is(f.err, errTooLarge):
		l.diags.Errorf(at, limit.Code, "cannot read this file: %v", f.err)
	case errors.Is(f.err, errFolder):
		extensions := Extensions()
		l.diags.Errorf(at, "unreadable", "this is a folder, with no %s file that berth can read directly in it", phrase.Either(extensions, len(extensions)))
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
	if at := e.source.Root().Pos(); e.folder != nil {
		l.diags.Warnf(at, "unused-file", text)
	} else {
		l.diags.Errorf(at, "unused-file", text)
	}
}

// unrecognised reports a file of no known format, and whether that is an error.
// A folder may hold other tools' files, so there it is one only for a near miss.
func (l *loader) unrecognised(e entry) (isError bool) {
	root := e.source.Root()
	if len(root.Pairs())+len(root.Items()) == 0 && !root.IsScalar() {
		if e.folder == nil && (root.IsList() || strings.TrimSpace(e.source.Text) == "") {
			l.diags.Warnf(model.Position{File: e.source.Name, Line: 1}, "empty-file", "this file is empty; did the command that wrote it fail?")
		}
		l.markUsed(e.file)
		return false
	}
	if cause := platform.DiagnoseClientOutput(e.source.Name, e.source.Text); cause != nil {
		l.diags.Add(*cause)
		return true
	}
	var topLevelKeys []string
	for _, format := range formats() {
		topLevelKeys = append(topLevelKeys, format.TopKeys...)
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
	if e.folder != nil {
		l.diags.Warnf(root.Pos(), "unused-file", text+", so it is left out")
		l.markUsed(e.file)
		return false
	}
	l.diags.Errorf(root.Pos(), "unrecognised", text+"; a native file is a map with the keys hosts, applications or rules")
	return true
}

// addDeploymentFile keeps a file that holds a deployment. The first decides the platform.
func (l *loader) addDeploymentFile(e entry) {
	if !e.format.IsDeployment && (e.format != nativeFormat || !native.IsDeployment(e.source)) {
		return
	}
	if len(l.deploymentFiles) == 0 {
		l.platform = PlatformOf(e.format)
	} else if base := l.deploymentFiles[0]; l.platform != PlatformOf(e.format) {
		l.incomplete = true
		l.diags.Errorf(e.source.Root().Pos(), "two-deployments", "berth plans one deployment at a time, but this is a %s and %s is a %s; a native file beside another kind may hold only hosts and rules",
			e.format.Name, base.source.Name, base.format.Name)
		return
	}
	l.deploymentFiles = append(l.deploymentFiles, e)
}

// addSources gives the reader the deployment's files, those of each folder as its platform chooses.
func (l *loader) addSources(in *platform.Input) {
	var found []*platform.Source
	for i, e := range l.deploymentFiles {
		found = append(found, e.source)
		if i+1 < len(l.deploymentFiles) && e.folder == l.deploymentFiles[i+1].folder {
			continue
		}
		if e.folder != nil && l.platform.ChooseInFolder != nil {
			found = l.platform.ChooseInFolder(found, e.folder.unread, in)
		}
		if e.folder != nil && len(found) > 0 {
			in.Folders = append(in.Folders, e.folder.name)
		}
		in.Sources, found = append(in.Sources, found...), nil
	}
}

// listings gives the platform's files that are no part of the deployment.
func (l *loader) listings() (sources []*platform.Source) {
	for _, format := range l.platform.Formats {
		if !format.IsDeployment {
			sources = append(sources, l.byFormat[format]...)
		}
	}
	return platform.ByName(sources)
}
