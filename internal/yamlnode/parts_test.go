package yamlnode

import (
	"fmt"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/berth-planner/berth/internal/limit"
)

// outline spells all that a reader can learn of a value.
func outline(n Node) string {
	text := fmt.Sprintf("%s %q %d", n.Tag(), n.Text(), n.raw.Style)
	if !n.IsNull() || n.spelling() != "" { // an empty value has no place of its own
		text += " " + n.Pos().String()
	}
	pairs, repeats := n.PairsAndRepeats()
	for _, pair := range append(pairs, repeats...) {
		text += "{" + outline(pair.Key) + ": " + outline(pair.Value) + "}"
	}
	for _, item := range n.Items() {
		text += "[" + outline(item) + "]"
	}
	return text
}

// agreesWithWhole reports whether a text was read in parts.
func agreesWithWhole(t interface{ Fatalf(string, ...any) }, text string, size int) bool {
	parts := cut(text, size)
	if parts == nil {
		return false
	}
	root, err := parseParts("f", parts, DropComments)
	if err != nil {
		return false
	}
	whole, fault := parseYAML("f", text)
	if len(whole) != 1 {
		t.Fatalf("%q was read in parts, and whole it gives %d documents and %v", text, len(whole), fault)
	}
	if got, cloned, want := outline(root), outline(root.Clone()), outline(whole[0]); got != want || cloned != want {
		t.Fatalf("%q in parts gives\n%s\nand whole\n%s", text, got, want)
	}
	return true
}

var inParts = map[string]bool{
	"berth: 1\nhosts:\n  a: {zone: é}\n  b:\n    tags:\n    - x\n\n  # c\n  c:\n  a: 2\nrules:\n- a\n- b: c\n  d: e\n-\n  - f\n": true,
	"---\n# top\nitems:\n  - |+\n    text\n\n  - >\n    # no comment\n  - plain\n    goes on\nkind: List":                        true,
	"a:\n  b:\n  - 1\n  - 2\n  c: 3\n":          true,
	"a:\n  b: \"one\n  c: two\"\n  d: 1\n":      false,
	"a:\n  b: {x: 1,\n  c: 2}\n":                false,
	"a: '\nb:\n  c: 1\n  d: 2'\n":               false,
	"a:\n  b: &x 1\n  c: *x\n":                  false,
	"a:\n  b: 1\n  c: 2\n---\nd:\n  e: 1\n":     false,
	"a:\n  b: 1\n  c\n":                         false,
	"a:\n  ? b\n  : c\n":                        false,
	"a:\n  !\n    b: 1\n  c: 2\n":               false,
	"a:\n  b: 'x\u2028y'\n  c: 2\n":             false,
	"%TAG ! tag:x,\n---\na:\n  b: 1\n  c: !d 2": false,
}

func TestPartsAreTheWhole(t *testing.T) {
	for text, want := range inParts {
		if got := agreesWithWhole(t, text, 1); got != want {
			t.Errorf("%q: read in parts is %v", text, got)
		}
	}
	lines := []string{"a:", "b: 1", "c: [1,", "2]", "d: 'x", "y'", "e: |", "f: >+", "- g", "- h:", "-", "? i", ": j", "k", "# l", "", "{m: n}", "\t", "!", "...", "---"}
	rapid.Check(t, func(t *rapid.T) {
		for range 50 {
			text := "top:\n  " + rapid.SampledFrom(lines[:10]).Draw(t, "first") + "\n"
			for range rapid.IntRange(1, 5).Draw(t, "lines") {
				text += strings.Repeat(" ", rapid.SampledFrom([]int{2, 2, 2, 4, 0, 3}).Draw(t, "indent")) + rapid.SampledFrom(lines).Draw(t, "line") + "\n"
			}
			agreesWithWhole(t, text, 1)
		}
	})
}

func FuzzPartsAreTheWhole(f *testing.F) {
	for text := range inParts {
		f.Add(text, uint8(0))
	}
	f.Fuzz(func(t *testing.T, text string, size uint8) {
		agreesWithWhole(t, strings.ToValidUTF8(text, "?"), 1+int(size%16))
	})
}

func TestLargeFilesKeepCommentsAndMistakes(t *testing.T) {
	var text strings.Builder
	text.WriteString("services:\n")
	for i := range 10_000 {
		fmt.Fprintf(&text, "  s%d: {image: x}\n", i)
	}
	commented := text.String() + "  last: 1 # stays\n"
	if documents, _ := new(Budget).Parse("f", commented, DropComments); documents[0].token == 0 || documents[0].Get("services", "last").Pos().String() != "f:10002:9" {
		t.Error("a large file is not indexed, or has lost its places")
	}
	documents, _ := new(Budget).Parse("f", commented, KeepComments)
	if written, err := Encode(documents...); err != nil || string(written) != commented {
		t.Errorf("the file is not written back as it was: %v", err)
	}
	if _, fault := new(Budget).Parse("f", text.String()+"  last: a: b\n", DropComments); fault == nil || fault.At.Line != 10_002 {
		t.Errorf("a mistake on the last line gives %v", fault)
	}
	var tight Budget
	tight.Take(limit.Memory - 4<<20)
	if _, fault := tight.Parse("f", text.String()+"  last: a: b\n", DropComments); fault == nil || fault.At.Line < 8000 || !strings.Contains(fault.Text, "to line 10002 it has a mistake") {
		t.Errorf("with no room to read the file whole, the mistake gives %v", fault)
	}
}
