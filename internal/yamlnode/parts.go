package yamlnode

import (
	"context"
	"errors"
	"fmt"
	"io"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"
	"gopkg.in/yaml.v3"

	"github.com/berth-planner/berth/internal/limit"
	"github.com/berth-planner/berth/model"
)

// yaml.v3 holds a whole document at once, at thirty times its size. A large inventory
// is a few long sections, so it is given a run of one section's entries at a time, on
// several cores, and each run's nodes go into an index and are dropped.
//
// A cut is made before a line that has the indentation of its section's entries. That
// ends any value but one in quotes or brackets, and then the part is not valid YAML.

const (
	partBytes = 32 << 10
	// These two bound the nodes that exist at once.
	mostPartBytes = 256 << 10
	mostParsers   = 4
)

// errWhole says that only the whole text can tell: it has a mistake, several
// documents, anchors, tags, or comments to keep.
var errWhole = errors.New("the text cannot be read in parts")

// part is a run of lines. Every part but the first goes on with the last section of the one before.
type part struct {
	text        string
	linesBefore int
	// sectionLine is that of the key of the section in which the part ends.
	sectionLine int

	err error
	// These are an index of the part alone, from its root.
	tokens  []token
	scalars []byte
	shapes  []*yaml.Node
}

// cut parts a text into runs of at least size bytes. It gives nil for one that is best read whole.
func cut(text string, size int) (parts []*part) {
	if len(text) < 4*size || hasOtherLineBreaks(text) {
		return nil
	}
	var (
		current             = &part{}
		start, offset, line int
		sectionLine         int // 0 outside a section
		entryIndent         = -1
		entriesAreItems     bool
	)
	for whole := range strings.Lines(text) {
		rest := strings.TrimLeft(whole, " ")
		indent, isItem := len(whole)-len(rest), strings.HasPrefix(rest, "- ") || rest == "-\n"
		switch line++; {
		case strings.Trim(rest, "\t\n ") == "" || rest[0] == '#':
		case rest[0] == '%' || rest[0] == '!' || rest[0] == '&':
			if indent == 0 || entryIndent < 0 { // a directive or a tag, which bears on the lines below
				return nil
			}
		case indent == 0 && !isItem:
			sectionLine, entryIndent = line, -1
		case entryIndent < 0:
			entryIndent, entriesAreItems = indent, isItem
		case sectionLine > 0 && indent == entryIndent && isItem == entriesAreItems && offset-start >= size:
			current.text, current.sectionLine = text[start:offset], sectionLine
			parts, current, start = append(parts, current), &part{linesBefore: line - 1}, offset
		}
		if offset += len(whole); offset-start > mostPartBytes {
			return nil
		}
	}
	if parts == nil {
		return nil
	}
	current.text = text[start:]
	return append(parts, current)
}

// hasOtherLineBreaks finds what yaml.v3 counts as the end of a line, besides a line feed.
func hasOtherLineBreaks(text string) bool {
	return strings.Contains(text, "\r") || strings.Contains(text, "\u0085") || strings.Contains(text, "\u2028") || strings.Contains(text, "\u2029")
}

// parseParts gives the one document that the parts make, or errWhole.
func parseParts(name string, parts []*part, comments Comments) (Node, error) {
	parsers, ctx := errgroup.WithContext(context.Background())
	parsers.SetLimit(min(runtime.GOMAXPROCS(0), mostParsers))
	for i := 0; i < len(parts) && ctx.Err() == nil; i++ {
		parsers.Go(func() error { parts[i].err = parts[i].parse(comments); return parts[i].err })
	}
	if err := parsers.Wait(); err != nil {
		return Node{}, err
	}
	return join(name, parts)
}

// blameParts points a refusal at the first lines that kept a file from being read in parts.
func blameParts(refusal *model.Diagnostic, parts []*part) *model.Diagnostic {
	if i := slices.IndexFunc(parts, func(p *part) bool { return p.err != nil }); i >= 0 {
		refusal.At.Line = parts[i].linesBefore + 1
		refusal.Text += fmt.Sprintf(". YAML also takes less if it can be read in parts, but from here to line %d it has a mistake, an anchor, a tag, a comment or a second document",
			parts[i].linesBefore+strings.Count(parts[i].text, "\n"))
	}
	return refusal
}

