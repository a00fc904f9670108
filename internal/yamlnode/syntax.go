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
		return fault(line, limit.Code, fmt.Sprintf("nested more than %d levels deep", limit.Nesting))
	}
	if meantJSON.MatchString(text) {
		if bad, ok := errors.AsType[*json.SyntaxError](json.Unmarshal([]byte(text), new(json.RawMessage))); ok {
			return fault(1+strings.Count(text[:bad.Offset-1], "\n"), "syntax", "not valid JSON: "+bad.Error())
		}
	}
	// For these yaml.v3 gives no line, or the one before the enclosing map or list.
	if line == 0 || strings.HasPrefix(cause, "did not find expected") {
		line = locate(text, err)
	}
	if strings.HasSuffix(cause, "expected key") || strings.HasSuffix(cause, "'-' indicator") {
		cause += "; check this line's indentation and quotes"
	} else if strings.HasPrefix(cause, "unknown anchor") || strings.HasSuffix(cause, "numeric character") {
		cause += "; a value that starts with * or & needs quotes"
	}
	return fault(line, "syntax", "not valid YAML: "+cause)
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
