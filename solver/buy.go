package solver

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/berth-planner/berth/internal/diag"
	"github.com/berth-planner/berth/internal/limit"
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
	for _, t := range b.needless() {
		types[t].Stock = 0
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

// largePurchase is the units and hosts from which one host more or less hardly matters.
const largePurchase = 2000

// firstSlack is the share of each volume that the first purchase to be tried has to spare. A drill needs more to be quick.
func (b *buying) firstSlack() float64 {
	if b.problem.Survive != "" && !b.problem.MayDegrade {
		return 0.024
	}
	return 0.006
}

// sharpen gives the covers more effort, and drops the purchases that they then refute.
func (b *buying) sharpen(ctx context.Context) {
	const productsPerWork = 1000
	for _, cover := range b.covers {
		cover.Sharpen(ctx, int(min(b.scale, 1000)*3*portfolio.MegaWork/2*productsPerWork/int64(len(b.covers))))
	}
	if b.doubtful = slices.DeleteFunc(b.doubtful, func(counts []int) bool { return !b.tree.Admits(counts) }); len(b.doubtful) == 0 {
		b.takeNext(ctx)
	}
}

// isOpen reports whether to go on. Unless it is patient, a large search stops within a share of its bound.
func (b *buying) isOpen(ctx context.Context) bool {
	const closeEnough = 0.008
	bound := b.bound()
	return bound < b.price && b.goesOn(ctx) && (b.Patient || b.size < largePurchase || float64(b.price-bound) > closeEnough*float64(bound))
}

func (b *buying) search(ctx context.Context) (done bool) {
	maps.DeleteFunc(b.verdicts, func(_ string, verdict model.Status) bool { return verdict == model.Unknown })
	if len(b.doubtful) == 0 {
		b.takeNext(ctx)
	}
	if none := b.each(0); b.tree.Admits(none) {
		b.try(ctx, none, nil)
	}
	// Most large problems need no more than their volumes.
	if b.size > largePurchase && b.best == nil {
		if counts := b.covers[len(b.covers)-1].Propose(ctx, b.firstSlack()); counts != nil {
			b.try(ctx, counts, nil)
		}
	}
	if b.isOpen(ctx) {
		b.sharpen(ctx)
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
	const least, most = 0.0005, 4
	works, fails := math.Inf(1), 0.0
	for slack, failures := b.firstSlack(), 0; slack >= least && slack <= most && works > 1.3*fails && b.isOpen(ctx); {
		var proposals [][]int
		for _, cover := range slices.Backward(b.covers) {
			if counts := cover.Propose(ctx, slack); counts != nil {
				proposals = append(proposals, counts, b.balanced(counts))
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

// balanced adds the cheapest hosts to a purchase until no domain that may be lost has half of all
// hosts. What runs on every host would lose its quorum there, which no row of a cover can say.
func (b *buying) balanced(counts []int) []int {
	scope := b.problem.Survive
	if scope == "" || !slices.ContainsFunc(b.problem.Applications, func(app model.Application) bool { return app.Global }) {
		return counts
	}
	hosts := b.with(counts)
	domains := domainsOf(hosts, scope)
	if len(domains) < 3 {
		return counts
	}
	largest := slices.MaxFunc(domains, func(x, y domain) int { return cmp.Compare(len(x.hosts), len(y.hosts)) })
	lacking, cheapest := 2*len(largest.hosts)+1-len(hosts.Hosts), -1
	for t := range b.types {
		if b.types[t].Domain(scope) != largest.name && counts[t]+lacking <= b.stock(t) && (cheapest < 0 || b.types[t].Cost < b.types[cheapest].Cost) {
			cheapest = t
		}
	}
	if lacking > 0 && cheapest >= 0 {
		counts = slices.Clone(counts)
		counts[cheapest] += lacking
	}
	return counts
}

// takeNext asks the tree for its next purchase, and reports whether there is one.
func (b *buying) takeNext(ctx context.Context) bool {
	const nodes = 3000
	before := b.tree.Nodes
	counts := b.tree.Next(ctx, b.price, nodes)
	if b.left -= int64(b.tree.Nodes-before) * int64(10+2*len(b.types)); counts != nil {
		b.doubtful = append(b.doubtful, counts)
	}
	return counts != nil
}

// enumerate tries so many purchases in order of price. It gives up when trials stop settling them.
func (b *buying) enumerate(ctx context.Context, most int) {
	b.doubtful = slices.DeleteFunc(b.doubtful, func(counts []int) bool { return b.verdicts[fmt.Sprint(counts)] == model.Infeasible })
	for at, doubts := 0, 0; most > 0 && doubts < 1+min(40, int(2000/b.size)) && b.isOpen(ctx); most-- {
		if at == len(b.doubtful) && !b.takeNext(ctx) {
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
	doubts := 2 + 2*largePurchase/b.size // trials that may settle nothing
	for step := (slices.Max(b.counts) + 1) / 2; step > 0; step /= 2 {
		for _, t := range order {
			for b.counts[t] >= step && doubts > 0 && b.isOpen(ctx) {
				fewer := slices.Clone(b.counts)
				if fewer[t] -= step; !b.tree.Admits(fewer) || !b.try(ctx, fewer, nil) {
					if b.verdicts[fmt.Sprint(fewer)] == model.Unknown {
						doubts--
					}
					break
				}
			}
		}
	}
}
