package hot

import (
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/berth-planner/berth/internal/diag"
	"github.com/berth-planner/berth/internal/platform"
	"github.com/berth-planner/berth/internal/yamlnode"
	"github.com/berth-planner/berth/model"
)

// IsTemplateName reports whether Heat takes a type for the name of a file.
func IsTemplateName(name string) bool {
	return strings.HasSuffix(name, ".yaml") || strings.HasSuffix(name, ".template")
}

// IsURL reports whether a reference has a scheme.
func IsURL(reference string) bool { return strings.Contains(reference, "://") }

// Resolve gives the file that another refers to. A URL means the file of that name beside it.
func Resolve(from, reference string) string {
	switch {
	case IsURL(reference):
		reference = path.Base(reference)
	case path.IsAbs(reference):
		return path.Clean(reference)
	}
	return path.Join(path.Dir(from), reference)
}

// How a message ends when -o heat can put the mistake right, and when it is doing so.
const (
	Mendable = "; -o heat mends this"
	Mended   = "; the written template has this mended"
)

// Files opens each of a stack's files once.
type Files struct {
	Open func(name string) (*platform.Source, error)
	// ReadFile gives a file's exact bytes, for copying what get_file names.
	ReadFile func(name string, most int) ([]byte, error)
	// Mend makes an unquoted index variable a warning, as the output will quote it.
	Mend  bool
	Diags *diag.List

	templates map[string]*Template
}

// Parsed gives a source with its documents, or nil after saying why it has none.
func (f *Files) Parsed(source *platform.Source) *platform.Source {
	if source.Syntax == nil {
		return source
	}
	quoted, places := QuoteIndexes(source)
	if quoted == nil {
		f.Diags.Add(*source.Syntax)
		return nil
	}
	const text = "YAML does not let a value begin with a bare %%: quote it, as in %q"
	for _, scalar := range places {
		if f.Mend {
			f.Diags.Warnf(scalar.at, "unquoted-index", text+Mended, scalar.text)
		} else {
			f.Diags.Errorf(scalar.at, "unquoted-index", text+Mendable, scalar.text)
		}
	}
	return quoted
}

// Template reads a source as a template, once.
func (f *Files) Template(source *platform.Source) *Template {
	name := path.Clean(source.Name)
	if f.templates == nil {
		f.templates = map[string]*Template{}
	}
	if f.templates[name] == nil {
		f.templates[name] = readTemplate(source, f.Diags)
	}
	return f.templates[name]
}

// nested opens a template. It gives nil and no error for a file that was
// reported, or that is in another language.
func (f *Files) nested(name string) (*Template, error) {
	if t, ok := f.templates[name]; ok {
		return t, nil
	}
	source, err := f.Open(name)
	if err != nil {
		return nil, err
	}
	f.templates[name] = nil
	if source = f.Parsed(source); source == nil {
		return nil, nil
	}
	if !source.Root().IsMap() {
		f.Diags.Errorf(model.Position{File: name, Line: 1}, "wrong-type", "a template must be a map, not %s", source.Root().Describe())
		return nil, nil
	}
	if IsCloudFormation(source.Root()) {
		f.Diags.Warnf(source.Root().Pos(), "unplanned-resource", "berth does not read CloudFormation templates, so any servers in this one are left out")
		return nil, nil
	}
	return f.Template(source), nil
}

// IsCloudFormation reports whether a template is in the other language that Heat reads.
func IsCloudFormation(root yamlnode.Node) bool {
	return root.Has("AWSTemplateFormatVersion", "HeatTemplateFormatVersion")
}

// unquoted is a value that begins with an index variable and lacks its quotes.
type unquoted struct {
	text string
	at   model.Position
}

// percentMark takes the place of % so that the parser itself can tell values from
// comments and scripts. It is a private-use character.
const percentMark = "\ue025"

var variable = regexp.MustCompile(`%\w+%`)

// QuoteIndexes mends a source that fails to parse only because values begin
// with a variable such as %index%. It gives nil for any other source.
func QuoteIndexes(source *platform.Source) (*platform.Source, []unquoted) {
	if !variable.MatchString(source.Text) || strings.Contains(source.Text, percentMark) {
		return nil, nil
	}
	masked := variable.ReplaceAllStringFunc(source.Text, func(match string) string { return percentMark + match[1:] })
	docs, failure := yamlnode.Parse(source.Name, masked)
	if failure != nil || len(docs) == 0 {
		return nil, nil
	}
	var places []unquoted
	findUnquoted(docs[0], map[yamlnode.Node]bool{}, &places)
	slices.SortFunc(places, func(a, b unquoted) int {
		if a.at.Line != b.at.Line {
			return a.at.Line - b.at.Line
		}
		return a.at.Column - b.at.Column
	})
	quoted := &platform.Source{Name: source.Name, Text: quoteAt(source.Text, places)}
	if quoted.Docs, failure = yamlnode.Parse(source.Name, quoted.Text); failure != nil || len(places) == 0 {
		return nil, nil
	}
	return quoted, places
}

func findUnquoted(node yamlnode.Node, seen map[yamlnode.Node]bool, places *[]unquoted) {
	if seen[node] {
		return
	}
	seen[node] = true
	if !node.IsQuoted() && strings.HasPrefix(node.Text(), percentMark) {
		*places = append(*places, unquoted{strings.ReplaceAll(node.Text(), percentMark, "%"), node.Pos()})
	}
	for _, item := range node.Items() {
		findUnquoted(item, seen, places)
	}
	for _, pair := range node.Pairs() {
		findUnquoted(pair.Key, seen, places)
		findUnquoted(pair.Value, seen, places)
	}
}

// quoteAt puts quotes around the values at places, which are in order.
func quoteAt(text string, places []unquoted) string {
	var out strings.Builder
	at, skipTo := model.Position{Line: 1, Column: 1}, 0
	for offset, letter := range text {
		if len(places) > 0 && places[0].at.Line == at.Line && places[0].at.Column == at.Column {
			if strings.HasPrefix(text[offset:], places[0].text) {
				out.WriteString(strconv.Quote(places[0].text))
				skipTo = offset + len(places[0].text)
			}
			places = places[1:]
		}
		if offset >= skipTo {
			out.WriteRune(letter)
		}
		if at.Column++; letter == '\n' {
			at.Line, at.Column = at.Line+1, 1
		}
	}
	return out.String()
}
