package yamlnode_test

import (
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/berth-planner/berth/internal/yamlnode"
)

func encode(t *testing.T, n yamlnode.Node) string {
	t.Helper()
	data, err := yamlnode.Encode(n)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

const shared = `# head

base: &base
  size: 1 # small
one: *base
two:
  <<: *base
  own: x
`

func TestEditsStayWhereTheyAreMade(t *testing.T) {
	for name, c := range map[string]struct {
		edit func(root yamlnode.Node)
		want string
	}{
		"none": {func(yamlnode.Node) {}, shared},
		"through an alias": {
			func(root yamlnode.Node) { root.Edit("one").Set("size", yamlnode.Int(2)) },
			"# head\n\nbase: &base\n  size: 1 # small\none:\n  size: 2 # small\ntwo:\n  <<: *base\n  own: x\n",
		},
		"of an anchor": {
			func(root yamlnode.Node) { root.Edit("base").Set("size", yamlnode.Int(2)) },
			"# head\n\nbase: &base\n  size: 2 # small\none:\n  size: 1 # small\ntwo:\n  <<:\n    size: 1 # small\n  own: x\n",
		},
		"deleting a merged key": {
			func(root yamlnode.Node) { root.Edit("two").Delete("size") },
			"# head\n\nbase: &base\n  size: 1 # small\none: *base\ntwo:\n  own: x\n",
		},
		"of an absent key": {
			func(root yamlnode.Node) { root.Edit("new").Set("to", yamlnode.NewList(yamlnode.String("0")).Flow()) },
			shared + "new:\n  to: [\"0\"]\n",
		},
	} {
		original := parse(t, shared)
		clone := original.Clone()
		c.edit(clone)
		if diff := cmp.Diff(c.want, encode(t, clone)); diff != "" {
			t.Errorf("edit %s (-want +got):\n%s", name, diff)
		}
		if encode(t, original) != shared {
			t.Errorf("edit %s reached the original", name)
		}
	}
}

func TestStringsStayText(t *testing.T) {
	for _, text := range []string{"no", "1.10", "null", "", "12:30", "a: b", "<<", "*x", "two\nlines", " padded "} {
		value := parse(t, encode(t, yamlnode.NewMap().Set("k", yamlnode.String(text)))).Get("k")
		if value.Text() != text || !value.IsQuoted() {
			t.Errorf("%q comes back as %q, quoted: %t", text, value.Text(), value.IsQuoted())
		}
	}
}

func TestRebuildingSharesAndChangesNothing(t *testing.T) {
	original := parse(t, shared)
	pairs := original.Pairs()
	pairs[2].Value = original.Get("base", "size").WithText("big")
	want := "# head\n\nbase: &base\n  size: 1 # small\none: *base\ntwo: big # small\n"
	if got := encode(t, original.WithPairs(pairs)); got != want || encode(t, original) != shared {
		t.Errorf("got\n%s", got)
	}
}
