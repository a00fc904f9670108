package native

import (
	"encoding/binary"
	"slices"
	"strconv"
	"strings"

	"github.com/berth-planner/berth/internal/limit"
	"github.com/berth-planner/berth/internal/yamlnode"
	"github.com/berth-planner/berth/model"
)

// entries lists a map, which may be left empty.
func (r *reader) entries(node yamlnode.Node, what string) []yamlnode.Pair {
	if !node.IsMap() && !node.IsNull() {
		r.diags.Errorf(node.Pos(), "wrong-type", "%s must be a map, not %s", what, node.Describe())
	}
	pairs, repeats := node.PairsAndRepeats()
	for _, pair := range repeats {
		r.diags.Errorf(pair.Key.Pos(), "duplicate-key", "%q appears twice in %s", pair.Name(), what)
	}
	return slices.DeleteFunc(pairs, func(pair yamlnode.Pair) bool {
		nameless := strings.TrimSpace(pair.Name()) == ""
		if nameless {
			r.diags.Errorf(pair.Key.Pos(), "bad-value", "an entry of %s has no name", what)
		}
		return nameless
	})
}

// fields lists the entries of a map whose keys are fixed. Keys that start with
// x- are the user's own.
func (r *reader) fields(node yamlnode.Node, what string, keys []string) []yamlnode.Pair {
	return slices.DeleteFunc(r.entries(node, what), func(pair yamlnode.Pair) bool {
		if slices.Contains(keys, pair.Name()) {
			return false
		}
		if !strings.HasPrefix(pair.Name(), "x-") {
			r.diags.Errorf(pair.Key.Pos(), "unknown-key", "%s has no key %q%s", what, pair.Name(), r.keyAdvice(pair, keys))
		}
		return true
	})
}

func (r *reader) keyAdvice(pair yamlnode.Pair, keys []string) string {
	switch {
	case pair.Value.IsNull() && strings.Contains(pair.Name(), "="):
		return "; inside { }, put quotes around a selector that has commas"
	case pair.Value.IsNull() && strings.Contains(pair.Name(), ":"):
		return "; put a space after the colon"
	}
	if hint := r.diags.Hint(pair.Name(), keys); hint != "" {
		return hint
	}
	return "; the keys are " + strings.Join(keys, ", ")
}

func (r *reader) text(node yamlnode.Node, what string) string {
	if !node.IsScalar() && !node.IsNull() {
		r.diags.Errorf(node.Pos(), "wrong-type", "%s must be a single value, not %s", what, node.Describe())
	}
	return strings.TrimSpace(node.Text())
}

// scalars lists the values of a list, or a lone value that stands for a list of one.
func (r *reader) scalars(node yamlnode.Node, what string) []yamlnode.Node {
	items := node.Items()
	if !node.IsList() && !node.IsNull() {
		items = []yamlnode.Node{node}
	}
	return slices.DeleteFunc(items, func(item yamlnode.Node) bool {
		if item.IsScalar() {
			return false
		}
		advice := ""
		if item.IsMap() {
			advice = "; a colon with a space after it makes a map"
		}
		r.diags.Errorf(item.Pos(), "wrong-type", "%s takes a value or a list of values, not %s%s", what, item.Describe(), advice)
		return true
	})
}

func (r *reader) words(node yamlnode.Node, what string) []string {
	var words []string
	for _, item := range r.scalars(node, what) {
		word := strings.TrimSpace(item.Text())
		if strings.Contains(word, ",") {
			r.diags.Errorf(item.Pos(), "bad-value", "%q holds a comma; write several %s as a list: [%s]", word, what, word)
		} else if word != "" {
			words = append(words, word)
		}
	}
	return words
}

// whole reads a whole number from least to most; on a mistake it gives least.
func (r *reader) whole(node yamlnode.Node, what string, least, most int) int {
	value, ok := node.Int()
	if ok && least <= value && value <= most {
		return value
	}
	if large, err := strconv.ParseFloat(strings.TrimSpace(node.Text()), 64); err == nil && large > float64(most) {
		r.diags.Errorf(node.Pos(), limit.Code, "%s is %s; the limit is %d", what, node.Text(), most)
	} else {
		r.diags.Errorf(node.Pos(), "bad-value", "%s must be a whole number, %d or more, not %s", what, least, node.Describe())
	}
	return least
}

// labels reads a map of labels. A selector never sees those called by a reserved key.
func (r *reader) labels(node yamlnode.Node, known map[string]map[string]string, reserved ...string) map[string]string {
	return readOnce(r, known, node, func() map[string]string { return r.readLabels(node, reserved) })
}

func (r *reader) readLabels(node yamlnode.Node, reserved []string) map[string]string {
	pairs := r.entries(node, "labels")
	labels := make(map[string]string, len(pairs))
	for _, pair := range pairs {
		if slices.Contains(reserved, pair.Name()) {
			r.diags.Warnf(pair.Key.Pos(), "reserved-label", "rules never see a label called %q, because that key is built in; rename it or move it out of labels", pair.Name())
		}
		labels[pair.Name()] = r.text(pair.Value, "a label")
	}
	return labels
}

func (r *reader) resources(node yamlnode.Node, what string) model.Resources {
	return readOnce(r, r.sharedResources, node, func() model.Resources { return r.readResources(node, what) })
}

func (r *reader) readResources(node yamlnode.Node, what string) model.Resources {
	pairs := r.entries(node, what)
	resources := make(model.Resources, len(pairs))
	for _, pair := range pairs {
		name := ResourceName(pair.Name())
		if r.text(pair.Value, name) == "" {
			continue
		}
		if _, twice := resources[name]; twice {
			r.diags.Errorf(pair.Key.Pos(), "duplicate-key", "%q appears twice in %s", name, what)
		}
		amount, err := ParseQuantity(name, pair.Value.Text())
		if err != nil {
			r.diags.Errorf(pair.Value.Pos(), codeOf(err), "%v", err)
		}
		resources[name] = amount
	}
	return resources
}

// readOnce gives one copy of a map to all that spell it alike, since most hosts and
// applications of a large file are of a few kinds. One with a mistake is read, and reported, each time.
func readOnce[M any](r *reader, known map[string]M, node yamlnode.Node, read func() M) M {
	pairs, repeats := node.PairsAndRepeats()
	if len(pairs) == 0 || len(repeats) > 0 {
		return read()
	}
	spelling := r.spelling[:0]
	for _, pair := range pairs {
		if !pair.Value.IsScalar() {
			return read()
		}
		// Lengths keep two maps apart whatever their texts hold.
		for _, text := range []string{pair.Name(), pair.Value.Text()} {
			spelling = append(binary.AppendUvarint(spelling, uint64(len(text))), text...)
		}
	}
	r.spelling = spelling
	value, ok := known[string(spelling)]
	if !ok {
		said := len(r.diags.Items)
		if value = read(); len(r.diags.Items) == said {
			known[string(spelling)] = value
		}
	}
	return value
}
