package juju

import (
	"slices"
	"strings"

	"github.com/berth-planner/berth/internal/diag"
	"github.com/berth-planner/berth/internal/yamlnode"
)

// overlayOnly are the keys of an application that the first document may not have.
var overlayOnly = []string{"offers", "exposed-endpoints"}

// readBase checks the first document, and gives it with `services` renamed.
func readBase(document yamlnode.Node, diags *diag.List) yamlnode.Tree {
	document = respellSections(document, diags)
	for _, wrong := range checkShape(bundleShape, document, "the bundle", diags) {
		if wrong.Shape == toShape && wrong.Value.IsScalar() {
			diags.Warnf(wrong.Value.Pos(), "scalar-to", "Juju reads no bundle whose `to` is not a list; berth reads this as [%s]", wrong.Value.Text())
		} else {
			diags.Errorf(wrong.Value.Pos(), "wrong-type", "%s", wrong)
		}
	}
	base := renameServices(yamlnode.Tree{Node: document}, diags)
	checkCounts(base, diags)
	for _, app := range base.Get("applications").Entries() {
		for _, key := range overlayOnly {
			if field := app.Get(key); len(field.Entries()) > 0 {
				diags.Errorf(field.At(), "overlay-only", "Juju accepts %s only in an overlay; move it below a `---` line", key)
			}
		}
	}
	for _, owner := range slices.Concat(base.Get("applications").Entries(), base.Get("machines").Entries()) {
		if hasImage(owner) {
			diags.Errorf(owner.Get("constraints").At(), "overlay-only", "Juju accepts image-id only in an overlay; move these constraints below a `---` line")
		}
	}
	return base
}

// respellSections reports a misspelt applications or machines, and reads it as it
// was meant, so that not every name in it is reported as missing too.
func respellSections(document yamlnode.Node, diags *diag.List) yamlnode.Node {
	whole := yamlnode.Tree{Node: document}
	return whole.MapChildren(func(entry yamlnode.Tree) yamlnode.Tree {
		if _, known := bundleShape.Fields[entry.Name()]; known || !entry.IsMap() || strings.HasPrefix(entry.Name(), "_") {
			return entry
		}
		meant := diags.Nearest(entry.Name(), []string{"applications", "machines"})
		if meant != "" && !document.Has(meant) && (meant == "machines" || !document.Has("services")) {
			diags.Errorf(entry.KeyPos(), "unknown-key", "Juju ignores %q in the bundle; did you mean %q?", entry.Name(), meant)
			entry.Key = entry.Key.WithText(meant)
		}
		return entry
	}).Render()
}

func renameServices(document yamlnode.Tree, diags *diag.List) yamlnode.Tree {
	services := document.Get("services")
	if !services.Exists() {
		return document
	}
	if document.Get("applications").Exists() {
		diags.Errorf(services.At(), "duplicate-key", "a bundle has either applications or services, not both")
		return document
	}
	entries := slices.Clone(document.Entries())
	at := slices.IndexFunc(entries, func(entry yamlnode.Tree) bool { return entry.Name() == "services" })
	entries[at].Key = services.Key.WithText("applications")
	return document.WithEntries(entries)
}

func checkCounts(document yamlnode.Tree, diags *diag.List) {
	for _, app := range document.Get("applications").Entries() {
		if count(app, "scale") > 0 && count(app, "num_units") > 0 {
			diags.Errorf(app.Get("scale").At(), "bad-value", "%s has both scale and num_units; keep one", app.Name())
		}
	}
}

func count(app yamlnode.Tree, key string) int {
	value, _ := wholeNumber(app.Get(key).Node)
	return value
}

// applyOverlay merges a later document into the bundle so far.
func applyOverlay(whole yamlnode.Tree, document yamlnode.Node, diags *diag.List) yamlnode.Tree {
	misfits := checkShape(bundleShape, document, "the overlay", diags)
	for _, wrong := range misfits {
		diags.Warnf(wrong.Value.Pos(), "void-overlay", "%s, so Juju ignores this whole overlay, and so does berth", wrong)
	}
	if len(misfits) > 0 {
		return whole
	}
	overlay := yamlnode.Tree{Node: document}
	checkCounts(overlay, diags)
	if services := overlay.Get("services"); len(services.Entries()) > 0 {
		diags.Errorf(services.At(), "unknown-key", "an overlay must say applications, not services")
	}
	for _, key := range []string{"default-base", "bundle"} {
		if field := overlay.Get(key); field.Text() != "" && field.Text() != whole.Get(key).Text() {
			diags.Warnf(field.At(), "unknown-key", "Juju ignores %s in an overlay", key)
		}
	}
	whole.Node = whole.Node.WithComments(document)
	removed := map[string]bool{}
	for _, key := range []string{"applications", "saas"} {
		if entries := overlay.Get(key).Entries(); len(entries) > 0 {
			whole = whole.With(overlaySection(whole.Field(key), overlay.Get(key), removed))
		}
	}
	relations := slices.DeleteFunc(slices.Clone(whole.Get("relations").Items()), func(relation yamlnode.Tree) bool {
		return slices.ContainsFunc(relation.Items(), func(end yamlnode.Tree) bool {
			name, _, _ := strings.Cut(end.Text(), ":")
			return removed[name]
		})
	})
	if added := overlay.Get("relations").Items(); len(added) > 0 || whole.Get("relations").Exists() {
		whole = whole.With(whole.Field("relations").WithItems(append(relations, added...)))
	}
	if series := overlay.Get("series"); series.Text() != "" {
		whole = whole.Merge([]yamlnode.Tree{series}, unlessNull)
	}
	if machines := overlay.Get("machines"); machines.IsMap() {
		whole = whole.Merge([]yamlnode.Tree{machines}, unlessNull)
	}
	return whole
}

// overlaySection merges applications or saas, and notes the names that a null removes.
func overlaySection(section, overlay yamlnode.Tree, removed map[string]bool) yamlnode.Tree {
	section.Key = section.Key.WithComments(overlay.Key)
	return section.Merge(overlay.Entries(), func(old, over yamlnode.Tree) yamlnode.Tree {
		switch {
		case over.IsNull():
			removed[over.Name()] = true
			return yamlnode.Tree{}
		case !old.Exists():
			return over
		case count(over, "scale") > 0:
			old = old.Without("num_units")
		case over.Get("num_units").Exists():
			old = old.Without("scale")
		default:
			over = over.Without("scale") // Juju does not take a scale of 0 for num_units
		}
		old.Key = old.Key.WithComments(over.Key)
		return old.Merge(over.Entries(), overlayField)
	})
}

// overlayField merges a map by key and replaces anything else. A null removes.
func overlayField(old, over yamlnode.Tree) yamlnode.Tree {
	if !over.IsMap() {
		return unlessNull(old, over)
	}
	if !old.Exists() {
		old = over.WithEntries(nil)
	} else {
		old.Key = old.Key.WithComments(over.Key)
	}
	return old.Merge(over.Entries(), unlessNull)
}

// unlessNull replaces a value, and keeps the comments above it.
func unlessNull(old, over yamlnode.Tree) yamlnode.Tree {
	if over.IsNull() {
		return yamlnode.Tree{}
	}
	over.Key = over.Key.WithComments(old.Key)
	return over
}
