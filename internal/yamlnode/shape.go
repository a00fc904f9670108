package yamlnode

import (
	"fmt"
	"iter"
	"maps"
	"slices"
)

// Shape is the type that a platform wants of a value, with the keys that it knows.
// Null fits every shape, and every value fits a nil one.
type Shape struct {
	Want string // for messages: "a list"
	Fits func(Tree) bool
	// Fields are the keys of a map that has fixed ones.
	Fields Fields
	// Each is the shape of a list's items, or of the values of a map with no Fields.
	Each *Shape
}

// Fields gives the shape of each key's value.
type Fields map[string]*Shape

// AnyText is the shape of a scalar.
var AnyText = &Shape{Want: "text", Fits: Tree.IsScalar}

// MapOf is the shape of a map with any keys.
func MapOf(each *Shape) *Shape { return &Shape{Want: "a map", Fits: Tree.IsMap, Each: each} }

// ListOf is the shape of a list.
func ListOf(each *Shape) *Shape { return &Shape{Want: "a list", Fits: Tree.IsList, Each: each} }

// Record is the shape of a map with fixed keys.
func Record(fields Fields) *Shape { return &Shape{Want: "a map", Fits: Tree.IsMap, Fields: fields} }

// Extended is a Record with more keys, or other shapes for some.
func (s *Shape) Extended(fields Fields) *Shape {
	all := maps.Clone(s.Fields)
	maps.Copy(all, fields)
	return Record(all)
}

// Keys are those of Fields, sorted.
func (s *Shape) Keys() []string { return slices.Sorted(maps.Keys(s.Fields)) }

// Verdict is what Check makes of a value.
type Verdict int

// The verdicts. Platforms differ in which of them they reject, ignore or word otherwise.
const (
	// Accepted is a value that fits, for checks of the platform's own.
	Accepted Verdict = iota
	WrongType
	UnknownKey
	RepeatedKey
)

// Finding is a verdict on one value.
type Finding struct {
	Verdict Verdict
	Value   Tree
	// Name and Shape are the value's, or for a verdict on a key, those of its map.
	Name  string
	Shape *Shape
}

// String words the finding for a message.
func (f Finding) String() string {
	switch f.Verdict {
	case WrongType:
		return fmt.Sprintf("%s must be %s, not %s", f.Name, f.Shape.Want, f.Value.Node.Describe())
	case UnknownKey:
		return fmt.Sprintf("%s has no key %q", f.Name, f.Value.Name())
	case RepeatedKey:
		return fmt.Sprintf("%q is given twice in %s", f.Value.Name(), f.Name)
	case Accepted:
	}
	return f.Name + " is accepted"
}

// Check gives a finding for t, which messages call name, and for every value in it
// that the shape describes. It does not look into a value that it does not accept.
func (s *Shape) Check(t Tree, name string) iter.Seq[Finding] {
	return func(yield func(Finding) bool) { s.check(t, name, yield) }
}

func (s *Shape) check(t Tree, name string, yield func(Finding) bool) bool {
	if s == nil || t.IsNull() {
		return yield(Finding{Accepted, t, name, s})
	}
	if !s.Fits(t) {
		return yield(Finding{WrongType, t, name, s})
	}
	more := yield(Finding{Accepted, t, name, s})
	for _, item := range t.Items() {
		more = more && s.Each.check(item, "an item of "+name, yield)
	}
	for _, entry := range t.Repeats() {
		more = more && yield(Finding{RepeatedKey, entry, name, s})
	}
	for _, entry := range t.Entries() {
		switch inner, known := s.Fields[entry.Name()]; {
		case known:
			more = more && inner.check(entry, entry.Name(), yield)
		case s.Fields == nil:
			more = more && s.Each.check(entry, entry.Name(), yield)
		default:
			more = more && yield(Finding{UnknownKey, entry, name, s})
		}
	}
	return more
}
