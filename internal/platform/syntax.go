package platform

import (
	"encoding/json"
	"regexp"
	"strings"

	"github.com/berth-planner/berth/model"
)

var (
	jsonStart = regexp.MustCompile(`(?m)^[\[{]`)
	// A table starts with a ruled line, or with headings set apart by runs of spaces.
	tableStart = regexp.MustCompile(`^\s*(?:[+┌╭][-+─┬]{4,}|[A-Z][\w/ -]*?(?: {2,}|\t)[A-Z][\w/ -]*?(?: {2,}|\t)[A-Z][^:\n]*\n)`)
)

// pasteErrors are the mistakes that copying and pasting brings into YAML.
var pasteErrors = []struct {
	line  *regexp.Regexp
	cause string
}{
	{regexp.MustCompile(`^ *\t[ \t]*[^\s#]`), "this line is indented with a tab; YAML allows only spaces"},
	{regexp.MustCompile(`(^ *-?|:)\x{a0}`), "this line has a no-break space where YAML needs a plain one, as text from a web page may"},
	{regexp.MustCompile("^```"), "this line is a Markdown fence; delete it"},
}

// DiagnoseClientOutput explains a text that a platform's client printed and that is
// not plain JSON: a table, or JSON with warnings around it. It gives nil for any other text.
func DiagnoseClientOutput(name, text string) *model.Diagnostic {
	fault := func(offset int, code, cause string) *model.Diagnostic {
		return &model.Diagnostic{Severity: model.Error, Code: code, Text: cause,
			At: model.Position{File: name, Line: 1 + strings.Count(text[:offset], "\n")}}
	}
	if tableStart.MatchString(text) {
		return fault(0, "table", "this is a table, and berth needs JSON: ask with `openstack … -f json`, `juju status --format json`, `docker node inspect` or `maas PROFILE machines read`")
	}
	const mostRemarks, mostBytes = 20, 64 << 20 // the decoder keeps all that it reads, twice
	if len(text) > mostBytes {
		return nil
	}
	for _, start := range jsonStart.FindAllStringIndex(text, mostRemarks) {
		decoder := json.NewDecoder(strings.NewReader(text[start[0]:]))
		if decoder.Decode(new(json.RawMessage)) != nil {
			continue
		}
		if above := strings.TrimSpace(text[:start[0]]); above != "" {
			return fault(strings.Index(text, above), "stray-text", "there is a line above the JSON, perhaps a client's warning; delete it, and do not save standard error (2>&1) with the output")
		}
		for decoder.Decode(new(json.RawMessage)) == nil { // the rest of JSON lines
		}
		if below := strings.TrimSpace(text[start[0]+int(decoder.InputOffset()):]); below != "" && below[0] != '{' {
			return fault(strings.LastIndex(text, below), "stray-text", "there is more after the end of the JSON, perhaps a client's warning; delete it")
		}
		return nil
	}
	return nil
}

// explainSyntax replaces a parser's message where the cause is a common one.
func explainSyntax(text string, syntax *model.Diagnostic) *model.Diagnostic {
	if cause := DiagnoseClientOutput(syntax.At.File, text); cause != nil && !strings.HasPrefix(text, "```") {
		return cause
	}
	// The parser may blame the line before, or the next that is not blank.
	lines := strings.SplitN(text, "\n", syntax.At.Line+2)
	first := min(max(syntax.At.Line-2, 0), len(lines)-1)
	for first > 0 && strings.TrimSpace(lines[first]) == "" {
		first--
	}
	for i := first; i < min(syntax.At.Line+1, len(lines)); i++ {
		for _, known := range pasteErrors {
			if known.line.MatchString(lines[i]) {
				syntax.At.Line, syntax.Text = i+1, known.cause
				return syntax
			}
		}
	}
	return syntax
}
