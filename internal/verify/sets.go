package verify

import (
	"cmp"
	"slices"
	"sort"
	"strings"

	"github.com/berth-planner/berth/model"
)

// unitSet is the units that a selector picks, shared by the rules that use it.
type unitSet struct {
	units   []int32 // rising
	tallies []*tally
	cuts    map[string]*cut
}

// cut is a set divided by the values of one key.
type cut struct {
	values []string // in order of appearance
	sets   map[string]*unitSet
}

// tally counts a set's units in each domain that has any.
type tally struct {
	set   *unitSet
	scope *scope
	count map[int32]int32
	// arrived counts those that are new to their host, and staying all the others that
	// lie in a domain. They are kept only if some rule binds on arrival.
	arrived map[int32]int32
	staying int32
}

// note counts a unit on a host, or with -1 takes it off.
func (c *checker) note(t *tally, u *unit, h, by int32) {
	domain := t.scope.domainOf[h]
	switch adjust(t.count, domain, by); {
	case !c.anyOnArrival:
	case c.arrivesOn(u, h):
		if t.arrived == nil {
			t.arrived = map[int32]int32{}
		}
		adjust(t.arrived, domain, by)
	case domain != t.scope.outside:
		t.staying += by
	}
}

func (s *unitSet) holds(u *unit) bool {
	_, found := slices.BinarySearch(s.units, u.index)
	return found
}

func (c *checker) selectUnits(selector model.Selector) *unitSet {
	key := fingerprint(selector)
	if known := c.sets[key]; known != nil {
		return known
	}
	var units []int32
	for _, terms := range selector {
		for _, a := range c.appIndex.candidates(terms) {
			for _, u := range c.candidateUnits(&c.apps[a], terms) {
				if unitMatches(&c.units[u], terms) {
					units = append(units, u)
				}
			}
		}
	}
	slices.Sort(units)
	c.sets[key] = &unitSet{units: slices.Compact(units)}
	return c.sets[key]
}

// candidateUnits spares a rule about one unit from looking at all its siblings.
func (c *checker) candidateUnits(app *application, terms []model.Term) []int32 {
	for _, term := range terms {
		if key, own := strings.CutPrefix(term.Value, app.Name); term.Kind == model.Named && own &&
			strings.HasPrefix(key, "/") && !strings.Contains(term.Value, "*") {
			if u, found := c.unitNamed[unitName{app.Name, key[1:]}]; found {
				return []int32{u}
			}
			return nil
		}
		// An item before the last places only its own slot, unless the list goes round.
		if term.Kind == model.PlacedBy && term.Item < len(app.To)-1 && !app.goesRound {
			return c.inSlot(app, term.Item)
		}
	}
	return app.units
}

// inSlot gives the unit in a slot, if there is one.
func (c *checker) inSlot(app *application, slot int) []int32 {
	i, found := sort.Find(len(app.units), func(i int) int { return cmp.Compare(slot, c.units[app.units[i]].slot) })
	if !found {
		return nil
	}
	return app.units[i : i+1]
}

// nonGlobal is whom `isolate` keeps away by default.
func (c *checker) nonGlobal() *unitSet {
	const key = "non-global" // no fingerprint reads like this
	if c.sets[key] == nil {
		c.sets[key] = &unitSet{}
		for u := range c.units {
			if !c.units[u].app.Global {
				c.sets[key].units = append(c.sets[key].units, int32(u))
			}
		}
	}
	return c.sets[key]
}

func (c *checker) cut(set *unitSet, key string) *cut {
	if known := set.cuts[key]; known != nil {
		return known
	}
	parts := &cut{sets: map[string]*unitSet{}}
	for _, u := range set.units {
		value, has := unitValue(c.units[u].app.Application, key)
		if !has {
			continue
		}
		part := parts.sets[value]
		if part == nil {
			part = &unitSet{}
			parts.sets[value], parts.values = part, append(parts.values, value)
		}
		part.units = append(part.units, u)
	}
	if set.cuts == nil {
		set.cuts = map[string]*cut{}
	}
	set.cuts[key] = parts
	return parts
}

// intersect gives nil for sets with nothing in common.
func intersect(a, b *unitSet) *unitSet {
	if a == b || b == nil {
		return b
	}
	if len(a.units) > len(b.units) {
		a, b = b, a
	}
	var common []int32
	for _, u := range a.units {
		if _, found := slices.BinarySearch(b.units, u); found {
			common = append(common, u)
		}
	}
	switch len(common) {
	case 0:
		return nil
	case len(a.units):
		return a
	}
	return &unitSet{units: common}
}

// tally gives nil for a nil set.
func (c *checker) tally(set *unitSet, s *scope) *tally {
	if set == nil {
		return nil
	}
	for _, known := range set.tallies {
		if known.scope == s {
			return known
		}
	}
	t := &tally{set: set, scope: s, count: make(map[int32]int32, min(len(set.units), len(s.domains)))}
	for _, u := range set.units {
		c.note(t, &c.units[u], c.units[u].host, 1)
	}
	set.tallies = append(set.tallies, t)
	return t
}

func (t *tally) in(domain int32) int {
	if t == nil {
		return 0
	}
	return int(t.count[domain])
}
