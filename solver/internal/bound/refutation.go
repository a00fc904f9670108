package bound

import (
	"slices"

	"github.com/berth-planner/berth/internal/ground"
	"github.com/berth-planner/berth/model"
)

// Argument names a way in which Demand exceeds Supply.
type Argument int

// The arguments, with what their figures mean.
const (
	// NoHost: the rules leave Groups no host.
	NoHost Argument = iota
	// Stuck: units of Groups are fixed on Hosts, which the rules forbid them.
	Stuck
	// TooBig: Groups need Demand of Resource on one host; the largest of Hosts has Supply.
	TooBig
	// Volume: Groups need Demand of Resource in all; Hosts have Supply.
	Volume
	// Items: Groups need Demand whole multiples of Size of Resource; Hosts have Supply.
	Items
	// Packing: by their sizes Groups need Demand hosts; Hosts are Supply.
	Packing
	// Room: Groups have Demand units; Hosts can take Supply of them.
	Room
	// Vacant: Groups have Demand units; the fixed units leave places for Supply.
	Vacant
	// Pigeonhole: Demand units are kept apart by Rule; the Size domains of Hosts take Supply.
	Pigeonhole
	// Tied: Groups must share a host, and that breaks Rule.
	Tied
	// Partners: Demand units need a partner by Rule; the Size partners serve Supply.
	Partners
	// Skew: some domain of Rule gets Demand units or more, and Domain at most Supply.
	Skew
	// Scattered: Rule wants one domain, and Groups need Demand.
	Scattered
	// Exclusive: Size tenants that may not share need Demand domains of Scope; Hosts have Supply.
	Exclusive
	// Moves: Demand units must move, and Supply may, by the cap or by Rule.
	Moves
)

// Refutation is a proof that some constraints cannot hold together.
type Refutation struct {
	// Constraints are all that the argument uses, sorted. Some may be needless.
	Constraints []int32

	Argument             Argument
	Groups               []int32
	Hosts                ground.HostSet
	Rule                 *ground.Rule
	Resource             int
	Scope, Domain        int32
	Demand, Supply, Size int64
}

// premises is what an argument rests on, beyond its own Rule.
type premises struct {
	blocks []int32 // the subject; their ties and regions are used
	aside  []int32 // likewise, but not part of the subject
	// limited says that the blocks' limits per domain and their sizes are used too.
	limited bool
	rules   []int32
	extra   []int32 // constraints
}

// conclude completes a refutation with its groups and every constraint behind it.
func (c *Counter) conclude(r Refutation, on premises) *Refutation {
	used := slices.Clone(on.extra)
	if r.Rule != nil {
		used = append(used, r.Rule.Constraint)
		r.Scope = r.Rule.Scope
	}
	for _, rule := range on.rules {
		used = append(used, c.g.Rules[rule].Constraint)
	}
	for _, b := range on.blocks {
		r.Groups = append(r.Groups, c.blocks[b].groups...)
		if on.limited {
			used = c.limitsBehind(used, &c.blocks[b])
		}
	}
	used = sorted(c.regionsBehind(used, slices.Concat(on.blocks, on.aside)))
	for _, constraint := range used {
		used = append(used, c.conditions[constraint]...)
	}
	r.Constraints = sorted(used)
	r.Groups = sorted(r.Groups)
	return &r
}

func (c *Counter) limitsBehind(used []int32, b *block) []int32 {
	for _, limit := range b.limits {
		used = append(used, c.g.Rules[limit.rule].Constraint)
	}
	for r, need := range b.needs {
		if need > 0 && c.residuals[r].scarce {
			used = append(used, c.g.Resources[r].Constraint)
		}
	}
	return used
}

// regionsBehind adds the constraints that tied or confined the blocks, and
// those behind the partners that confined them in turn.
func (c *Counter) regionsBehind(used, pending []int32) []int32 {
	seen, followed := make([]bool, len(c.blocks)), make([]bool, len(c.g.Sets))
	for ; len(pending) > 0; pending = pending[1:] {
		if seen[pending[0]] {
			continue
		}
		seen[pending[0]] = true
		b := &c.blocks[pending[0]]
		for _, resource := range b.limitedBy {
			used = append(used, c.g.Resources[resource].Constraint)
		}
		for _, index := range b.because {
			rule := &c.g.Rules[index]
			used = append(used, rule.Constraint)
			partners := rule.A
			if rule.Kind == model.Beside {
				partners = rule.B
			} else if rule.Kind != model.Together {
				continue
			}
			if !followed[partners] {
				followed[partners] = true
				pending = append(pending, blocksIn(c.sharesOf(partners))...)
			}
		}
	}
	return used
}

func sorted(items []int32) []int32 {
	slices.Sort(items)
	return slices.Compact(items)
}
