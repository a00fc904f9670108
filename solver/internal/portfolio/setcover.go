package portfolio

import (
	"context"
	"math/rand/v2"

	"github.com/berth-planner/berth/internal/instrument"
	"github.com/berth-planner/berth/model"
	"github.com/berth-planner/berth/solver/internal/covering"
)

// setCovering tries for one host fewer than the best plan, once the searches have stalled,
// where equal hosts each take only a few units.
type setCovering struct {
	attempt *covering.Attempt
	from    int64 // the cost of hosts that it is to beat
	// unsuited is set once the problem is known not to suit, or its patterns were too many twice.
	unsuited, wasTooLarge bool
}

func (*setCovering) name() string { return instrument.SetCovering }

func (c *setCovering) priority(p *portfolio) priority {
	const stalled = 30 * KiloWork
	if c.unsuited || p.gap() != model.Hosts || p.paysBefore(model.Hosts) || c.from == p.Cost.Hosts && c.attempt.Done() {
		return unable
	}
	if c.from != p.Cost.Hosts {
		if c.unsuited = !covering.Suits(p.g, len(hostsInUse(p.g, p.Best))); c.unsuited {
			return unable
		}
	}
	if c.attempt == nil && p.Spent-p.improvedAt < stalled || p.turns%4 == 0 {
		return unlikely
	}
	return due
}

func (c *setCovering) generateTask(p *portfolio, effort int64) task {
	if c.from != p.Cost.Hosts {
		c.from, c.attempt = p.Cost.Hosts, covering.NewAttempt(p.g, len(hostsInUse(p.g, p.Best))-1, rand.New(rand.NewPCG(p.Seed, 2)))
	}
	return func(ctx context.Context) func() {
		c.attempt.Run(ctx, effort)
		return func() {
			switch {
			case c.attempt.TooLarge:
				c.unsuited, c.wasTooLarge = c.wasTooLarge, true
			case c.attempt.Refuted:
				p.LowerBound.Hosts = max(p.LowerBound.Hosts, c.from)
			case c.attempt.Plan != nil:
				if cost, feasible := p.g.Score(c.attempt.Plan); feasible && p.improves(cost) {
					p.accept(c.attempt.Plan, cost)
				}
			}
		}
	}
}
