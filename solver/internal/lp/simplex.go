// Package lp solves the small linear programmes and knapsacks behind the bounds. No proof rests
// on the simplex method, as it only suggests multipliers.
//
// Products are wrapped in float64() so that no processor fuses them with a sum.
package lp

import "slices"

// Simplex is the revised simplex method for a programme in equality form, with
// a dense inverse of the basis. Its caller finds the columns.
type Simplex struct {
	inverse       [][]float64
	values, costs []float64 // of the basic columns
	duals         []float64
	// left is the place in the basis that the last column took.
	left int
}

// NewSimplex starts from the identity as the basis.
func NewSimplex(rightSide, costs []float64) *Simplex {
	s := &Simplex{values: slices.Clone(rightSide), costs: slices.Clone(costs), duals: slices.Clone(costs)}
	for i := range rightSide {
		s.inverse = append(s.inverse, make([]float64, len(rightSide)))
		s.inverse[i][i] = 1
	}
	return s
}

// Dot is the scalar product.
func Dot(a, b []float64) (sum float64) {
	for i := range a {
		sum += float64(a[i] * b[i])
	}
	return sum
}

// Objective is the cost of the basis.
func (s *Simplex) Objective() float64 { return Dot(s.values, s.costs) }

// Duals gives each row's multiplier.
func (s *Simplex) Duals() []float64 { return slices.Clone(s.duals) }

// Enter brings a column into the basis, and reports whether some other could leave.
func (s *Simplex) Enter(column []float64, cost float64) bool {
	const least = 1e-9
	direction, out, step := make([]float64, len(column)), -1, 0.0
	for j, entry := range column {
		for i := 0; entry != 0 && i < len(direction); i++ {
			direction[i] += float64(s.inverse[i][j] * entry)
		}
	}
	for i, rate := range direction {
		if ratio := s.values[i] / rate; rate > least && (out < 0 || ratio < step || ratio == step && rate > direction[out]) {
			out, step = i, ratio
		}
	}
	if out < 0 {
		return false
	}
	pivot, reduced := s.inverse[out], cost-Dot(column, s.duals)
	for j := range pivot {
		pivot[j] /= direction[out]
		s.duals[j] += float64(reduced * pivot[j])
	}
	s.values[out], s.costs[out], s.left = step, cost, out
	for i, row := range s.inverse {
		if i == out || direction[i] == 0 {
			continue
		}
		s.values[i] = max(0, s.values[i]-float64(direction[i]*step))
		for j := range row {
			row[j] -= float64(direction[i] * pivot[j])
		}
	}
	return true
}
