package search

import (
	"math/bits"
	"slices"
)

func filled(n int, value int32) []int32 { return slices.Repeat([]int32{value}, n) }

// bag is a set of small numbers from which one can be drawn at random.
type bag struct {
	items []int32
	place []int32 // by number: its index in items, plus one
}

func newBag(n int) bag { return bag{place: make([]int32, n)} }

func (b *bag) has(item int32) bool { return b.place[item] != 0 }

func (b *bag) set(item int32, present bool) {
	switch place := b.place[item]; {
	case present && place == 0:
		b.items = append(b.items, item)
		b.place[item] = int32(len(b.items))
	case !present && place != 0:
		last := b.items[len(b.items)-1]
		b.items[place-1], b.place[last] = last, place
		b.items, b.place[item] = b.items[:len(b.items)-1], 0
	}
}

// counts maps domains to how many units they hold. Its size follows the units
// and not the domains, so one application's counts stay in the nearest cache.
type counts []struct{ domain, units int32 }

func newCounts(units, domains int) counts {
	return make(counts, 1<<bits.Len(uint(min(2*units, domains))))
}

// slot scatters neighbours, and gives each domain its own if there is room for all.
func (c counts) slot(domain int32) int { return int(uint32(domain)*0x9E3779B1) & (len(c) - 1) }

func (c counts) find(domain int32) int {
	at := c.slot(domain)
	for c[at].units != 0 && c[at].domain != domain {
		at = (at + 1) & (len(c) - 1)
	}
	return at
}

func (c counts) in(domain int32) int32 { return c[c.find(domain)].units }

func (c counts) add(domain, units int32) {
	hole := c.find(domain)
	c[hole].domain = domain
	if c[hole].units += units; c[hole].units != 0 {
		return
	}
	// Entries that were pushed past the freed slot move back, or find would miss them.
	mask := len(c) - 1
	for at := (hole + 1) & mask; c[at].units != 0; at = (at + 1) & mask {
		if (at-c.slot(c[at].domain))&mask >= (at-hole)&mask {
			c[hole], c[at].units, hole = c[at], 0, at
		}
	}
}

// tour visits the numbers below its size once each, in a scattered order.
type tour struct{ at, stride, size int32 }

// strides are primes above any number of hosts or units, so coprime to them all.
var strides = [...]int32{
	15485863, 32452843, 49979687, 67867967, 86028121, 104395301, 122949823, 141650939,
	160481183, 179424673, 198491317, 217645177, 236887691, 256203161, 275604541, 295075147,
}

func (s *Search) tourOf(size int) tour {
	return tour{s.below(size), s.anyOf(strides[:]) % int32(size), int32(size)}
}

func (t *tour) next() int32 {
	if t.at += t.stride; t.at >= t.size {
		t.at -= t.size
	}
	return t.at
}
