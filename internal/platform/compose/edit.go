package compose

import (
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/berth-planner/berth/internal/platform"
	"github.com/berth-planner/berth/internal/shell"
	"github.com/berth-planner/berth/internal/yamlnode"
)

// editedProject is a copy of a project's files to edit.
type editedProject struct {
	*project
	// files are the documents that are written.
	files []*document
	roots map[*document]yamlnode.Node
	// bodies are the services of each file, each safe to change.
	bodies map[*document]map[string]yamlnode.Node
}

func (w *writer) edit(p *project) *editedProject {
	d := &editedProject{project: p, files: p.documents, roots: map[*document]yamlnode.Node{}, bodies: map[*document]map[string]yamlnode.Node{}}
	if p.dialect == current {
		d.files = p.documents[:1]
	}
	for _, doc := range d.files {
		root := doc.withExtended()
		if p.dialect == current {
			root = w.flatten(p)
		}
		if root = w.respellAll(p, root, nil); p.dialect != rancher {
			w.checkStack(root)
			root = conform(root, stackFile)
		}
		d.roots[doc], d.bodies[doc] = root.Render().Clone(), map[string]yamlnode.Node{}
		if doc.version1 {
			d.bodies[doc] = d.roots[doc].EditEach()
			continue
		}
		for _, section := range rancherSections {
			if d.roots[doc].Get(section).IsMap() {
				maps.Copy(d.bodies[doc], d.section(doc, section).EditEach())
			}
		}
	}
	return d
}

// withExtended gives a file with each service that extends another written out whole,
// or it would inherit that one's pin.
func (d *document) withExtended() yamlnode.Tree {
	root := d.root
	for _, s := range d.services {
		if s.own.Exists() && d.version1 {
			root = root.With(s.body)
		} else if s.own.Exists() {
			root = root.With(root.Get(s.section).With(s.body))
		}
	}
	return root
}

func (d *editedProject) section(doc *document, name string) yamlnode.Node {
	if name == "" {
		return d.roots[doc]
	}
	return d.roots[doc].Edit(name)
}

// body gives a service in the file where a change overrides all others.
func (d *editedProject) body(s *service) yamlnode.Node {
	if d.dialect == current {
		return d.bodies[d.files[0]][s.name]
	}
	return d.bodies[s.editIn][s.name]
}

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
	for i, name := range outputNames(d.files) {
		doc := d.files[i]
		data, err := yamlnode.Encode(d.roots[doc])
		if err != nil {
			w.diags.Errorf(doc.root.Pos(), "bad-value", "cannot write this file back: %v", err)
		}
		w.checkDemands(d.project, data)
		text := header.String() + string(data)
		if w.onRancher && strings.Contains(text, "{{") {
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
		ordered = ordered && (i == 0 || compareInFolder(names[i-1], name) < 0 && !slices.Contains(baseNames, name))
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
