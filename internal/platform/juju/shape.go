package juju

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/berth-planner/berth/internal/diag"
	"github.com/berth-planner/berth/internal/yamlnode"
)

// shape is the type that Juju's decoder wants of a value. Null fits every shape,
// and every value fits a nil one.
type shape struct {
	want   string // for messages
	fits   func(yamlnode.Node) bool
	fields map[string]*shape // of a map with fixed keys
	each   *shape            // of the values of any other map, or a list's items
	typed  bool              // Juju refuses the value in quotes
}

func mapOf(each *shape) *shape { return &shape{want: "a map", fits: yamlnode.Node.IsMap, each: each} }
func listOf(each *shape) *shape {
	return &shape{want: "a list", fits: yamlnode.Node.IsList, each: each}
}

func record(fields map[string]*shape) *shape {
	return &shape{want: "a map", fits: yamlnode.Node.IsMap, fields: fields}
}

func (s *shape) extended(fields map[string]*shape) *shape {
	all := maps.Clone(s.fields)
	maps.Copy(all, fields)
	return record(all)
}

var (
	textShape   = &shape{want: "text", fits: yamlnode.Node.IsScalar}
	numberShape = &shape{want: "a whole number", typed: true, fits: func(n yamlnode.Node) bool { _, ok := wholeNumber(n); return ok }}
	flagShape   = &shape{want: "true or false", typed: true, fits: func(n yamlnode.Node) bool { _, ok := flag(n); return ok }}
	textsShape  = listOf(textShape)
	toShape     = listOf(textShape)

	applicationShape = record(map[string]*shape{
		"charm": textShape, "channel": textShape, "revision": numberShape, "series": textShape, "base": textShape,
		"num_units": numberShape, "scale": numberShape, "to": toShape, "placement": textShape, "constraints": textShape,
		"expose": flagShape, "trust": flagShape, "plan": textShape, "options": mapOf(nil), "resources": mapOf(nil),
		"annotations": mapOf(textShape), "storage": mapOf(textShape), "devices": mapOf(textShape), "bindings": mapOf(textShape),
		"offers":            mapOf(record(map[string]*shape{"endpoints": textsShape, "acl": mapOf(textShape)})),
		"exposed-endpoints": mapOf(record(map[string]*shape{"expose-to-spaces": textsShape, "expose-to-cidrs": textsShape})),
	})
	machinesShape = mapOf(record(map[string]*shape{
		"constraints": textShape, "series": textShape, "base": textShape, "annotations": mapOf(textShape), "zone": textShape,
	}))
	bundleShape = record(map[string]*shape{
		"applications": mapOf(applicationShape), "services": mapOf(applicationShape), "machines": machinesShape,
		"relations": listOf(textsShape), "saas": mapOf(record(map[string]*shape{"url": textShape})),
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

// misfit is a value of the wrong type.
type misfit struct {
	node  yamlnode.Node
	shape *shape
	text  string
}

// check warns of keys that Juju would ignore, and returns the values that it cannot decode.
func (s *shape) check(n yamlnode.Node, name string, diags *diag.List) []misfit {
	if s == nil || n.IsNull() {
		return nil
	}
	if !s.fits(n) {
		return []misfit{{n, s, fmt.Sprintf("%s must be %s, not %s", name, s.want, n.Describe())}}
	}
	if s.typed && n.IsQuoted() {
		diags.Warnf(n.Pos(), "quoted-value", "Juju cannot read %s in quotes; berth reads it as %s", name, n.Text())
	}
	var misfits []misfit
	for _, item := range n.Items() {
		misfits = append(misfits, s.each.check(item, "an item of "+name, diags)...)
	}
	pairs, repeats := n.PairsAndRepeats()
	for _, pair := range repeats {
		diags.Warnf(pair.Key.Pos(), "duplicate-key", "%q is given twice in %s; the last one counts", pair.Name(), name)
	}
	for _, pair := range pairs {
		inner, known := s.fields[pair.Name()]
		switch {
		case s.fields == nil:
			inner = s.each
		case !known && !strings.HasPrefix(pair.Name(), "_"):
			diags.Warnf(pair.Key.Pos(), "unknown-key", "Juju ignores %q in %s%s", pair.Name(), name, s.hint(pair.Name(), diags))
		}
		misfits = append(misfits, inner.check(pair.Value, pair.Name(), diags)...)
	}
	return misfits
}

func (s *shape) hint(key string, diags *diag.List) string {
	if _, counted := s.fields["num_units"]; counted && (key == "units" || key == "replicas") {
		return `; did you mean "num_units"?`
	}
	return diags.Hint(key, slices.Sorted(maps.Keys(s.fields)))
}
