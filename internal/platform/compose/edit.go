package compose

import (
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/berth-planner/berth/internal/platform"
	"github.com/berth-planner/berth/internal/shell"
	"github.com/berth-planner/berth/internal/yamlnode"
)

// editedProject is a copy of a project's files to edit. Variables stay as they were
// written, so that no value of --set ends up in a file unless a pin extends it.
type editedProject struct {
	*project
	roots map[*document]yamlnode.Node
	// bodies are the services of each file, each safe to change.
	bodies map[*document]map[string]yamlnode.Node
}

func newEditedProject(p *project) *editedProject {
	d := &editedProject{project: p, roots: map[*document]yamlnode.Node{}, bodies: map[*document]map[string]yamlnode.Node{}}
	for _, doc := range p.documents {
		root := doc.root.Clone()
		if !root.Exists() {
			root = yamlnode.NewMap()
		}
		d.roots[doc], d.bodies[doc] = root, map[string]yamlnode.Node{}
		for _, s := range doc.services {
			// A service that extends another is written out whole, or it would inherit that one's pin.
			if s.extended {
				d.section(doc, s.section).Set(s.name, s.body.written())
			}
		}
		sections := map[string]map[string]yamlnode.Node{}
		for _, s := range doc.services {
			if sections[s.section] == nil {
				sections[s.section] = d.section(doc, s.section).EditEach()
			}
			d.bodies[doc][s.name] = sections[s.section][s.name]
		}
	}
	return d
}

func (d *editedProject) section(doc *document, name string) yamlnode.Node {
	if name == "" {
		return d.roots[doc]
	}
	return d.roots[doc].Edit(name)
}

func (d *editedProject) body(s *service) yamlnode.Node { return d.bodies[s.editIn][s.name] }

// written gives a merged value as YAML of its own, before interpolation.
func (v *value) written() yamlnode.Node {
	switch {
	case v.isMap():
		var pairs []yamlnode.Pair
		for _, entry := range v.children {
			if entry.node.Exists() {
				pairs = append(pairs, yamlnode.Pair{Key: entry.key.Clone(), Value: entry.written()})
			}
		}
		return v.node.WithPairs(pairs)
	case v.isList():
		items := make([]yamlnode.Node, len(v.children))
		for i, item := range v.children {
			items[i] = item.written()
		}
		return v.node.WithItems(items)
	}
	return v.node.Clone()
}

// literal protects text from interpolation.
func literal(text string) string { return strings.ReplaceAll(text, "$", "$$") }

// setLabel gives a Rancher service a label in its editIn file, which overrides the
// others, and spells it the same in any file that had it.
func (d *editedProject) setLabel(s *service, key, text string) {
	text = literal(text)
	for _, doc := range d.documents {
		body := d.bodies[doc][s.name]
		labels := body.Get("labels")
		isOurs := func(item yamlnode.Node) bool { return item.Text() == key || strings.HasPrefix(item.Text(), key+"=") }
		items := labels.Items()
		switch at := slices.IndexFunc(items, isOurs); {
		case at >= 0:
			for i, item := range items {
				if isOurs(item) {
					items[i] = item.WithText(key + "=" + text)
				}
			}
			body.Set("labels", labels.WithItems(items))
		case doc == s.editIn && labels.IsList():
			body.Edit("labels").Append(yamlnode.String(key + "=" + text))
		case doc == s.editIn || labels.Get(key).Exists():
			body.Edit("labels").Set(key, yamlnode.String(text))
		}
	}
}

// encode writes the edited files into a folder, templates as they were rendered.
func (w *writer) encode(d *editedProject, folder string, notes ...string) []platform.File {
	var files []platform.File
	var header strings.Builder
	for _, note := range notes {
		header.WriteString(shell.Comment(note) + "\n")
	}
	for i, name := range outputNames(d.documents) {
		doc := d.documents[i]
		data, err := yamlnode.Encode(d.roots[doc])
		if err != nil {
			w.diags.Errorf(doc.root.Pos(), "bad-value", "cannot write this file back: %v", err)
		}
		text := header.String() + string(data)
		if w.dialect == rancher && strings.Contains(text, "{{") {
			text = "# notemplating\n" + text
		}
		files = append(files, platform.File{Name: folder + "/" + name, Data: []byte(text)})
	}
	return files
}

// outputNames keeps the files' own names, unless two would be equal or a listing
// of the folder would put them out of order.
func outputNames(documents []*document) []string {
	names := make([]string, len(documents))
	ordered := true
	for i, doc := range documents {
		name := strings.TrimLeft(path.Base(doc.source.Name), ".")
		if hasTemplateName(doc.source) {
			name = strings.TrimSuffix(name, path.Ext(name))
		}
		if name == "-" || name == "" {
			name = "docker-compose"
		}
		if !slices.Contains([]string{".yml", ".yaml"}, strings.ToLower(path.Ext(name))) {
			name += ".yml"
		}
		names[i] = name
		ordered = ordered && (i == 0 || names[i-1] < name)
	}
	// Rancher's two files go by their names, whichever came first.
	if ordered || slices.Equal(names, []string{"rancher-compose.yml", "docker-compose.yml"}) {
		return names
	}
	for i := range names {
		number := strconv.Itoa(i + 1)
		names[i] = strings.Repeat("0", len(strconv.Itoa(len(names)))-len(number)) + number + "-" + names[i]
	}
	return names
}
