package juju

import (
	"cmp"
	"path"
	"path/filepath"
	"strings"

	"github.com/berth-planner/berth/internal/yamlnode"
	"github.com/berth-planner/berth/model"
)

// The prefixes that make Juju read an option or an annotation from a file.
const (
	includeFile   = "include-file://"
	includeBase64 = "include-base64://"
)

// relocate gives the bundle with each relative path changed by move, which gets
// the path and the place where it is written.
func relocate(whole yamlnode.Tree, move func(relative string, at model.Position) string) yamlnode.Tree {
	// change moves a value that is a path with one of the prefixes in front.
	change := func(field yamlnode.Tree, prefixes ...string) yamlnode.Tree {
		for _, prefix := range prefixes {
			if name, found := strings.CutPrefix(field.Text(), prefix); found && !path.IsAbs(name) {
				if moved := move(name, field.At()); moved != name {
					field.Node = field.Node.WithText(prefix + moved)
				}
				break
			}
		}
		return field
	}
	field := func(field yamlnode.Tree) yamlnode.Tree {
		switch {
		case field.Name() == "charm" && isPath(field.Text()):
			return change(field, "")
		case field.Name() == "options" || field.Name() == "annotations":
			return field.MapChildren(func(value yamlnode.Tree) yamlnode.Tree { return change(value, includeFile, includeBase64) })
		case field.Name() == "resources":
			return field.MapChildren(func(value yamlnode.Tree) yamlnode.Tree {
				if !isPath(value.Text()) {
					return value
				}
				return change(value, "")
			})
		}
		return field
	}
	return whole.MapChildren(func(section yamlnode.Tree) yamlnode.Tree {
		if section.Name() != "applications" && section.Name() != "machines" {
			return section
		}
		return section.MapChildren(func(owner yamlnode.Tree) yamlnode.Tree { return owner.MapChildren(field) })
	})
}

// anyFolder stands for the folder of a file that may be used from anywhere.
const anyFolder = ""

// spellPath gives a path that is relative to the file at so that it works from a folder:
// as written where it can, else absolute, or relative where berth knows no root.
func (l *layout) spellPath(relative string, at model.Position, folder string) string {
	source := path.Dir(at.File)
	if folder != anyFolder && cmp.Or(l.absPath(source), source) == cmp.Or(l.absPath(folder), folder) {
		return relative
	}
	joined := path.Join(source, relative)
	if absolute := l.absPath(joined); absolute != "" {
		return absolute
	}
	moved, err := filepath.Rel(cmp.Or(folder, "."), joined)
	if err != nil {
		l.refuse(at, "berth cannot spell %s from the folder %s; name the files by absolute paths", joined, folder)
	}
	if moved = filepath.ToSlash(moved); !strings.HasPrefix(moved, "../") {
		return "./" + moved
	}
	return moved
}
