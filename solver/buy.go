package solver

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/berth-planner/berth/internal/diag"
	"github.com/berth-planner/berth/internal/ground"
	"github.com/berth-planner/berth/internal/limit"
	"github.com/berth-planner/berth/internal/phrase"
	"github.com/berth-planner/berth/internal/roster"
	"github.com/berth-planner/berth/model"
	"github.com/berth-planner/berth/solver/internal/portfolio"
	"github.com/berth-planner/berth/solver/internal/purchase"
)

// Buy finds the cheapest hosts to add for the problem to have a plan, and that plan. The problem
// need have no hosts. The status is [model.Optimal] once the price is proven, and
// [model.Infeasible] if nothing on offer helps.
func Buy(ctx context.Context, problem *model.Problem, types []model.HostType, options Options) *model.Outcome {
	if refusal := cmp.Or(options.refusal(), checkTypes(types)); refusal != nil {
		return refusal
	}
	b := &buying{trials: trials{Options: options, scale: 1}, catalogue: newCatalogue(problem, types), price: math.MaxInt64, verdicts: map[string]model.Status{}}
	sample := checked(b.with(b.each(1)), func(r *roster.Roster) *model.Outcome {
		b.size = sizeOf(r)
		return &model.Outcome{}
	})
	if sample.Status == model.Invalid {
		return sample
	}
	var diags diag.List
	b.dropOverloaded(&diags)
	b.count()
	b.rounds(ctx, 8*portfolio.MegaWork+100*b.size, b.search)
	outcome := &model.Outcome{Status: model.Unknown, Diagnostics: sample.Diagnostics}
	if b.best != nil {
		if outcome = b.answer(ctx); problem.Survive != "zone" {
			b.warnOfEmptyZones(outcome.Amended.Hosts, &diags)
		}
	} else if b.bound() == math.MaxInt64 {
		outcome = b.refusal(ctx)
	}
	outcome.Diagnostics = append(outcome.Diagnostics, diags.Items...)
	return outcome
}

func checkTypes(types []model.HostType) *model.Outcome {
	seen := map[string]bool{}
	for _, t := range types {
		if t.Name == "" || seen[t.Name] || t.Cost < 0 || t.Cost > limit.HostCost || t.Stock < model.AnyNumber {
			return misuse("the type %q needs a name of its own, a cost from 0 to %d, and a stock", t.Name, limit.HostCost)
		}
		seen[t.Name] = true
	}
	if len(types) > limit.HostTypes {
		return &model.Outcome{Status: model.Invalid, Diagnostics: []model.Diagnostic{{Severity: model.Error, Code: limit.Code, At: types[limit.HostTypes].At,
			Text: fmt.Sprintf("the catalogue has more types than the limit of %d", limit.HostTypes)}}}
	}
	return nil
}

// buying is a search over solves for the cheapest purchase.
type buying struct {
	trials
	*catalogue
	size int64
	// counts is the best purchase, which costs price. The engines have shown that none costs less than floor.
	counts       []int
	price, floor int64
	// covers guide the search. Only the first proves anything.
	covers []*purchase.Cover
	tree   *purchase.Tree
	// doubtful are the purchases that the tree has given and no trial has settled.
	doubtful [][]int
	// verdicts are those of the purchases that failed.
	verdicts map[string]model.Status
	// witness is an ample purchase with no plan, once that shows that none has one.
	witness []int
	// isUneven says that the hosts of one type differ by their names, so that none can stand for the rest.
	isUneven bool
}

// dropOverloaded takes out the types that cannot run what every host must.
func (b *buying) dropOverloaded(diags *diag.List) {
	if b.isUneven = b.tellsApart(); b.isUneven {
		return
	}
	var kept []model.HostType
	scenario := b.scenario(b.with(b.each(1)))
	for t, id := range purchase.Overloaded(scenario.Problem, scenario.Samples) {
		if id == "" {
			kept = append(kept, b.types[t])
		} else {
			diags.Warnf(b.types[t].At, "unusable-type", "%s is left out: the units that run on every host would break %s there", b.types[t].Name, id)
		}
	}
	b.offer(kept)
}

