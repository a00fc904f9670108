package bound

import (
	"cmp"
	"slices"

	"github.com/berth-planner/berth/internal/ground"
	"github.com/berth-planner/berth/model"
)

// A block is placed in equal items: one item of several units that hard
// rules tie to one host, or else one item for each unit of a group.
type block struct {
	groups []int32
	items  int64
	needs  []int64 // per item; fixed units come off the hosts' residual capacity instead
	paid   bool    // its hosts count towards the objective

	region    region  // where an item can go
	because   []int32 // the rules that tied it or narrowed its region
	limitedBy []int32 // the resources that narrowed its region
	limits    []limit
}

// limit is the most items of a block that a hard rule lets one domain hold.
type limit struct {
	scope, rule int32
	items       int64
}

// share is the part of a set that lies in one block.
type share struct {
	block int32
	units int64
}

// tiedSets gives the sets that a rule binds to a single host, if any.
func (c *Counter) tiedSets(rule *ground.Rule) []int32 {
	switch {
	case !rule.Hard() || rule.Scope != ground.HostScope:
		return nil
	case rule.Kind == model.Together:
		return []int32{rule.A}
	case rule.Kind == model.Beside && len(c.g.Sets[rule.B]) == 1 && c.g.Size(rule.B) == 1:
		return []int32{rule.A, rule.B}
	}
	return nil
}

func (c *Counter) formBlocks() {
	g := c.g
	joined, tied := ground.NewUnionFind(len(g.Groups)), make([]bool, len(g.Groups))
	var ties []int32
	for i := range g.Rules {
		sets := c.tiedSets(&g.Rules[i])
		for _, set := range sets {
			for _, group := range g.Sets[set] {
				joined.Union(group, g.Sets[sets[0]][0])
				tied[group] = true
			}
		}
		if sets != nil {
			ties = append(ties, int32(i))
		}
	}
	c.blockOf = make([]int32, len(g.Groups))
	c.blocks = make([]block, 0, len(g.Groups))
	for i := range g.Groups {
		if first := joined.Find(int32(i)); first < int32(i) {
			c.blockOf[i] = c.blockOf[first]
		} else {
			c.blockOf[i] = int32(len(c.blocks))
			c.blocks = append(c.blocks, block{region: everywhere, needs: make([]int64, len(g.Resources))})
		}
		c.blocks[c.blockOf[i]].add(int32(i), &g.Groups[i], tied[i])
	}
	for _, tie := range ties {
		b := &c.blocks[c.blockOf[g.Sets[g.Rules[tie].A][0]]]
		b.because = append(b.because, tie)
	}
}

func (b *block) add(index int32, group *ground.Group, tied bool) {
	b.groups = append(b.groups, index)
	b.paid = b.paid || !group.Free
	perItem := int64(1)
	if tied {
		perItem = int64(group.Count)
	}
	b.items = int64(group.Count) / perItem
	if group.Fixed == nil {
		for r, need := range group.Needs {
			b.needs[r] += need * perItem
		}
	}
}

// sharesOf divides a set among the blocks, in rising order.
func (c *Counter) sharesOf(set int32) []share {
	if c.shares[set] == nil {
		c.shares[set] = c.divide(c.g.Sets[set])
	}
	return c.shares[set]
}

func (c *Counter) divide(groups []int32) []share {
	shares := make([]share, len(groups))
	for i, group := range groups {
		shares[i] = share{c.blockOf[group], int64(c.g.Groups[group].Count)}
	}
	slices.SortFunc(shares, func(a, b share) int { return cmp.Compare(a.block, b.block) })
	merged := shares[:0]
	for _, next := range shares {
		if last := len(merged) - 1; last >= 0 && merged[last].block == next.block {
			merged[last].units += next.units
		} else {
			merged = append(merged, next)
		}
	}
	return merged
}

// unitsIn counts the units that a block has in a set.
func (c *Counter) unitsIn(set, block int32) int64 {
	shares := c.sharesOf(set)
	at, found := slices.BinarySearchFunc(shares, block, func(s share, b int32) int { return cmp.Compare(s.block, b) })
	if !found {
		return 0
	}
	return shares[at].units
}

func blocksIn(shares []share) []int32 {
	blocks := make([]int32, len(shares))
	for i, part := range shares {
		blocks[i] = part.block
	}
	return blocks
}

// reach is the hosts that any of the shares can use.
func (c *Counter) reach(shares []share) region {
	parts := make([]region, len(shares))
	for i, part := range shares {
		parts[i] = c.blocks[part.block].region
	}
	return c.join(parts)
}

// noteLimits records, for blocks of several items, how many one domain may hold.
func (c *Counter) noteLimits() {
	for i := range c.g.Rules {
		rule := &c.g.Rules[i]
		set, most := rule.A, int64(rule.Limit)
		if rule.Kind == model.AwayFrom {
			set, most = rule.Both, most+1
		} else if rule.Kind != model.Apart {
			continue
		}
		if !rule.Hard() || most == 0 || !c.afford(len(c.g.Sets[set])) {
			continue
		}
		for _, group := range c.g.Sets[set] {
			if b := &c.blocks[c.blockOf[group]]; most < b.perDomain(rule.Scope) {
				b.limits = append(b.limits, limit{rule.Scope, int32(i), most})
			}
		}
	}
}

// perDomain is the most items that the rules let one domain of a scope hold.
func (b *block) perDomain(scope int32) int64 {
	most := b.items
	for _, limit := range b.limits {
		if limit.scope == scope || scope == ground.HostScope {
			most = min(most, limit.items)
		}
	}
	return most
}
