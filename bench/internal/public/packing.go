package public

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/berth-planner/berth/internal/limit"
	"github.com/berth-planner/berth/model"
)

// readGraph reads a DIMACS graph. A vertex is a unit, an edge an anti-affinity and a colour a host,
// of which there is one more than the highest degree.
func readGraph(name string, text []byte) ([]Instance, error) {
	var s site
	edges, degrees := map[[2]int]bool{}, map[int]int{0: 0}
	vertices := 0
	for line := range strings.Lines(string(text)) {
		var a, b int
		var kind string
		if _, err := fmt.Sscanf(line, "p %s %d", &kind, &a); err == nil && a <= limit.Units {
			vertices = a
		} else if !strings.HasPrefix(line, "e") {
			continue
		} else if _, err := fmt.Sscanf(line, "e %d %d", &a, &b); err != nil || min(a, b) < 1 || max(a, b) > vertices {
			return nil, fmt.Errorf("%.40q is no edge between its %d vertices", line, vertices)
		} else if edge := [2]int{min(a, b), max(a, b)}; a != b && !edges[edge] {
			edges[edge], degrees[a], degrees[b] = true, degrees[a]+1, degrees[b]+1
			addLine(&s.rules, "- {anti-affinity: v%d, with: v%d}", edge[0], edge[1])
		}
	}
	if vertices <= 0 {
		return nil, errors.New("it has no p line")
	}
	for v := range vertices {
		addLine(&s.applications, "v%d: {}", v+1)
	}
	addLine(&s.hosts, "colour: {count: %d}", slices.Max(slices.Collect(maps.Values(degrees)))+1)
	return []Instance{s.instance(name, model.Hosts)}, nil
}

// readVectorPacking reads the dimensions, a bin's capacities, and each kind of item with its count. There is a bin for each item.
func readVectorPacking(name string, text []byte) ([]Instance, error) {
	var s site
	n, items := newNumbers(text), 0
	dimensions := n.count()
	capacity := amounts(n.take(dimensions))
	for i := range n.count() {
		needs, units := amounts(n.take(dimensions)), n.next()
		addLine(&s.applications, "a%d: {units: %d, needs: %s}", i, units, needs)
		items += units
	}
	addLine(&s.hosts, "bin: {count: %d, resources: %s}", items, capacity)
	return []Instance{s.instance(name, model.Hosts)}, n.err
}

// readCloudBalance reads the JSON of OptaPlanner's cloud balancing example.
func readCloudBalance(name string, text []byte) ([]Instance, error) {
	var data struct {
		ComputerList []struct{ CPUPower, Memory, NetworkBandwidth, Cost int }
		ProcessList  []struct{ RequiredCPUPower, RequiredMemory, RequiredNetworkBandwidth int }
	}
	if err := json.Unmarshal(text, &data); err != nil {
		return nil, err
	}
	var s site
	for i, c := range data.ComputerList {
		addLine(&s.hosts, "c%d: {cost: %d, resources: %s}", i, c.Cost, amounts([]int{c.CPUPower, c.Memory, c.NetworkBandwidth}))
	}
	for i, p := range data.ProcessList {
		addLine(&s.applications, "p%d: {needs: %s}", i, amounts([]int{p.RequiredCPUPower, p.RequiredMemory, p.RequiredNetworkBandwidth}))
	}
	return []Instance{s.instance(name, model.Hosts)}, nil
}

// readTianchi reads the two-resource table made from Alibaba's Tianchi trace: an application's id, replicas, cores and memory, and
// how many replicas of other applications its host may hold. Hosts have 64 cores and 128 of memory, and there is one for ten replicas.
func readTianchi(name string, text []byte) ([]Instance, error) {
	_, rows, _ := bytes.Cut(text, []byte("\n"))
	n := newNumbers([]byte(strings.NewReplacer("[", " ", "]", " ", "(", " ", ")", " ", ",", " ").Replace(string(rows))))
	var s site
	replicas := 0
	for len(n.words) > 0 && n.err == nil {
		id, units := n.next(), n.next()
		addLine(&s.applications, "a%d: {units: %d, needs: %s}", id, units, amounts(n.take(2)))
		for range n.count() {
			addLine(&s.rules, "- {anti-affinity: a%d, with: a%d, max: %d}", id, n.next(), n.next())
		}
		replicas += units
	}
	addLine(&s.hosts, "host: {count: %d, resources: %s}", replicas/10+1, amounts([]int{64, 128}))
	return []Instance{s.instance(name, model.Hosts)}, n.err
}
