package yamlnode

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strconv"
	"strings"

	"gopkg.in/yaml.v3"

	"github.com/berth-planner/berth/internal/limit"
	"github.com/berth-planner/berth/model"
)

// Parse reads the documents of a YAML or JSON text, leaving out empty ones.
func Parse(name, text string) ([]Node, *model.Diagnostic) {
	if start := strings.TrimSpace(text); start != "" && (start[0] == '{' || start[0] == '[') && json.Valid([]byte(text)) {
		return parseJSON(name, text)
	}
	var documents []Node
	decoder := yaml.NewDecoder(strings.NewReader(text))
	guard := expansion{file: name}
	for {
		var document yaml.Node
		if err := decoder.Decode(&document); errors.Is(err, io.EOF) {
			return documents, nil
		} else if err != nil {
			return nil, syntaxError(name, err)
		}
		if guard.measure(document.Content[0], 0); guard.refusal != nil {
			return nil, guard.refusal
		}
		if root := (Node{file: &name}).child(document.Content[0]); !root.IsNull() {
			// The root stands for the document, so it carries the document's comments.
			root.raw.HeadComment = joinComments(document.HeadComment, root.raw.HeadComment)
			root.raw.FootComment = joinComments(root.raw.FootComment, document.FootComment)
			documents = append(documents, root)
		}
	}
}

func joinComments(first, second string) string {
	return strings.TrimSpace(first + "\n\n" + second)
}

var errorLine = regexp.MustCompile(`^yaml: (?:line (\d+): )?`)

func syntaxError(name string, err error) *model.Diagnostic {
	text, line := err.Error(), 1
	if match := errorLine.FindStringSubmatch(text); match != nil {
		text = text[len(match[0]):]
		if number, err := strconv.Atoi(match[1]); err == nil {
			line = number
		}
	}
	return &model.Diagnostic{Severity: model.Error, Code: "syntax", At: model.Position{File: name, Line: line}, Text: "not valid YAML: " + text}
}

// expansion refuses a document that is too deep, or whose aliases make it so or
// make it huge, before any reader walks it.
type expansion struct {
	file     string
	anchored map[*yaml.Node]extent
	added    int
	refusal  *model.Diagnostic
}

type extent struct{ values, depth int }

func (e *expansion) refuse(raw *yaml.Node, format string, args ...any) {
	if e.refusal == nil {
		e.refusal = &model.Diagnostic{Severity: model.Error, Code: limit.Code,
			At: model.Position{File: e.file, Line: raw.Line, Column: raw.Column}, Text: fmt.Sprintf(format, args...)}
	}
}

func (e *expansion) measure(raw *yaml.Node, depth int) extent {
	size := extent{values: 1}
	if raw.Kind == yaml.AliasNode {
		var complete bool
		if size, complete = e.anchored[raw.Alias]; !complete {
			e.refuse(raw, "the alias *%s stands inside its own anchor", raw.Value)
		}
		if e.added += size.values; e.added > limit.AliasedValues {
			e.refuse(raw, "aliases and merges expand to more than %d values", limit.AliasedValues)
		}
	}
	if depth+size.depth > limit.Nesting {
		e.refuse(raw, "nested more than %d levels deep", limit.Nesting)
	}
	for _, child := range raw.Content {
		if e.refusal != nil {
			break
		}
		inner := e.measure(child, depth+1)
		size = extent{size.values + inner.values, max(size.depth, inner.depth+1)}
	}
	if raw.Anchor != "" {
		if e.anchored == nil {
			e.anchored = map[*yaml.Node]extent{}
		}
		e.anchored[raw] = size
	}
	return size
}
