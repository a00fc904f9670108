package compose

import (
	"regexp"
	"slices"
	"strings"

	"github.com/berth-planner/berth/internal/platform"
	"github.com/berth-planner/berth/internal/yamlnode"
	"github.com/berth-planner/berth/model"
)

var (
	// rancherSections hold services in a version 2 file.
	rancherSections = []string{"services", "load_balancers", "containers", "external_services", "aliases"}
	// otherSections hold what services refer to.
	otherSections = []string{"volumes", "networks", "secrets", "configs"}
)

// unspacedLabel finds a scheduling label that runs into its value.
var unspacedLabel = regexp.MustCompile(`(?m)^[ \t]*(io\.rancher\.(?:scheduler\.affinity:\w+|scheduler\.global|sidekicks)):(\S.*)$`)

// scope is what a file is read with.
type scope struct {
	dir  string // where its relative paths start
	vars *variables
}

// document is one YAML document of a file, rendered.
type document struct {
	scope
	source   *platform.Source
	root     yamlnode.Tree // as written
	version1 bool
	// These are interpolated.
	services []*service
	sections yamlnode.Tree
	includes []yamlnode.Tree
}

// service is a service as one file or all of them describe it.
type service struct {
	name    string
	title   string // its name in rules, with its stack's where that tells it from another
	section string // the top-level key that holds it; empty in a version 1 file
	body    yamlnode.Tree
	// own is the body without what `extends` brings, if the file has that key.
	own yamlnode.Tree
	// editIn is the file in which to change a merged service: the last to give it
	// labels or deploy, else the first to name it.
	editIn *document
}

// parse renders a Rancher file and gives its documents, of which there is at least one, or nil.
func (r *reader) parse(source *platform.Source) (roots []yamlnode.Tree) {
	docs, syntax, text := source.Docs, source.Syntax, source.Text
	var lines []int
	if r.dialect == rancher && isTemplate(text) {
		var ok bool
		if text, lines, ok = r.render(source); !ok {
			return nil
		}
		docs, syntax = yamlnode.Parse(source.Name, text)
	}
	if syntax != nil {
		r.explainSyntax(text, lines, *syntax)
		return nil
	}
	for i, doc := range docs {
		root := yamlnode.Rendered(doc, lines)
		if i > 0 && r.dialect != current {
			r.Diags.Warnf(root.Pos(), "not-understood", "%s reads only the first YAML document of a file, and so does berth; put this one in a file of its own", r.dialect.program())
			break
		}
		if !root.IsMap() {
			r.Diags.Errorf(root.Pos(), "wrong-type", "a Compose file must be a map, not %s", doc.Describe())
			return nil
		}
		roots = append(roots, root)
	}
	if roots == nil {
		return []yamlnode.Tree{{Node: yamlnode.NewMap()}}
	}
	return roots
}

// explainSyntax reports a syntax error in rendered text, at the line that it came from.
func (r *reader) explainSyntax(text string, lines []int, syntax model.Diagnostic) {
	if match := unspacedLabel.FindStringSubmatchIndex(text); match != nil {
		at := model.Position{File: syntax.At.File, Line: 1 + strings.Count(text[:match[0]], "\n")}
		syntax = missingSpace(at, text[match[2]:match[3]], text[match[4]:match[5]])
	}
	if syntax.At.Line > 0 && len(lines) > 0 {
		syntax.At.Line = lines[min(syntax.At.Line, len(lines))-1]
	}
	r.Diags.Add(syntax)
}

func missingSpace(at model.Position, key, rest string) model.Diagnostic {
	return model.Diagnostic{Severity: model.Error, Code: "missing-space", At: at,
		Text: "YAML needs a space after the colon that ends a label's key; write " + key + ": " + rest}
}

// readFile gives nil if the file cannot be parsed.
func (r *reader) readFile(source *platform.Source, within scope) (documents []*document) {
	r.dirs[source.Name] = within.dir
	for _, root := range r.parse(source) {
		d := &document{scope: within, source: source, root: root, version1: r.dialect == rancher && root.Get("version").Text() != "2"}
		if d.version1 && !r.readVersion1(d) {
			return nil
		} else if !d.version1 {
			r.readSections(d)
		}
		documents = append(documents, d)
	}
	return documents
}

