package yamlnode

import (
	"bytes"
	"slices"
	"strconv"
	"strings"

	"gopkg.in/yaml.v3"
)

// String makes a scalar that reads as text in YAML 1.1 and 1.2 alike.
func String(text string) Node {
	var raw yaml.Node
	// Encoding a Go string quotes what either version would read as another type.
	if err := raw.Encode(text); err != nil || raw.Tag != "!!str" {
		raw = yaml.Node{Kind: yaml.ScalarNode, Tag: "!!str", Value: text, Style: yaml.DoubleQuotedStyle}
	}
	return Node{raw: &raw}
}

// Plain makes a scalar that is written unquoted, such as a number or a boolean.
func Plain(text string) Node { return Node{raw: &yaml.Node{Kind: yaml.ScalarNode, Value: text}} }

// Int makes a whole number.
func Int(value int) Node { return Plain(strconv.Itoa(value)) }

// NewMap makes an empty map.
func NewMap() Node { return Node{raw: &yaml.Node{Kind: yaml.MappingNode, Tag: "!!map"}} }

// NewList makes a list.
func NewList(items ...Node) Node {
	list := Node{raw: &yaml.Node{Kind: yaml.SequenceNode, Tag: "!!seq"}}
	list.Append(items...)
	return list
}

// Flow makes a map or list print on one line.
func (n Node) Flow() Node {
	n = n.asYAML()
	n.raw.Style |= yaml.FlowStyle
	return n
}

// Block makes a cloned map or list print an entry to a line, unless it has a
// comment beside it, which would then have no place.
func (n Node) Block() Node {
	if n = n.asYAML(); n.raw.LineComment == "" {
		n.raw.Style &^= yaml.FlowStyle
	}
	return n
}

// Comment adds a comment above the value; put it on a key or a document's root.
func (n Node) Comment(text string) Node {
	n = n.asYAML()
	n.raw.HeadComment = joinComments(text, n.raw.HeadComment)
	return n
}

// Clone copies a value for editing. Aliases in the copy still show the original
// anchored values, so an edit never reaches another place through one.
func (n Node) Clone() Node {
	if n.raw == nil || n.token != 0 {
		return n.asYAML()
	}
	return Node{raw: cloneRaw(n.raw), file: n.file}
}

func cloneRaw(raw *yaml.Node) *yaml.Node {
	clone := *raw
	clone.Content = make([]*yaml.Node, len(raw.Content))
	for i, child := range raw.Content {
		clone.Content[i] = cloneRaw(child)
	}
	return &clone
}

func (n Node) ownIndex(key string) int {
	for i := len(n.raw.Content) - 2; i >= 0; i -= 2 {
		if n.child(n.raw.Content[i]).raw.Value == key {
			return i
		}
	}
	return -1
}

// Set gives a key of a cloned or new map a value, in place if the map has the key.
func (n Node) Set(key string, value Node) Node {
	i, value := n.ownIndex(key), value.asYAML()
	if i < 0 {
		return n.Add(key, value)
	}
	if old := n.raw.Content[i+1]; value.raw.LineComment == "" && old.LineComment != "" {
		if value.raw.Kind == yaml.ScalarNode || value.raw.Style&yaml.FlowStyle != 0 {
			value.raw.LineComment = old.LineComment
		} else {
			n.raw.Content[i].LineComment = old.LineComment
		}
	}
	n.raw.Content[i+1] = value.raw
	return n
}

// Add appends a key that the map does not have, without looking for it.
func (n Node) Add(key string, value Node) Node {
	n.raw.Content = append(n.raw.Content, String(key).raw, value.asYAML().raw)
	return n
}

// Edit gives the value of a key of a cloned map as one that is safe to change:
// an aliased or merged value is copied into place, and a null one becomes a map.
func (n Node) Edit(key string) Node {
	value := n.Get(key)
	if i := n.ownIndex(key); i >= 0 && n.raw.Content[i+1] == value.raw && !value.IsNull() {
		return value
	}
	if value.IsNull() {
		value = NewMap()
	} else {
		value = value.Clone()
		value.raw.Anchor = ""
	}
	n.Set(key, value)
	return value
}

