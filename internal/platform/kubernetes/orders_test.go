package kubernetes_test

import (
	"bytes"
	"encoding/json"
	"flag"
	"fmt"
	"maps"
	"slices"
	"testing"

	"gopkg.in/yaml.v3"

	"github.com/berth-planner/berth"
	"github.com/berth-planner/berth/model"
)

var (
	firstSeed = flag.Uint64("clusters.from", 0, "the seed of the first random cluster")
	clusters  = flag.Uint64("clusters", 120, "how many random clusters to try")
)

func eachCluster(t *testing.T, try func(*testing.T, *cluster)) {
	for seed := *firstSeed; seed < *firstSeed+*clusters; seed++ {
		t.Run(fmt.Sprint("seed", seed), func(t *testing.T) { try(t, randomCluster(seed)) })
	}
}

// sentTo gives a reference in which the pods that a plan moves have been evicted, and each may go only to its planned node.
func (c *cluster) sentTo(t *testing.T, hosts map[string]string, pending ...model.Unit) *reference {
	r := c.reference()
	r.pods = slices.DeleteFunc(r.pods, func(p *pod) bool {
		return slices.ContainsFunc(pending, func(unit model.Unit) bool { return unit.Name() == p.unit() })
	})
	for _, p := range r.pods {
		if hosts[p.unit()] == "" {
			t.Fatalf("the plan lacks %s: %v\n%s", p.unit(), hosts, c.files())
		}
		if p.only = c.node(hosts[p.unit()]); p.node != p.only {
			p.node = nil
		}
	}
	if len(hosts) != len(r.pods) {
		t.Fatalf("the controllers make %d pods, and the plan is %v\n%s", len(r.pods), hosts, c.files())
	}
	return r
}

// judge holds an answer to the reference.
func (c *cluster) judge(t *testing.T, a answer, files folder) {
	switch {
	case a.hasPlan():
		r := c.sentTo(t, a.hosts())
		if _, binds := r.search(r.isWhole); binds == a.says("no-order") {
			t.Errorf("that some order binds the plan is %v: %s\n%s", binds, a, files)
		}
	case a.Status == model.Infeasible:
		r := c.reference()
		if order, binds := r.search(r.isWhole); binds {
			t.Errorf("%s\nbut this binds: %v\n%s", a, order, files)
		}
	case a.Status != model.Unknown || !a.says("order-dependent"):
		t.Errorf("%s\n%s", a, files)
	}
}

// web may be the first of its partners and so start anywhere, but the safe order has it join db.
func TestNoCommandCallsOneOrderAProof(t *testing.T) {
	both := "affinity: {podAffinity: {requiredDuringSchedulingIgnoredDuringExecution: [{topologyKey: " + hostnameKey +
		", labelSelector: {matchExpressions: [{key: app, operator: In, values: [db, web]}]}}]}}"
	files := folder{
		"nodes.yaml": nodeText("a", "", "cpu: 2, pods: 9") + nodeText("b", "", "cpu: 2, pods: 9"),
		"shop.yaml":  deployment("db", 1, cpu("2")) + deployment("web", 1, cpu("2")+", "+both),
	}
	if a := files.solve(); !a.hasPlan() || !a.says("order-dependent") {
		t.Fatal(a)
	}
	for _, request := range []berth.Request{{Command: berth.Drill, Lose: "host"}, {Command: berth.Waves}, {Command: berth.Explain, Unit: "web/0"}} {
		if a := files.run(request); a.Status != model.Unknown || !a.says("order-dependent") {
			t.Errorf("%s: %s", request.Command, a)
		}
	}
	files["nodes.yaml"] = nodeText("a", "", "cpu: 2, pods: 1") + nodeText("b", "", "cpu: 2, pods: 0")
	if a := files.solve(); a.Conflict == nil || len(a.Conflict.Members) != 1 || a.Conflict.Members[0].ID != "capacity:pods" {
		t.Errorf("the conflict should hold in every order: %s", a)
	}
}

func TestAnswersHoldForEveryOrderOfScheduling(t *testing.T) {
	seen := map[model.Status]uint64{}
	eachCluster(t, func(t *testing.T, c *cluster) {
		a := c.files().solve()
		seen[a.Status]++
		c.judge(t, a, c.files())
	})
	if t.Log(seen); min(seen[model.Optimal], seen[model.Infeasible]) < *clusters/5 || seen[model.Unknown] > *clusters/50 {
		t.Errorf("the answers are lopsided: %v", seen)
	}
}

func TestWhatAPartialPlanPlacesBinds(t *testing.T) {
	eachCluster(t, func(t *testing.T, c *cluster) {
		a := c.files().run(berth.Request{Partial: true})
		if a.Status != model.Partial {
			c.judge(t, a, c.files())
			return
		}
		r := c.sentTo(t, a.hosts(), a.Plan.Pending...)
		if _, binds := r.search(r.isWhole); !binds && !a.says("no-order") {
			t.Errorf("no order binds %s\n%s", a, c.files())
		}
	})
}

