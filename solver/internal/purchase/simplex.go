package purchase

import "slices"

// program is a linear program: the least cost of values that are not negative and
// bring each row to at least its floor.
type program struct {
	floors  []float64
	columns []column
}

type column struct {
	cost    float64
	entries []entry
}

type entry struct {
	row   int
	value float64
}

func (p *program) addRow(floor float64) int {
	p.floors = append(p.floors, floor)
	return len(p.floors) - 1
}

// solve is the revised simplex method. It gives each column's value and each row's multiplier.
// Costs must be near 1. A row that cannot be met is left short, with a large multiplier.
func (p *program) solve() (values, multipliers []float64) {
	const artificial, tolerance = 1e7, 1e-9
	rows, columns := len(p.floors), slices.Clip(p.columns)
	basis, levels, multipliers := make([]int, rows), make([]float64, rows), make([]float64, rows)
	inverse := make([]float64, rows*rows) // of the basis
	for i, floor := range p.floors {
		basis[i], levels[i], inverse[i*rows+i] = len(columns), -floor, -1
		if columns = append(columns, column{0, []entry{{i, -1}}}); floor > 0 {
			basis[i], levels[i], inverse[i*rows+i], multipliers[i] = -1, floor, 1, artificial
		}
	}
	direction := make([]float64, rows)
	for range 50 + 15*rows {
		entering, gain := -1, 0.0
		for j := range columns {
			reduced, size := columns[j].cost, 1.0
			for _, e := range columns[j].entries {
				term := float64(multipliers[e.row] * e.value)
				reduced, size = reduced-term, size+max(term, -term)
			}
			if reduced < min(gain, -tolerance*size) {
				entering, gain = j, reduced
			}
		}
		if entering < 0 {
			break
		}
		leaving, step := -1, 0.0
		for i := range direction {
			direction[i] = 0
			for _, e := range columns[entering].entries {
				direction[i] += float64(inverse[i*rows+e.row] * e.value)
			}
			if ratio := max(0, levels[i]) / direction[i]; direction[i] > tolerance && (leaving < 0 || ratio < step || ratio == step && direction[i] > direction[leaving]) {
				leaving, step = i, ratio
			}
		}
		if leaving < 0 {
			break
		}
		pivot := inverse[leaving*rows : (leaving+1)*rows]
		for k := range pivot {
			pivot[k] /= direction[leaving]
			multipliers[k] += float64(gain * pivot[k])
		}
		for i, factor := range direction {
			if i == leaving || factor == 0 {
				continue
			}
			levels[i] -= float64(step * factor)
			for k, other := 0, inverse[i*rows:(i+1)*rows]; k < len(pivot); k++ {
				other[k] -= float64(factor * pivot[k])
			}
		}
		basis[leaving], levels[leaving] = entering, step
	}
	values = make([]float64, len(p.columns))
	for i, j := range basis {
		if multipliers[i] = max(0, multipliers[i]); j >= 0 && j < len(values) {
			values[j] = max(0, levels[i])
		}
	}
	return values, multipliers
}
