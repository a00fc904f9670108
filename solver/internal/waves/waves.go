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

// run works in rounds of rising effort. Each takes away waves until one try fails, and
// then tries from the bound upwards: that raises the bound, and where replicas were
// placed in a pattern, its own number of waves is easier to find than one or two more.
func (d *descent) run(ctx context.Context) {
	const mostLowTries, growth = 3, 4
	stallLimit := 2 * portfolio.MegaWork
	if d.options.OnlySAT {
		stallLimit = 30 * portfolio.MegaWork
	}
	isOpen := func() bool { return d.count > d.bound && !clock.Expired(ctx) }
	for effort := 100*portfolio.KiloWork + 10*int64(len(d.stakes)); isOpen() && (d.options.UntilDeadline || effort <= stallLimit); effort *= growth {
		for isOpen() && d.try(ctx, d.count-1, effort) == sat.Satisfiable {
		}
		for waves, failed := d.bound, 0; isOpen() && waves < d.count-1 && failed < mostLowTries; waves++ {
			if d.try(ctx, waves, effort) == sat.Unknown {
				failed++
			}
		}
		if d.tooLarge {
			return
		}
	}
}

// try looks for a grouping in so many waves, or for a proof that there is none.
func (d *descent) try(ctx context.Context, waves int, effort int64) sat.Verdict {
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
			return result.Verdict
		}
		for _, h := range core {
			waveOf[h] = int(result.Best[first[h]])
		}
	}
	slices.Reverse(peeled)
	d.accept(d.firstFit(waveOf, peeled))
	return sat.Satisfiable
}
