package covering

import (
	"cmp"
	"math/rand/v2"
	"slices"
)

// node is what is left to cover once some patterns are fixed.
type node struct {
	relaxation
	hosts int       // that are left
	fixed [][]int16 // on the way from its parent
}

// dive fixes the patterns with the highest shares, and solves what is left, until all is covered. Where
// the hosts left cannot do, it backtracks, by a random number of levels, and bans the pattern chosen there.
type dive struct {
	random *rand.Rand
	path   []*node
	steps  int64
}

// step goes one level down, or some up. It reports whether every unit is covered.
func (d *dive) step() bool {
	last := d.path[len(d.path)-1]
	if last.hosts > 0 && last.bound <= float64(last.hosts)+rounding && len(last.ends) > 0 {
		child := d.child(last)
		if d.path = append(d.path, child); len(child.units) == 0 {
			return true
		}
		d.steps += child.solve(float64(child.hosts) + rounding)
		return false
	}
	// Lower levels are cheaper to try again, so the chance of a level falls with its height.
	up := int(1 / max(d.random.Float64(), 1e-3))
	if up >= len(d.path) {
		d.path = nil
		return false
	}
	banned := d.path[len(d.path)-up].fixed[0]
	d.path = d.path[:len(d.path)-up]
	parent := d.path[len(d.path)-1]
	parent.patterns = parent.filter(func(pattern []int16) []int16 {
		if slices.Equal(pattern, banned) {
			return nil
		}
		return pattern
	})
	d.steps += parent.solve(float64(parent.hosts) + rounding)
	return false
}

func (d *dive) child(parent *node) *node {
	var order []int32
	keys := make([]float64, len(parent.shares))
	for i, share := range parent.shares {
		if share > 0 || i == 0 {
			order, keys[i] = append(order, int32(i)), share*(1+float64(d.random.Float64()/8))
		}
	}
	slices.SortStableFunc(order, func(a, b int32) int { return cmp.Compare(keys[b], keys[a]) })
	child := &node{hosts: parent.hosts}
	child.multipliers = slices.Clone(parent.multipliers)
	covered := make([]bool, len(parent.multipliers))
	isCovered := func(unit int16) bool { return covered[unit] }
	for _, i := range order {
		if len(child.fixed) > parent.hosts/fixedShare && parent.shares[i] < 0.95 || child.hosts == 0 {
			break
		}
		if pattern := parent.at(i); !slices.ContainsFunc(pattern, isCovered) {
			child.fixed, child.hosts = append(child.fixed, pattern), child.hosts-1
			for _, unit := range pattern {
				covered[unit], child.multipliers[unit] = true, 0
			}
		}
	}
	child.units = slices.DeleteFunc(slices.Clone(parent.units), isCovered)
	// A pattern that costs more than the gap is in no cover.
	gap, rest := float64(parent.hosts)-parent.bound+rounding, []int16{}
	child.patterns = parent.filter(func(pattern []int16) []int16 {
		if rest = slices.DeleteFunc(append(rest[:0], pattern...), isCovered); reducedCost(rest, child.multipliers) > gap {
			return nil
		}
		return rest
	})
	d.steps += int64(4 * len(parent.patterns.units))
	return child
}

// filter gives what keep makes of each pattern, unless that is empty.
func (p *patterns) filter(keep func(pattern []int16) []int16) *patterns {
	kept := &patterns{}
	for i := range int32(len(p.ends)) {
		if pattern := keep(p.at(i)); len(pattern) > 0 {
			kept.add(pattern)
		}
	}
	return kept
}
