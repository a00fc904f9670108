package yamlnode_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/berth-planner/berth/internal/limit"
	"github.com/berth-planner/berth/internal/yamlnode"
)

func parse(t testing.TB, text string) yamlnode.Node {
	t.Helper()
	documents, fault := yamlnode.Parse("f", text)
	if fault != nil || len(documents) != 1 {
		t.Fatalf("%d documents and %v from %q", len(documents), fault, text)
	}
	return documents[0]
}

// spell shows a value as readers see it.
func spell(n yamlnode.Node) string {
	var parts []string
	for _, pair := range n.Pairs() {
		parts = append(parts, pair.Name()+":"+spell(pair.Value))
	}
	for _, item := range n.Items() {
		parts = append(parts, spell(item))
	}
	switch {
	case n.IsMap():
		return "{" + strings.Join(parts, " ") + "}"
	case n.IsList():
		return "[" + strings.Join(parts, " ") + "]"
	case n.IsNull():
		return "~"
	}
	return n.Text()
}

func TestValuesAsReadersSeeThem(t *testing.T) {
	for text, want := range map[string]string{
		"zone: no\nversion: 1.10\nid: 007":              "{zone:no version:1.10 id:007}",
		"null: a\nb:\nc: 'null'":                        "{null:a b:~ c:null}",
		"---\n---\n# nothing\n---\na: 1\n---\n":         "{a:1}",
		"a: 1\nb: 2\na: 3":                              "{a:3 b:2}",
		"x: &x [1]\ny: *x":                              "{x:[1] y:[1]}",
		"- &a {k: 1, l: 1}\n- {k: 2, <<: *a}":           "[{k:1 l:1} {k:2 l:1}]",
		"- &a {k: 1}\n- &b {k: 2}\n- {<<: [*b, *a]}":    "[{k:1} {k:2} {k:2}]",
		"'<<': kept":                                    "{<<:kept}",
		"{\n\t\"a\\/b\": [\"\\ud83d\\udea2\", 1.10]\n}": "{a/b:[🚢 1.10]}",
		`[true, null, {}, {"<<": {"a": 1}}]`:            "[true ~ {} {<<:{a:1}}]",
	} {
		if got := spell(parse(t, text)); got != want {
			t.Errorf("%q reads as %s, want %s", text, got, want)
		}
	}
}

func TestPositionsAgreeInJSONAndYAML(t *testing.T) {
	const text = "{\n  \"é\": 1, \"hosts\": [\n    {\"name\": \"a\"}\n  ]\n}"
	for _, text := range []string{text, text + " # now only YAML"} {
		root := parse(t, text)
		got := fmt.Sprint(root.Entry("hosts").Key.Pos(), root.Get("hosts").Items()[0].Get("name").Pos())
		if want := "f:2:11 f:3:14"; got != want {
			t.Errorf("positions are %s, want %s in %s", got, want, text)
		}
	}
}

func TestRepeatsInSmallAndLargeMaps(t *testing.T) {
	for _, size := range []int{2, 40} {
		var text strings.Builder
		for i := range size {
			fmt.Fprintf(&text, "k%d: old\n", i)
		}
		pairs, repeats := parse(t, text.String()+"k1: new").PairsAndRepeats()
		if len(pairs) != size || pairs[1].Value.Text() != "new" || len(repeats) != 1 || repeats[0].Key.Pos().Line != size+1 {
			t.Errorf("%d keys give %d pairs and %d repeats", size, len(pairs), len(repeats))
		}
	}
}

func TestQuotedNumbersAndBooleans(t *testing.T) {
	root := parse(t, `{n: " 3.0", b: "Yes", f: 1.5}`)
	number, isNumber := root.Get("n").Int()
	truth, isTruth := root.Get("b").Bool()
	if _, whole := root.Get("f").Int(); number != 3 || !isNumber || !truth || !isTruth || whole {
		t.Errorf("got %d, %t and that 1.5 is whole: %t", number, truth, whole)
	}
}

func TestRefusals(t *testing.T) {
	laughs, merges, chain := "a0: &a0 [x, x]\n", "a0: &a0 {k: v}\n", "a0: &a0 []\n"
	for i := 1; i <= limit.Nesting; i++ {
		laughs += fmt.Sprintf("a%d: &a%[1]d [*a%d, *a%[2]d]\n", i, i-1)
		merges += fmt.Sprintf("a%d: &a%[1]d {<<: [*a%d, *a%[2]d]}\n", i, i-1)
		chain += fmt.Sprintf("a%d: &a%[1]d [*a%d]\n", i, i-1)
	}
	nested := func(depth int) string { return strings.Repeat("[", depth) + strings.Repeat("]", depth) }
	for name, c := range map[string]struct{ text, want string }{
		"aliases of aliases": {laughs, "limit: aliases and merges expand"},
		"merges of merges":   {merges, "limit: aliases and merges expand"},
		"deep by aliases":    {chain, "limit: nested more than"},
		"deep JSON":          {nested(limit.Nesting + 2), "limit: nested more than"},
		"deep YAML":          {"a: " + nested(limit.Nesting+1), "limit: nested more than"},
		"open brackets":      {strings.Repeat("[", 200_000), "limit: nested more than"},
		"inside itself":      {"a: &a [*a]", "limit: the alias *a stands inside"},
		"bad YAML":           {"a: 1\nb: c: d", "f:2 syntax: not valid YAML"},
		"unclosed list":      {"a: 1\nb: 2\nc: [d\n", "f:3 syntax"},
		"bad indentation":    {"a: 1\nb:\n  c:\n    d: 1\n    e: 1\n   f: 1\n\n# g\n  h: 1\n", "f:6 syntax"},
		"JSON with no comma": {"{\n\"a\": 1,\n\"b\": \"x\"\n\"c\": 3\n}", "f:4 syntax: not valid JSON"},
		"JSON cut short":     {"[{\n\"a\": 1,\n", "f:2 syntax: not valid JSON: unexpected end"},
		"bare star":          {"a: 1\nb: *\nc: 1\n", "f:2 syntax"},
		"unknown alias":      {"a: 1\nb: *web\n", "f:2 syntax"},
		"control character":  {"a: 1\nb: \x1b\n", "f:2 syntax"},
		"merge of a word":    {"a: 1\nb: {<<: base}\n", "f:2:9 syntax: << merges"},
	} {
		got := ""
		if _, fault := yamlnode.Parse("f", c.text); fault != nil {
			got = fmt.Sprintf("%s %s: %s", fault.At, fault.Code, fault.Text)
		}
		if !strings.Contains(got, c.want) {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
	parse(t, nested(limit.Nesting))
}

// Every fault has a line, and the two ways to read a map agree.
func FuzzParse(f *testing.F) {
	for _, seed := range []string{"a: &a {b: [1, no]} # c\nd: {<<: *a}\n", `{"a\/": [1.5, null, "x"]}`, "- |\n  a\n---\n- ? [b]\n"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		documents, fault := yamlnode.Parse("f", text)
		if fault != nil && fault.At.Line < 1 {
			t.Fatalf("%v has no line", fault)
		}
		if start := strings.TrimSpace(text); fault != nil && fault.Code == "syntax" && json.Valid([]byte(text)) && strings.ContainsAny(start[:1], "{[") {
			t.Fatalf("valid JSON is refused: %v", fault)
		}
		for _, document := range documents {
			for _, pair := range document.Pairs() {
				if got := document.Get(pair.Name()); spell(got) != spell(pair.Value) {
					t.Fatalf("Get(%q) gives %s, and Pairs %s", pair.Name(), spell(got), spell(pair.Value))
				}
			}
		}
	})
}
