package compose

import (
	"path"
	"slices"
	"strings"

	"github.com/berth-planner/berth/internal/diag"
	"github.com/berth-planner/berth/internal/limit"
	"github.com/berth-planner/berth/internal/phrase"
	"github.com/berth-planner/berth/internal/yamlnode"
	"github.com/berth-planner/berth/model"
)

// merger puts a project's files together, with those that they include and extend.
type merger struct {
	*reader
	extendable map[fileInScope]*extendable
	imports    map[fileInScope]*merged
	// extended and included are the files that another brings in.
	extended, included map[string]bool
	brought            int // values, against limit.AliasedValues
}

// fileInScope is one reading of a file, or of several joined by a null.
type fileInScope struct {
	name string
	scope
}

// merged is the services and other sections of some files.
type merged struct {
	services []*service
	sections yamlnode.Tree
}

// mergeFiles merges the project's files in order. It reports false if one cannot be parsed.
func (r *reader) mergeFiles() (ok bool) {
	m := &merger{reader: r, extendable: map[fileInScope]*extendable{}, imports: map[fileInScope]*merged{}, extended: map[string]bool{}, included: map[string]bool{}}
	// A folder brings in the files that others include, and those are read where they are
	// included, perhaps with other variables. So what a file draws alone is kept aside.
	all := r.Diags
	documents, drawn := make([][]*document, len(r.sources)), make([]diag.List, len(r.sources))
	for i, source := range r.sources {
		if name := path.Clean(source.Name); !m.included[name] {
			r.Diags = &drawn[i]
			within := scope{r.dir(), r.vars}
			if r.dialect == rancher {
				within.dir = path.Dir(name)
			}
			documents[i] = m.resolveFile(r.readFile(source, within), []string{name})
		}
	}
	r.Diags, ok = all, true
	for i, source := range r.sources {
		switch name := path.Clean(source.Name); {
		case m.included[name]:
		case m.extended[name]:
			r.Diags.Warnf(model.Position{File: source.Name, Line: 1}, "unused-file", "another file extends this one, so its services are not planned by themselves")
		default:
			r.Diags.Add(drawn[i].Items...)
			r.documents, ok = append(r.documents, documents[i]...), ok && documents[i] != nil
		}
	}
	if !ok || r.documents == nil {
		// Files that bring each other in leave none, and a message about the circle.
		r.Diags.Add(drawn[0].Items...)
		return false
	}
	r.checkOrder()
	whole := m.mergeDocuments(r.documents)
	r.services, r.sections = whole.services, whole.sections
	return true
}

// resolveFile gives each document what it extends and includes. The chain is of the files that led to it.
func (m *merger) resolveFile(documents []*document, chain []string) []*document {
	for _, d := range documents {
		own := newExtendable(d)
		for _, s := range d.services {
			m.extend(own, s, nil)
		}
		m.include(d, chain)
	}
	return documents
}

func (m *merger) mergeDocuments(documents []*document) *merged {
	whole, byName := &merged{}, map[string]*service{}
	for _, d := range documents {
		whole.sections = overlay(whole.sections, d.sections)
		if tag := d.root.Get("services").Node.Tag(); tag == "!reset" || tag == "!override" {
			whole.services = nil
			clear(byName)
		}
		for _, s := range d.services {
			base := byName[s.name]
			if base == nil {
				base = &service{name: s.name, title: s.title, section: s.section, editIn: s.editIn}
				byName[s.name], whole.services = base, append(whole.services, base)
				base.body = withoutResets(s.body)
				continue
			}
			base.body = overlay(overlay(base.body, onlyResets(s.own)), m.effective(s.body))
			if !s.body.Get("labels").IsNull() && m.dialect == rancher || !s.body.Get("deploy").IsNull() {
				base.editIn = s.editIn
			}
		}
	}
	whole.services = slices.DeleteFunc(whole.services, func(s *service) bool { return !s.body.Exists() })
	return whole
}

// effective drops the one setting that docker stack's merge cannot override.
func (r *reader) effective(over yamlnode.Tree) yamlnode.Tree {
	deploy, placement := over.Get("deploy"), over.Get("deploy", "placement")
	most := placement.Get("max_replicas_per_node")
	if r.dialect != swarm || most.Word() != "0" {
		return over
	}
	r.Diags.Warnf(most.Pos(), "ignored-key", "docker stack ignores a 0 here in an override file, and keeps the earlier limit")
	return over.With(deploy.With(placement.Without(most.Name())))
}

func (r *reader) checkOrder() {
	first := r.documents[0]
	var variants []string
	for _, d := range r.documents[1:] {
		if base := strings.Replace(first.source.Name, ".override.", ".", 1); base == d.source.Name && d.source != first.source {
			r.Diags.Warnf(model.Position{File: first.source.Name, Line: 1}, "override-first",
				"this file comes before %s, so that one overrides it; name the two files in the other order", base)
		}
		was, _ := minorVersion(first.root.Get("version").Text())
		if is, _ := minorVersion(d.root.Get("version").Text()); r.dialect == swarm && is != was {
			r.Diags.Errorf(d.root.Pos(), "dialect", "docker stack needs every file to have one version, but this is 3.%d and %s is 3.%d%s", is, first.source.Name, was, r.orElse())
		}
		if d.source != first.source && slices.Contains(r.Folders, path.Dir(d.source.Name)) && !slices.Contains(overrideNames, path.Base(d.source.Name)) {
			variants = append(variants, d.source.Name)
		}
	}

	if variants != nil && r.dialect != rancher && slices.Contains(baseNames, path.Base(first.source.Name)) && listedInDotenv(r.sources, quietly(r.Input)) == nil {
		r.Diags.Warnf(model.Position{File: variants[0], Line: 1}, "merged-files", "berth lays %s over %s, which Docker does only when told to; name the files that you deploy, one by one",
			phrase.List(slices.Compact(variants), 5), first.source.Name)
	}
}

// bring counts the values that include or extends adds, and reports whether that is within the limit.
func (m *merger) bring(values int, at model.Position) bool {
	if m.brought > limit.AliasedValues {
		return false
	}
	if m.brought += values; m.brought > limit.AliasedValues {
		m.Diags.Errorf(at, limit.Code, "include and extends bring in more than %d values", limit.AliasedValues)
	}
	return m.brought <= limit.AliasedValues
}

func namesOf(services []*service) []string {
	names := make([]string, len(services))
	for i, s := range services {
		names[i] = s.name
	}
	return names
}
