package juju

import (
	"maps"
	"path"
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
func (l *layout) stockBundle() tree {
	if l.dialect == bundleDialect {
		return l.tree
	}
	if overrides := l.tree.get("overrides"); len(overrides.entries()) > 0 {
		l.diags.Warnf(overrides.at(), "not-written", "Juju has no overrides, and only the charms know which options they have; copy these to the applications")
	}
	return l.tree.without("overrides")
}

// stockApplication is an application with its values in the types that Juju decodes.
func (l *layout) stockApplication(app *application) tree {
	body := app.body
	for _, key := range []string{"num_units", "scale", "revision", "expose", "trust"} {
		field := body.get(key)
		plain := strconv.Itoa(count(body, key))
		if applicationShape.fields[key] == flagShape {
			value, _ := flag(field.node)
			plain = strconv.FormatBool(value)
		}
		if field.node.IsQuoted() || field.node.IsScalar() && !strings.EqualFold(field.text(), plain) {
			field.node = yamlnode.Plain(plain).WithComments(field.node)
			body = body.with(field)
		}
	}
	if l.dialect == bundleDialect {
		return body
	}
	if branch := body.get("branch"); branch.text() != "" && body.get("charm").text() == app.name {
		l.diags.Warnf(branch.at(), "not-written", "Juju fetches no branch, so it will look for a charm called %q", body.get("charm").text())
	}
	return body.without("branch", "build")
}

// encode writes a bundle, with a second document for what Juju takes only in an overlay.
func (l *layout) encode(whole tree) string {
	var apps, extras []tree
	for _, app := range whole.get("applications").entries() {
		base, later := withoutImage(app), slices.Clone(overlayOnly)
		if hasImage(app) {
			later = append(later, "constraints")
		}
		fields := slices.DeleteFunc(slices.Clone(app.entries()), func(field tree) bool { return !slices.Contains(later, field.name()) })
		if apps = append(apps, base.without(overlayOnly...)); len(fields) > 0 {
			extras = append(extras, leaf(app.name(), yamlnode.NewMap()).withEntries(fields))
		}
	}
	var overlay tree
	if whole = whole.with(whole.get("applications").withEntries(apps)); len(extras) > 0 {
		overlay = overlay.with(overlay.field("applications").withEntries(extras))
	}
	if machines := whole.get("machines"); slices.ContainsFunc(machines.entries(), hasImage) {
		overlay, whole = overlay.with(machines), whole.with(machines.mapEntries(withoutImage))
	}
	text, err := yamlnode.EncodeSpaced(whole.render(), l.text)
	if err == nil && overlay.exists() {
		var more []byte
		more, err = yamlnode.Encode(overlay.render())
		text = slices.Concat(text, []byte("---\n"), more)
	}
	if err != nil {
		l.diags.Errorf(l.tree.at(), "unwritable", "cannot write the bundle: %v", err)
	}
	return string(text)
}

func hasImage(owner tree) bool {
	return parseConstraints(owner.get("constraints"), &diag.List{}).value("image-id") != ""
}

func withoutImage(owner tree) tree {
	if !hasImage(owner) {
		return owner
	}
	rest := slices.DeleteFunc(parseConstraints(owner.get("constraints"), &diag.List{}), func(c constraint) bool { return c.key == "image-id" })
	field := owner.get("constraints")
	field.node = field.node.WithText(rest.String())
	return owner.with(field)
}

// relocate gives the bundle with each relative path changed by move, which gets
// the path and the place where it is written.
func relocate(whole tree, move func(relative string, at model.Position) string) tree {
	// change moves a value that is a path with one of the prefixes in front.
	change := func(field tree, prefixes ...string) tree {
		for _, prefix := range prefixes {
			if name, found := strings.CutPrefix(field.text(), prefix); found && !path.IsAbs(name) {
				if moved := move(name, field.at()); moved != name {
					field.node = field.node.WithText(prefix + moved)
				}
				break
			}
		}
		return field
	}
	field := func(field tree) tree {
		switch {
		case field.name() == "charm" && isPath(field.text()):
			return change(field, "")
		case field.name() == "options" || field.name() == "annotations":
			return field.mapEntries(func(value tree) tree { return change(value, includeFile, includeBase64) })
		case field.name() == "resources":
			return field.mapEntries(func(value tree) tree {
				if !isPath(value.text()) {
					return value
				}
				return change(value, "")
			})
		}
		return field
	}
	return whole.mapEntries(func(section tree) tree {
		if section.name() != "applications" && section.name() != "machines" {
			return section
		}
		return section.mapEntries(func(owner tree) tree { return owner.mapEntries(field) })
	})
}

// fromHere spells a path that is relative to a file so that it works from the folder where berth runs.
func fromHere(relative string, at model.Position) string {
	if path.Dir(at.File) == "." {
		return relative
	}
	joined := path.Join(path.Dir(at.File), relative)
	if !isPath(joined) {
		return "./" + joined
	}
	return joined
}

// reviewPaths warns, once for each folder, that the written bundle must lie in it.
func (l *layout) reviewPaths() {
	first := map[string]model.Position{}
	relocate(l.tree, func(relative string, at model.Position) string {
		if _, seen := first[path.Dir(at.File)]; !seen {
			first[path.Dir(at.File)] = at
		}
		return relative
	})
	for _, folder := range slices.Sorted(maps.Keys(first)) {
		l.diags.Warnf(first[folder], "relative-path", "Juju looks for this path beside the bundle, so keep the written one in %s/", folder)
	}
}
