package yamlnode_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/berth-planner/berth/internal/yamlnode"
)

func TestOverlay(t *testing.T) {
	appendLists := func(old, over yamlnode.Tree) yamlnode.Tree {
		if old.IsList() && over.IsList() {
			return old.WithItems(slices.Concat(old.Items(), over.Items()))
		}
		return over
	}
	for _, c := range []struct{ base, over, want string }{
		{"{a: {x: 1, y: 2}, b: [1]}", "{a: {y: 3, z: 4}, b: [2], c: 5}", "{a: {x: 1, y: 3, z: 4}, b: [1, 2], c: 5}"},
		{"{a: 1}", "{a: null, b: null}", "{a: 1, b: null}"},
		{"{a: 1, b: [1], c: {x: 1}, d: 1, e: 1}", "a: !reset\nb: !reset []\nc: !reset {}\nd: !reset null", "{e: 1}"},
		{"{a: 1}", "{b: !reset null, c: {x: !reset 1, y: [!reset 1, 2]}}", "{a: 1, c: {y: [2]}}"},
		{"{a: {x: 1}, b: [1]}", "{a: !override {y: 2}, b: !override [2]}", "{a: {y: 2}, b: [2]}"},
	} {
		base := yamlnode.Tree{Node: parse(t, c.base)}
		got := base.Overlay(yamlnode.Tree{Node: parse(t, c.over)}, appendLists)
		if spell(got.Render()) != spell(parse(t, c.want)) || spell(base.Render()) != spell(parse(t, c.base)) {
			t.Errorf("%s under %s is %s, want %s", c.base, c.over, spell(got.Render()), c.want)
		}
	}
}

func TestInterpolatedTemplatesKeepTheirLinesAndSpelling(t *testing.T) {
	tree := yamlnode.Rendered(parse(t, "a:\n  b: [$x]\nc: plain\n"), []int{4, 9, 12}).Interpolate(func(path []string, scalar yamlnode.Tree) string {
		return strings.ReplaceAll(scalar.Text(), "$x", strings.Join(path, "."))
	})
	item := tree.Get("a", "b").Items()[0]
	if item.Text() != "a.b" || item.Pos().Line != 9 || tree.Get("c").KeyPos().Line != 12 || tree.Get("c", "d").Exists() {
		t.Errorf("the item is %q at %v", item.Text(), item.Pos())
	}
	if written := tree.Render().Get("a", "b").Items()[0].Text(); written != "$x" {
		t.Errorf("it is written as %q", written)
	}
}

func TestCheck(t *testing.T) {
	shape := yamlnode.Record(yamlnode.Fields{"any": nil, "list": yamlnode.ListOf(yamlnode.AnyText), "map": yamlnode.MapOf(yamlnode.Record(yamlnode.Fields{}))})
	var got []string
	for found := range shape.Check(yamlnode.Tree{Node: parse(t, "any: 1\nany: {x: 1}\nlist: [a, [b], null]\nmap: {k: {x: 1}}\nother: {y: 1}")}, "the file") {
		if found.Verdict != yamlnode.Accepted {
			got = append(got, fmt.Sprint(found.Value.At().Line, " ", found))
		}
	}
	want := []string{`2 "any" is given twice in the file`, "3 an item of list must be text, not a list", `4 k has no key "x"`, `5 the file has no key "other"`}
	if !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}
