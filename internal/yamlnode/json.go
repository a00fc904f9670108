package yamlnode

import (
	"encoding/json"
	"fmt"
	"strings"

	"gopkg.in/yaml.v3"

	"github.com/berth-planner/berth/model"
)

// parseJSON reads valid JSON with its own decoder, because yaml.v3 rejects
// `\/`, surrogate pairs and tabs.
func parseJSON(name, text string) ([]Node, *model.Diagnostic) {
	reader := jsonReader{decoder: json.NewDecoder(strings.NewReader(text)), text: text, line: 1, column: 1}
	reader.decoder.UseNumber()
	root, err := reader.value()
	if err != nil {
		return nil, &model.Diagnostic{Severity: model.Error, Code: "syntax",
			At: model.Position{File: name, Line: reader.line}, Text: "not valid JSON: " + err.Error()}
	}
	guard := expansion{file: name}
	if guard.measure(root, 0); guard.refusal != nil {
		return nil, guard.refusal
	}
	return []Node{{root, &name}}, nil
}

type jsonReader struct {
	decoder              *json.Decoder
	text                 string
	offset, line, column int
}

// advance moves the position to the start of the next token.
func (r *jsonReader) advance() {
	end := int(r.decoder.InputOffset())
	end = len(r.text) - len(strings.TrimLeft(r.text[end:], " \t\r\n,:"))
	for _, char := range r.text[r.offset:end] {
		if r.column++; char == '\n' {
			r.line, r.column = r.line+1, 1
		}
	}
	r.offset = end
}

func (r *jsonReader) value() (*yaml.Node, error) {
	r.advance()
	raw := &yaml.Node{Kind: yaml.ScalarNode, Line: r.line, Column: r.column}
	token, err := r.decoder.Token()
	switch token := token.(type) {
	case json.Delim:
		raw.Kind, raw.Tag = yaml.SequenceNode, "!!seq"
		if token == '{' {
			raw.Kind, raw.Tag = yaml.MappingNode, "!!map"
		}
		for r.decoder.More() {
			child, err := r.value()
			if err != nil {
				return nil, err
			}
			raw.Content = append(raw.Content, child)
		}
		_, err = r.decoder.Token()
	case string:
		raw.Tag, raw.Value, raw.Style = "!!str", token, yaml.DoubleQuotedStyle
	case json.Number:
		raw.Tag, raw.Value = "!!int", string(token)
		if strings.ContainsAny(raw.Value, ".eE") {
			raw.Tag = "!!float"
		}
	case bool:
		raw.Tag, raw.Value = "!!bool", fmt.Sprint(token)
	default:
		raw.Tag, raw.Value = "!!null", "null"
	}
	return raw, err
}
