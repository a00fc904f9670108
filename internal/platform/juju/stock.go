package juju

import (
	"slices"
	"strconv"
	"strings"

	"github.com/berth-planner/berth/internal/diag"
	"github.com/berth-planner/berth/internal/yamlnode"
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