func (r *reader) readSections(d *document) {
	var sections []yamlnode.Tree
	for _, entry := range d.root.Entries() {
		switch name := entry.Name(); {
		case name == "services" || r.dialect == rancher && slices.Contains(rancherSections, name):
			section := r.interpolateEntry(d, entry)
			if !isReset(section) {
				r.checkShape(d, section, yamlnode.MapOf(nil))
			}
			for _, body := range section.Entries() {
				r.addService(d, name, body)
			}
		case slices.Contains(otherSections, name):
			sections = append(sections, r.interpolateEntry(d, entry))
		case name == "include" && r.dialect == current:
			includes := withoutResets(r.interpolateEntry(d, entry))
			r.checkShape(d, includes, includeShape)
			d.includes = includes.Items()
		case r.dialect != rancher:
			r.checkTopKey(r.interpolateEntry(d, entry))
		}
	}
	d.sections = yamlnode.Tree{}.WithEntries(sections)
}

func (r *reader) readVersion1(d *document) bool {
	if version, services := d.root.Get("version"), d.root.Get("services"); version.IsScalar() {
		r.Diags.Errorf(version.Pos(), "dialect", "Rancher 1.6 cannot read version %s; write version: '2', or for Swarm replace the Rancher labels with deploy", version.Text())
		return false
	} else if services.Exists() && !services.Node.Has("image", "build", "scale") {
		r.Diags.Errorf(services.KeyPos(), "dialect", "Rancher 1.6 reads services only under version: '2'; add that line")
		return false
	}
	for _, entry := range d.root.Entries() {
		if entry.Name() == ".catalog" || entry.Name() == "catalog" && entry.Node == catalogOf(d.root.Node) {
			continue
		}
		body := r.interpolateEntry(d, entry)
		if dropped := body.Get("mem_reservation"); dropped.Exists() {
			r.Diags.Warnf(dropped.KeyPos(), "ignored-key", "Rancher silently drops mem_reservation from a version 1 file, and so does berth; move to version: '2'")
			body = body.Without("mem_reservation")
		}
		r.addService(d, "", body)
	}
	return true
}

var serviceName = regexp.MustCompile(`^[a-zA-Z0-9._-]+$`)

func (r *reader) addService(d *document, section string, body yamlnode.Tree) {
	if !serviceName.MatchString(body.Name()) {
		r.Diags.Errorf(body.KeyPos(), "bad-name", "%q cannot name a service; use letters, digits, dots, dashes and underscores", body.Name())
	} else if stated := withoutResets(body); r.checkShape(d, stated, yamlnode.MapOf(nil)) {
		r.checkService(d, stated)
		d.services = append(d.services, &service{name: body.Name(), title: r.qualifier + body.Name(), section: section, body: body, editIn: d})
	}
}

// interpolateEntry expands the variables under a top-level key.
func (r *reader) interpolateEntry(d *document, entry yamlnode.Tree) yamlnode.Tree {
	r.checkRepeats(entry)
	return entry.Interpolate(func(path []string, scalar yamlnode.Tree) string {
		labels := slices.Index(path, "labels")
		isRule := labels >= 0 && (hasPrefixFold(scalar.Text(), affinityPrefix) || hasPrefixFold(path[len(path)-1], affinityPrefix))
		return r.interpolate(scalar, d.vars, isRule && r.dialect == rancher)
	})
}

func (r *reader) checkRepeats(t yamlnode.Tree) {
	for _, entry := range t.Repeats() {
		if r.dialect != rancher {
			r.Diags.Errorf(entry.KeyPos(), "duplicate-key", "the key %q stands twice in this map", entry.Name())
		} else if hasPrefixFold(entry.Name(), schedulerPrefix) {
			r.Diags.Warnf(entry.KeyPos(), "duplicate-key", "Rancher keeps only the last %s of a service; join the values with commas", entry.Name())
		}
	}
	for _, child := range t.Children() {
		r.checkRepeats(child)
	}
}

func hasPrefixFold(text, prefix string) bool {
	return len(text) >= len(prefix) && strings.EqualFold(text[:len(prefix)], prefix)
}

// readQuestions takes the catalog's defaults, as the Rancher server does.
func (r *reader) readQuestions() {
	for _, source := range r.sources {
		root := source.Root()
		if source.Syntax != nil && strings.Contains(source.Text, "catalog:") {
			// The questions of a template show only once it is rendered without their answers.
			quiet := *r
			quiet.Input = quietly(r.Input)
			if roots := quiet.parse(source); roots != nil {
				root = roots[0].Node
			}
		}
		for _, question := range catalogOf(root).Get("questions").Items() {
			name := question.Get("variable").Text()
			r.used[name] = true
			if answer := question.Get("default"); answer.IsScalar() || question.Get("required").Text() != "true" {
				r.vars.values[name] = answer.Text()
			}
		}
	}
}
