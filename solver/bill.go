package solver

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/berth-planner/berth/internal/diag"
	"github.com/berth-planner/berth/internal/ground"
	"github.com/berth-planner/berth/internal/phrase"
	"github.com/berth-planner/berth/model"
)

func (b *buying) purchase() *model.Purchase {
	bill := &model.Purchase{Price: b.price, Bound: b.bound()}
	for t, count := range b.counts {
		if count > 0 {
			bill.Items = append(bill.Items, model.Item{Type: b.types[t], Hosts: b.named(t, count)})
		}
	}
	return bill
}

func (b *buying) answer(ctx context.Context) *model.Outcome {
	b.dropIdle(ctx)
	outcome := b.polish(ctx)
	// Of purchases at one price, take that which is spread over the zones, unless the plan is worse.
	if even := b.dealt(); (outcome.Cost.Penalty > 0 || slices.ContainsFunc(b.problem.Rules, isZoneSpread)) && !slices.Equal(even, b.counts) {
		if b.best = b.solveWith(ctx, even, nil); hasPlan(b.best) {
			if other := b.polish(ctx); !ground.Better(*outcome.Cost, *other.Cost, b.portfolio().Objectives) {
				outcome, b.counts = other, even
			}
		}
	}
	if outcome.Status, outcome.Purchase = model.Feasible, b.purchase(); outcome.Purchase.Bound == b.price {
		outcome.Status = model.Optimal
	}
	return outcome
}

func isZoneSpread(rule model.Rule) bool { return rule.Kind == model.Spread && rule.Scope == "zone" }

// warnOfEmptyZones says where a spread holds only because some zone on offer gets no host.
func (b *buying) warnOfEmptyZones(hosts []model.Host, diags *diag.List) {
	empty := map[string]bool{}
	for _, offer := range b.types {
		empty[offer.Zone] = true
	}
	for i := range hosts {
		delete(empty, hosts[i].Zone)
	}
	delete(empty, "")
	if at := slices.IndexFunc(b.problem.Rules, func(rule model.Rule) bool { return isZoneSpread(rule) && rule.Weight == 0 }); at >= 0 && len(empty) > 0 {
		diags.Warnf(b.problem.Rules[at].At, "empty-zone", "a spread compares only the zones that have hosts, and the cheapest purchase has none in %s; "+
			"to buy for the loss of a zone, add --survive zone", phrase.Either(slices.Sorted(maps.Keys(empty)), mostNames))
	}
}

// dropIdle gives up the hosts that hold nothing and are not needed, which a price of 0 would not.
func (b *buying) dropIdle(ctx context.Context) {
	if used, _ := b.used(b.best.Plan); b.problem.Survive == "" && !slices.Equal(used, b.counts) && b.tree.Admits(used) {
		if outcome := b.solveWith(ctx, used, nil); hasPlan(outcome) {
			b.best, b.counts, b.price = outcome, used, b.tree.Price(used)
		}
	}
}

// dealt shares the best purchase out evenly among types that differ only in where they are.
func (b *buying) dealt() []int {
	twins, counts := map[string][]int{}, make([]int, len(b.types))
	key := func(t int) string {
		return fmt.Sprint(b.types[t].Cost, b.types[t].Resources, b.types[t].Arch, strings.Join(b.types[t].Tags, ","))
	}
	for t := range b.types {
		twins[key(t)] = append(twins[key(t)], t)
	}
	inZone := map[string]int{}
	for i := range b.problem.Hosts {
		inZone[b.problem.Hosts[i].Zone]++
	}
	for t, count := range b.counts {
		for range count {
			open := slices.DeleteFunc(slices.Clone(twins[key(t)]), func(twin int) bool { return counts[twin] == b.stock(twin) })
			to := slices.MinFunc(open, func(x, y int) int { return inZone[b.types[x].Zone] - inZone[b.types[y].Zone] })
			counts[to]++
			inZone[b.types[to].Zone]++
		}
	}
	return counts
}
