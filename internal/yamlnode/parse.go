package yamlnode

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"strings"

	"gopkg.in/yaml.v3"

	"github.com/berth-planner/berth/internal/limit"
	"github.com/berth-planner/berth/model"
)

// Parse reads the documents of a YAML or JSON text, leaving out empty ones. Each
// line of JSON lines is a document.
func Parse(name, text string) ([]Node, *model.Diagnostic) {
	documents, fault := new(Budget).Parse(name, text, KeepComments)
	for i := range documents {
		documents[i] = documents[i].asYAML()
	}
	return documents, fault
}

// Comments says whether a file may be written back, and so needs its comments.
type Comments bool

// The two answers.
const (
	KeepComments Comments = true
	DropComments Comments = false
)

// Parse is [Parse] within what is left of a budget. Its nodes must be cloned before an edit.
func (b *Budget) Parse(name, text string, comments Comments) ([]Node, *model.Diagnostic) {
	if tokens := countJSON(text); tokens > 0 {
		if !b.Take(int64(tokens) * jsonValueBytes) {
			return nil, OverBudget(name)
		}
		return indexJSON(name, text, tokens)
	}
	values := mostYAMLValues(text)
	parts := cut(text, partBytes)
	if bytes := partTextCopies*int64(len(text)) + partValueBytes*values; parts != nil && b.Take(bytes) {
		if root, err := parseParts(name, parts, comments); err == nil {
			return root.file.admit([]Node{root})
		}
		b.Take(-bytes)
	}
	if !b.Take(yamlTextCopies*int64(len(text)) + yamlValueBytes*values) {
		return nil, cmp.Or(jsonError(name, text), blameParts(OverBudget(name), parts))
	}
	return parseYAML(name, text)
}

func tooDeep(at model.Position) *model.Diagnostic {
	return &model.Diagnostic{Severity: model.Error, Code: limit.Code, At: at, Text: fmt.Sprintf("nested more than %d levels deep", limit.Nesting)}
}

// isTooLong takes the number of a list's items, or of a map's keys and values.
func isTooLong(kind yaml.Kind, length int) bool {
	return length > 2*limit.Entries || length > limit.Entries && kind != yaml.MappingNode
}

func tooLong(at model.Position) *model.Diagnostic {
	return &model.Diagnostic{Severity: model.Error, Code: limit.Code, At: at, Text: fmt.Sprintf("this has more entries than the limit of %d", limit.Entries)}
}

func parseYAML(name, text string) ([]Node, *model.Diagnostic) {
	var documents []Node
	origin := Node{file: &file{name: name}}
	decoder := yaml.NewDecoder(strings.NewReader(text))
	guard := expansion{file: name}
	for {
		var document yaml.Node
		if err := decoder.Decode(&document); errors.Is(err, io.EOF) {
			return documents, nil
		} else if err != nil {
			return nil, syntaxError(name, text, err)
		}
		if guard.measure(document.Content[0], 0); guard.refusal != nil {
			return nil, guard.refusal
		}
		if root := origin.child(document.Content[0]); !root.IsNull() {
			// The root stands for the document, so it carries the document's comments.
			root.raw.HeadComment = joinComments(document.HeadComment, root.raw.HeadComment)
			root.raw.FootComment = joinComments(root.raw.FootComment, document.FootComment)
			documents = append(documents, root)
		}
	}
}

func joinComments(first, second string) string {
	if first == second {
		return first
	}
	return strings.TrimSpace(first + "\n\n" + second)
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
	if depth+size.depth > limit.Nesting && e.refusal == nil {
		e.refusal = tooDeep(model.Position{File: e.file, Line: raw.Line, Column: raw.Column})
	}
	if isTooLong(raw.Kind, len(raw.Content)) && e.refusal == nil {
		e.refusal = tooLong(model.Position{File: e.file, Line: raw.Line, Column: raw.Column})
	}
	for i, child := range raw.Content {
		if raw.Kind == yaml.MappingNode && i%2 == 0 && child.Tag == "!!merge" {
			e.checkMerge(raw.Content[i+1])
		}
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

// checkMerge refuses `<<: base`, which would otherwise merge nothing and say nothing.
func (e *expansion) checkMerge(value *yaml.Node) {
	for _, source := range (Node{}).child(value).mergeSources() {
		if !source.IsMap() && !source.IsNull() && e.refusal == nil {
			e.refuse(value, "<< merges only maps, such as an alias written *name")
			e.refusal.Code = "syntax"
		}
	}
}
