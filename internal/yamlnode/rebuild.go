package yamlnode

import (
	"strings"

	"gopkg.in/yaml.v3"
)

// These make new values out of parts of old ones, which they share and leave
// unchanged. Each takes time in proportion to the entries or items it is given.

func (n Node) shallow() Node {
	raw := *n.asYAML().raw
	return Node{raw: &raw, file: n.file}
}

// WithText gives a scalar with other text, and the position and comments of n.
func (n Node) WithText(text string) Node {
	value := String(text).WithComments(n)
	if at := n.Pos(); n.raw != nil {
		value.raw.Line, value.raw.Column, value.file = at.Line, at.Column, n.file
	}
	return value
}

// WithComments gives n with the comments of other after its own.
func (n Node) WithComments(other Node) Node {
	if other.raw == nil || other.raw.HeadComment+other.raw.LineComment+other.raw.FootComment == "" {
		return n
	}
	n = n.shallow()
	n.raw.HeadComment = joinComments(n.raw.HeadComment, other.raw.HeadComment)
	n.raw.LineComment = strings.TrimSpace(n.raw.LineComment + " " + other.raw.LineComment)
	n.raw.FootComment = joinComments(n.raw.FootComment, other.raw.FootComment)
	return n
}

// WithPairs gives the map n with other entries. One that it had already is
// written as before, so an alias stays an alias.
func (n Node) WithPairs(pairs []Pair) Node {
	written := make(map[*yaml.Node]*yaml.Node, len(n.raw.Content)/2)
	for i := 0; i+1 < len(n.raw.Content); i += 2 {
		written[n.raw.Content[i]] = n.raw.Content[i+1]
	}
	content := make([]*yaml.Node, 0, 2*len(pairs))
	for _, pair := range pairs {
		key, value := pair.Key.asYAML(), pair.Value.asYAML()
		if old := written[key.raw]; old != nil && n.child(old).raw == value.raw {
			value.raw = old
		} else if value.raw.LineComment != "" && len(value.raw.Content) > 0 && value.raw.Style&yaml.FlowStyle == 0 {
			// A block has no line of its own, so its comment goes beside the key.
			key, value = key.shallow(), value.shallow()
			key.raw.LineComment, value.raw.LineComment = value.raw.LineComment, ""
		} else if key.raw.LineComment != "" && value.raw.Style&yaml.FlowStyle != 0 {
			// yaml.v3 would print this one beside the next key.
			key, value = key.shallow(), value.shallow()
			key.raw.LineComment, value.raw.LineComment = "", strings.TrimSpace(key.raw.LineComment+" "+value.raw.LineComment)
		}
		content = append(content, key.raw, value.raw)
	}
	return n.withContent(content)
}

// WithItems gives the list n with other items.
func (n Node) WithItems(items []Node) Node {
	content := make([]*yaml.Node, len(items))
	for i, item := range items {
		content[i] = item.asYAML().raw
	}
	return n.withContent(content)
}

func (n Node) withContent(content []*yaml.Node) Node {
	raw, at := *n.raw, n.Pos()
	wasEmpty := len(raw.Content) == 0
	if n.token != 0 {
		raw.Line, raw.Column, wasEmpty = at.Line, at.Column, n.file.after(n.token) == n.token+1
	}
	if n = (Node{raw: &raw, file: n.file}); wasEmpty {
		n.raw.Style &^= yaml.FlowStyle // {} and [] say nothing of how their writer likes full ones
	}
	n.raw.Content, n.raw.Anchor = content, ""
	return n
}
