// Package value holds what Heat's functions work on. A value is nil, a bool, an
// int64, a float64, a string, a *List, a *Map or an *Unknown, and never changes.
package value

import (
	"fmt"
	"slices"
	"strings"

	"github.com/berth-planner/berth/model"
)

// Cause says why a value is not known.
type Cause int

// The causes.
const (
	Deferred    Cause = iota // only the running stack knows
	Unset                    // a parameter has no value
	Unsupported              // Heat could work it out, but berth cannot
	Mistake                  // Heat would refuse it
)

// Unknown stands for a value that cannot be worked out. It passes through
// functions, and becomes a diagnostic only where placement needs the value.
type Unknown struct {
	Cause Cause
	Code  string // of a Mistake's diagnostic
	Text  string // for Unset, the parameter's name
	At    model.Position
}

// Mistakef makes a value that Heat would refuse. The caller may add its position.
func Mistakef(format string, args ...any) *Unknown {
	return &Unknown{Cause: Mistake, Code: "bad-value", Text: fmt.Sprintf(format, args...)}
}

// summary is kept by lists and maps, which share their parts, so that nobody
// walks one to learn that it is too large to walk.
type summary struct {
	size    int
	unknown *Unknown
}

func (s *summary) include(v any) {
	const saturated = 1 << 29
	s.size = min(s.size+Size(v), saturated)
	if s.unknown == nil {
		s.unknown = FirstUnknown(v)
	}
}

// List is a sequence of values.
type List struct {
	Items []any
	summary
}

// NewList makes a list that owns items.
func NewList(items ...any) *List {
	list := &List{Items: items}
	for _, item := range items {
		list.include(item)
	}
	return list
}

// Strings makes a list of texts.
func Strings(texts []string) *List {
	items := make([]any, len(texts))
	for i, text := range texts {
		items[i] = text
	}
	return NewList(items...)
}

// Map keeps its keys in order. They are all text, since templates reach Heat as JSON.
type Map struct {
	Keys   []string
	values map[string]any
	summary
}

// Set adds or replaces an entry of a map that is still being built.
func (m *Map) Set(key string, v any) *Map {
	if m.values == nil {
		m.values = map[string]any{}
	}
	if !m.Has(key) {
		m.Keys = append(m.Keys, key)
	}
	m.values[key] = v
	m.include(key)
	m.include(v)
	return m
}

// Get is a key's value, or nil.
func (m *Map) Get(key string) any { return m.values[key] }

// Has reports whether the map has the key.
func (m *Map) Has(key string) bool {
	_, ok := m.values[key]
	return ok
}

// Size is about the bytes that a value takes when written out.
func Size(v any) int {
	const overhead = 8
	switch v := v.(type) {
	case string:
		return overhead + len(v)
	case *List:
		return overhead + v.size
	case *Map:
		return overhead + v.size
	}
	return overhead
}

// FirstUnknown is the first part of a value that is not known, or nil.
func FirstUnknown(v any) *Unknown {
	switch v := v.(type) {
	case *Unknown:
		return v
	case *List:
		return v.unknown
	case *Map:
		return v.unknown
	}
	return nil
}

// Float reads either kind of number.
func Float(v any) (float64, bool) {
	if whole, ok := v.(int64); ok {
		return float64(whole), true
	}
	number, ok := v.(float64)
	return number, ok
}

// Equal compares as Python does: 1 equals 1.0 and true, but not "1".
func Equal(a, b any) bool { return Fingerprint(a) == Fingerprint(b) }

// Truthy is false for null, false, zero and whatever is empty.
func Truthy(v any) bool {
	switch v := v.(type) {
	case *List:
		return len(v.Items) > 0
	case *Map:
		return len(v.Keys) > 0
	}
	return v != nil && v != false && v != "" && v != int64(0) && v != 0.0
}

// Mentions reports whether any text in a value, keys aside, holds token.
func Mentions(v any, token string) bool {
	switch v := v.(type) {
	case string:
		return strings.Contains(v, token)
	case *List:
		return slices.ContainsFunc(v.Items, func(item any) bool { return Mentions(item, token) })
	case *Map:
		return slices.ContainsFunc(v.Keys, func(key string) bool { return Mentions(v.Get(key), token) })
	}
	return false
}

// Rewrite changes every text in a value, and its keys too if asked.
func Rewrite(v any, keys bool, change func(string) string) any {
	switch v := v.(type) {
	case string:
		return change(v)
	case *List:
		items := make([]any, len(v.Items))
		for i, item := range v.Items {
			items[i] = Rewrite(item, keys, change)
		}
		return NewList(items...)
	case *Map:
		changed := &Map{}
		for _, key := range v.Keys {
			item := Rewrite(v.Get(key), keys, change)
			if keys {
				key = change(key)
			}
			changed.Set(key, item)
		}
		return changed
	}
	return v
}

// Select follows a path of keys and positions. Numeric text indexes a list, but
// a number matches no key of a map.
func Select(v any, path ...any) (selected any, found bool) {
	for _, step := range path {
		if unknown := FirstUnknown(step); unknown != nil {
			return unknown, true
		}
		switch from := v.(type) {
		case *Unknown:
			return from, true
		case *Map:
			key, ok := step.(string)
			if !ok || !from.Has(key) {
				return nil, false
			}
			v = from.Get(key)
		case *List:
			i, ok := position(step, len(from.Items))
			if !ok {
				return nil, false
			}
			v = from.Items[i]
		case string:
			letters := []rune(from)
			i, ok := position(step, len(letters))
			if !ok {
				return nil, false
			}
			v = string(letters[i])
		default:
			return nil, false
		}
	}
	return v, true
}

func position(step any, length int) (int64, bool) {
	i, ok := Number(step).(int64)
	if i < 0 {
		i += int64(length)
	}
	return i, ok && i >= 0 && i < int64(length)
}
