package covering

import (
	"math"
	"slices"
)

// relaxation is the linear relaxation of covering some units with some patterns. Each unit has a
// multiplier, which is 0 once it needs no cover, and a pattern's reduced cost is 1 less those of its units.
type relaxation struct {
	*patterns
	units       []int16
	multipliers []float64
	// bound is the Lagrangian value of the multipliers, and shares estimates each pattern's part in a best solution.
	bound  float64
	shares []float64
}

func reducedCost(pattern []int16, multipliers []float64) float64 {
	cost := 1.0
	for _, unit := range pattern {
		cost -= multipliers[unit]
	}
	return cost
}

// solve runs Barahona and Anbil's volume algorithm, and stops early if the bound passes the
// hosts that there are. It gives the work done.
func (x *relaxation) solve(hosts float64) (steps int64) {
	const memory = 0.05
	trial, uncovered, direction := slices.Clone(x.multipliers), make([]float64, len(x.multipliers)), make([]float64, len(x.multipliers))
	x.bound, x.shares = math.Inf(-1), make([]float64, len(x.ends))
	// Older shares fade by newer ones counting for more.
	stepSize, weight, total := 0.1, 1.0, 0.0
	for round := 0; round < volumeSteps && x.bound <= hosts; round++ {
		value, length := 0.0, 0.0
		for _, unit := range x.units {
			value, uncovered[unit] = value+trial[unit], 1
		}
		for i := range int32(len(x.ends)) {
			pattern := x.at(i)
			if cost := reducedCost(pattern, trial); cost < 0 {
				value, x.shares[i] = value+cost, x.shares[i]+weight
				for _, unit := range pattern {
					uncovered[unit]--
				}
			}
		}
		total, weight, steps = total+weight, weight/(1-memory/2), steps+int64(len(x.patterns.units)+4*len(x.units))
		if stepSize *= 0.98; value > x.bound {
			x.bound, stepSize = value, min(2, stepSize*1.12)
			copy(x.multipliers, trial)
		}
		for _, unit := range x.units {
			direction[unit] += float64(max(memory, 1/float64(round+1)) * (uncovered[unit] - direction[unit]))
			length += float64(direction[unit] * direction[unit])
		}
		step := stepSize * (hosts + 1 - x.bound) / max(1, length)
		for _, unit := range x.units {
			trial[unit] = min(1, max(0, x.multipliers[unit]+float64(step*direction[unit])))
		}
	}
	for i := range x.shares {
		x.shares[i] /= total
	}
	return steps
}
