package colouring

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/berth-planner/berth/internal/clock"
	"github.com/berth-planner/berth/internal/ground"
)

// workPerEffort makes a unit of effort about a microsecond. A unit of work is one cell of the tables.
const workPerEffort = 600

// Search looks for a plan on a fixed list of hosts.
type Search struct {
	*Graph
	random *rand.Rand
	hosts  []int32 // by colour
	colour []int32 // by unit
	free   []int64 // by colour and resource
	// By unit and colour: the neighbours there, and the step until which it may not return.
	conflicts, tabuUntil []int32
	members              []int32 // by clique and colour
	// inConflict lists the units that can move and have a neighbour in their colour.
	inConflict, position []int32
	total, fewest, step  int32
	work                 int64
}

// barred, among a unit's conflicts, marks a colour that it may never take.
const barred = math.MaxInt32 / 2

// Start colours the units that an assignment has on the given hosts as it does, and the others
// greedily. It gives nil if the tables would be too large, or some unit has room on none of the hosts.
func (c *Graph) Start(a ground.Assignment, hosts []int32, random *rand.Rand) *Search {
	cells := len(a) * len(hosts)
	if cells+len(c.cliques)*len(hosts) > mostCells {
		return nil
	}
	s := &Search{Graph: c, random: random, hosts: hosts, colour: slices.Repeat([]int32{ground.None}, len(a)), position: make([]int32, len(a)),
		conflicts: make([]int32, cells), tabuUntil: make([]int32, cells), members: make([]int32, len(c.cliques)*len(hosts)), work: int64(2 * cells)}
	colourOf := map[int32]int32{}
	for colour, host := range hosts {
		colourOf[host], s.free = int32(colour), append(s.free, c.g.Hosts[host].Capacity...)
		for unit, at := range a {
			group := c.groupOf[unit]
			if !c.allowed.Sets[c.allowed.Of[group]].Has(host) || at != host && (c.g.Hosts[host].Cordoned || c.g.Groups[group].Fixed != nil) {
				s.row(int32(unit))[colour] = barred
			}
		}
	}
	for _, fixed := range []bool{true, false} {
		for unit, host := range a {
			if colour, kept := colourOf[host]; kept && s.isFixed(int32(unit)) == fixed && s.fits(int32(unit), colour) {
				s.recolour(int32(unit), colour)
			}
		}
	}
	for unit := range int32(len(a)) {
		if s.colour[unit] == ground.None && !s.colourGreedily(unit) {
			return nil
		}
	}
	s.fewest = s.total
	return s
}

func (s *Search) row(unit int32) []int32 { return s.conflicts[int(unit)*len(s.hosts):][:len(s.hosts)] }

func (s *Search) isFixed(unit int32) bool { return s.g.Groups[s.groupOf[unit]].Fixed != nil }

func (s *Search) fits(unit, colour int32) bool {
	needs := s.g.Groups[s.groupOf[unit]].Needs
	for r, need := range needs {
		if need > s.free[int(colour)*len(needs)+r] {
			return false
		}
	}
	return s.row(unit)[colour] < barred
}

func (s *Search) colourGreedily(unit int32) bool {
	best, row := int32(ground.None), s.row(unit)
	for colour := range int32(len(row)) {
		if (best == ground.None || row[colour] < row[best]) && s.fits(unit, colour) {
			best = colour
		}
	}
	if best != ground.None {
		s.recolour(unit, best)
	}
	return best != ground.None
}