// count works out what any purchase must cover.
func (b *buying) count() {
	types := make([]purchase.Type, len(b.types))
	for t := range types {
		types[t] = purchase.Type{Cost: b.types[t].Cost, Stock: b.stock(t)}
	}
	problem := b.with(b.each(1))
	scenarios := []purchase.Scenario{b.scenario(problem)}
	for _, lost := range b.losses(problem) {
		scenarios = append(scenarios, b.scenario(afterLosing(problem, lost)))
	}
	if problem.Survive == "host" && !problem.MayDegrade {
		scenarios = append(scenarios, b.scenario(afterLosing(problem, nil)))
		scenarios[len(scenarios)-1].LosesOne = true
	}
	if b.isUneven {
		b.covers = append(b.covers, purchase.New(types, nil, false))
	}
	cover := purchase.New(types, scenarios, false)
	if b.covers = append(b.covers, cover); cover.Uneven {
		b.covers = append(b.covers, purchase.New(types, scenarios, true))
	}
	b.tree = b.covers[0].Search()
}

// losses lists the hosts of the domains whose loss matters most. A new host's own loss is not among them.
func (b *buying) losses(problem *model.Problem) (losses [][]int) {
	if problem.Survive == "" || problem.MayDegrade {
		return nil
	}
	domains := domainsOf(problem, problem.Survive)
	domains = slices.DeleteFunc(domains, func(d domain) bool {
		return d.name == problem.Hosts[d.hosts[0]].Name && d.hosts[0] >= len(b.problem.Hosts)
	})
	const mostNew = 6
	var old []domain
	for _, d := range domains {
		if d.hosts[len(d.hosts)-1] < len(b.problem.Hosts) {
			old = append(old, d)
		} else if len(losses) < mostNew {
			losses = append(losses, d.hosts)
		}
	}
	for _, d := range largestDomains(problem, old, nil, 2) {
		losses = append(losses, d.hosts)
	}
	return losses
}

// bound is a price that no purchase with a plan is below, or MaxInt64 if there is none.
func (b *buying) bound() int64 {
	least := b.tree.Bound()
	for _, counts := range b.doubtful {
		if verdict := b.verdicts[fmt.Sprint(counts)]; verdict == "" || verdict == model.Unknown {
			least = min(least, b.tree.Price(counts))
		}
	}
	return min(b.price, max(b.floor, least))
}

// isOpen reports whether to go on. Unless it is patient, a large search stops within a share of its bound.
func (b *buying) isOpen(ctx context.Context) bool {
	const large, closeEnough = 2000, 0.008
	bound := b.bound()
	return bound < b.price && b.goesOn(ctx) && (b.Patient || b.size < large || float64(b.price-bound) > closeEnough*float64(bound))
}

func (b *buying) search(ctx context.Context) (done bool) {
	maps.DeleteFunc(b.verdicts, func(_ string, verdict model.Status) bool { return verdict == model.Unknown })
	if len(b.doubtful) == 0 {
		b.takeNext()
	}
	if none := b.each(0); b.tree.Admits(none) {
		b.try(ctx, none, nil)
	}
	b.propose(ctx)
	b.enumerate(ctx, 12)
	b.consolidate(ctx)
	b.descend(ctx)
	b.enumerate(ctx, math.MaxInt)
	return b.bound() >= b.price
}

// try solves for a purchase that would be the cheapest yet, and reports whether it has a plan.
func (b *buying) try(ctx context.Context, counts []int, start *model.Plan) bool {
	key, price := fmt.Sprint(counts), b.tree.Price(counts)
	if price >= b.price || b.verdicts[key] != "" {
		return false
	}
	outcome := b.solveWith(ctx, counts, start)
	switch {
	case hasPlan(outcome):
		b.best, b.counts, b.price = outcome, counts, price
	case outcome.Status == model.Infeasible || outcome.Status == model.Invalid:
		b.verdicts[key] = model.Infeasible
	default:
		b.verdicts[key] = model.Unknown
	}
	if b.Progress != nil && b.best != nil {
		b.Progress(Progress{Purchase: b.purchase()})
	}
	return b.best == outcome
}

