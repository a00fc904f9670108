package solver_test

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/berth-planner/berth/internal/instrument"
	"github.com/berth-planner/berth/internal/seeded"
	"github.com/berth-planner/berth/internal/verify"
	"github.com/berth-planner/berth/internal/verify/verifytest"
	"github.com/berth-planner/berth/model"
	"github.com/berth-planner/berth/solver"
)

// replicated draws applications whose units run on few hosts, some of them two to a host.
func (s *site) replicated(t *testing.T) cluster {
	hosts := s.number(3, 7)
	text, rules, previous := fmt.Sprintf("hosts: {h: {count: %d}}\napplications:\n", hosts), "rules:\n", ""
	for i := range s.number(1, 7) {
		name, units := fmt.Sprint("a", i), s.number(1, 5)
		text += fmt.Sprintf("  %s: {units: %d}\n", name, units)
		rules += s.sometimes(4, fmt.Sprintf("  - {available: %s, %s}\n", name, s.pick("min: 1", "min: 50%", "max-down: 1", "max-down: 2")))
		first, stride := s.number(0, hosts-1), s.number(1, hosts-1)
		for key := range units {
			previous += fmt.Sprintf(" %s/%d=h-%d", name, key, (first+key*stride)%hosts)
		}
	}
	c := cluster{verifytest.Problem(t, text+rules), text + rules + "# running:" + previous}
	if c.Previous = verifytest.Plan(previous); s.number(0, 4) == 0 {
		c.Hosts[0].State = model.Down
	}
	return c
}

// fewestWaves tries every partition of some hosts.
func fewestWaves(hosts []string, waves [][]string, allowed func([]string) bool) int {
	if len(hosts) == 0 {
		return len(waves)
	}
	fewest := fewestWaves(hosts[1:], append(slices.Clone(waves), hosts[:1]), allowed)
	for i := range waves {
		larger := slices.Clone(waves)
		if larger[i] = append(slices.Clone(waves[i]), hosts[0]); allowed(larger[i]) {
			fewest = min(fewest, fewestWaves(hosts[1:], larger, allowed))
		}
	}
	return fewest
}

func TestWavesAreTheFewestOfAnyPartition(outer *testing.T) {
	statuses := map[model.Status]int{}
	seeded.Check(outer, 200, func(t *rapid.T) {
		s := site{t: t}
		c, maxDown := s.replicated(outer), max(0, s.number(-3, 3))
		t.Log(c.text)
		at := c.running(c.Previous)
		allowed := func(wave []string) bool {
			short, ok := c.shortfall(at, true, func(unit string) bool { return slices.Contains(wave, at[unit]) })
			return ok && short == 0 && (maxDown == 0 || len(wave) <= maxDown)
		}
		var free, blocked []string
		for _, host := range c.Hosts {
			if host.IsReady() && allowed([]string{host.Name}) {
				free = append(free, host.Name)
			} else if host.IsReady() {
				blocked = append(blocked, host.Name)
			}
		}
		fewest := fewestWaves(free, nil, allowed)
		for _, engine := range engines {
			outcome := solver.Waves(t.Context(), c.Problem, c.Previous, nil, maxDown, solver.Options{Engine: engine})
			waves, left := outcome.Waves, []string(nil)
			for _, host := range waves.Blocked {
				left = append(left, host.Host)
			}
			if statuses[outcome.Status]++; !slices.Equal(left, blocked) || (outcome.Status == model.Broken) != (blocked != nil) ||
				len(waves.Groups) != fewest || waves.Bound != fewest || !slices.Equal(slices.Sorted(slices.Values(slices.Concat(waves.Groups...))), free) ||
				slices.ContainsFunc(waves.Groups, func(wave []string) bool { return !allowed(wave) }) {
				t.Fatalf("engine %d: %s with %+v, but %d waves will do, without %v", engine, outcome.Status, waves, fewest, blocked)
			}
		}
	})
	if statuses[model.Optimal] < 50 || statuses[model.Broken] < 50 {
		outer.Errorf("the problems are lopsided: %v", statuses)
	}
}

