package kubernetes

import (
	"cmp"
	"math/rand/v2"
	"slices"

	"github.com/berth-planner/berth/model"
)

// replayEffort is how many nodes and pods the replays of one plan may look at. Past
// it they give up, and find no fault.
const replayEffort = 20_000_000

// replay has the scheduler bind the pods that a plan places or moves.
type replay struct {
	*fleet
	settled []binding
	// arriving has the pods of each group that has any, in the order of the manifests.
	arriving [][]binding
	arrivals int
	// bound has the pods that the last run bound, in order, and left the others.
	bound []binding
	left  [][]binding
}

type binding struct {
	*pod
	host int
	// inTurn says that the pod is made only once those before it in its group are bound.
	inTurn bool
}

func (c *cluster) newReplay(problem *model.Problem, plan *model.Plan) *replay {
	r := &replay{fleet: newFleet(c, problem.Overcommit)}
	before := map[[2]string]string{}
	if problem.Previous != nil {
		for _, unit := range problem.Previous.Units {
			before[[2]string{unit.Application, unit.Key}] = unit.Host
		}
	}
	byGroup := make([][]binding, len(c.groups))
	for _, unit := range plan.Units {
		w := c.byName[unit.Application]
		host, known := c.hostIndex[unit.Host]
		if w == nil || !known {
			continue
		}
		was := before[[2]string{unit.Application, unit.Key}]
		b := binding{w.pod(unit.Key), host, was == "" && w.startsInTurn()}
		if w.isBoundToNodes() && (w.manifest == nil || !b.dependsOnOrder()) || b.nodeName != "" || !w.renewed && was == unit.Host {
			r.settled = append(r.settled, b)
		} else {
			byGroup[b.group.id], r.arrivals = append(byGroup[b.group.id], b), r.arrivals+1
		}
	}
	r.arriving = slices.DeleteFunc(byGroup, func(pods []binding) bool { return pods == nil })
	return r
}

// run binds the groups in an order, each pod where choose says, and tries those that must
// wait again for as long as that binds any. It gives the pods that are left.
func (r *replay) run(order [][]binding, choose func(*batch, binding) (host int, found bool)) (left [][]binding) {
	s := r.empty()
	for _, b := range r.settled {
		s.bind(b.pod, b.host)
	}
	r.bound, r.left = nil, nil
	for _, pods := range order {
		left = append(left, slices.Clone(pods))
	}
	for bound := true; bound; {
		bound = false
		for i, pods := range left {
			b := s.batch(pods[0].group, false)
			for before := -1; before != len(pods) && len(pods) > 0; {
				before = len(pods)
				held := false
				pods = slices.DeleteFunc(pods, func(waiting binding) bool {
					if held && waiting.inTurn {
						return false
					}
					host, found := choose(b, waiting)
					if held = held || waiting.inTurn && !found; found {
						b.bind(waiting.pod, host)
						r.bound = append(r.bound, waiting)
					}
					return found || r.work > replayEffort
				})
			}
			left[i], bound = pods, bound || len(pods) < len(left[i])
			if r.work > replayEffort {
				r.bound = nil
				return nil
			}
		}
		if left = slices.DeleteFunc(left, func(pods []binding) bool { return len(pods) == 0 }); len(left) == 0 {
			return nil
		}
	}
	r.left = left
	return left
}

// orders gives some orders in which the groups' pods may reach the scheduler: that of the
// manifests, its reverse, and as many shuffles as are cheap. Priority sorts each.
func (r *replay) orders() (orders [][][]binding) {
	const mostOrders, podsInAll = 6, 20_000
	random := rand.New(rand.NewPCG(1, 1))
	for i := range min(mostOrders, max(1, podsInAll/max(1, r.arrivals))) {
		order := slices.Clone(r.arriving)
		if i == 1 {
			slices.Reverse(order)
		} else if i > 1 {
			random.Shuffle(len(order), func(a, b int) { order[a], order[b] = order[b], order[a] })
		}
		slices.SortStableFunc(order, func(a, b []binding) int { return cmp.Compare(b[0].priority, a[0].priority) })
		orders = append(orders, order)
	}
	return orders
}