func (p *part) parse(comments Comments) error {
	// A later part needs a key for its entries to stand under.
	text, lineShift := p.text, 0
	if p.linesBefore > 0 {
		text, lineShift = "_:\n"+text, p.linesBefore-1
	}
	var document yaml.Node
	decoder := yaml.NewDecoder(strings.NewReader(text))
	if decoder.Decode(&document) != nil || !errors.Is(decoder.Decode(new(yaml.Node)), io.EOF) {
		return errWhole
	}
	root := document.Content[0]
	if root.Kind != yaml.MappingNode || !isBlock(root) || p.linesBefore > 0 && !isBlock(root.Content[1]) {
		return errWhole
	}
	if last := root.Content[len(root.Content)-2:]; p.sectionLine > 0 {
		continuesSection := p.sectionLine <= p.linesBefore && len(root.Content) == 2
		if !isBlock(last[1]) || !continuesSection && last[0].Line+lineShift != p.sectionLine {
			return errWhole
		}
	}
	if comments == KeepComments && hasComment(&document) {
		return errWhole
	}
	p.tokens, p.scalars = make([]token, 0, countNodes(root)), make([]byte, 0, len(text))
	return p.index(root, int32(lineShift), 0)
}

func isBlock(raw *yaml.Node) bool { return len(raw.Content) > 0 && raw.Style&yaml.FlowStyle == 0 }

func countNodes(raw *yaml.Node) int {
	count := 1
	for _, child := range raw.Content {
		count += countNodes(child)
	}
	return count
}

func (p *part) index(raw *yaml.Node, lineShift int32, depth int) error {
	if raw.Anchor != "" || raw.Kind == yaml.AliasNode || raw.Tag == "!!merge" || depth > limit.Nesting || raw.Style&yaml.TaggedStyle != 0 {
		return errWhole
	}
	at, offset := len(p.tokens), int32(len(p.scalars))
	p.scalars = append(p.scalars, raw.Value...)
	p.tokens = append(p.tokens, token{offset: offset, end: int32(len(p.scalars)), line: int32(raw.Line) + lineShift, column: int32(raw.Column), shape: p.shapeOf(raw)})
	for i, child := range raw.Content {
		if raw.Kind == yaml.MappingNode && i%2 == 0 && child.Kind != yaml.ScalarNode {
			return errWhole
		} else if err := p.index(child, lineShift, depth+1); err != nil {
			return err
		}
	}
	if raw.Kind != yaml.ScalarNode {
		p.tokens[at].end = int32(len(p.tokens))
	}
	return nil
}

// shapeOf finds or adds a node of raw's kind, tag and style. With no tags written, there are few.
func (p *part) shapeOf(raw *yaml.Node) int32 {
	for i, shape := range p.shapes {
		if shape.Style == raw.Style && shape.Tag == raw.Tag && shape.Kind == raw.Kind {
			return int32(i)
		}
	}
	p.shapes = append(p.shapes, &yaml.Node{Kind: raw.Kind, Style: raw.Style, Tag: raw.Tag})
	return int32(len(p.shapes) - 1)
}

func hasComment(raw *yaml.Node) bool {
	return raw.HeadComment+raw.LineComment+raw.FootComment != "" || slices.ContainsFunc(raw.Content, hasComment)
}

// join makes one index of the parts'.
func join(name string, parts []*part) (Node, error) {
	const root, head = 1, 3 // a later part's root, its key and its section are the earlier ones'
	tokens, size := 1, 0
	for _, p := range parts {
		tokens, size = tokens+len(p.tokens), size+len(p.scalars)
	}
	f, section := &file{name: name, tokens: make([]token, 1, tokens)}, int32(root+1)
	var scalars strings.Builder
	scalars.Grow(size)
	for i, p := range parts {
		skipped := min(i, 1) * head
		tokenShift, offsetShift, shapeShift := int32(len(f.tokens)-skipped), int32(scalars.Len()), int32(len(f.shapes))
		f.shapes = append(f.shapes, p.shapes...)
		scalars.Write(p.scalars)
		for _, t := range p.tokens[skipped:] {
			if t.shape += shapeShift; f.shapes[t.shape].Kind == yaml.ScalarNode {
				t.offset, t.end = t.offset+offsetShift, t.end+offsetShift
			} else {
				t.end += tokenShift
			}
			f.tokens = append(f.tokens, t)
		}
		if i > 0 {
			if p.shapes[p.tokens[head-1].shape].Kind != f.node(section).raw.Kind {
				return Node{}, errWhole
			}
			f.tokens[section].end = p.tokens[head-1].end + tokenShift
		}
		f.tokens[root].end = int32(len(f.tokens))
		for f.after(section) < f.tokens[root].end {
			section = f.after(section)
		}
		*p = part{}
	}
	f.text = scalars.String()
	return f.node(root), nil
}
