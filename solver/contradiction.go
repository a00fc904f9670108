package solver

import (
	"context"
	"slices"

	"github.com/berth-planner/berth/internal/clock"
	"github.com/berth-planner/berth/internal/ground"
	"github.com/berth-planner/berth/internal/roster"
	"github.com/berth-planner/berth/internal/sat"
	"github.com/berth-planner/berth/internal/selection"
	"github.com/berth-planner/berth/model"
	"github.com/berth-planner/berth/solver/internal/bound"
	"github.com/berth-planner/berth/solver/internal/conflict"
	"github.com/berth-planner/berth/solver/internal/exact"
	"github.com/berth-planner/berth/solver/internal/portfolio"
)

// contradiction finds rules that no hardware could keep, in a problem with no hosts.
func contradiction(ctx context.Context, r *roster.Roster) *model.Conflict {
	g := ground.FromRoster(r)
	dropUnknownPartners(g, r)
	anywhere, roomy, left := exact.NewHostFree(g), onAmpleHosts(g), 5*portfolio.MegaWork
	exhausted := func() bool { return left <= 0 || clock.Expired(ctx) }
	decide := func(constraints []int32) exact.Answer {
		if exhausted() {
			return exact.Answer{}
		}
		// gini is slow to find that thirty followers are too many for twenty leaders.
		left -= 2 * int64(len(roomy.Hosts)+len(roomy.Rules))
		if refutation := bound.New(roomy.KeepOnly(constraints)).Refute(); refutation != nil {
			return exact.Answer{Verdict: sat.Unsatisfiable, Core: refutation.Constraints}
		}
		answer := anywhere.Decide(ctx, constraints, portfolio.MegaWork)
		left -= answer.Spent
		return answer
	}
	answer := decide(g.Binding())
	if answer.Verdict != sat.Unsatisfiable {
		return nil
	}
	core, minimal := conflict.Shrink(answer.Core, exhausted, decide)
	refuted := finding{g: g}
	refuted.Core = core
	return conflict.New(ctx, r.Problem, g, refuted.core()).Conflict(ctx, minimal)
}

// dropUnknownPartners drops each Beside whose partners may be units that only
// an inventory brings about.
func dropUnknownPartners(g *ground.Problem, r *roster.Roster) {
	unsure := map[string]bool{}
	for _, rule := range r.Problem.Rules {
		if rule.Kind == model.Beside && slices.ContainsFunc(r.Index.Select(rule.Others), func(pick selection.Pick) bool { return r.DependsOnHosts(pick.App) }) {
			unsure[rule.ID] = true
		}
	}
	g.Rules = slices.DeleteFunc(g.Rules, func(rule ground.Rule) bool {
		return rule.Kind == model.Beside && unsure[g.Constraints[rule.Constraint].ID]
	})
}

// onAmpleHosts gives each unit a plain host to choose, under the rules that ask
// nothing of hosts but who shares one. Any plan on any hardware is a plan here.
func onAmpleHosts(g *ground.Problem) *ground.Problem {
	roomy, n := *g, int(g.Units)+1
	hosts := ground.Scope{Name: "host", Domains: make([]string, n), DomainOf: make([]int32, n)}
	for i := range hosts.DomainOf {
		hosts.DomainOf[i] = int32(i)
	}
	roomy.Hosts, roomy.Scopes = slices.Repeat([]ground.Host{{Source: &model.Host{}}}, n), []ground.Scope{hosts}
	roomy.Groups, roomy.Pools, roomy.MaxMovesBy = slices.Clone(g.Groups), nil, ground.None
	for i := range roomy.Groups {
		roomy.Groups[i].Fixed, roomy.Groups[i].Pool = nil, ground.None
	}
	roomy.Rules = slices.DeleteFunc(slices.Clone(g.Rules), func(rule ground.Rule) bool {
		return rule.Scope != ground.HostScope || rule.Hosts != ground.None || rule.Kind == model.Spread
	})
	return &roomy
}
