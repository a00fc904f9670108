package platform

import (
	"bytes"
	"cmp"
	"io"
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
	text, _ := Decode(bytes.NewReader(data), len(data))
	return ParseSource(name, text, new(yamlnode.Budget))
}

// Decode reads about size bytes as text with no byte order mark. What is not UTF-16 stays as it is.
func Decode(r io.Reader, size int) (string, error) {
	decoded, buffer := transform.NewReader(r, unicode.BOMOverride(transform.Nop)), make([]byte, 4096)
	// A stream comes in parts that are joined once: a growing buffer would take five times its size.
	var parts []string
	for want := size + 1; ; want = 1 << 20 {
		var part strings.Builder
		part.Grow(want)
		_, err := io.CopyBuffer(&part, io.LimitReader(decoded, int64(want)), buffer)
		if parts = append(parts, part.String()); err != nil || part.Len() < want {
			return strings.Join(parts, ""), err
		}
	}
}

// ParseSource is [NewSource] for a decoded text, within a run's budget.
func ParseSource(name, text string, budget *yamlnode.Budget) *Source {
	source := &Source{Name: name}
	if !isText(text) {
		at := model.Position{File: name}
		for line := range strings.Lines(text) {
			if at.Line++; !isText(line) {
				break
			}
		}
		source.Syntax = &model.Diagnostic{Severity: model.Error, Code: "encoding", At: at,
			Text: "the file's encoding is neither UTF-8 nor UTF-16 with a byte order mark; save it as UTF-8"}
		return source
	}
	text = strings.ReplaceAll(text, "\r\n", "\n")
	source.Text = text
	source.Docs, source.Syntax = budget.Parse(name, text, commentsOf(text))
	if source.Syntax != nil && source.Syntax.Code == "syntax" {
		source.Syntax = explainSyntax(text, source.Syntax)
	}
	return source
}

// commentsOf drops the comments of a native file, which berth never writes back.
func commentsOf(text string) yamlnode.Comments {
	for _, key := range []string{"berth:", "hosts:", "rules:"} {
		if strings.HasPrefix(text, key) || strings.Contains(text, "\n"+key) {
			return yamlnode.DropComments
		}
	}
	return yamlnode.KeepComments
}

func isText(text string) bool { return utf8.ValidString(text) && !strings.Contains(text, "\x00") }

// ByName gives the sources in name order, for results that must not depend on
// the order of arguments.
func ByName(sources []*Source) []*Source {
	return slices.SortedStableFunc(slices.Values(sources), func(a, b *Source) int { return cmp.Compare(a.Name, b.Name) })
}
