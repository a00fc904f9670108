package ground

import (
	"slices"

	"github.com/berth-planner/berth/model"
)

// Allowed is the hosts that the hard OnHosts and OffHosts rules leave to each
// group. It knows nothing of cordons, capacity or fixed units.
type Allowed struct {
	Sets []HostSet // Sets[0] is every host
	Of   []int32   // by group; equal where the same rules apply
}

// Allowed works out where each group may go.
func (p *Problem) Allowed() Allowed {
	allowed := Allowed{Sets: []HostSet{AllHosts(len(p.Hosts))}, Of: make([]int32, len(p.Groups))}
	narrowed := map[[3]int32]int32{}
	for i := range p.Rules {
		rule := &p.Rules[i]
		if !rule.Filters() {
			continue
		}
		for _, group := range p.Sets[rule.A] {
			step := [3]int32{allowed.Of[group], rule.Hosts, int32(rule.Kind)}
			next, ok := narrowed[step]
			if !ok {
				set := slices.Clone(allowed.Sets[step[0]])
				if rule.Kind == model.OnHosts {
					set.Keep(p.HostSets[rule.Hosts])
				} else {
					set.Drop(p.HostSets[rule.Hosts])
				}
				next = int32(len(allowed.Sets))
				narrowed[step] = next
				allowed.Sets = append(allowed.Sets, set)
			}
			allowed.Of[group] = next
		}
	}
	return allowed
}

// Blocks gives, by group, the block whose units the hard Together rules hold on
// one host, or None for a group that no such rule covers; and each block's groups.
func (p *Problem) Blocks() (blockOf []int32, blocks [][]int32) {
	joined, tied := NewUnionFind(len(p.Groups)), make([]bool, len(p.Groups))
	for i := range p.Rules {
		if rule := &p.Rules[i]; p.Ties(rule) {
			for _, group := range p.Sets[rule.A] {
				joined.Union(group, p.Sets[rule.A][0])
				tied[group] = true
			}
		}
	}
	blockOf = slices.Repeat([]int32{None}, len(p.Groups))
	for i := range p.Groups {
		if !tied[i] {
			continue
		}
		root := joined.Find(int32(i))
		if blockOf[root] == None {
			blockOf[root] = int32(len(blocks))
			blocks = append(blocks, nil)
		}
		blockOf[i] = blockOf[root]
		blocks[blockOf[i]] = append(blocks[blockOf[i]], int32(i))
	}
	return blockOf, blocks
}
