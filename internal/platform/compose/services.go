package compose

import (
	"path"
	"slices"
	"strings"

	"github.com/berth-planner/berth/internal/diag"
	"github.com/berth-planner/berth/internal/limit"
	"github.com/berth-planner/berth/internal/yamlnode"
	"github.com/berth-planner/berth/model"
)

// quietly gives a reader whose diagnostics go nowhere.
func (r *reader) quietly() *reader {
	quiet, in := *r, *r.Input
	in.Diags, quiet.Input = &diag.List{}, &in
	quiet.vars = &variables{values: r.vars.values, used: map[string]bool{}}
	return &quiet
}

// mergeServices resolves `extends` in each file, then merges the files in order.
func (r *reader) mergeServices(p *project, stackName string) {
	e := extender{reader: r, stackName: stackName, documents: map[string]*document{}, byName: map[*document]map[string]*service{}, parents: map[*document]bool{}}
	for _, d := range p.documents {
		e.documents[path.Clean(d.source.Name)] = d
	}
	for _, d := range p.documents {
		for _, s := range d.services {
			e.resolve(d, s, nil)
		}
	}
	// A folder brings in the files that others extend, which nobody deploys.
	p.documents = slices.DeleteFunc(p.documents, func(d *document) bool {
		if e.parents[d] {
			r.Diags.Warnf(model.Position{File: d.source.Name, Line: 1}, "unused-file", "another file extends this one, so its services are not planned by themselves")
		}
		return e.parents[d]
	})
	r.checkOrder(p.documents)
	merged := map[string]*service{}
	for _, d := range p.documents {
		p.volumes = merge(p.volumes, d.volumes)
		for _, s := range d.services {
			if base := merged[s.name]; base != nil {
				base.body = merge(base.body, r.effective(s.body))
				if s.body.get("labels").isSet() && r.dialect == rancher || s.body.get("deploy").isSet() {
					base.editIn = d
				}
			} else {
				merged[s.name] = &service{name: s.name, section: s.section, body: s.body, editIn: d}
				p.services = append(p.services, merged[s.name])
			}
		}
	}
}

// effective drops the one setting that docker stack's merge cannot override.
func (r *reader) effective(over *value) *value {
	if most := over.get("deploy", "placement", "max_replicas_per_node"); r.dialect == swarm && most.word() == "0" {
		r.Diags.Warnf(most.at, "ignored-key", "docker stack ignores a 0 here in an override file, and keeps the earlier limit")
		most.node, most.text = yamlnode.Node{}, ""
	}
	return over
}

func (r *reader) checkOrder(documents []*document) {
	for i := 1; i < len(documents); i++ {
		first, d := documents[0], documents[i]
		if base := strings.Replace(first.source.Name, ".override.", ".", 1); base == d.source.Name {
			r.Diags.Warnf(model.Position{File: first.source.Name, Line: 1}, "override-first",
				"this file comes before %s, so that one overrides it; name the two files in the other order", base)
		}
		was, _ := minorVersion(first.root.Get("version").Text())
		if is, _ := minorVersion(d.root.Get("version").Text()); r.dialect == swarm && is != was {
			r.Diags.Errorf(d.root.Pos(), "dialect", "docker stack needs every file to have one version, but this is 3.%d and %s is 3.%d", is, first.source.Name, was)
		}
	}
}

// extender follows `extends`, reading each file and resolving each service once.
type extender struct {
	*reader
	stackName string
	documents map[string]*document
	byName    map[*document]map[string]*service
	parents   map[*document]bool // extended from another file
	inherited int
}

func (e *extender) resolve(d *document, s *service, chain []*service) {
	extends := s.body.get("extends")
	if !extends.isSet() {
		return
	}
	s.body, s.extended = s.body.without("extends"), true
	from, parent := e.parent(d, extends)
	switch chain = append(chain, s); {
	case parent == nil:
	case slices.Contains(chain, parent):
		e.Diags.Errorf(extends.keyAt, "cycle", "%s extends %s, which leads back to %[1]s", s.name, parent.name)
	case len(chain) > limit.Nesting:
		e.Diags.Errorf(extends.keyAt, limit.Code, "extends goes more than %d levels deep", limit.Nesting)
	case e.inherited <= limit.AliasedValues:
		e.resolve(from, parent, chain)
		if e.inherited += parent.body.size(); e.inherited > limit.AliasedValues {
			e.Diags.Errorf(extends.keyAt, limit.Code, "extends brings in more than %d values", limit.AliasedValues)
		}
		if e.dialect == rancher && (parent.body.get("links") != nil || parent.body.get("volumes_from") != nil) {
			e.Diags.Errorf(extends.keyAt, "bad-value", "Rancher cannot extend %s, because it has links or volumes_from", parent.name)
		}
		body := *s.body
		body.children = mergeEntries(parent.body.entries(), s.body.children)
		s.body = &body
	}
}

func (e *extender) parent(d *document, extends *value) (*document, *service) {
	name := extends.word()
	if extends.isMap() {
		name = extends.get("service").word()
	}
	if file := extends.get("file"); file.word() != "" {
		own := d
		if d = e.open(d, file); d == nil {
			return nil, nil
		}
		e.parents[d] = e.parents[d] || d != own && !e.parents[own]
	}
	if e.byName[d] == nil {
		e.byName[d] = map[string]*service{}
		for _, s := range d.services {
			e.byName[d][s.name] = s
		}
	}
	parent := e.byName[d][name]
	if parent == nil {
		e.Diags.Errorf(extends.keyAt, "unknown-name", "%s has no service %q to extend%s", d.source.Name, name, e.Diags.Hint(name, namesOf(d.services)))
	}
	return d, parent
}

func (e *extender) open(from *document, file *value) *document {
	name := path.Clean(file.word())
	if !path.IsAbs(name) {
		name = path.Join(path.Dir(from.source.Name), name)
	}
	if _, tried := e.documents[name]; !tried {
		e.documents[name] = nil
		if source, err := e.Open(name); err != nil {
			e.Diags.Errorf(file.at, "missing-file", "cannot read %s: %v", name, err)
		} else {
			e.documents[name] = e.readDocument(source, e.stackName)
		}
	}
	return e.documents[name]
}

func namesOf(services []*service) []string {
	names := make([]string, len(services))
	for i, s := range services {
		names[i] = s.name
	}
	return names
}