// deploy makes a cluster run a plan, with no manifests left.
func (c *cluster) deploy(hosts map[string]string) {
	pods := c.reference().pods
	for _, w := range c.workloads {
		w.running, w.noManifest, w.inTurn = nil, true, false
	}
	for _, p := range pods {
		p.owner.running = append(p.owner.running, hosts[p.unit()])
	}
}

func TestDrainsHoldForEveryOrderOfScheduling(t *testing.T) {
	seen := map[model.Status]uint64{}
	eachCluster(t, func(t *testing.T, c *cluster) {
		first := c.files().solve()
		if !first.hasPlan() || len(first.Plan.Units) == 0 {
			return
		}
		c.deploy(first.hosts())
		if slices.ContainsFunc(first.Plan.Units, func(unit model.Unit) bool { return c.node(unit.Host).isDead() }) {
			return // with no manifest to say that they tolerate it, berth takes those pods for lost
		}
		files, drained := c.files(), c.node(first.Plan.Units[0].Host)
		if a := files.solve(); !a.hasPlan() || a.Cost.Moves > 0 {
			t.Fatalf("what runs does not stay: %s\n%s", a, files)
		}
		a := files.run(berth.Request{Drain: []string{drained.name}})
		drained.drained, drained.taints = true, append(drained.taints, taint{Key: cordonKey, Effect: "NoSchedule"})
		for _, n := range c.nodes {
			n.drained = n.drained || n.isDead()
		}
		seen[a.Status]++
		c.judge(t, a, files)
	})
	if t.Log(seen); min(seen[model.Optimal], seen[model.Infeasible]) < *clusters/20 {
		t.Errorf("the answers are lopsided: %v", seen)
	}
}

func (b binding) String() string { return b.pod.unit() + " on " + b.node.name }

// pinnedBy gives the cluster with the templates of some written manifests.
func (c *cluster) pinnedBy(t *testing.T, written []byte) *cluster {
	pinned, decoder := &cluster{nodes: c.nodes}, yaml.NewDecoder(bytes.NewReader(written))
	for _, w := range c.workloads {
		changed := *w
		pinned.workloads = append(pinned.workloads, &changed)
		if w.noManifest {
			continue
		}
		var document object
		var typed struct {
			Spec struct{ Template struct{ Spec podSpec } }
		}
		if err := decoder.Decode(&document); err != nil {
			t.Fatal(err)
		}
		data, _ := json.Marshal(document)
		if err := json.Unmarshal(data, &typed); err != nil {
			t.Fatal(err)
		}
		changed.spec = typed.Spec.Template.Spec
	}
	return pinned
}

// asNew leaves out the running pods of the manifests, whose rollout the reference does not follow.
func (c *cluster) asNew() *cluster {
	for _, w := range c.workloads {
		if !w.noManifest {
			w.running = nil
		}
	}
	return c
}

// strays reports whether pods are not where pins promise: all bound, and in the planned zones or
// on the planned nodes, as many as planned unless berth has said that the scheduler chooses.
func (c *cluster) strays(a answer, pin string, landed map[string]string) bool {
	count := func(hosts map[string]string) map[string]int {
		counts := map[string]int{}
		for _, p := range c.reference().pods {
			if host := hosts[p.unit()]; host == "" {
				counts["pending"]++
			} else if pin == "zone" {
				counts[p.owner.name+" "+c.node(host).labels[zoneKey]]++
			} else {
				counts[p.owner.name+" "+host]++
			}
		}
		return counts
	}
	planned, got := count(a.hosts()), count(landed)
	if pin == "zone" {
		delete(got, "pending")
	} else if !a.says("uneven-pin") {
		return !maps.Equal(planned, got)
	}
	return slices.ContainsFunc(slices.Collect(maps.Keys(got)), func(place string) bool { return planned[place] == 0 })
}

func TestPinsToNodesLeaveTheSchedulerNoOtherWay(t *testing.T) {
	var planned, written int
	eachCluster(t, func(t *testing.T, c *cluster) {
		if !c.asNew().files().solve().hasPlan() {
			return
		}
		a := c.files().run(berth.Request{Output: "kubernetes", Pin: "host"})
		if planned++; !a.hasPlan() {
			if !a.says("cannot-pin") {
				t.Errorf("%s\n%s", a, c.files())
			}
			return
		}
		written++
		r := c.pinnedBy(t, a.Files[0].Data).reference()
		if order, found := r.search(func() bool {
			landed := map[string]string{}
			for _, p := range r.pods {
				if p.node != nil {
					landed[p.unit()] = p.node.name
				}
			}
			return c.strays(a, "host", landed)
		}); found {
			t.Errorf("%s\nbut the scheduler may end with %v\n%s", a, order, c.files())
		}
	})
	if t.Log(planned, written); written < planned*9/10 {
		t.Errorf("only %d of %d plans were written", written, planned)
	}
}
