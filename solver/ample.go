package solver

import (
	"context"
	"math"
	"slices"
	"strings"

	"github.com/berth-planner/berth/internal/availability"
	"github.com/berth-planner/berth/internal/ground"
	"github.com/berth-planner/berth/internal/roster"
	"github.com/berth-planner/berth/internal/sat"
	"github.com/berth-planner/berth/model"
	"github.com/berth-planner/berth/solver/internal/bound"
	"github.com/berth-planner/berth/solver/internal/portfolio"
	"github.com/berth-planner/berth/solver/internal/purchase"
)

// The engines can choose among hosts themselves, given enough of every type. These steps of a
// purchase do that, and so heed the rules that counting by type does not.

// movable counts the units that could each take a new host.
func movable(g *ground.Problem) (units int) {
	for _, group := range g.Groups {
		units += int(group.Count) - len(group.Fixed)
	}
	return units
}

// isAmple reports whether a purchase has as many of each type as so many units could use, or can be had for less than a price.
func (b *buying) isAmple(counts []int, units int, price int64) bool {
	for t, count := range counts {
		if cost := b.types[t].Cost; count < min(units, b.stock(t)) && (cost == 0 || int64(count) < (price-1)/cost) {
			return false
		}
	}
	return !b.isUneven || slices.Equal(counts, b.each(math.MaxInt)) && !slices.ContainsFunc(b.types, func(t model.HostType) bool { return t.Stock == model.AnyNumber })
}

// refute looks for a proof that no purchase has a plan, and keeps the purchase that shows it.
func (b *buying) refute(ctx context.Context) {
	for count := 16; b.floor < math.MaxInt64 && b.goesOn(ctx) && !b.isUneven; count *= 16 {
		counts := b.each(count)
		problem, isRefuted := b.with(counts), false
		variants := []*model.Problem{problem}
		for _, lost := range b.losses(problem) {
			variants = append(variants, afterLosing(problem, lost))
		}
		for i, variant := range variants {
			g, r := b.relaxed(variant)
			b.left -= 5 * sizeOf(r)
			if i == 0 && b.isDoomed(r) {
				b.floor, b.witness = math.MaxInt64, counts
				return
			}
			g = purchase.WithFixedDomains(g, b.isNew(g))
			// A few hosts of each type are ample for a clash among a few units.
			if anchored, by := g.Anchored(); len(by) > 0 {
				g = anchored.Problem
			}
			if refutation := bound.New(g).Refute(); refutation != nil && !b.isAmple(counts, movable(g), math.MaxInt64) {
				isRefuted, g = true, blamedPart(g, refutation)
			}
			if !b.isAmple(counts, movable(g), math.MaxInt64) {
				isRefuted = true // perhaps only for want of hosts
				continue
			}
			result := portfolio.Run(ctx, g.Slice(), b.brief(sizeOf(r)))
			if b.left -= result.Spent; result.Verdict == sat.Unsatisfiable {
				b.floor, b.witness = math.MaxInt64, counts
				return
			}
		}
		if !isRefuted || slices.Equal(counts, b.each(16*count)) || int64(16*count*len(counts)) > 20*b.size+20_000 {
			return
		}
	}
}

// isDoomed reports whether some minimum that no purchase changes cannot be kept.
func (b *buying) isDoomed(r *roster.Roster) bool {
	_, conflict := impliedRules(r)
	return conflict != nil && slices.ContainsFunc(conflict.Members, func(member model.Culprit) bool {
		var units model.Selector
		if app, isDefault := strings.CutPrefix(member.ID, availability.DefaultPrefix); isDefault {
			units = model.Names(app)
		}
		return !comesWithHosts(r, member.ID, units)
	})
}

// blamedPart leaves out the movable units that a refutation does not speak of.
func blamedPart(g *ground.Problem, refutation *bound.Refutation) *ground.Problem {
	wanted := make([]bool, len(g.Groups))
	for i, group := range g.Groups {
		wanted[i] = group.Fixed != nil
	}
	for _, group := range refutation.Groups {
		wanted[group] = true
	}
	part := g.KeepOnly(refutation.Constraints).Only(wanted)
	// If one unit has no host, the number of them does not matter.
	if len(refutation.Groups) == 1 && len(part.Pools) == 0 && !slices.ContainsFunc(part.Rules, func(rule ground.Rule) bool { return rule.Hosts == ground.None }) &&
		(refutation.Argument == bound.TooBig || refutation.Argument == bound.NoHost) {
		part.Groups, part.Units = slices.Clone(part.Groups), 0
		for i := range part.Groups {
			if group := &part.Groups[i]; group.Fixed == nil {
				group.Count = 1
			}
			part.Groups[i].First, part.Units = part.Units, part.Units+part.Groups[i].Count
		}
	}
	return part
}

