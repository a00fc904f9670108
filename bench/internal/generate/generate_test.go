package generate_test

import (
	"bytes"
	"math"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"pgregory.net/rapid"

	"github.com/berth-planner/berth"
	"github.com/berth-planner/berth/bench/internal/generate"
	"github.com/berth-planner/berth/internal/diag"
	"github.com/berth-planner/berth/internal/load"
	"github.com/berth-planner/berth/internal/seeded"
	"github.com/berth-planner/berth/internal/verify"
	"github.com/berth-planner/berth/model"
)

func write(t rapid.TB, spec generate.Spec) (*generate.Problem, fstest.MapFS) {
	problem, err := generate.New(spec)
	if err != nil {
		t.Fatal(err)
	}
	return problem, fstest.MapFS{"site.yaml": {Data: problem.YAML}}
}

func read(t rapid.TB, fsys fstest.MapFS) *model.Problem {
	var diags diag.List
	loaded := load.Load(&load.Files{FS: fsys}, load.Options{Inputs: []string{"site.yaml"}}, &diags)
	if len(diags.Items) > 0 {
		t.Fatal(diags.Items)
	}
	return loaded.Problem
}

func isConflict(kind string) bool { return strings.HasPrefix(kind, "conflict-") }

func TestHiddenPlanHoldsAndCostsTheOptimum(t *testing.T) {
	share := rapid.Float64Range(0, 1)
	seeded.Check(t, 100, func(t *rapid.T) {
		problem, fsys := write(t, generate.Spec{
			Kind: rapid.SampledFrom(slices.DeleteFunc(generate.Kinds(), isConflict)).Draw(t, "kind"),
			Size: rapid.IntRange(8, 40).Draw(t, "size"), Zones: rapid.IntRange(1, 8).Draw(t, "zones"),
			Fill: rapid.Float64Range(0.1, 1).Draw(t, "fill"), Seed: rapid.Uint64().Draw(t, "seed"),
			Rules: 1 - share.Draw(t, "rules"), Soft: share.Draw(t, "soft"), Tenants: share.Draw(t, "tenants"),
		})
		posed := read(t, fsys)
		posed.Previous = problem.Previous
		cost, violations := verify.Plan(posed, problem.Hidden)
		if len(violations) > 0 && !violations[0].Soft || !problem.Open && cost.Of(problem.Objective) != problem.Optimum {
			t.Fatalf("the hidden plan costs %+v, not %d, or breaks a rule: %v", cost, problem.Optimum, violations)
		}
	})
}

func TestUnitsNeedTheFillAskedFor(t *testing.T) {
	for _, fill := range []float64{0.3, 0.7, 0.98} {
		spec := generate.Default("planted", 100)
		spec.Fill = fill
		_, fsys := write(t, spec)
		problem := read(t, fsys)
		for _, resource := range []string{"cpu", "memory"} {
			var offered, needed float64
			for _, host := range problem.Hosts {
				offered += float64(host.Resources[resource])
			}
			for _, app := range problem.Applications {
				needed += float64(app.Units) * float64(app.Needs[resource])
			}
			if math.Abs(needed/offered-fill) > 0.001 {
				t.Errorf("%s is %.4f full, want %g", resource, needed/offered, fill)
			}
		}
	}
}

func TestConflictIsTheGuiltyRules(t *testing.T) {
	for _, kind := range generate.Kinds() {
		if !isConflict(kind) {
			continue
		}
		problem, fsys := write(t, generate.Default(kind, 12))
		result := berth.Run(t.Context(), fsys, berth.Request{Inputs: []string{"site.yaml"}})
		if result.Conflict == nil {
			t.Fatalf("%s is %s", kind, result.Status)
		}
		var ids []string
		for _, member := range result.Conflict.Members {
			ids = append(ids, member.ID)
		}
		if slices.Sort(ids); !slices.Equal(ids, problem.Guilty) {
			t.Errorf("%s: the conflict is %v, want %v", kind, ids, problem.Guilty)
		}
	}
}

func TestSeedDecidesTheBytes(t *testing.T) {
	for _, kind := range generate.Kinds() {
		spec := generate.Default(kind, 20)
		first, _ := write(t, spec)
		again, _ := write(t, spec)
		spec.Seed++
		other, _ := write(t, spec)
		if !bytes.Equal(first.YAML, again.YAML) || bytes.Equal(first.YAML, other.YAML) {
			t.Errorf("%s: equal seeds must give equal files, and others other files", kind)
		}
	}
}

func TestBadSpecIsRefused(t *testing.T) {
	for word, spoil := range map[string]func(*generate.Spec){
		"kind":        func(s *generate.Spec) { s.Kind = "plantd" },
		"size":        func(s *generate.Spec) { s.Size = 0 },
		"zones":       func(s *generate.Spec) { s.Zones = 0 },
		"fill":        func(s *generate.Spec) { s.Fill = 70 },
		"soft":        func(s *generate.Spec) { s.Soft = math.NaN() },
		"interlocked": func(s *generate.Spec) { s.Kind, s.Size = "interlocked", 1000 },
	} {
		spec := generate.Default("planted", 20)
		spoil(&spec)
		if _, err := generate.New(spec); err == nil || !strings.Contains(err.Error(), word) {
			t.Errorf("%+v gives %v, want an error about %s", spec, err, word)
		}
	}
}
