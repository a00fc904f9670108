package juju

import (
	"strconv"
	"strings"

	"github.com/berth-planner/berth/internal/diag"
	"github.com/berth-planner/berth/internal/yamlnode"
)

// The types that Juju's decoder wants.
var (
	textShape   = yamlnode.AnyText
	numberShape = &yamlnode.Shape{Want: "a whole number", Fits: func(t yamlnode.Tree) bool { _, ok := wholeNumber(t.Node); return ok }}
	flagShape   = &yamlnode.Shape{Want: "true or false", Fits: func(t yamlnode.Tree) bool { _, ok := flag(t.Node); return ok }}
	textsShape  = yamlnode.ListOf(textShape)
	toShape     = yamlnode.ListOf(textShape)
	labelsShape = yamlnode.MapOf(textShape)

	applicationShape = yamlnode.Record(yamlnode.Fields{
		"charm": textShape, "channel": textShape, "revision": numberShape, "series": textShape, "base": textShape,
		"num_units": numberShape, "scale": numberShape, "to": toShape, "placement": textShape, "constraints": textShape,
		"expose": flagShape, "trust": flagShape, "plan": textShape, "options": yamlnode.MapOf(nil), "resources": yamlnode.MapOf(nil),
		"annotations": labelsShape, "storage": labelsShape, "devices": labelsShape, "bindings": labelsShape,
		"offers":            yamlnode.MapOf(yamlnode.Record(yamlnode.Fields{"endpoints": textsShape, "acl": labelsShape})),
		"exposed-endpoints": yamlnode.MapOf(yamlnode.Record(yamlnode.Fields{"expose-to-spaces": textsShape, "expose-to-cidrs": textsShape})),
	})
	machinesShape = yamlnode.MapOf(yamlnode.Record(yamlnode.Fields{
		"constraints": textShape, "series": textShape, "base": textShape, "annotations": labelsShape, "zone": textShape,
	}))
	bundleShape = yamlnode.Record(yamlnode.Fields{
		"applications": yamlnode.MapOf(applicationShape), "services": yamlnode.MapOf(applicationShape), "machines": machinesShape,
		"relations": yamlnode.ListOf(textsShape), "saas": yamlnode.MapOf(yamlnode.Record(yamlnode.Fields{"url": textShape})),
		"series": textShape, "default-base": textShape, "bundle": textShape, "tags": textsShape, "description": textShape,
		// Juju ignores these, but Charmhub reads the first five and the last is where anchors are kept.
		"name": nil, "docs": nil, "issues": nil, "source": nil, "website": nil, "variables": nil,
	})
)

// wholeNumber reads as YAML 1.1 does, where 010 is eight.
func wholeNumber(n yamlnode.Node) (int, bool) {
	if n.IsQuoted() {
		return n.Int()
	}
	if value, err := strconv.ParseInt(strings.TrimSuffix(n.Text(), ".0"), 0, 0); err == nil {
		return int(value), true
	}
	return n.Int()
}

// flag adds YAML 1.1's one-letter booleans.
func flag(n yamlnode.Node) (value, ok bool) {
	if letter := strings.ToLower(n.Text()); letter == "y" || letter == "n" {
		return letter == "y", true
	}
	return n.Bool()
}

// checkShape warns of keys that Juju would ignore, and returns the values that it cannot decode.
func checkShape(shape *yamlnode.Shape, n yamlnode.Node, name string, diags *diag.List) (misfits []yamlnode.Finding) {
	for found := range shape.Check(yamlnode.Tree{Node: n}, name) {
		switch value := found.Value; found.Verdict {
		case yamlnode.Accepted:
			if (found.Shape == numberShape || found.Shape == flagShape) && value.Node.IsQuoted() {
				diags.Warnf(value.Pos(), "quoted-value", "Juju cannot read %s in quotes; berth reads it as %s", found.Name, value.Text())
			}
		case yamlnode.WrongType:
			misfits = append(misfits, found)
		case yamlnode.RepeatedKey:
			diags.Warnf(value.KeyPos(), "duplicate-key", "%s; the last one counts", found)
		case yamlnode.UnknownKey:
			if !strings.HasPrefix(value.Name(), "_") {
				diags.Warnf(value.KeyPos(), "unknown-key", "Juju ignores %q in %s%s", value.Name(), found.Name, keyHint(found, diags))
			}
		}
	}
	return misfits
}

func keyHint(found yamlnode.Finding, diags *diag.List) string {
	key := found.Value.Name()
	if _, counted := found.Shape.Fields["num_units"]; counted && (key == "units" || key == "replicas") {
		return `; did you mean "num_units"?`
	}
	return diags.Hint(key, found.Shape.Keys())
}