// EditEach is Edit for every key, without a search for each.
func (n Node) EditEach() map[string]Node {
	own := make(map[*yaml.Node]bool, len(n.raw.Content))
	for _, raw := range n.raw.Content {
		own[raw] = true
	}
	values := make(map[string]Node, len(own)/2)
	for _, pair := range n.Pairs() {
		if !own[pair.Value.raw] || pair.Value.IsNull() {
			pair.Value = n.Edit(pair.Name())
		}
		values[pair.Name()] = pair.Value
	}
	return values
}

// Delete removes a key from a cloned map, even one that a merge brings in.
func (n Node) Delete(key string) {
	for i := n.ownIndex(key); i >= 0; i = n.ownIndex(key) {
		n.raw.Content = slices.Delete(n.raw.Content, i, i+2)
	}
	if !n.Get(key).Exists() {
		return
	}
	pairs := n.Pairs()
	n.raw.Content = nil
	for _, pair := range pairs {
		if pair.Name() != key {
			n.raw.Content = append(n.raw.Content, cloneRaw(pair.Key.raw), cloneRaw(pair.Value.raw))
		}
	}
}

// Append adds items to a cloned or new list.
func (n Node) Append(items ...Node) {
	for _, item := range items {
		n.raw.Content = append(n.raw.Content, item.asYAML().raw)
	}
}

// Encode writes documents as YAML. An alias whose anchor was edited or removed
// is written out in full, so it keeps the meaning it had.
func Encode(documents ...Node) ([]byte, error) {
	var out bytes.Buffer
	encoder := yaml.NewEncoder(&out)
	encoder.SetIndent(2)
	for _, document := range documents {
		root := document.Clone().raw
		expandStaleAliases(root, map[string]*yaml.Node{})
		avoidLossyStyles(root, false)
		whole := &yaml.Node{Kind: yaml.DocumentNode, HeadComment: root.HeadComment, FootComment: root.FootComment, Content: []*yaml.Node{root}}
		root.HeadComment, root.FootComment = "", ""
		if err := encoder.Encode(whole); err != nil {
			return nil, err
		}
	}
	err := encoder.Close()
	return out.Bytes(), err
}

func expandStaleAliases(raw *yaml.Node, anchors map[string]*yaml.Node) {
	if raw.Kind == yaml.AliasNode {
		if written := anchors[raw.Value]; written != nil && sameValue(written, raw.Alias) {
			return
		}
		comment := raw.LineComment
		*raw = *cloneRaw(raw.Alias)
		raw.Anchor, raw.LineComment = "", comment
	}
	if raw.Tag == "!!merge" {
		raw.Tag = "" // yaml.v3 would print the tag
	}
	if anchors[raw.Anchor] != nil {
		raw.Anchor = "" // some parsers refuse an anchor that comes twice
	} else if raw.Anchor != "" {
		anchors[raw.Anchor] = raw
	}
	for _, child := range raw.Content {
		expandStaleAliases(child, anchors)
	}
}

// avoidLossyStyles avoids the two forms that yaml.v3 writes as another value: it adds
// lines to folded text around an indented one, and makes an empty value in { } a text.
func avoidLossyStyles(raw *yaml.Node, inFlow bool) {
	if raw.Style&yaml.FoldedStyle != 0 && strings.Contains(strings.TrimSuffix(raw.Value, "\n"), "\n") {
		raw.Style = raw.Style&^yaml.FoldedStyle | yaml.LiteralStyle
	}
	if inFlow && raw.Tag == "!!null" && raw.Value == "" {
		raw.Value = "null"
	}
	for _, child := range raw.Content {
		avoidLossyStyles(child, inFlow || raw.Style&yaml.FlowStyle != 0)
	}
}

func sameValue(a, b *yaml.Node) bool {
	a, b = Node{}.child(a).raw, Node{}.child(b).raw
	return a == b || a.Kind == b.Kind && a.Value == b.Value && slices.EqualFunc(a.Content, b.Content, sameValue)
}
