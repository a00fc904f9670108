package kubernetes_test

import (
	"fmt"
	"math/rand/v2"
	"strconv"
)

type dice struct{ *rand.Rand }

func (d dice) chance(percent int) bool { return d.IntN(100) < percent }

func pick[T any](d dice, from ...T) T { return from[d.IntN(len(from))] }

// randomCluster is small enough to try every order. Its names are its own, so that one control plane can serve many.
func randomCluster(seed uint64) *cluster {
	d, c := dice{rand.New(rand.NewPCG(seed, 16))}, &cluster{}
	for i := range 2 + d.IntN(3) {
		c.nodes = append(c.nodes, d.node(fmt.Sprintf("n%d-%d", seed, i)))
	}
	var names []string
	for i := range 1 + d.IntN(4) {
		names = append(names, fmt.Sprintf("%c%d", 'a'+i, seed))
	}
	const mostPods = 7
	pods := 0
	for i, name := range names {
		w := d.workload(c, name, names)
		w.replicas = min(w.replicas, max(1, mostPods-pods))
		w.noManifest = i > 0 && w.kind != "DaemonSet" && d.chance(25)
		c.workloads = append(c.workloads, w)
		if w.noManifest || w.kind == "Deployment" && d.chance(20) {
			d.start(c, w)
		} else if w.kind == "StatefulSet" && d.chance(40) {
			for range w.replicas {
				w.volumes = append(w.volumes, pick(d, "east", "west"))
			}
		}
		w.inTurn = w.kind == "StatefulSet" && !w.noManifest && d.chance(60)
		if pods += w.replicas - len(w.running); w.kind == "DaemonSet" {
			pods += 2
		}
	}
	return c
}

func (d dice) node(name string) *node {
	n := &node{name: name, labels: map[string]string{hostnameKey: name},
		allocatable: map[string]string{"cpu": pick(d, "2", "3", "4", "3500m"), "memory": pick(d, "4Gi", "4G", "8Gi"), "pods": pick(d, "3", "110", "110", "110")}}
	if d.chance(10) {
		n.labels[hostnameKey] = name + ".internal"
	}
	if d.chance(93) {
		n.labels[zoneKey] = pick(d, "east", "west", "east", "west", "north")
	}
	if d.chance(70) {
		n.labels["rack"] = pick(d, "1", "2", "10", "")
	}
	if d.chance(60) {
		n.allocatable["example.com/gpu"] = pick(d, "1", "4")
	}
	switch d.IntN(18) {
	case 0, 1:
		n.taints = []taint{{"team", pick(d, "db", "web"), pick(d, "NoSchedule", "NoExecute", "PreferNoSchedule")}}
	case 2:
		n.taints = []taint{{Key: cordonKey, Effect: "NoSchedule"}}
	case 3:
		n.taints = []taint{{Key: "node.kubernetes.io/unreachable", Effect: "NoSchedule"}, {Key: "node.kubernetes.io/unreachable", Effect: "NoExecute"}}
	}
	return n
}

func (d dice) container(name string) container {
	c, amounts := container{Name: name, Image: "none"}, map[string]string{"cpu": pick(d, "0", "100m", "250m", "0.5", "1", "1500m"), "memory": pick(d, "0", "129M", "1Gi", "1e9", "2G")}
	if c.Resources.Requests = amounts; d.chance(15) {
		c.Resources.Requests, c.Resources.Limits = nil, amounts
		if d.chance(30) {
			amounts["example.com/gpu"] = "1"
		}
	}
	return c
}

func (d dice) workload(c *cluster, name string, names []string) *workload {
	w := &workload{kind: pick(d, "Deployment", "Deployment", "Deployment", "Deployment", "StatefulSet", "StatefulSet", "Job", "DaemonSet"), name: name,
		namespace: pick(d, "default", "default", "default", "default", "shop"), replicas: 1 + d.IntN(4), labels: map[string]string{"app": name}}
	if d.chance(80) {
		w.labels["tier"] = pick(d, "front", "front", "back")
	}
	spec := &w.spec
	if spec.Containers = []container{d.container("main")}; w.kind == "Job" {
		spec.RestartPolicy = "Never"
	}
	for i := 0; d.chance(15); i++ {
		spec.InitContainers = append(spec.InitContainers, d.container("init"+strconv.Itoa(i)))
		spec.InitContainers[i].RestartPolicy = pick(d, "", "Always")
	}
	if d.chance(12) {
		spec.Containers[0].Ports = []port{{80, 80, pick(d, "TCP", "TCP", "UDP"), pick(d, "", "127.0.0.1", "127.0.0.2")}}
	}
	if d.chance(10) {
		spec.NodeSelector = pick(d, map[string]string{zoneKey: "east"}, map[string]string{"rack": ""}, map[string]string{"rack": "1"})
	}
	if d.chance(18) {
		spec.Affinity.Node.Required = &nodeTerms{}
		for range 1 + d.IntN(2) {
			spec.Affinity.Node.Required.Terms = append(spec.Affinity.Node.Required.Terms, d.nodeTerm(c))
		}
	}
	if d.chance(30) {
		spec.Tolerations = []toleration{pick(d, toleration{Operator: "Exists"}, toleration{taint{Key: "team"}, "Exists"},
			toleration{taint{"team", "db", "NoSchedule"}, ""}, toleration{taint{Key: cordonKey}, "Exists"})}
	}
	for d.chance(25) {
		spec.Affinity.Anti.Required = append(spec.Affinity.Anti.Required, d.podTerm(name, names))
	}
	for d.chance(20) {
		spec.Affinity.Pod.Required = append(spec.Affinity.Pod.Required, d.podTerm(name, names))
	}
	for _, key := range []string{zoneKey, hostnameKey, "rack"} {
		if (w.kind != "DaemonSet" || d.chance(20)) && d.chance(map[string]int{zoneKey: 30, hostnameKey: 20, "rack": 4}[key]) {
			spec.Spreads = append(spec.Spreads, d.constraint(key, name, names))
		}
	}
	return w
}

