package exact

import (
	"maps"
	"slices"

	"github.com/berth-planner/berth/internal/ground"
	"github.com/berth-planner/berth/internal/sat"
	"github.com/berth-planner/berth/model"
)

// forest spans the nodes that a model's links put in one domain.
type forest map[int32]treeNode

type treeNode struct {
	root, parent, depth int32
	lit                 sat.Lit // of the link to the parent
}

func (f forest) root(node int32) int32 {
	if t, ok := f[node]; ok {
		return t.root
	}
	return node
}

// spanningForest follows the true links of a partition, and those of hosts, which bind in all.
func (w *HostFree) spanningForest(d *partition) forest {
	var order []int32
	adjacent := map[int32][]link{}
	for _, b := range slices.Concat(d.links, w.scopes[0].links) {
		if w.solver.Step(); w.solver.Holds(b.lit) {
			order, adjacent[b.x], adjacent[b.y] = append(order, b.y), append(adjacent[b.x], b), append(adjacent[b.y], link{b.y, b.x, b.lit})
		}
	}
	f := forest{}
	for _, root := range order {
		if _, ok := f[root]; ok {
			continue
		}
		f[root] = treeNode{root: root}
		for queue := []int32{root}; len(queue) > 0; queue = queue[1:] {
			for _, b := range adjacent[queue[0]] {
				w.solver.Step()
				if _, ok := f[b.y]; !ok {
					f[b.y], queue = treeNode{root, b.x, f[b.x].depth + 1, b.lit}, append(queue, b.y)
				}
			}
		}
	}
	return f
}

// clause says that, while lit holds, some link between the nodes must go.
func (f forest) clause(lit sat.Lit, nodes ...int32) []sat.Lit {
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

// lazyClauses gives a clause for each way in which the model shares what it must not.
func (w *HostFree) lazyClauses(d *partition) (clauses [][]sat.Lit) {
	if len(d.values) < 2 && d.separations == nil && d.rules == nil {
		return nil
	}
	f, valueOf := w.spanningForest(d), map[int32]int32{}
	for _, value := range slices.Sorted(maps.Values(d.values)) {
		if other, ok := valueOf[f.root(value)]; ok {
			clauses = append(clauses, f.clause(sat.True, value, other))
		}
		valueOf[f.root(value)] = value
	}
	for _, ban := range d.separations {
		if w.solver.Holds(ban.lit) && f.root(ban.x) == f.root(ban.y) {
			clauses = append(clauses, f.clause(ban.lit, ban.x, ban.y))
		}
	}
	byDomain := map[int32]map[int32][]int32{}
	inDomain := func(set, root int32) []int32 {
		if byDomain[set] == nil && set != ground.None {
			byDomain[set] = map[int32][]int32{}
			for _, unit := range w.units(set) {
				w.solver.Step()
				byDomain[set][f.root(unit)] = append(byDomain[set][f.root(unit)], unit)
			}
		}
		return byDomain[set][root]
	}
	for _, rule := range d.rules {
		guard := w.guards[rule.Constraint]
		if !w.solver.Holds(guard) {
			continue
		}
		for _, unit := range w.units(rule.A) {
			w.solver.Step()
			if root := f.root(unit); inDomain(rule.A, root)[0] == unit {
				if offending := offenders(rule, inDomain(rule.A, root), inDomain(rule.B, root)); offending != nil {
					clauses = append(clauses, f.clause(guard, offending...))
				}
			}
		}
	}
	return clauses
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
	case model.OnHosts, model.OffHosts, model.Beside, model.Together, model.Spread, model.Stay:
	case model.Isolate:
		for _, other := range others {
			if _, subject := slices.BinarySearch(subjects, other); !subject {
				return []int32{subjects[0], other}
			}
		}
	}
	return nil
}
