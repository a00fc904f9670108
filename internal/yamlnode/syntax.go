package yamlnode

import (
	"encoding/json"
	"errors"
	"io"
	"regexp"
	"strconv"
	"strings"

	"gopkg.in/yaml.v3"

	"github.com/berth-planner/berth/model"
)

var (
	errorLine = regexp.MustCompile(`^yaml: (?:line (\d+): )?`)
	meantJSON = regexp.MustCompile(`^\s*(?:\[\s*)?\{\s*"`)
)

// syntaxError words yaml.v3's error, on the line where the mistake is.
func syntaxError(name, text string, err error) *model.Diagnostic {
	fault := func(line int, code, words string) *model.Diagnostic {
		return &model.Diagnostic{Severity: model.Error, Code: code, At: model.Position{File: name, Line: max(1, line)}, Text: words}
	}
	cause, line := err.Error(), 0
	if match := errorLine.FindStringSubmatch(cause); match != nil {
		cause = cause[len(match[0]):]
		line, _ = strconv.Atoi(match[1])
	}
	if strings.HasPrefix(cause, "exceeded max depth") {
		return tooDeep(model.Position{File: name, Line: max(1, line)})
	}
	if fault := jsonError(name, text); fault != nil {
		return fault
	}
	// For these yaml.v3 gives no line, or the one before the enclosing map or list.
	if line == 0 || strings.HasPrefix(cause, "did not find expected") {
		line = locate(text, err)
	}
	switch {
	case strings.HasSuffix(cause, "expected key"), strings.HasSuffix(cause, "'-' indicator"):
		cause += "; check this line's indentation and quotes"
	case strings.HasPrefix(cause, "unknown anchor"): // which may be a password, and so is not shown
		cause = "unknown anchor; a value that starts with * or & needs quotes"
	case strings.HasSuffix(cause, "numeric character"):
		cause += "; a value that starts with * or & needs quotes"
	}
	return fault(line, "syntax", "not valid YAML: "+cause)
}

// jsonError words the mistake in a text that was meant as JSON; nil for any other.
func jsonError(name, text string) *model.Diagnostic {
	if !meantJSON.MatchString(text) {
		return nil
	}
	// In JSON lines, the mistake comes after the sound ones.
	rest := text
	for line := range strings.Lines(text) {
		if countJSON(line) == 0 || len(line) == len(rest) || rest[len(line)] != '{' {
			break
		}
		rest = rest[len(line):]
	}
	bad, ok := errors.AsType[*json.SyntaxError](json.Unmarshal(bytesOf(rest), &struct{}{}))
	if !ok {
		return nil
	}
	line := 1 + strings.Count(text[:len(text)-len(rest)+int(bad.Offset)-1], "\n")
	return &model.Diagnostic{Severity: model.Error, Code: "syntax", At: model.Position{File: name, Line: line}, Text: "not valid JSON: " + bad.Error()}
}

// locate finds how far the parser gets, then steps back over what it only looked ahead at.
func locate(text string, err error) (line int) {
	const mostSteps = 4
	feed := &lineFeeder{rest: text}
	_ = firstError(feed)
	read := strings.TrimRight(text[:len(text)-len(feed.rest)], " \n")
	for range mostSteps {
		shorter := withoutLastLine(read)
		if again := firstError(strings.NewReader(shorter + "\n")); again.Error() != err.Error() {
			break
		}
		read = shorter
	}
	return 1 + strings.Count(read, "\n")
}

// withoutLastLine also drops the blank lines and comments above that line.
func withoutLastLine(text string) string {
	for {
		text = text[:max(0, strings.LastIndexByte(text, '\n'))]
		if last := strings.TrimSpace(text[strings.LastIndexByte(text, '\n')+1:]); text == "" || last != "" && last[0] != '#' {
			return text
		}
	}
}

// firstError is io.EOF for sound YAML.
func firstError(r io.Reader) (err error) {
	for decoder := yaml.NewDecoder(r); err == nil; {
		err = decoder.Decode(new(yaml.Node))
	}
	return err
}

type lineFeeder struct{ rest string }

func (f *lineFeeder) Read(buffer []byte) (int, error) {
	if f.rest == "" {
		return 0, io.EOF
	}
	n := min(len(buffer), len(f.rest))
	if end := strings.IndexByte(f.rest[:n], '\n'); end >= 0 {
		n = end + 1
	}
	copy(buffer, f.rest[:n])
	f.rest = f.rest[n:]
	return n, nil
}
