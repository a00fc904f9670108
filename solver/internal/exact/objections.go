package exact

import (
	"maps"
	"slices"

	"github.com/berth-planner/berth/internal/ground"
	"github.com/berth-planner/berth/internal/sat"
	"github.com/berth-planner/berth/model"
)

// forest spans the nodes that a model's bonds put in one domain.
type forest map[int32]twig

type twig struct {
	root, parent, depth int32
	lit                 sat.Lit // of the bond to the parent
}

func (f forest) root(node int32) int32 {
	if t, ok := f[node]; ok {
		return t.root
	}
	return node
}

// grow follows the true bonds of a division, and those of hosts, which bind in all.
func (w *Anywhere) grow(d *division) forest {
	var order []int32
	links := map[int32][]bond{}
	for _, b := range slices.Concat(d.bonds, w.scopes[0].bonds) {
		if w.solver.Step(); w.solver.Holds(b.lit) {
			order, links[b.x], links[b.y] = append(order, b.y), append(links[b.x], b), append(links[b.y], bond{b.y, b.x, b.lit})
		}
	}
	f := forest{}
	for _, root := range order {
		if _, ok := f[root]; ok {
			continue
		}
		f[root] = twig{root: root}
		for queue := []int32{root}; len(queue) > 0; queue = queue[1:] {
			for _, b := range links[queue[0]] {
				w.solver.Step()
				if _, ok := f[b.y]; !ok {
					f[b.y], queue = twig{root, b.x, f[b.x].depth + 1, b.lit}, append(queue, b.y)
				}
			}
		}
	}
	return f
}

// cut is the clause that, while lit holds, some bond between the nodes must go.
func (f forest) cut(lit sat.Lit, nodes ...int32) []sat.Lit {
	clause := []sat.Lit{lit.Not()}
	for _, y := range nodes[1:] {
		for x := nodes[0]; x != y; x = f[x].parent {
			if f[x].depth < f[y].depth {
				x, y = y, x
			}
			clause = append(clause, f[x].lit.Not())
		}
	}
	slices.Sort(clause)
	return slices.Compact(clause)
}

// object gives a clause for each way in which the model shares what it must not.
func (w *Anywhere) object(d *division) (cuts [][]sat.Lit) {
	if len(d.values) < 2 && d.bans == nil && d.rules == nil {
		return nil
	}
	f, valueOf := w.grow(d), map[int32]int32{}
	for _, value := range slices.Sorted(maps.Values(d.values)) {
		if other, ok := valueOf[f.root(value)]; ok {
			cuts = append(cuts, f.cut(sat.True, value, other))
		}
		valueOf[f.root(value)] = value
	}
	for _, ban := range d.bans {
		if w.solver.Holds(ban.lit) && f.root(ban.x) == f.root(ban.y) {
			cuts = append(cuts, f.cut(ban.lit, ban.x, ban.y))
		}
	}
	parties := map[int32]map[int32][]int32{}
	party := func(set, root int32) []int32 {
		if parties[set] == nil && set != ground.None {
			parties[set] = map[int32][]int32{}
			for _, unit := range w.units(set) {
				w.solver.Step()
				parties[set][f.root(unit)] = append(parties[set][f.root(unit)], unit)
			}
		}
		return parties[set][root]
	}
	for _, rule := range d.rules {
		guard := w.guards[rule.Constraint]
		if !w.solver.Holds(guard) {
			continue
		}
		for _, unit := range w.units(rule.A) {
			w.solver.Step()
			if root := f.root(unit); party(rule.A, root)[0] == unit {
				if guilty := offenders(rule, party(rule.A, root), party(rule.B, root)); guilty != nil {
					cuts = append(cuts, f.cut(guard, guilty...))
				}
			}
		}
	}
	return cuts
}

// offenders picks, from a domain's sorted subjects and others, a few units that
// break a rule by sharing it.
func offenders(rule *ground.Rule, subjects, others []int32) []int32 {
	tooMany := int(rule.Limit) + 1
	switch rule.Kind {
	case model.Apart:
		if len(subjects) >= tooMany {
			return subjects[:tooMany]
		}
	case model.AwayFrom:
		for _, unit := range subjects {
			rest := slices.DeleteFunc(slices.Clone(others[:min(len(others), tooMany+1)]), func(other int32) bool { return other == unit })
			if len(rest) >= tooMany {
				return append(rest[:tooMany], unit)
			}
		}
	default:
		for _, other := range others {
			if _, subject := slices.BinarySearch(subjects, other); !subject {
				return []int32{subjects[0], other}
			}
		}
	}
	return nil
}
