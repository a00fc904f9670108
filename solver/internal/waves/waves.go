// Package waves lowers the grouping of hosts for restarts to placement problems:
// each host is a unit to place, each wave a host for it, and each minimum an
// anti-affinity. That is graph colouring where no minimum can spare two units,
// and like a colouring it is found by asking for one wave fewer at a time.
package waves

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/berth-planner/berth/internal/clock"
	"github.com/berth-planner/berth/internal/sat"
	"github.com/berth-planner/berth/solver/internal/portfolio"
)

const none = -1

// Limit says that the hosts of one wave may hold at most Spare of some units.
type Limit struct {
	Spare  int
	Shares []Share
}

// Share is how many of a limit's units one host holds. It is at most the limit's Spare.
type Share struct{ Host, Units int }

func (l *Limit) total() (units int) {
	for _, share := range l.Shares {
		units += share.Units
	}
	return units
}

// problem has the limits that some wave could exceed, each once.
type problem struct {
	limits []Limit
	stakes [][]stake // by host
}

// stake is a share as its host sees it.
type stake struct{ limit, units int }

func newProblem(hosts int, limits []Limit) *problem {
	p, seen := &problem{stakes: make([][]stake, hosts)}, map[string]bool{}
	for _, limit := range limits {
		if len(limit.Shares) == 0 || limit.total() <= limit.Spare {
			continue
		}
		key := fmt.Sprint(limit)
		if seen[key] {
			continue
		}
		for _, share := range limit.Shares {
			p.stakes[share.Host] = append(p.stakes[share.Host], stake{len(p.limits), share.Units})
		}
		seen[key], p.limits = true, append(p.limits, limit)
	}
	return p
}

// Fewest puts hosts, numbered from 0, in as few waves as it can, and gives a proven
// lower bound. It answers even after ctx has ended. The waves follow their first hosts.
//
// Each of layouts gives every host's domain in one scope. Where replicas are apart
// by zone, taking the hosts zone by zone needs no more waves than there are zones.
func Fewest(ctx context.Context, hosts int, limits []Limit, layouts [][]string, options portfolio.Options) (waves [][]int, bound int) {
	p := newProblem(hosts, limits)
	d := descent{problem: p, options: options, bound: min(1, hosts)}
	for _, limit := range p.limits {
		if !options.OnlySAT {
			d.bound = max(d.bound, (limit.total()+limit.Spare-1)/limit.Spare)
		}
	}
	order := p.byDegree()
	d.accept(p.firstFit(slices.Repeat([]int{none}, hosts), order))
	for _, domains := range layouts {
		if d.count > d.bound && !options.OnlySAT && !clock.Expired(ctx) {
			byDomain := slices.SortedStableFunc(slices.Values(order), func(a, b int) int { return cmp.Compare(domains[a], domains[b]) })
			d.accept(p.firstFit(slices.Repeat([]int{none}, hosts), byDomain))
		}
	}
	d.run(ctx)
	waves = make([][]int, d.count)
	for h, wave := range d.best {
		waves[wave] = append(waves[wave], h)
	}
	return waves, d.bound
}

// descent asks the engines for ever fewer waves.
type descent struct {
	*problem
	options      portfolio.Options
	best         []int // each host's wave
	count, bound int
	tooLarge     bool // for gini alone
}

// accept keeps a grouping if it is the best, with its waves numbered in order of appearance.
func (d *descent) accept(waveOf []int) {
	numbers := map[int]int{}
	for h, wave := range waveOf {
		if _, known := numbers[wave]; !known {
			numbers[wave] = len(numbers)
		}
		waveOf[h] = numbers[wave]
	}
	if d.best == nil || len(numbers) < d.count {
		d.best, d.count = waveOf, len(numbers)
	}
}

// run has one round or, until a deadline, rounds of rising effort.
func (d *descent) run(ctx context.Context) {
	effort := 1500 * portfolio.KiloWork
	if d.options.OnlySAT {
		effort *= 10
	}
	d.round(ctx, effort)
	for d.options.UntilDeadline && d.isOpen(ctx) {
		effort *= 2
		d.round(ctx, effort)
	}
}

func (d *descent) isOpen(ctx context.Context) bool {
	return d.count > d.bound && !d.tooLarge && !clock.Expired(ctx)
}

// round takes away one wave at a time, and also tries the few numbers from the bound upwards.
// That raises the bound; and where replicas were placed in a pattern, its own number
// of waves is easier to find than one that is somewhat higher.
func (d *descent) round(ctx context.Context, effort int64) {
	const few = 3
	failed := map[int]bool{}
	succeeds := func(waves int, effort int64) bool {
		failed[waves] = failed[waves] || !d.isOpen(ctx) || !d.try(ctx, waves, effort)
		return !failed[waves]
	}
	climb := func(effort int64) {
		for waves := d.bound; waves < min(d.count, d.bound+few); waves++ {
			// Such a find is evidence of a pattern, so the number below gets another try. The bound is seldom met.
			if succeeds(waves, effort) && waves-1 > d.bound {
				delete(failed, waves-1)
			}
		}
	}
	for d.count-d.bound > few && d.isOpen(ctx) && d.try(ctx, d.count-1, effort/8) {
	}
	if d.count-d.bound > few {
		climb(effort)
	}
	for succeeds(d.count-1, effort) {
	}
	climb(effort / 8) // which can hardly do more than raise the bound
}

// try looks for a grouping in so many waves, or for a proof that there is none. It reports whether it found a grouping.
func (d *descent) try(ctx context.Context, waves int, effort int64) bool {
	core, peeled := d.peel(waves)
	waveOf := slices.Repeat([]int{none}, len(d.stakes))
	if len(core) > 0 {
		g, first := d.lower(core, waves)
		d.options.Seed++
		result := portfolio.Run(ctx, g, portfolio.Options{OnlySAT: d.options.OnlySAT, Seed: d.options.Seed, Effort: effort, UntilDeadline: true})
		if result.Verdict == sat.Unsatisfiable {
			d.bound = waves + 1
		}
		if d.tooLarge = result.TooLarge; result.Best == nil {
			return false
		}
		for _, h := range core {
			waveOf[h] = int(result.Best[first[h]])
		}
	}
	slices.Reverse(peeled)
	d.accept(d.firstFit(waveOf, peeled))
	return true
}
