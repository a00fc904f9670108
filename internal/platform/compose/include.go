package compose

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/berth-planner/berth/internal/limit"
	"github.com/berth-planner/berth/internal/platform"
	"github.com/berth-planner/berth/internal/yamlnode"
)

// includeCost is what reading one more file counts for, in values, however small it is.
const includeCost = 200

var (
	textOrList   = &yamlnode.Shape{Want: "text or a list", Fits: func(t yamlnode.Tree) bool { return !t.IsMap() }, Each: yamlnode.AnyText}
	includeShape = yamlnode.ListOf(&yamlnode.Shape{Want: "a path or a map", Fits: func(t yamlnode.Tree) bool { return !t.IsList() },
		Fields: yamlnode.Fields{"path": textOrList, "project_directory": yamlnode.AnyText, "env_file": textOrList}})

	remote = regexp.MustCompile(`^(?:[a-z][a-z+]+://|git@)`)
)

// include adds to a document the services and sections of the projects that it includes.
// Where two have one name, the document's own overrides, and then the earlier.
func (m *merger) include(d *document, chain []string) {
	if d.includes == nil {
		return
	}
	index := map[string]int{}
	for i, s := range d.services {
		index[s.name] = i
	}
	for _, item := range d.includes {
		m.bears(item)
		imported := m.importProject(d, item, chain)
		if imported == nil || !m.bring(len(imported.services), item.Pos()) {
			continue
		}
		d.sections = overlay(imported.sections, d.sections)
		for _, s := range imported.services {
			switch at, known := index[s.name]; {
			case !known:
				index[s.name], d.services = len(d.services), append(d.services, s)
			case isReset(d.services[at].body):
				d.services[at] = s // Compose drops the reset before it looks at the included files
			case d.services[at].body.Key != s.body.Key: // or else it came by two ways
				both := *d.services[at]
				both.body = overlay(s.body, both.body)
				d.services[at] = &both
			}
		}
	}
}

// importProject reads what one item of include names, as a project of its own. It gives nil if it cannot.
func (m *merger) importProject(d *document, item yamlnode.Tree, chain []string) *merged {
	paths := oneOrMore(item)
	if item.IsMap() {
		paths = oneOrMore(item.Get("path"))
	}
	if len(paths) == 0 {
		m.Diags.Errorf(item.Pos(), "bad-value", "an item of include needs a path")
		return nil
	}
	sources := m.openAll(d, paths)
	if sources == nil {
		return nil
	}
	var names []string
	for _, source := range sources {
		names = append(names, path.Clean(source.Name))
	}
	if at := slices.IndexFunc(chain, func(name string) bool { return slices.Contains(names, name) }); at >= 0 {
		m.Diags.Errorf(item.Pos(), "cycle", "these files include each other in a circle: %s, then %s again", strings.Join(chain[at:], ", then "), chain[at])
		return nil
	}
	if len(chain) > limit.Nesting {
		m.Diags.Errorf(item.Pos(), limit.Code, "include goes more than %d levels deep", limit.Nesting)
		return nil
	}
	key := fileInScope{strings.Join(names, "\x00"), m.includedScope(d, item, names[0])}
	if _, tried := m.imports[key]; !tried {
		var documents []*document
		for i, source := range sources {
			m.included[names[i]] = true
			if !m.bring(includeCost+(yamlnode.Tree{Node: source.Root()}).Size(), item.Pos()) {
				return nil
			}
			documents = append(documents, m.resolveFile(m.readFile(source, key.scope), append(slices.Clip(chain), names[i]))...)
		}
		m.imports[key] = m.mergeDocuments(documents)
	}
	return m.imports[key]
}

// includedScope gives an included project its own folder and its own .env.
func (m *merger) includedScope(d *document, item yamlnode.Tree, first string) scope {
	within := scope{path.Dir(first), d.vars}
	if dir := item.Get("project_directory").Word(); dir != "" {
		within.dir = resolve(d.dir, dir)
	}
	stated := oneOrMore(item.Get("env_file"))
	var files []string
	for _, file := range stated {
		if file.Word() != "/dev/null" {
			files = append(files, resolve(d.dir, file.Word()))
		}
	}
	if own := resolve(within.dir, dotenvName); len(stated) == 0 && exists(m.Input, own) {
		files = []string{own}
	}
	within.vars = withDotenv(m.Input, d.vars, m.used, files...)
	return within
}

// openAll gives nil unless it can read every one of some files.
func (m *merger) openAll(d *document, files []yamlnode.Tree) (sources []*platform.Source) {
	for _, file := range files {
		if remote.MatchString(file.Word()) {
			m.Diags.Errorf(file.Pos(), "missing-file", "berth never uses the network; save %s as a file and include that", file.Word())
			return nil
		}
		name := resolve(d.dir, file.Word())
		source, err := m.Open(name)
		if err != nil {
			m.Diags.Errorf(file.Pos(), "missing-file", "cannot read %s: %v", name, err)
			return nil
		}
		sources = append(sources, source)
	}
	return sources
}
