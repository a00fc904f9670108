package compose

import (
	"regexp"
	"slices"
	"strings"

	"github.com/berth-planner/berth/internal/platform"
	"github.com/berth-planner/berth/internal/yamlnode"
	"github.com/berth-planner/berth/model"
)

// rancherSections hold services in a version 2 file.
var rancherSections = []string{"services", "load_balancers", "containers", "external_services", "aliases"}

// unspacedLabel finds a scheduling label that runs into its value.
var unspacedLabel = regexp.MustCompile(`(?m)^[ \t]*(io\.rancher\.(?:scheduler\.affinity:\w+|scheduler\.global|sidekicks)):(\S.*)$`)

// document is one file, rendered and interpolated.
type document struct {
	source *platform.Source
	root   yamlnode.Node
	// lines gives the source's line for each rendered one; nil if nothing was rendered.
	lines    []int
	version1 bool
	services []*service
	volumes  *value
}

// service is a service as one file or all of them describe it.
type service struct {
	name    string
	section string // the top-level key that holds it; empty in a version 1 file
	body    *value
	// extended says that body includes what the file's `extends` brings.
	extended bool
	// editIn is the file in which to change a merged service: the last to give it
	// labels or deploy, else the first to name it.
	editIn *document
}

func (d *document) locate(at model.Position) model.Position {
	if at.Line > 0 && len(d.lines) > 0 {
		at.Line = d.lines[min(at.Line, len(d.lines))-1]
	}
	return at
}

// parse renders a Rancher file and gives its YAML, or nil.
func (r *reader) parse(source *platform.Source, stackName string) *document {
	d := &document{source: source}
	docs, syntax, text := source.Docs, source.Syntax, source.Text
	if r.dialect == rancher && isTemplate(text) {
		var ok bool
		if text, d.lines, ok = r.render(source, stackName); !ok {
			return nil
		}
		docs, syntax = yamlnode.Parse(source.Name, text)
	}
	if syntax != nil {
		r.explainSyntax(d, text, *syntax)
		return nil
	}
	if len(docs) > 0 {
		d.root = docs[0]
	}
	if len(docs) > 1 {
		r.Diags.Warnf(d.locate(docs[1].Pos()), "not-understood", "berth reads only the first YAML document of a Compose file; put this one in a file of its own")
	}
	if d.root.Exists() && !d.root.IsMap() {
		r.Diags.Errorf(d.locate(d.root.Pos()), "wrong-type", "a Compose file must be a map, not %s", d.root.Describe())
		return nil
	}
	return d
}

func (r *reader) explainSyntax(d *document, text string, syntax model.Diagnostic) {
	for _, match := range unspacedLabel.FindAllStringSubmatchIndex(text, 1) {
		at := model.Position{File: d.source.Name, Line: 1 + strings.Count(text[:match[0]], "\n")}
		r.missingSpace(d.locate(at), text[match[2]:match[3]], text[match[4]:match[5]])
		return
	}
	syntax.At = d.locate(syntax.At)
	r.Diags.Add(syntax)
}

func (r *reader) missingSpace(at model.Position, key, rest string) {
	r.Diags.Errorf(at, "missing-space", "YAML needs a space after the colon that ends a label's key; write %s: %s", key, rest)
}

func (r *reader) readDocument(source *platform.Source, stackName string) *document {
	d := r.parse(source, stackName)
	if d == nil {
		return nil
	}
	sections := rancherSections[:1]
	if r.dialect == rancher {
		sections = rancherSections
		if version := d.root.Get("version"); version.Text() != "2" {
			return r.readVersion1(d, version)
		}
	}
	for _, pair := range d.root.Pairs() {
		switch name := pair.Name(); {
		case slices.Contains(sections, name):
			section := r.convertPair(d, pair, 0)
			r.wantMap(section)
			for _, body := range section.entries() {
				r.addService(d, name, body)
			}
		case name == "volumes":
			d.volumes = r.convertPair(d, pair, 0)
		case r.dialect != rancher:
			r.checkTopKey(r.convertPair(d, pair, 0))
		}
	}
	return d
}

