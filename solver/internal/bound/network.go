package bound

import (
	"slices"

	"github.com/berth-planner/berth/internal/ground"
)

// network finds a maximum flow by Dinic's method.
type network struct {
	source, sink int
	arcs         []arc // an arc's reverse is its index ^ 1
	first        []int32
	level        []int32
}

type arc struct {
	to, next int32
	room     int64
}

// newNetwork adds a source and a sink after that many nodes.
func newNetwork(nodes int) *network {
	return &network{source: nodes, sink: nodes + 1,
		first: slices.Repeat([]int32{ground.None}, nodes+2), level: make([]int32, nodes+2)}
}

func (n *network) link(from, to int, room int64) {
	n.arcs = append(n.arcs, arc{int32(to), n.first[from], room}, arc{int32(from), n.first[to], 0})
	n.first[from], n.first[to] = int32(len(n.arcs)-2), int32(len(n.arcs)-1)
}

func (n *network) saturate() (flow int64) {
	for n.survey(int32(n.source)); n.level[n.sink] > 0; n.survey(int32(n.source)) {
		flow += n.push(int32(n.source), ground.Unlimited, slices.Clone(n.first))
	}
	return flow
}

// survey numbers the nodes from 1 by their distance, never going back to the source.
func (n *network) survey(start int32) {
	clear(n.level)
	n.level[n.source], n.level[start] = 1, 1
	for queue := []int32{start}; len(queue) > 0; queue = queue[1:] {
		for a := n.first[queue[0]]; a != ground.None; a = n.arcs[a].next {
			if to := n.arcs[a].to; n.arcs[a].room > 0 && n.level[to] == 0 {
				n.level[to] = n.level[queue[0]] + 1
				queue = append(queue, to)
			}
		}
	}
}

func (n *network) push(node int32, most int64, untried []int32) (sent int64) {
	if int(node) == n.sink {
		return most
	}
	for ; untried[node] != ground.None; untried[node] = n.arcs[untried[node]].next {
		a := untried[node]
		if to := n.arcs[a].to; n.arcs[a].room > 0 && n.level[to] == n.level[node]+1 {
			flow := n.push(to, min(most-sent, n.arcs[a].room), untried)
			n.arcs[a].room -= flow
			n.arcs[a^1].room += flow
			if sent += flow; sent == most {
				break
			}
		}
	}
	return sent
}

// bottleneck marks the nodes that compete with one that the source could not fill.
func (n *network) bottleneck() []bool {
	a := n.first[n.source]
	for n.arcs[a].room == 0 {
		a = n.arcs[a].next
	}
	n.survey(n.arcs[a].to)
	inside := make([]bool, len(n.level))
	for node, level := range n.level {
		inside[node] = level > 0
	}
	return inside
}