func TestWavesFindAGroupingThatFirstFitMisses(t *testing.T) {
	const hosts, hidden = 90, 3
	for _, zoned := range []bool{false, true} {
		random, text, running := rand.New(rand.NewPCG(1, 0)), "hosts:\n", ""
		wave := random.Perm(hosts)
		for h := range hosts {
			if text += fmt.Sprintf("  h%d: {", h); zoned {
				text += fmt.Sprint("zone: z", wave[h]%hidden)
			}
			text += "}\n"
		}
		text += "applications:\n"
		for i := range 8 * hosts {
			if a, b := random.IntN(hosts), random.IntN(hosts); wave[a]%hidden != wave[b]%hidden {
				text, running = text+fmt.Sprintf("  a%d: {units: 2}\n", i), running+fmt.Sprintf(" a%d/0=h%d a%[1]d/1=h%[3]d", i, a, b)
			}
		}
		// With zones to go by, the answer needs no search.
		recorder := &instrument.Recorder{}
		if zoned {
			recorder.Off = []string{instrument.LocalSearch, instrument.WholeSAT, instrument.Neighbourhoods}
		}
		problem, plan := verifytest.Problem(t, text), verifytest.Plan(running)
		outcome := solver.Waves(instrument.With(t.Context(), recorder), problem, plan, nil, 0, solver.Options{})
		if outcome.Status != model.Optimal || len(outcome.Waves.Groups) != hidden {
			t.Errorf("with zones %t: %s, in %d waves", zoned, outcome.Status, len(outcome.Waves.Groups))
		}
		ended, cancel := context.WithCancel(t.Context())
		cancel()
		if outcome := solver.Waves(ended, problem, plan, nil, 0, solver.Options{}); outcome.Status != model.Feasible || len(outcome.Waves.Groups) <= hidden {
			t.Errorf("with no time: %s, with %+v", outcome.Status, outcome.Waves)
		}
	}
}

func TestTheCheckerTurnsDownUnsafeWaves(t *testing.T) {
	problem := verifytest.Problem(t, "hosts: {h: {count: 6}}\napplications: {db: {units: 2}}")
	problem.Previous, problem.Managers = verifytest.Plan("db/0=h-0 db/1=h-1"), []string{"h-2", "h-3", "h-4"}
	for wave, want := range map[string]string{"h-0 h-2": "<nil>", "h-0 h-1": "available:db", "h-2 h-3": "managers", "h-0 h-2 h-5": "3 hosts", "h-5 h-5": "twice"} {
		if got := fmt.Sprint(verify.Waves(problem, problem.Previous, &model.Waves{Groups: [][]string{strings.Fields(wave)}}, 2)); !strings.Contains(got, want) {
			t.Errorf("%s: %s", wave, got)
		}
	}
}

func TestManagersKeepTheirQuorum(t *testing.T) {
	problem := verifytest.Problem(t, "hosts: {m: {count: 2, zone: z1}, n: {zone: z2}, w: {zone: z3}, x: {zone: z4}}\napplications: {web: {units: 2}}")
	problem.Managers = []string{"m-0", "m-1", "n"}
	drain(problem, "m-0 m-1 n") // as managers that take no tasks are
	if waves := solver.Waves(t.Context(), problem, nil, nil, 0, solver.Options{}).Waves; len(waves.Groups) != 3 || waves.Blocked != nil {
		t.Errorf("the waves are %+v", waves)
	}
	drilled := solver.Drill(t.Context(), problem, nil, "zone", solver.Options{})
	for _, loss := range drilled.Losses {
		if loss.NoManagers != (loss.Lost == "z1") || loss.NoManagers != (loss.Verdict == model.Degraded) || drilled.Status != model.Broken {
			t.Errorf("%s, with %+v", drilled.Status, loss)
		}
	}
	problem.Survive = "zone"
	if got := gist(solver.Solve(t.Context(), problem, solver.Options{})); got != "infeasible: managers" {
		t.Error(got)
	}
	problem.Survive, problem.Hosts[0].Draining = "", false
	if waves := solver.Waves(t.Context(), problem, nil, nil, 0, solver.Options{}).Waves; len(waves.Blocked) != 2 {
		t.Errorf("with a manager dead, the waves are %+v", waves)
	}
}
