package yamlnode

import (
	"encoding/json"
	"fmt"
	"io"
	"reflect"
	"strings"
	"testing"
	"unicode/utf8"

	"gopkg.in/yaml.v3"

	"github.com/berth-planner/berth/internal/limit"
)

// decoded gives a node as encoding/json would.
func decoded(t *testing.T, n Node) any {
	switch {
	case n.IsMap():
		entries := map[string]any{}
		for _, pair := range n.Pairs() {
			if entries[pair.Name()] = decoded(t, pair.Value); n.Entry(pair.Name()) != pair {
				t.Errorf("Entry and Pairs differ on %q", pair.Name())
			}
		}
		return entries
	case n.IsList():
		items := []any{}
		for _, item := range n.Items() {
			items = append(items, decoded(t, item))
		}
		return items
	case n.IsNull():
		return nil
	case n.Tag() == "!!bool":
		return n.Text() == "true"
	case n.IsQuoted():
		return n.Text()
	}
	return json.Number(n.Text())
}

func FuzzJSONAgreesWithTheStandardDecoder(f *testing.F) {
	for _, seed := range []string{`{"a":[1,-2.5e3,{"\u00e9\/\"":null,"b":"\\"}],"a":true,"":{}}`, "{}\n[[]]\n{\"a\": false}", `[1 2]`, `{"a"]`, `{}, {}`, `]`, `["`} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		text = strings.ToValidUTF8(text, "?")
		var want []any
		decoder := json.NewDecoder(strings.NewReader(text))
		for decoder.UseNumber(); ; {
			var value any
			if err := decoder.Decode(&value); err == io.EOF {
				break
			} else if kind := reflect.ValueOf(value).Kind(); err != nil || kind != reflect.Map && kind != reflect.Slice {
				want = nil
				break
			}
			want = append(want, value)
		}
		tokens := countJSON(text)
		if (tokens > 0) != (want != nil) {
			t.Fatalf("%q has %d tokens, and the decoder gives %v", text, tokens, want)
		} else if tokens == 0 {
			return
		}
		documents, tooDeep := indexJSON("f", text, tokens)
		for i, document := range documents {
			if got, cloned := decoded(t, document), decoded(t, document.Clone()); !reflect.DeepEqual(got, want[i]) || !reflect.DeepEqual(cloned, got) {
				t.Errorf("%q gives %v and, cloned, %v; want %v", text, got, cloned, want[i])
			}
		}
		if tooDeep == nil && len(documents) != len(want) {
			t.Errorf("%q gives %d documents", text, len(documents))
		}
	})
}

func TestJSONLinesKeepTheirPlaces(t *testing.T) {
	documents, _ := new(Budget).Parse("f", "{\"a\": 1}\n\n{\"é\": 1, \"a\": 2}\n", KeepComments)
	if len(documents) != 2 || documents[1].Get("a").Pos().String() != "f:3:15" || documents[1].Clone().Get("a").Pos().String() != "f:3:15" {
		t.Errorf("got %v", documents)
	}
	if _, fault := Parse("f", "{\"a\": 1}\n{\"a\": 2}\n{\"a\": \n"); fault == nil || fault.At.Line != 3 {
		t.Errorf("a broken third line gives %v", fault)
	}
}

// A bracket inside quotes can hide a third of the values, and no more.
func FuzzYAMLValuesAreReckoned(f *testing.F) {
	for _, seed := range []string{"a: {b, c, d: [e, f: g]}", "- - a\n-\n- ? b\n  : c", `["]", a, a, {"a":1}]`, "a:\n  b:\n---\n---\nc", "[{}, [], {a}]", "{[a]: b, ?c}", "{[0: ]}"} {
		f.Add(seed)
	}
	var count func(*yaml.Node) int64
	count = func(raw *yaml.Node) int64 {
		values := int64(1)
		for _, child := range raw.Content {
			values += count(child)
		}
		return values
	}
	f.Fuzz(func(t *testing.T, text string) {
		if !utf8.ValidString(text) {
			t.Skip("the loader passes only UTF-8")
		}
		values := int64(-1) // the root needs no mark
		documents, _ := parseYAML("f", text)
		for _, document := range documents {
			values += count(document.raw)
		}
		if most := mostYAMLValues(text); 2*values > 3*most {
			t.Errorf("%q has %d values, and %d were reckoned", text, values, most)
		}
	})
}

func TestFilesShareOneBudget(t *testing.T) {
	for _, text := range []string{"[" + strings.Repeat("1,", 2000) + "1]", strings.Repeat("- 1\n", 300), strings.Repeat("#\n", 10_000)} {
		var budget Budget
		budget.Take(limit.Memory - 100_000)
		_, first := budget.Parse("a", text, KeepComments)
		_, second := budget.Parse("b", text, KeepComments)
		if got := fmt.Sprint(first, second); first != nil || second == nil || second.Code != limit.Code {
			t.Errorf("%.10q gives %s", text, got)
		}
	}
}
