package compose

import (
	"path"
	"slices"

	"github.com/berth-planner/berth/internal/limit"
	"github.com/berth-planner/berth/internal/yamlnode"
)

// extendable is a document with its services by name.
type extendable struct {
	*document
	byName map[string]*service
}

func newExtendable(d *document) *extendable {
	e := &extendable{d, make(map[string]*service, len(d.services))}
	for _, s := range d.services {
		e.byName[s.name] = s
	}
	return e
}

// extend gives a service what its `extends` brings. The chain is of the services that led to it.
func (m *merger) extend(d *extendable, s *service, chain []*service) {
	extends := s.body.Get("extends")
	if extends.IsNull() || isReset(extends) {
		return
	}
	m.bears(extends)
	s.own = s.body.Without("extends")
	s.body = s.own
	from, parent := m.parent(d, extends)
	switch chain = append(chain, s); {
	case parent == nil:
	case slices.ContainsFunc(chain, func(other *service) bool { return other.body.Key == parent.body.Key }):
		m.Diags.Errorf(extends.KeyPos(), "cycle", "%s extends %s, which leads back to %[1]s", s.name, parent.name)
	case len(chain) > limit.Nesting:
		m.Diags.Errorf(extends.KeyPos(), limit.Code, "extends goes more than %d levels deep", limit.Nesting)
	case m.brought <= limit.AliasedValues:
		m.extend(from, parent, chain)
		m.bring(parent.body.Size(), extends.KeyPos())
		if m.dialect == rancher && (parent.body.Get("links").Exists() || parent.body.Get("volumes_from").Exists()) {
			m.Diags.Errorf(extends.KeyPos(), "bad-value", "Rancher cannot extend %s, because it has links or volumes_from", parent.name)
		}
		s.body = s.own.WithEntries(overlay(withoutResets(parent.body), yamlnode.Tree{}.WithEntries(s.own.Entries())).Entries())
	}
}

func (m *merger) parent(d *extendable, extends yamlnode.Tree) (*extendable, *service) {
	name := extends.Word()
	if extends.IsMap() {
		name = extends.Get("service").Word()
	}
	if file := extends.Get("file"); file.Word() != "" {
		if d = m.openExtended(d, file); d == nil {
			return nil, nil
		}
	}
	parent := d.byName[name]
	if parent == nil {
		m.Diags.Errorf(extends.KeyPos(), "unknown-name", "%s has no service %q to extend%s", d.source.Name, name, m.Diags.Hint(name, namesOf(d.services)))
	}
	return d, parent
}

// openExtended reads a file once, and gives nil if it cannot.
func (m *merger) openExtended(from *extendable, file yamlnode.Tree) *extendable {
	name, own := resolve(from.dir, file.Word()), path.Clean(from.source.Name)
	if name == own {
		return from
	}
	// The project's first file stays its base, though an override extends it.
	isBase := name == path.Clean(m.sources[0].Name) && slices.Contains(baseNames, path.Base(name))
	m.extended[name] = m.extended[name] || !m.extended[own] && !isBase
	key := fileInScope{name, scope{path.Dir(name), from.vars}}
	if _, tried := m.extendable[key]; !tried {
		m.extendable[key] = nil
		if source, err := m.Open(name); err != nil {
			m.Diags.Errorf(file.Pos(), "missing-file", "cannot read %s: %v", name, err)
		} else if documents := m.readFile(source, key.scope); documents != nil {
			m.extendable[key] = newExtendable(documents[0])
		}
	}
	return m.extendable[key]
}