func (r *reader) readVersion1(d *document, version yamlnode.Node) *document {
	if services := d.root.Entry("services"); version.IsScalar() {
		r.Diags.Errorf(d.locate(version.Pos()), "dialect", "Rancher 1.6 cannot read version %s; write version: '2', or for Swarm replace the Rancher labels with deploy", version.Text())
		return nil
	} else if services.Key.Exists() && !services.Value.Has("image", "build", "scale") {
		r.Diags.Errorf(d.locate(services.Key.Pos()), "dialect", "Rancher 1.6 reads services only under version: '2'; add that line")
		return nil
	}
	d.version1 = true
	for _, pair := range d.root.Pairs() {
		if pair.Name() == ".catalog" || pair.Name() == "catalog" && pair.Value == catalogOf(d.root) {
			continue
		}
		body := r.convertPair(d, pair, 0)
		if dropped := body.get("mem_reservation"); dropped != nil {
			r.Diags.Warnf(dropped.keyAt, "ignored-key", "Rancher silently drops mem_reservation from a version 1 file, and so does berth; move to version: '2'")
			body = body.without("mem_reservation")
		}
		r.addService(d, "", body)
	}
	return d
}

var serviceName = regexp.MustCompile(`^[a-zA-Z0-9._-]+$`)

func (r *reader) addService(d *document, section string, body *value) {
	if !serviceName.MatchString(body.name) {
		r.Diags.Errorf(body.keyAt, "bad-name", "%q cannot name a service; use letters, digits, dots, dashes and underscores", body.name)
	} else if r.wantMap(body) {
		r.checkService(d, body)
		d.services = append(d.services, &service{name: body.name, section: section, body: body})
	}
}

// labelContext says where a value stands, as far as interpolation cares.
type labelContext int

const (
	inLabels labelContext = iota + 1
	inRule
)

func (r *reader) convertPair(d *document, pair yamlnode.Pair, within labelContext) *value {
	switch name := pair.Name(); {
	case name == "labels":
		within = inLabels
	case within == inLabels && hasPrefixFold(name, affinityPrefix):
		within = inRule
	}
	v := r.convert(d, pair.Value, within)
	v.name, v.key, v.keyAt = pair.Name(), pair.Key, d.locate(pair.Key.Pos())
	return v
}

func (r *reader) convert(d *document, n yamlnode.Node, within labelContext) *value {
	v := &value{node: n, at: d.locate(n.Pos())}
	pairs, repeats := n.PairsAndRepeats()
	for _, pair := range repeats {
		if at := d.locate(pair.Key.Pos()); r.dialect != rancher {
			r.Diags.Errorf(at, "duplicate-key", "the key %q stands twice in this map", pair.Name())
		} else if hasPrefixFold(pair.Name(), schedulerPrefix) {
			r.Diags.Warnf(at, "duplicate-key", "Rancher keeps only the last %s of a service; join the values with commas", pair.Name())
		}
	}
	for _, pair := range pairs {
		v.children = append(v.children, r.convertPair(d, pair, within))
	}
	for _, item := range n.Items() {
		v.children = append(v.children, r.convert(d, item, within))
	}
	isRule := within == inRule || within == inLabels && hasPrefixFold(n.Text(), affinityPrefix)
	v.text = r.interpolate(n.Text(), v.at, isRule && r.dialect == rancher)
	return v
}

func hasPrefixFold(text, prefix string) bool {
	return len(text) >= len(prefix) && strings.EqualFold(text[:len(prefix)], prefix)
}

// readQuestions takes the catalog's defaults, as the Rancher server does.
func (r *reader) readQuestions() {
	for _, source := range r.Sources {
		root := source.Root()
		if source.Syntax != nil && strings.Contains(source.Text, "catalog:") {
			// The questions of a template show only once it is rendered without their answers.
			if d := r.quietly().parse(source, ""); d != nil {
				root = d.root
			}
		}
		for _, question := range catalogOf(root).Get("questions").Items() {
			name := question.Get("variable").Text()
			r.vars.used[name] = true
			if answer := question.Get("default"); answer.IsScalar() || question.Get("required").Text() != "true" {
				r.vars.values[name] = answer.Text()
			}
		}
	}
}
