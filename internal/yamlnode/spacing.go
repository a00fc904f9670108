package yamlnode

import (
	"strings"

	"gopkg.in/yaml.v3"
)

// EncodeSpaced is Encode for one document that was edited from text. It keeps
// the blank lines between the entries of maps, which yaml.v3 drops.
func EncodeSpaced(document Node, text string) ([]byte, error) {
	dense, err := Encode(document)
	var written, reread yaml.Node
	if err != nil || yaml.Unmarshal(dense, &written) != nil || len(written.Content) == 0 {
		return dense, err
	}
	before, after := strings.Split(text, "\n"), strings.Split(string(dense), "\n")
	var space func(edited, written *yaml.Node)
	space = func(edited, written *yaml.Node) {
		if len(edited.Content) != len(written.Content) || written.Style&yaml.FlowStyle != 0 {
			return
		}
		for i, child := range edited.Content {
			if edited.Kind == yaml.MappingNode && i%2 == 0 && i > 0 && followsBlank(before, child.Line) {
				if line := written.Content[i].Line; !followsBlank(after, line) {
					top := aboveComments(after, line)
					after[top] = "\n" + after[top]
				}
			}
			space(child, written.Content[i])
		}
	}
	space(document.asYAML().raw, written.Content[0])
	spaced := []byte(strings.Join(after, "\n"))
	// Next to a block scalar, a blank line may become part of the value.
	if yaml.Unmarshal(spaced, &reread) == nil && sameValue(&written, &reread) {
		return spaced, nil
	}
	return dense, nil
}

// aboveComments gives the index of a line, numbered from 1, or of the first of
// the comments that stand directly above it and no further in.
func aboveComments(lines []string, line int) int {
	top := line - 1
	indent := len(lines[top]) - len(strings.TrimLeft(lines[top], " "))
	for top > 0 && strings.HasPrefix(strings.TrimLeft(lines[top-1], " "), "#") && strings.IndexByte(lines[top-1], '#') <= indent {
		top--
	}
	return top
}

func followsBlank(lines []string, line int) bool {
	if line < 1 || line > len(lines) {
		return false
	}
	top := aboveComments(lines, line)
	return top > 0 && strings.TrimSpace(lines[top-1]) == ""
}