// refusal gives the conflict once no purchase has a plan.
func (b *buying) refusal(ctx context.Context) *model.Outcome {
	if b.witness == nil {
		b.left = portfolio.MegaWork + 50*b.size
		b.floor = 0
		b.refute(ctx)
	}
	if b.witness == nil {
		b.witness = b.each(int(b.size))
	}
	outcome := b.trials.try(ctx, b.with(b.witness), nil, withRemedies)
	if outcome.Status != model.Infeasible || outcome.Conflict == nil {
		outcome = &model.Outcome{Status: model.Infeasible, Conflict: &model.Conflict{}, Amended: outcome.Amended}
	}
	return outcome
}

// consolidate has the engines minimise the cost of the new hosts that they use.
func (b *buying) consolidate(ctx context.Context) {
	if b.best == nil {
		b.refute(ctx)
	}
	// With no purchase to go by, start from plenty.
	for count := 2; b.best == nil && b.isOpen(ctx) && int64(count) < 4*b.size; count *= 4 {
		if counts := b.each(count); b.tree.Admits(counts) && b.try(ctx, counts, nil) {
			used, _ := b.used(b.best.Plan)
			b.try(ctx, used, nil)
		}
	}
	// On many hosts, this is dear and gains only where counting is far off.
	if !b.isOpen(ctx) || b.size > largePurchase && !b.Patient && b.price-b.bound() < b.price/32 {
		return
	}
	counts := b.each(int(b.size))
	for t := range counts {
		if cost := b.types[t].Cost; cost > 0 {
			counts[t] = int(min(int64(counts[t]), b.price/cost, 1+(20_000+b.size)/int64(len(counts))))
		}
		if b.best != nil {
			counts[t] = max(counts[t], b.counts[t])
		}
	}
	g, r := b.relaxed(b.with(counts))
	g = purchase.WithFixedDomains(g, b.isNew(g))
	if result := b.cheapestHosts(ctx, g, r); b.isAmple(counts, movable(g), b.price) && !b.isUneven {
		if b.floor = max(b.floor, result.LowerBound.Hosts); result.Verdict == sat.Unsatisfiable {
			b.floor, b.witness = b.price, counts
		}
	}
	// That left out the spreads whose domains depend on the purchase. On the best one, they are known.
	if b.best != nil && b.isOpen(ctx) && slices.ContainsFunc(b.problem.Rules, func(rule model.Rule) bool { return rule.Kind == model.Spread && rule.Weight == 0 }) {
		r = roster.New(b.best.Amended, nil)
		b.cheapestHosts(ctx, ground.FromRoster(r).Keep(func(int32) bool { return true }), r)
	}
}

// cheapestHosts minimises the price of a ground problem that is its own, and tries the purchase that comes of it.
func (b *buying) cheapestHosts(ctx context.Context, g *ground.Problem, r *roster.Roster) portfolio.Result {
	isNew := b.isNew(g)
	for h := range g.Hosts {
		if !isNew(int32(h)) {
			g.Hosts[h].Cost = 0
		}
	}
	options := b.brief(sizeOf(r))
	options.Objectives, options.Effort, options.StallLimit = []model.Objective{model.Hosts}, 3*options.Effort, 300*b.scale*portfolio.KiloWork
	isWhole := g.RosterUnits != nil && r.Choice().Exact()
	if isWhole && b.best != nil {
		options.Start = g.Locate(r, b.best.Plan)
	}
	result := portfolio.Run(ctx, g, options)
	if b.left -= result.Spent + 5*sizeOf(r); result.Best != nil && isWhole {
		plan := r.Plan(g.Layout(r, result.Best))
		if used, _ := b.used(plan); b.tree.Admits(used) {
			b.try(ctx, used, plan)
		}
	}
	return result
}
