package yamlnode_test

import (
	"testing"

	"github.com/berth-planner/berth/internal/yamlnode"
)

func TestEncodeSpacedKeepsBlankLines(t *testing.T) {
	const text = "a: 1\n\n# about b\nb:\n  script: |\n    # not YAML's comment\n\n  d: 3\nc: 4\n"
	docs, _ := yamlnode.Parse("f", text)
	got, err := yamlnode.EncodeSpaced(docs[0].Clone().Set("e", yamlnode.Int(5)), text)
	if want := text + "e: 5\n"; err != nil || string(got) != want {
		t.Errorf("got %q, %v; want %q", got, err, want)
	}
}

func TestEncodeSpacedNeverChangesAValue(t *testing.T) {
	const text = "a: |+\n  kept\n\n\nb: 2\n\nc: 3\n"
	docs, _ := yamlnode.Parse("f", text)
	got, _ := yamlnode.EncodeSpaced(docs[0], text)
	if again, _ := yamlnode.Parse("f", string(got)); again[0].Get("a").Text() != "kept\n\n\n" {
		t.Errorf("got %q", got)
	}
}

func TestEncodeKeepsFoldedTextAndEmptyValues(t *testing.T) {
	docs, _ := yamlnode.Parse("f", "a: >\n  one\n    indented\n  two\nb: {c: , d: 1}\n")
	got, _ := yamlnode.Encode(docs[0])
	if again, _ := yamlnode.Parse("f", string(got)); again[0].Get("a").Text() != docs[0].Get("a").Text() || !again[0].Get("b", "c").IsNull() {
		t.Errorf("got %q", got)
	}
}
