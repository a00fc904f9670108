package load

import (
	"errors"
	"slices"
	"strings"

	"github.com/berth-planner/berth/internal/diag"
	"github.com/berth-planner/berth/internal/limit"
	"github.com/berth-planner/berth/internal/native"
	"github.com/berth-planner/berth/internal/phrase"
	"github.com/berth-planner/berth/internal/platform"
	"github.com/berth-planner/berth/internal/yamlnode"
	"github.com/berth-planner/berth/model"
)

// classify groups the inputs by format, and reports those that are of no use.
func (l *loader) classify(entries []entry) {
	evident := map[*platform.Platform]bool{}
	for _, e := range entries {
		if e.format != nil && e.format.IsDeployment && (e.isNamed || !e.isDoubtful()) {
			evident[PlatformOf(e.format)] = true
		}
	}
	for _, e := range entries {
		switch {
		case e.format == planFormat:
			l.strayPlan(e)
			continue
		case !e.isNamed && !e.resemblesInput() && (e.format == nil || !evident[PlatformOf(e.format)]):
			l.leftOut[e.source.Name] = foreign
			continue
		case e.err != nil:
			l.unreadable(e.file)
		case e.format != nil:
			l.byFormat[e.format] = append(l.byFormat[e.format], e.source)
			l.addDeploymentFile(e)
		case e.source.Syntax != nil:
			l.diags.Add(*e.source.Syntax)
		case isEmpty(e.source):
			if e.source.Root().IsList() || strings.TrimSpace(e.source.Text) == "" {
				l.diags.Warnf(model.Position{File: e.source.Name, Line: 1}, "empty-file", "this file is empty; did the command that wrote it fail?")
			}
			l.markUsed(e.file)
			continue
		default:
			l.unrecognised(e.source)
		}
		l.incomplete = l.incomplete || e.format == nil
		l.markUsed(e.file)
	}
}

func isEmpty(source *platform.Source) bool {
	root := source.Root()
	return source.Syntax == nil && len(root.Pairs())+len(root.Items()) == 0 && !root.IsScalar()
}

func (l *loader) unreadable(f *file) {
	at := model.Position{File: f.source.Name}
	switch {
	case errors.Is(f.err, platform.ErrTooLarge):
		l.diags.Errorf(at, limit.Code, "this file is larger than the limit of %d MiB", limit.FileBytes>>20)
	case errors.Is(f.err, errFolder):
		extensions := Extensions()
		l.diags.Errorf(at, "unreadable", "this is a folder, with no %s file that berth can read directly in it", phrase.Either(extensions, len(extensions)))
	default:
		l.diags.Errorf(at, "unreadable", "cannot read this file: %v", f.err)
	}
}

// strayPlan reports a plan among the inputs, unless a flag names it too.
func (l *loader) strayPlan(e entry) {
	switch name := e.source.Name; {
	case name == cleanName(l.Previous) || name == cleanName(l.Plan):
	case e.isNamed && native.IsPlanSheet(e.source):
		l.diags.Errorf(model.Position{File: name, Line: 1}, "unused-file", "this is a plan as CSV, which berth cannot read back; --previous and --plan take one from -o json")
	case e.isNamed:
		l.diags.Errorf(e.source.Root().Pos(), "unused-file", "this is a plan, which berth reads only after --previous or --plan")
	default:
		l.leftOut[name] = strayPlan
	}
}

// unrecognised reports a file of no known format.
func (l *loader) unrecognised(source *platform.Source) {
	if cause := platform.DiagnoseClientOutput(source.Name, source.Text); cause != nil {
		l.diags.Add(*cause)
	} else if key, meant := misspeltKey(source); meant != "" {
		l.diags.Errorf(key.Pos(), "unknown-key", "no file that berth reads has the key %q at its top; did you mean %q?", key.Text(), meant)
	} else {
		l.diags.Errorf(source.Root().Pos(), "unrecognised",
			"this is not a deployment, an inventory or a rule file that berth knows; a native file is a map with the keys hosts, applications or rules")
	}
}

// misspeltKey finds a key at the top of an unrecognised file that, once mended,
// makes it an input.
func misspeltKey(source *platform.Source) (key yamlnode.Node, meant string) {
	const mostKeysTried = 50
	pairs := source.Root().Pairs()
	for i, pair := range pairs[:min(len(pairs), mostKeysTried)] {
		if meant := new(diag.List).Nearest(pair.Name(), topKeys()); meant != "" && meant != pair.Name() {
			mended := slices.Clone(pairs)
			mended[i].Key = pair.Key.WithText(meant)
			f := file{source: &platform.Source{Name: source.Name, Text: source.Text, Docs: []yamlnode.Node{source.Root().WithPairs(mended)}}}
			if f.format = Recognise(f.source); f.format != nil && !f.isDoubtful() {
				return pair.Key, meant
			}
		}
	}
	return yamlnode.Node{}, ""
}

// blameMisspeltSections makes one mistake of a misspelt key at the top of a file.
// The names that its section would have declared are then not reported as unknown.
func (l *loader) blameMisspeltSections(entries []entry) {
	if !slices.ContainsFunc(l.diags.Items, func(d model.Diagnostic) bool { return d.Code == "unknown-key" }) {
		return
	}
	misspelt := map[model.Position]bool{}
	for _, e := range entries {
		if e.format == nil {
			continue
		}
		for _, doc := range e.source.Docs {
			for _, pair := range doc.Pairs() {
				if meant := l.diags.Nearest(pair.Name(), e.format.TopKeys); meant != "" && !doc.Has(meant) {
					misspelt[pair.Key.Pos()] = true
				}
			}
		}
	}
	isCause := func(d model.Diagnostic) bool { return d.Code == "unknown-key" && misspelt[d.At] }
	isEffect := func(d model.Diagnostic) bool { return d.Code == "unknown-name" }
	hasEffects := slices.ContainsFunc(l.diags.Items, isEffect)
	blamed := false
	for i, item := range l.diags.Items {
		// A key that the platform ignores is a mistake all the same once names go missing.
		if isCause(item) && (item.Severity == model.Error || hasEffects) {
			l.diags.Items[i].Severity, blamed = model.Error, true
		}
	}
	if blamed {
		l.diags.Items, l.incomplete = slices.DeleteFunc(l.diags.Items, isEffect), true
	}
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
			for _, source := range found {
				l.leftOut[source.Name] = notChosen
				delete(l.used, source.Name)
			}
			found = l.platform.ChooseInFolder(found, e.folder.unread, in)
			for _, source := range found {
				l.used[source.Name] = true
			}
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
