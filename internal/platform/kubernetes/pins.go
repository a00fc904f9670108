package kubernetes

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/berth-planner/berth/internal/phrase"
	"github.com/berth-planner/berth/internal/platform"
	"github.com/berth-planner/berth/model"
)

// pins reports whether the output narrows a workload. A DaemonSet or a nodeName leaves the
// scheduler no choice, and the API refuses a new template for a Job or Pod that exists.
func (c *cluster) pins(w *workload) bool {
	return c.in.Output == manifestsOutput && c.in.Pin != platform.PinNone && w.manifest != nil && w.kind != "DaemonSet" &&
		w.typical.nodeName == "" && (len(w.running) == 0 || w.kind != "Job" && w.kind != "Pod")
}

// tallies gives how many pods a plan has on each node, by application.
func tallies(plan *model.Plan) map[string]map[string]int {
	counts := map[string]map[string]int{}
	for _, unit := range plan.Units {
		if counts[unit.Application] == nil {
			counts[unit.Application] = map[string]int{}
		}
		counts[unit.Application][unit.Host]++
	}
	return counts
}

// extremes are the fewest and the most pods on a node that has any.
func extremes(counts map[string]int) (fewest, most int) {
	all := slices.Collect(maps.Values(counts))
	return slices.Min(all), slices.Max(all)
}

// unforced finds the workloads that pins to nodes cannot hold to a plan. A pin gives the nodes,
// and a spread gives each as many pods as the next, or one more. Which nodes get one more is
// then the scheduler's choice, so every one must have room for it.
func (c *cluster) unforced(problem *model.Problem, plan *model.Plan) (loose []*workload) {
	counts, s := tallies(plan), c.newReplay(problem, plan).finished()
	var uneven []*workload
	counted := c.countedByOthers()
	for _, w := range c.workloads {
		if !c.pins(w) || counts[w.name] == nil {
			continue
		}
		if fewest, most := extremes(counts[w.name]); most > fewest+1 || most > fewest && counted[w] {
			loose = append(loose, w)
		} else if most > fewest {
			uneven = append(uneven, w)
			for host, count := range counts[w.name] {
				if count < most {
					s.bind(w.typical, c.hostIndex[host])
				}
			}
		}
	}
	for _, w := range uneven {
		if slices.ContainsFunc(slices.Collect(maps.Keys(counts[w.name])), func(host string) bool { return slices.Min(s.free[c.hostIndex[host]]) < 0 }) {
			loose = append(loose, w)
		}
	}
	return loose
}

// countedByOthers has the workloads whose counts on each node another's spread depends on.
func (c *cluster) countedByOthers() map[*workload]bool {
	counted := map[*workload]bool{}
	for _, g := range c.groups {
		for i := range g.spreads {
			if !g.spreads[i].hard || g.workload.manifest == nil {
				continue
			}
			for _, other := range c.counted(g, &g.spreads[i]).groups {
				counted[other.workload] = counted[other.workload] || other.workload != g.workload
			}
		}
	}
	return counted
}

// evenOut looks for a plan that pins to nodes can force, in place of one that they cannot.
func (c *cluster) evenOut(problem *model.Problem, outcome *model.Outcome) *model.Outcome {
	if c.in.Pin != platform.PinHost {
		return outcome
	}
	const fewestSolves, sizeInAll = 24, 100_000
	mostSolves := max(fewestSolves, sizeInAll/c.size())
	current, best, solves := problem, outcome, 0
	for {
		loose := c.unforced(problem, best.Plan)
		if len(loose) == 0 {
			break
		}
		w, mended := loose[0], false
		for _, rules := range evenings(w, tallies(best.Plan)[w.name]) {
			if solves++; solves > mostSolves {
				return outcome
			}
			changed := *current
			changed.Rules = slices.Concat(current.Rules, rules)
			if tried := c.in.Solve(&changed); tried.Plan != nil && len(tried.Plan.Pending) <= len(outcome.Plan.Pending) {
				current, best, mended = &changed, tried, true
				break
			}
		}
		if !mended {
			return outcome
		}
	}
	if best != outcome && best.Status == model.Optimal && *best.Cost != *cmp.Or(outcome.Cost, best.Cost) {
		best.Status, best.Bound = model.Feasible, outcome.Bound
	}
	return best
}

// evenings lists ways to give a workload equally many pods on each of its nodes, the widest first:
// one to a node, then on those of its planned nodes that have the most, then all on any one.
func evenings(w *workload, counts map[string]int) (ways [][]model.Rule) {
	rule := model.Rule{ID: ruleID("pin", w, 0), Kind: model.Apart, Units: model.Names(w.name), Scope: "host", Limit: 1, At: w.at(),
		Text: fmt.Sprintf("a pin needs equally many pods of %s on each of its nodes", w.name)}
	ways = append(ways, []model.Rule{rule})
	hosts := slices.SortedFunc(maps.Keys(counts), func(a, b string) int { return cmp.Or(counts[b]-counts[a], cmp.Compare(a, b)) })
	placed := 0
	for _, count := range counts {
		placed += count
	}
	for n := len(hosts); n > 1; n-- {
		if placed%n == 0 {
			rule.Limit = placed / n
			ways = append(ways, []model.Rule{rule, {ID: rule.ID, Kind: model.OnHosts, Units: rule.Units, Hosts: model.Names(hosts[:n]...), Text: rule.Text}})
		}
	}
	rule.Kind = model.Together
	return append(ways, []model.Rule{rule})
}

// pinValues gives the label that pins a workload, and its values on the planned nodes; or
// else says why there is none.
func (c *cluster) pinValues(w *workload, counts map[string]int) (key string, values []string, cause string) {
	key, advice := zoneLabel, "use --pin host"
	if c.in.Pin == platform.PinHost {
		key, advice = hostnameLabel, "label them"
	}
	var lacking []string
	for _, name := range slices.Sorted(maps.Keys(counts)) {
		host := &c.hosts[c.hostIndex[name]]
		value, ok := host.Labels[key]
		if values = append(values, value); !ok || key == hostnameLabel && c.byHostname == nil {
			lacking = append(lacking, name)
		}
	}
	if lacking != nil {
		return "", nil, fmt.Sprintf("%s goes to %s, which the label %s does not pick out; %s", w.name, phrase.List(lacking, mostNames), key, advice)
	}
	slices.Sort(values)
	return key, slices.Compact(values), ""
}