func (b *buying) solveWith(ctx context.Context, counts []int, start *model.Plan) *model.Outcome {
	problem := b.with(counts)
	if len(problem.Hosts) > limit.Hosts {
		return &model.Outcome{Status: model.Unknown}
	}
	if start = cmp.Or(start, b.plan()); start != nil {
		_, start = b.used(start)
	}
	return b.trials.try(ctx, problem, start, statusOnly)
}

// propose tries purchases with less and less to spare, or else with more and more.
func (b *buying) propose(ctx context.Context) {
	const first, least, most = 0.006, 0.0005, 4
	works, fails := math.Inf(1), 0.0
	for slack, failures := first, 0; slack >= least && slack <= most && works > 1.3*fails && b.isOpen(ctx); {
		var proposals [][]int
		for _, cover := range slices.Backward(b.covers) {
			if counts := cover.Propose(slack); counts != nil {
				proposals = append(proposals, counts)
			}
			b.left -= 20 * portfolio.KiloWork
		}
		slices.SortStableFunc(proposals, func(x, y []int) int { return cmp.Compare(b.tree.Price(x), b.tree.Price(y)) })
		if slices.ContainsFunc(proposals, func(counts []int) bool { return b.tree.Price(counts) >= b.price || b.try(ctx, counts, nil) }) {
			works = slack
		} else if fails, failures = slack, failures+1; failures == 2 && b.best == nil {
			b.refute(ctx)
		}
		switch {
		case works > most:
			slack *= 3
		case fails == 0:
			slack /= 2
		default:
			slack = math.Sqrt(works * fails)
		}
	}
}

// takeNext asks the tree for its next purchase, and reports whether there is one.
func (b *buying) takeNext() bool {
	const nodes = 3000
	before := b.tree.Nodes
	counts := b.tree.Next(b.price, nodes)
	if b.left -= int64(b.tree.Nodes-before) * int64(10+2*len(b.types)); counts != nil {
		b.doubtful = append(b.doubtful, counts)
	}
	return counts != nil
}

// enumerate tries so many purchases in order of price. It gives up when trials stop settling them.
func (b *buying) enumerate(ctx context.Context, most int) {
	b.doubtful = slices.DeleteFunc(b.doubtful, func(counts []int) bool { return b.verdicts[fmt.Sprint(counts)] == model.Infeasible })
	for at, doubts := 0, 0; most > 0 && doubts < 1+min(40, int(2000/b.size)) && b.isOpen(ctx); most-- {
		if at == len(b.doubtful) && !b.takeNext() {
			if b.tree.Bound() >= b.price {
				return
			}
			continue
		}
		counts := b.doubtful[at]
		if b.try(ctx, counts, nil); b.verdicts[fmt.Sprint(counts)] == model.Unknown {
			at, doubts = at+1, doubts+1
		} else {
			b.doubtful = slices.Delete(b.doubtful, at, at+1)
		}
	}
}

// descend gives up hosts, many at a time and then fewer, the dearest first.
func (b *buying) descend(ctx context.Context) {
	if b.best == nil || len(b.types) == 0 {
		return
	}
	order := make([]int, len(b.types))
	for t := range order {
		order[t] = t
	}
	slices.SortStableFunc(order, func(x, y int) int { return cmp.Compare(b.types[y].Cost, b.types[x].Cost) })
	for step := (slices.Max(b.counts) + 1) / 2; step > 0; step /= 2 {
		for _, t := range order {
			for b.counts[t] >= step && b.isOpen(ctx) {
				fewer := slices.Clone(b.counts)
				if fewer[t] -= step; !b.tree.Admits(fewer) || !b.try(ctx, fewer, nil) {
					break
				}
			}
		}
	}
}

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
