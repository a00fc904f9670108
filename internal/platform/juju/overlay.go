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
func readBase(document yamlnode.Node, diags *diag.List) tree {
	for _, wrong := range bundleShape.check(document, "the bundle", diags) {
		if wrong.shape == toShape && wrong.node.IsScalar() {
			diags.Warnf(wrong.node.Pos(), "scalar-to", "Juju reads no bundle whose `to` is not a list; berth reads this as [%s]", wrong.node.Text())
		} else {
			diags.Errorf(wrong.node.Pos(), "wrong-type", "%s", wrong.text)
		}
	}
	base := renameServices(tree{node: document}, diags)
	checkCounts(base, diags)
	for _, app := range base.get("applications").entries() {
		for _, key := range overlayOnly {
			if field := app.get(key); len(field.entries()) > 0 {
				diags.Errorf(field.at(), "overlay-only", "Juju accepts %s only in an overlay; move it below a `---` line", key)
			}
		}
	}
	for _, owner := range slices.Concat(base.get("applications").entries(), base.get("machines").entries()) {
		if hasImage(owner) {
			diags.Errorf(owner.get("constraints").at(), "overlay-only", "Juju accepts image-id only in an overlay; move these constraints below a `---` line")
		}
	}
	return base
}

func renameServices(document tree, diags *diag.List) tree {
	services := document.get("services")
	if !services.exists() {
		return document
	}
	if document.get("applications").exists() {
		diags.Errorf(services.at(), "duplicate-key", "a bundle has either applications or services, not both")
		return document
	}
	entries := slices.Clone(document.entries())
	at := slices.IndexFunc(entries, func(entry tree) bool { return entry.name() == "services" })
	entries[at].key = services.key.WithText("applications")
	return document.withEntries(entries)
}

func checkCounts(document tree, diags *diag.List) {
	for _, app := range document.get("applications").entries() {
		if count(app, "scale") > 0 && count(app, "num_units") > 0 {
			diags.Errorf(app.get("scale").at(), "bad-value", "%s has both scale and num_units; keep one", app.name())
		}
	}
}

func count(app tree, key string) int {
	value, _ := wholeNumber(app.get(key).node)
	return value
}

// applyOverlay merges a later document into the bundle so far.
func applyOverlay(whole tree, document yamlnode.Node, diags *diag.List) tree {
	misfits := bundleShape.check(document, "the overlay", diags)
	for _, wrong := range misfits {
		diags.Warnf(wrong.node.Pos(), "void-overlay", "%s, so Juju ignores this whole overlay, and so does berth", wrong.text)
	}
	if len(misfits) > 0 {
		return whole
	}
	overlay := tree{node: document}
	checkCounts(overlay, diags)
	if services := overlay.get("services"); len(services.entries()) > 0 {
		diags.Errorf(services.at(), "unknown-key", "an overlay must say applications, not services")
	}
	for _, key := range []string{"default-base", "bundle"} {
		if field := overlay.get(key); field.text() != "" && field.text() != whole.get(key).text() {
			diags.Warnf(field.at(), "unknown-key", "Juju ignores %s in an overlay", key)
		}
	}
	whole.node = whole.node.WithComments(document)
	removed := map[string]bool{}
	for _, key := range []string{"applications", "saas"} {
		if entries := overlay.get(key).entries(); len(entries) > 0 {
			whole = whole.with(overlaySection(whole.field(key), overlay.get(key), removed))
		}
	}
	relations := slices.DeleteFunc(slices.Clone(whole.get("relations").items()), func(relation tree) bool {
		return slices.ContainsFunc(relation.items(), func(end tree) bool {
			name, _, _ := strings.Cut(end.text(), ":")
			return removed[name]
		})
	})
	if added := overlay.get("relations").items(); len(added) > 0 || whole.get("relations").exists() {
		whole = whole.with(whole.field("relations").withItems(append(relations, added...)))
	}
	if series := overlay.get("series"); series.text() != "" {
		whole = whole.merge([]tree{series}, unlessNull)
	}
	if machines := overlay.get("machines"); machines.node.IsMap() {
		whole = whole.merge([]tree{machines}, unlessNull)
	}
	return whole
}

// overlaySection merges applications or saas, and notes the names that a null removes.
func overlaySection(section, overlay tree, removed map[string]bool) tree {
	section.key = section.key.WithComments(overlay.key)
	return section.merge(overlay.entries(), func(old, over tree) tree {
		switch {
		case over.node.IsNull():
			removed[over.name()] = true
			return tree{}
		case !old.exists():
			return over
		case count(over, "scale") > 0:
			old = old.without("num_units")
		case over.get("num_units").exists():
			old = old.without("scale")
		default:
			over = over.without("scale") // Juju does not take a scale of 0 for num_units
		}
		old.key = old.key.WithComments(over.key)
		return old.merge(over.entries(), overlayField)
	})
}

// overlayField merges a map by key and replaces anything else. A null removes.
func overlayField(old, over tree) tree {
	if !over.node.IsMap() {
		return unlessNull(old, over)
	}
	if !old.exists() {
		old = over.withEntries(nil)
	} else {
		old.key = old.key.WithComments(over.key)
	}
	return old.merge(over.entries(), unlessNull)
}

// unlessNull replaces a value, and keeps the comments above it.
func unlessNull(old, over tree) tree {
	if over.node.IsNull() {
		return tree{}
	}
	over.key = over.key.WithComments(old.key)
	return over
}
