package rewrite

import (
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/berth-planner/berth/internal/limit"
	"github.com/berth-planner/berth/internal/phrase"
	"github.com/berth-planner/berth/internal/platform"
	"github.com/berth-planner/berth/internal/platform/heat/hot"
	"github.com/berth-planner/berth/internal/yamlnode"
	"github.com/berth-planner/berth/model"
)

// document is a file of the output.
type document struct {
	source *platform.Source
	name   string // below the output folder
	// references are the scalars that name other documents.
	references map[yamlnode.Node]*document
	isData     bool // read by get_file, and copied as it is
}

// fileSet is everything that the client loads with a template, whether or not
// this stack uses it, so that the output folder can be deployed alone.
type fileSet struct {
	*workspace
	documents []*document
	byName    map[string]*document
	// pinned makes a missing file an error. Mending alone needs only the templates.
	pinned bool
}

func (w *workspace) files(pinned bool) []platform.File {
	b := &fileSet{workspace: w, pinned: pinned, byName: map[string]*document{}}
	b.add(w.config.Root, false)
	for _, source := range w.config.Environments {
		b.add(source, false)
	}
	for _, template := range w.tree.Templates {
		b.add(template.Source, false)
	}
	for i := 0; i < len(b.documents); i++ {
		b.follow(b.documents[i])
	}
	b.name()
	var files []platform.File
	for _, d := range b.documents {
		files = append(files, platform.File{Name: d.name, Data: []byte(b.text(d))})
	}
	return files
}

func (b *fileSet) add(source *platform.Source, isData bool) *document {
	name := path.Clean(source.Name)
	if b.byName[name] == nil {
		b.byName[name] = &document{source: source, isData: isData, references: map[yamlnode.Node]*document{}}
		b.documents = append(b.documents, b.byName[name])
	}
	return b.byName[name]
}

func baseURL(source *platform.Source) string {
	return source.Root().Get("resource_registry", "base_url").Text()
}

// follow adds the files that a document names.
func (b *fileSet) follow(d *document) {
	if d.isData {
		return
	}
	var missing []string
	hot.Scalars(d.source.Root(), "", func(key string, scalar yamlnode.Node) {
		switch reference := scalar.Text(); {
		case key == "get_file" && !hot.IsURL(reference) && !path.IsAbs(reference):
			if source := b.data(hot.Resolve(d.source.Name, reference)); source == nil {
				missing = append(missing, reference)
			} else {
				d.references[scalar] = b.add(source, true)
			}
		case key != "get_file" && hot.IsTemplateName(reference):
			source, err := b.open(hot.Resolve(d.source.Name, hot.WithBase(baseURL(d.source), reference)))
			if err == nil && (strings.Contains(source.Text, hot.VersionKey) || hot.IsCloudFormation(source.Root())) {
				if parsed := b.config.Files.Parsed(source); parsed != nil {
					source = parsed
				}
				d.references[scalar] = b.add(source, false)
			}
		}
	})
	if missing != nil {

		report := b.diags.Warnf
		if b.pinned {
			report = b.diags.Errorf
		}
		report(model.Position{File: d.source.Name}, "missing-file", "get_file names %s, which berth cannot read, and Heat's client refuses a template without its files; add what is missing",
			phrase.List(slices.Compact(slices.Sorted(slices.Values(missing))), mostNamed))
	}
}

// data gives a file that get_file reads, byte for byte: Heat replaces a server
// whose user_data changes, if only in its line ends. It is nil if unreadable.
func (b *fileSet) data(name string) *platform.Source {
	source, err := b.open(name)
	if err == nil && strings.Contains(source.Text, hot.VersionKey) {
		return source // a template too, which may have edits
	}
	data, err := b.original.ReadFile(name, limit.FileBytes)
	if err != nil {
		return nil
	}
	return &platform.Source{Name: name, Text: string(data)}
}

// name keeps each file where it is relative to the root. One from outside the
// root's folder comes inside, under the rest of its path.
func (b *fileSet) name() {
	taken := map[string]bool{}
	var outside []*document
	for _, d := range b.documents {
		d.name = relative(b.config.Root.Name, d.source.Name)
		if d.source.Name == "-" {
			d.name = "../stdin.yaml"
		}
		if strings.HasPrefix(d.name, "../") {
			outside = append(outside, d)
		} else {
			taken[d.name] = true
		}
	}
	for _, d := range outside {
		parts := slices.DeleteFunc(strings.Split(d.name, "/"), func(part string) bool { return part == ".." })
		d.name = freeName(path.Join(parts...), func(name string) bool { return taken[name] })
		taken[d.name] = true
	}
}

// relative is how one file names another.
func relative(from, to string) string {
	name, err := filepath.Rel(filepath.FromSlash(path.Dir(from)), filepath.FromSlash(to))
	if err != nil { // only one of them is absolute
		return "../" + path.Base(to)
	}
	return filepath.ToSlash(name)
}

// text gives a document with every reference, URLs included, leading to the written files.
func (b *fileSet) text(d *document) string {
	root := transform(d.source.Root(), func(node yamlnode.Node) (changed yamlnode.Node) {
		if target := d.references[node]; target != nil && path.Clean(node.Text()) != relative(d.name, target.name) {
			changed = node.WithText(relative(d.name, target.name))
		}
		return changed
	})
	if !d.isData && baseURL(d.source) != "" {
		root = root.Clone()
		root.Edit("resource_registry").Delete("base_url")
	}
	if root != d.source.Root() {
		if source := b.encode(d.source.Name, root, d.source.Text); source != nil {
			return source.Text
		}
	}
	return d.source.Text
}
