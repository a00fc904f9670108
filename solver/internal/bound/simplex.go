package bound

import "slices"

// simplex is the revised simplex method for a small linear programme in equality form, with
// a dense inverse of the basis. Its caller finds the columns. No proof rests on it, as it only
// suggests multipliers.
type simplex struct {
	inverse       [][]float64
	values, costs []float64 // of the basic columns
}

// newSimplex starts from the identity as the basis.
func newSimplex(rightSide, costs []float64) *simplex {
	s := &simplex{values: slices.Clone(rightSide), costs: slices.Clone(costs)}
	for i := range rightSide {
		s.inverse = append(s.inverse, make([]float64, len(rightSide)))
		s.inverse[i][i] = 1
	}
	return s
}

func dot(a, b []float64) (sum float64) {
	for i := range a {
		sum += float64(a[i] * b[i])
	}
	return sum
}

func (s *simplex) objective() float64 { return dot(s.values, s.costs) }

func (s *simplex) duals() []float64 {
	duals := make([]float64, len(s.costs))
	for i, cost := range s.costs {
		for j, entry := range s.inverse[i] {
			duals[j] += float64(cost * entry)
		}
	}
	return duals
}

// enter brings a column into the basis, and reports whether some other could leave.
func (s *simplex) enter(column []float64, cost float64) bool {
	const least = 1e-9
	direction, out := make([]float64, len(column)), -1
	for i, row := range s.inverse {
		if direction[i] = dot(row, column); direction[i] > least && (out < 0 || s.values[i]/direction[i] < s.values[out]/direction[out]) {
			out = i
		}
	}
	if out < 0 {
		return false
	}
	pivot := s.inverse[out]
	for j := range pivot {
		pivot[j] /= direction[out]
	}
	s.values[out], s.costs[out] = s.values[out]/direction[out], cost
	for i, row := range s.inverse {
		if i == out || direction[i] == 0 {
			continue
		}
		s.values[i] = max(0, s.values[i]-float64(direction[i]*s.values[out]))
		for j := range row {
			row[j] -= float64(direction[i] * pivot[j])
		}
	}
	return true
}