func (s *Search) recolour(unit, to int32) {
	from, needs := s.colour[unit], s.g.Groups[s.groupOf[unit]].Needs
	for r, need := range needs {
		if s.free[int(to)*len(needs)+r] -= need; from != ground.None {
			s.free[int(from)*len(needs)+r] += need
		}
	}
	if s.colour[unit], s.total = to, s.total+s.row(unit)[to]; from != ground.None {
		s.total -= s.row(unit)[from]
	}
	s.work += int64(2 * len(s.neighbours[unit]))
	for _, other := range s.neighbours[unit] {
		row := s.row(other)
		if row[to]++; from != ground.None {
			row[from]--
		}
		if colour := s.colour[other]; colour == to || colour == from && from != ground.None {
			s.relist(other)
		}
	}
	for _, index := range s.cliquesOf[unit] {
		if from != ground.None {
			s.recount(index, unit, from, -1)
		}
		s.recount(index, unit, to, 1)
	}
	s.relist(unit)
}

// recount has a unit join a clique's members of one colour, or leave them. Each other member
// has a conflict in that colour while the rest fill it.
func (s *Search) recount(index, unit, colour, sign int32) {
	members, own := &s.members[int(index)*len(s.hosts)+int(colour)], &s.cliques[index]
	with := *members + max(0, sign)
	if *members += sign; with < own.limit || with > own.limit+1 {
		return
	}
	s.work += int64(2 * len(own.units))
	for _, other := range own.units {
		if inside := s.colour[other] == colour; other != unit && inside == (with > own.limit) {
			if s.row(other)[colour] += sign; inside {
				s.relist(other)
			}
		}
	}
}

func (s *Search) relist(unit int32) {
	switch listed, at := s.row(unit)[s.colour[unit]] > 0 && !s.isFixed(unit), s.position[unit]; {
	case listed && at == 0:
		s.inConflict = append(s.inConflict, unit)
		s.position[unit] = int32(len(s.inConflict))
	case !listed && at != 0:
		last := s.inConflict[len(s.inConflict)-1]
		s.inConflict[at-1], s.position[last] = last, at
		s.inConflict, s.position[unit] = s.inConflict[:len(s.inConflict)-1], 0
	}
}

// Run searches on for that much effort, and gives an assignment with no conflict, or nil.
func (s *Search) Run(ctx context.Context, effort int64) ground.Assignment {
	for until := s.work + effort*workPerEffort; s.total > 0; s.takeStep() {
		if s.work >= until || s.step%1024 == 0 && clock.Expired(ctx) {
			return nil
		}
	}
	a := make(ground.Assignment, len(s.colour))
	for unit, colour := range s.colour {
		a[unit] = s.hosts[colour]
	}
	return a
}

// Spent is all the effort so far.
func (s *Search) Spent() int64 { return s.work / workPerEffort }

// takeStep makes the best move that is not tabu, or that leaves fewer conflicts than ever.
func (s *Search) takeStep() {
	s.step++
	// Among very many units in conflict, a run of them has a move about as good as the best.
	const widest = 128
	units := s.inConflict
	if len(units) > widest {
		units = units[s.random.IntN(len(units)-widest+1):][:widest]
	}
	s.work += int64(50 + len(units)*(8+len(s.hosts)))
	bestUnit, bestColour, bestDelta, ties := int32(ground.None), int32(0), int32(barred/2), int32(0)
	for _, unit := range units {
		row, own := s.row(unit), s.colour[unit]
		tabuUntil, now := s.tabuUntil[int(unit)*len(row):][:len(row)], row[own]
		for colour, conflicts := range row {
			delta := conflicts - now
			if delta > bestDelta || int32(colour) == own || tabuUntil[colour] > s.step && s.total+delta >= s.fewest || !s.fits(unit, int32(colour)) {
				continue
			}
			if ties++; delta < bestDelta {
				ties = 1
			}
			if ties == 1 || s.random.Int32N(ties) == 0 {
				bestUnit, bestColour, bestDelta = unit, int32(colour), delta
			}
		}
	}
	if bestUnit == ground.None {
		return
	}
	tenure := s.random.Int32N(10) + 6*int32(len(s.inConflict))/10
	s.tabuUntil[int(bestUnit)*len(s.hosts)+int(s.colour[bestUnit])] = s.step + 1 + tenure
	s.recolour(bestUnit, bestColour)
	s.fewest = min(s.fewest, s.total)
}
