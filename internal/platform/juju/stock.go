package juju

import (
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/berth-planner/berth/internal/diag"
	"github.com/berth-planner/berth/internal/yamlnode"
	"github.com/berth-planner/berth/model"
)

// The prefixes that make Juju read an option or an annotation from a file.
const (
	includeFile   = "include-file://"
	includeBase64 = "include-base64://"
)

// stockBundle is the bundle's top level without what only juju-deployer reads.
func (l *layout) stockBundle() yamlnode.Tree {
	if l.dialect == bundleDialect {
		return l.tree
	}
	return l.tree.Without("overrides")
}

// stockApplication is an application with its values in the types that Juju decodes.
func (l *layout) stockApplication(app *application) yamlnode.Tree {
	body := app.body
	for _, key := range []string{"num_units", "scale", "revision", "expose", "trust"} {
		field := body.Get(key)
		plain := strconv.Itoa(count(body, key))
		if applicationShape.Fields[key] == flagShape {
			value, _ := flag(field.Node)
			plain = strconv.FormatBool(value)
		}
		if field.Node.IsQuoted() || field.IsScalar() && !strings.EqualFold(field.Text(), plain) {
			field.Node = yamlnode.Plain(plain).WithComments(field.Node)
			body = body.With(field)
		}
	}
	if l.dialect == bundleDialect {
		return body
	}
	return body.Without("branch", "build")
}

// encode writes a bundle, with a second document for what Juju takes only in an overlay.
func (l *layout) encode(whole yamlnode.Tree) string {
	var apps, extras []yamlnode.Tree
	for _, app := range whole.Get("applications").Entries() {
		base, later := withoutImage(app), slices.Clone(overlayOnly)
		if hasImage(app) {
			later = append(later, "constraints")
		}
		fields := slices.DeleteFunc(slices.Clone(app.Entries()), func(field yamlnode.Tree) bool { return !slices.Contains(later, field.Name()) })
		if apps = append(apps, base.Without(overlayOnly...)); len(fields) > 0 {
			extras = append(extras, yamlnode.NewEntry(app.Name(), yamlnode.NewMap()).WithEntries(fields))
		}
	}
	var overlay yamlnode.Tree
	if whole = whole.With(whole.Get("applications").WithEntries(apps)); len(extras) > 0 {
		overlay = overlay.With(overlay.Field("applications").WithEntries(extras))
	}
	if machines := whole.Get("machines"); slices.ContainsFunc(machines.Entries(), hasImage) {
		overlay, whole = overlay.With(machines), whole.With(machines.MapChildren(withoutImage))
	}
	text, err := yamlnode.EncodeSpaced(whole.Render(), l.text)
	if err == nil && overlay.Exists() {
		var more []byte
		more, err = yamlnode.Encode(overlay.Render())
		text = slices.Concat(text, []byte("---\n"), more)
	}
	if err != nil {
		l.diags.Errorf(l.tree.At(), "unwritable", "cannot write the bundle: %v", err)
	}
	return string(text)
}

func hasImage(owner yamlnode.Tree) bool {
	return parseConstraints(owner.Get("constraints"), &diag.List{}).value("image-id") != ""
}

func withoutImage(owner yamlnode.Tree) yamlnode.Tree {
	if !hasImage(owner) {
		return owner
	}
	rest := parseConstraints(owner.Get("constraints"), &diag.List{}).without("image-id")
	field := owner.Get("constraints")
	field.Node = field.Node.WithText(rest.String())
	return owner.With(field)
}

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

// fromFolder spells a path that is relative to a file so that it works from a folder.
func (l *layout) fromFolder(folder string) func(relative string, at model.Position) string {
	return func(relative string, at model.Position) string {
		if path.Dir(at.File) == folder {
			return relative
		}
		joined := path.Join(path.Dir(at.File), relative)
		if path.IsAbs(joined) {
			return joined
		}
		moved, err := filepath.Rel(folder, joined)
		if err != nil {
			l.refuse(at, "berth cannot spell %s from the folder %s; name the files all by absolute paths, or all from a folder above them", joined, folder)
		}
		if moved = filepath.ToSlash(moved); !strings.HasPrefix(moved, "../") {
			return "./" + moved
		}
		return moved
	}
}