// unordered gives pods that the scheduler would not let onto their planned nodes, in any
// order that was tried. Only affinity and spread depend on the order.
func (r *replay) unordered() (left [][]binding) {
	if !slices.ContainsFunc(r.arriving, func(pods []binding) bool { return pods[0].dependsOnOrder() }) {
		return nil
	}
	random := rand.New(rand.NewPCG(2, 2))
	asPlanned := func(b *batch, waiting binding) (int, bool) {
		return waiting.host, !waiting.dependsOnOrder() || b.objection(waiting.pod, nil, waiting.host) == ""
	}
	const attempts = 12
	order := slices.Clone(r.arriving)
	for i := range attempts {
		// The pods with such rules go last, then first, and then anywhere.
		if i < 2 {
			slices.SortStableFunc(order, func(a, b []binding) int {
				return (1 - 2*i) * (rank(a[0].dependsOnOrder()) - rank(b[0].dependsOnOrder()))
			})
		} else {
			random.Shuffle(len(order), func(a, b int) { order[a], order[b] = order[b], order[a] })
			for _, pods := range order {
				if !slices.ContainsFunc(pods, func(b binding) bool { return b.inTurn }) {
					random.Shuffle(len(pods), func(a, b int) { pods[a], pods[b] = pods[b], pods[a] })
				}
			}
		}
		spent := r.work
		if left = r.run(order, asPlanned); left == nil || 2*r.work-spent > replayEffort {
			break
		}
	}
	return left
}

func rank(yes bool) int {
	if yes {
		return 1
	}
	return 0
}

func (p *placement) dependsOnOrder() bool {
	return len(p.affinity) > 0 || slices.ContainsFunc(p.spreads, func(s spread) bool { return s.hard })
}

// stranded gives pods that the scheduler leaves Pending in some order, when it chooses
// the nodes: among those that pass, one with few of the same pods, then with most room.
func (r *replay) stranded() [][]binding {
	// The real one also stops looking once enough nodes pass, and starts where it left off.
	const mostCompared, fewestCompared, comparedInAll = 100, 8, 400_000
	enough := min(mostCompared, max(fewestCompared, comparedInAll/max(1, r.arrivals)))
	var last *pod
	var nodes []int
	var needs []model.Quantity
	next := 0
	greedily := func(b *batch, waiting binding) (best int, found bool) {
		if waiting.group.workload.isBoundToNodes() {
			return waiting.host, b.objection(waiting.pod, r.needsOf(waiting.pod), waiting.host) == ""
		}
		if waiting.pod != last {
			last, nodes, needs = waiting.pod, r.admits(waiting.pod), r.needsOf(waiting.pod)
		}
		highest, passed := 0.0, 0
		for tried := 0; tried < len(nodes) && passed < enough; tried++ {
			next++
			if host := nodes[next%len(nodes)]; b.objection(waiting.pod, needs, host) == "" {
				if score := b.score(needs, host); !found || score > highest {
					best, highest, found = host, score, true
				}
				passed++
			}
		}
		return best, found
	}
	for _, order := range r.orders() {
		if left := r.run(order, greedily); left != nil {
			return left
		}
		next++
	}
	return nil
}

func (b *batch) score(needs []model.Quantity, host int) (score float64) {
	for r, name := range b.resources {
		if capacity := b.capacity[host][r]; capacity > 0 && (name == "cpu" || name == "memory") {
			score += float64(b.free[host][r]-needs[r]) / float64(capacity)
		}
	}
	for _, other := range b.onHost[host] {
		if other == b.group {
			score--
		}
	}
	return score
}

// finished is the cluster once the plan has been carried out.
func (r *replay) finished() *scheduler {
	s := r.empty()
	for _, b := range slices.Concat(r.settled, slices.Concat(r.arriving...)) {
		s.bind(b.pod, b.host)
	}
	return s
}
