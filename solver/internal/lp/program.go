package lp

import "slices"

// Program is a linear program: the least cost of values that are not negative and
// bring each row to at least its floor.
type Program struct {
	Floors  []float64
	Columns []Column
	// Work counts the products that solving took.
	Work int
}

// Column is a variable of a [Program].
type Column struct {
	Cost    float64
	Entries []Entry
}

// Entry is what one of a [Column] adds to a row.
type Entry struct {
	Row   int
	Value float64
}

// AddRow gives the number of a new row.
func (p *Program) AddRow(floor float64) int {
	p.Floors = append(p.Floors, floor)
	return len(p.Floors) - 1
}

// Solve gives each column's value and each row's multiplier. Costs must be near 1. A row that
// cannot be met is left short, with a large multiplier. When no column gains, it adds to
// the program those that generate gives, unless that is nil.
func (p *Program) Solve(generate func(multipliers []float64) []Column) (values, multipliers []float64) {
	const artificial = 1e7
	rows := len(p.Floors)
	// A row starts with an artificial column in the basis or, turned round, with its surplus.
	signs, levels, costs := slices.Repeat([]float64{-1}, rows), make([]float64, rows), make([]float64, rows)
	surplus := make([]Column, rows)
	for i, floor := range p.Floors {
		if surplus[i].Entries = []Entry{{i, -1}}; floor > 0 {
			signs[i], costs[i] = 1, artificial
		}
		levels[i] = signs[i] * floor
	}
	s, basis, dense := NewSimplex(levels, costs), slices.Repeat([]int{-1}, rows), make([]float64, rows)
	multipliers = make([]float64, rows)
	for pivots := 0; ; pivots++ {
		for i, dual := range s.duals {
			multipliers[i] = signs[i] * dual
		}
		at, entering := steepest(p.Columns, multipliers)
		if entering == nil {
			_, entering = steepest(surplus, multipliers)
		}
		if entering == nil && generate != nil {
			p.Columns = append(p.Columns, generate(multipliers)...)
			at, entering = steepest(p.Columns, multipliers)
		}
		if entering == nil || pivots > 50+20*rows {
			break
		}
		clear(dense)
		for _, e := range entering.Entries {
			dense[e.Row] = signs[e.Row] * e.Value
		}
		if p.Work += rows*rows/4 + 4*len(p.Columns); !s.Enter(dense, entering.Cost) {
			break
		}
		basis[s.left] = at
	}
	values = make([]float64, len(p.Columns))
	for i, at := range basis {
		if multipliers[i] = max(0, multipliers[i]); at >= 0 {
			values[at] = s.values[i]
		}
	}
	return values, multipliers
}

// steepest finds the column of lowest reduced cost, if that is negative.
func steepest(columns []Column, multipliers []float64) (at int, column *Column) {
	const tolerance = 1e-9
	at, lowest := -1, 0.0
	for j := range columns {
		reduced, size := columns[j].Cost, 1.0
		for _, e := range columns[j].Entries {
			term := float64(multipliers[e.Row] * e.Value)
			reduced, size = reduced-term, size+max(term, -term)
		}
		if reduced < min(lowest, -tolerance*size) {
			at, column, lowest = j, &columns[j], reduced
		}
	}
	return at, column
}