func (d dice) nodeTerm(c *cluster) nodeTerm {
	n := pick(d, c.nodes...)
	if d.chance(20) {
		return nodeTerm{MatchFields: []requirement{{"metadata.name", pick(d, "In", "NotIn"), []string{n.name}}}}
	}
	return nodeTerm{MatchExpressions: []requirement{pick(d, requirement{zoneKey, "In", []string{"east", "north"}},
		requirement{zoneKey, "NotIn", []string{"west"}}, requirement{hostnameKey, pick(d, "In", "NotIn"), []string{n.name}},
		requirement{"rack", pick(d, "Exists", "DoesNotExist"), nil}, requirement{"rack", pick(d, "Gt", "Lt"), []string{"2"}},
		requirement{"rack", pick(d, "In", "NotIn"), []string{"", "2"}})}}
}

func (d dice) selector(own string, names []string) *labelSelector {
	switch d.IntN(12) {
	case 0, 1, 2:
		return &labelSelector{MatchLabels: map[string]string{"app": pick(d, names...)}}
	case 3, 4, 5:
		return &labelSelector{MatchLabels: map[string]string{"tier": "front"}}
	case 6:
		return &labelSelector{MatchExpressions: []requirement{{"app", pick(d, "In", "NotIn"), []string{pick(d, names...), pick(d, names...)}}}}
	case 7:
		return pick(d, nil, &labelSelector{}, &labelSelector{MatchExpressions: []requirement{{"tier", "Exists", nil}}})
	}
	return &labelSelector{MatchLabels: map[string]string{"app": own}}
}

// labelKeys are those that a selector may be narrowed by.
func (d dice) labelKeys(s *labelSelector) []string {
	if s == nil || s.MatchLabels["tier"] == "" || !d.chance(25) {
		return nil
	}
	return []string{"app"}
}

func (d dice) podTerm(own string, names []string) podTerm {
	t := podTerm{LabelSelector: d.selector(own, names), TopologyKey: pick(d, hostnameKey, hostnameKey, zoneKey, zoneKey, "rack")}
	if keys := d.labelKeys(t.LabelSelector); d.chance(50) {
		t.MatchLabelKeys = keys
	} else {
		t.MismatchLabelKeys = keys
	}
	if d.chance(10) {
		t.Namespaces = []string{pick(d, "default", "shop")}
	}
	if d.chance(12) {
		t.NamespaceSelector = pick(d, &labelSelector{}, &labelSelector{MatchLabels: map[string]string{"team": "sales"}})
	}
	return t
}

func (d dice) constraint(key, own string, names []string) constraint {
	c := constraint{podTerm: podTerm{LabelSelector: d.selector(own, names), TopologyKey: key}, MaxSkew: pick(d, 1, 1, 1, 2), WhenUnsatisfiable: "DoNotSchedule",
		NodeAffinityPolicy: pick(d, "", "", "Honor", "Ignore"), NodeTaintsPolicy: pick(d, "", "Honor", "Ignore")}
	c.MatchLabelKeys = d.labelKeys(c.LabelSelector)
	if d.chance(10) {
		c.WhenUnsatisfiable = "ScheduleAnyway"
	} else if d.chance(15) {
		c.MinDomains = 2 + d.IntN(2)
	}
	return c
}

// start runs some pods wherever a kubelet would let them stay, so that they may break their own rules.
func (d dice) start(c *cluster, w *workload) {
	for range d.IntN(w.replicas) + 1 {
		r, p, n := c.reference(), newPod(w, ""), pick(d, c.nodes...)
		if !n.isDead() && p.tolerates(n, "NoExecute") && r.hasRoom(p, n) {
			w.running = append(w.running, n.name)
		}
	}
	if w.noManifest {
		w.replicas = len(w.running)
	}
}
