package selection

import (
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/berth-planner/berth/internal/seeded"
	"github.com/berth-planner/berth/model"
)

func TestTheIndexMissesNoMatch(t *testing.T) {
	text := func(letters string, least int) *rapid.Generator[string] {
		return rapid.StringOfN(rapid.RuneFrom([]rune(letters)), least, 6, -1)
	}
	seeded.Check(t, 500, func(t *rapid.T) {
		names := rapid.SliceOfNDistinct(text("ab/", 1), 0, 60, rapid.ID).Draw(t, "names")
		apps, hosts := make([]model.Application, len(names)), make([]model.Host, len(names))
		for i, name := range names {
			apps[i].Name, hosts[i].Name = name, name
		}
		term := model.Term{Kind: model.Named, Value: text("ab/*", 0).Draw(t, "head") + "*" + text("ab/*", 0).Draw(t, "tail")}
		index := Index(apps)
		picks := index.Select(model.Selector{{term}})
		found := slices.Collect(IndexHosts(len(hosts), func(i int) *model.Host { return &hosts[i] }).With(term))
		for i := range int32(len(names)) {
			if _, want := index.match(i, []model.Term{term}); want != slices.ContainsFunc(picks, func(p Pick) bool { return p.App == i }) {
				t.Fatalf("%q and application %q: want %v", term.Value, names[i], want)
			}
			if want := Glob(term.Value, names[i]); want != slices.Contains(found, i) {
				t.Fatalf("%q and host %q: want %v", term.Value, names[i], want)
			}
		}
	})
}
