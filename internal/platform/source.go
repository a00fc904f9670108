package platform

import (
	"cmp"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/berth-planner/berth/internal/yamlnode"
	"github.com/berth-planner/berth/model"
)

// Source is one file, decoded and parsed. Readers must not change it: a batch
// shares it between jobs.
type Source struct {
	Name string // as the user gave it, with forward slashes
	Text string
	Docs []yamlnode.Node
	// Syntax says why Text is not YAML or JSON. A template may still be readable.
	Syntax *model.Diagnostic
}

// Root is the first document, or an absent node.
func (s *Source) Root() yamlnode.Node {
	if len(s.Docs) == 0 {
		return yamlnode.Node{}
	}
	return s.Docs[0]
}

// NewSource decodes and parses a file: UTF-8, or UTF-16 with a byte order mark.
// A file in any other encoding has no Text, and says so in Syntax.
func NewSource(name string, data []byte) *Source {
	source := &Source{Name: name}
	decoded, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	text := strings.ReplaceAll(string(decoded), "\r\n", "\n")
	if err != nil || !isText(text) {
		lines := strings.Split(text, "\n")
		at := model.Position{File: name, Line: 1 + slices.IndexFunc(lines, func(line string) bool { return !isText(line) })}
		source.Syntax = &model.Diagnostic{Severity: model.Error, Code: "encoding", At: at,
			Text: "the file's encoding is neither UTF-8 nor UTF-16 with a byte order mark; save it as UTF-8"}
		return source
	}
	source.Text = text
	source.Docs, source.Syntax = yamlnode.Parse(name, text)
	if source.Syntax != nil && source.Syntax.Code == "syntax" {
		source.Syntax = explainSyntax(text, source.Syntax)
	}
	return source
}

func isText(text string) bool { return utf8.ValidString(text) && !strings.Contains(text, "\x00") }

// ByName gives the sources in name order, for results that must not depend on
// the order of arguments.
func ByName(sources []*Source) []*Source {
	return slices.SortedStableFunc(slices.Values(sources), func(a, b *Source) int { return cmp.Compare(a.Name, b.Name) })
}
