package results

import (
	"math"
	"slices"
)

// axis runs from its first tick to its last.
type axis struct {
	ticks []float64
	log   bool
}

// newAxis covers some values with round ticks.
func newAxis(values []float64, log bool) axis {
	low, high := slices.Min(values), slices.Max(values)
	step := 1.0
	if log {
		low, high = math.Log10(low), math.Log10(high)
	} else {
		for i := 0; high-low > 5*step; i++ {
			step *= []float64{2, 2.5, 2}[i%3]
		}
	}
	a := axis{log: log}
	for tick := math.Floor(low/step) * step; tick < high+step || len(a.ticks) < 2; tick += step {
		if log {
			a.ticks = append(a.ticks, math.Pow10(int(tick)))
		} else {
			a.ticks = append(a.ticks, tick)
		}
	}
	return a
}

// at is how far along the axis a value lies, from 0 to 1.
func (a axis) at(value float64) float64 {
	low, high := a.ticks[0], a.ticks[len(a.ticks)-1]
	if a.log {
		return math.Log(value/low) / math.Log(high/low)
	}
	return (value - low) / (high - low)
}
