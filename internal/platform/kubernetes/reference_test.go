package kubernetes_test

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/selection"
)

// The reference binds one pod at a time by the scheduler's filters, and tries every order and
// every node. It shares nothing with the reader, and the real scheduler is held to it in turn.

type pod struct {
	owner *workload
	key   string
	// labels have the controller's too.
	labels map[string]string
	spec   podSpec
	needs  map[string]int64
	// node is nil while it waits. only, if set, is the one node that it may go to.
	node, only *node
	// volume is the zone of its volume, if it has one.
	volume string
}

func (p *pod) unit() string { return p.owner.application() + "/" + p.key }

type reference struct {
	nodes []*node
	pods  []*pod
}

func (c *cluster) node(name string) *node {
	return c.nodes[slices.IndexFunc(c.nodes, func(n *node) bool { return n.name == name })]
}

// reference has the pods that the controllers make.
func (c *cluster) reference() *reference {
	r := &reference{nodes: c.nodes}
	for _, w := range c.workloads {
		if w.kind == "DaemonSet" {
			for _, n := range c.nodes {
				p := newPod(w, n.name)
				p.only, p.spec.Tolerations = n, append(slices.Clip(p.spec.Tolerations), toleration{taint{Key: cordonKey}, "Exists"},
					toleration{taint{Key: "node.kubernetes.io/unreachable", Effect: "NoExecute"}, "Exists"})
				if slices.Contains(w.running, n.name) {
					p.node = n
				}
				if !n.drained && p.selects(n) && p.tolerates(n, "NoSchedule", "NoExecute") {
					r.pods = append(r.pods, p)
				}
			}
			continue
		}
		for i := range w.replicas {
			p := newPod(w, strconv.Itoa(i))
			if i < len(w.running) && !c.node(w.running[i]).drained {
				p.node = c.node(w.running[i])
			}
			if w.volumes != nil {
				p.volume = w.volumes[i]
			}
			r.pods = append(r.pods, p)
		}
	}
	return r
}

func newPod(w *workload, key string) *pod {
	p := &pod{owner: w, key: key, labels: maps.Clone(w.labels), spec: w.spec, needs: map[string]int64{"pods": 1000}}
	p.labels[map[string]string{"Deployment": "pod-template-hash", "Job": "job-name", "StatefulSet": "controller-revision-hash", "DaemonSet": "controller-revision-hash"}[w.kind]] = w.name
	for _, name := range []string{"cpu", "memory", "example.com/gpu"} {
		request := func(c container) int64 {
			if text, ok := c.Resources.Requests[name]; ok {
				return thousandths(text)
			}
			return thousandths(c.Resources.Limits[name])
		}
		var sum, peak int64
		for _, c := range w.spec.InitContainers {
			if peak = max(peak, sum+request(c)); c.RestartPolicy == "Always" {
				sum += request(c)
			}
		}
		for _, c := range w.spec.Containers {
			sum += request(c)
		}
		p.needs[name] = max(sum, peak)
	}
	return p
}

func thousandths(text string) int64 {
	if text == "" {
		return 0
	}
	amount := resource.MustParse(text)
	return amount.MilliValue()
}

var operators = map[string]selection.Operator{"In": selection.In, "NotIn": selection.NotIn, "Exists": selection.Exists,
	"DoesNotExist": selection.DoesNotExist, "Gt": selection.GreaterThan, "Lt": selection.LessThan}

// compiled saves validating a requirement at each of its many uses.
var compiled = map[string]*labels.Requirement{}

func meets(set map[string]string, all ...requirement) bool {
	return !slices.ContainsFunc(all, func(r requirement) bool {
		id := r.Key + " " + r.Operator + " " + strings.Join(r.Values, ",")
		if compiled[id] == nil {
			var err error
			if compiled[id], err = labels.NewRequirement(r.Key, operators[r.Operator], r.Values); err != nil {
				panic(err)
			}
		}
		return !compiled[id].Matches(labels.Set(set))
	})
}

func (s *labelSelector) matches(set map[string]string) bool {
	return s != nil && labels.SelectorFromValidatedSet(s.MatchLabels).Matches(labels.Set(set)) && meets(set, s.MatchExpressions...)
}

func (t nodeTerm) matches(n *node) bool {
	return len(t.MatchExpressions)+len(t.MatchFields) > 0 && meets(n.labels, t.MatchExpressions...) &&
		meets(map[string]string{"metadata.name": n.name}, t.MatchFields...)
}

func (p *pod) selects(n *node) bool {
	terms := p.spec.Affinity.Node.Required
	return (&labelSelector{MatchLabels: p.spec.NodeSelector}).matches(n.labels) &&
		(terms == nil || slices.ContainsFunc(terms.Terms, func(t nodeTerm) bool { return t.matches(n) }))
}

func (p *pod) tolerates(n *node, effects ...string) bool {
	return !slices.ContainsFunc(n.taints, func(t taint) bool {
		return slices.Contains(effects, t.Effect) && !slices.ContainsFunc(p.spec.Tolerations, func(o toleration) bool {
			return (o.Key == "" || o.Key == t.Key) && (o.Effect == "" || o.Effect == t.Effect) && (o.Operator == "Exists" || o.Value == t.Value)
		})
	})
}

// picks reports whether a term of one pod picks another.
func (t *podTerm) picks(own, other *pod) bool {
	namespace := other.owner.namespace
	if !slices.Contains(t.Namespaces, namespace) && !t.NamespaceSelector.matches(namespaces[namespace]) &&
		(t.Namespaces != nil || t.NamespaceSelector != nil || namespace != own.owner.namespace) {
		return false
	}
	for operator, keys := range map[string][]string{"In": t.MatchLabelKeys, "NotIn": t.MismatchLabelKeys} {
		for _, key := range keys {
			if value, ok := own.labels[key]; ok && !meets(other.labels, requirement{key, operator, []string{value}}) {
				return false
			}
		}
	}
	return t.LabelSelector.matches(other.labels)
}

func (t *podTerm) near(a, b *node) bool {
	value, ok := a.labels[t.TopologyKey]
	other, otherOK := b.labels[t.TopologyKey]
	return ok && otherOK && value == other
}

func (r *reference) hasRoom(p *pod, n *node) bool {
	for name, need := range p.needs {
		for _, other := range r.pods {
			if other.node == n && p.needs[name] > 0 {
				need += other.needs[name]
			}
		}
		if need > thousandths(n.allocatable[name]) {
			return false
		}
	}
	return !slices.ContainsFunc(r.pods, func(other *pod) bool {
		return other.node == n && slices.ContainsFunc(p.spec.Containers[0].Ports, func(a port) bool {
			return slices.ContainsFunc(other.spec.Containers[0].Ports, func(b port) bool {
				return a.HostPort == b.HostPort && a.Protocol == b.Protocol && (a.HostIP == b.HostIP || a.HostIP == "" || b.HostIP == "")
			})
		})
	})
}

func (r *reference) keepsApart(p *pod, n *node) bool {
	repels := func(own, other *pod, theirs *node) bool {
		return slices.ContainsFunc(own.spec.Affinity.Anti.Required, func(t podTerm) bool { return t.near(n, theirs) && t.picks(own, other) })
	}
	return !slices.ContainsFunc(r.pods, func(other *pod) bool {
		return other.node != nil && (repels(p, other, other.node) || repels(other, p, other.node))
	})
}

func (r *reference) hasPartner(p *pod, n *node) bool {
	terms := p.spec.Affinity.Pod.Required
	isPartner := func(other *pod) bool {
		return !slices.ContainsFunc(terms, func(t podTerm) bool { return !t.picks(p, other) })
	}
	everyTerm, anywhere := true, false
	for _, t := range terms {
		if !t.near(n, n) {
			return false
		}
		found := false
		for _, other := range r.pods {
			if other.node != nil && isPartner(other) {
				found, anywhere = found || t.near(n, other.node), anywhere || t.near(other.node, other.node)
			}
		}
		everyTerm = everyTerm && found
	}
	return everyTerm || !anywhere && isPartner(p)
}

func (r *reference) spreads(p *pod, n *node) bool {
	hard := slices.DeleteFunc(slices.Clone(p.spec.Spreads), func(c constraint) bool { return c.WhenUnsatisfiable != "DoNotSchedule" })
	hasKeys := func(n *node) bool {
		return !slices.ContainsFunc(hard, func(c constraint) bool { return !c.near(n, n) })
	}
	return hasKeys(n) && !slices.ContainsFunc(hard, func(c constraint) bool {
		counts := map[string]int{}
		isEmpty := c.LabelSelector != nil && len(c.LabelSelector.MatchLabels)+len(c.LabelSelector.MatchExpressions) == 0 &&
			!slices.ContainsFunc(c.MatchLabelKeys, func(key string) bool { return p.labels[key] != "" })
		for _, m := range r.nodes {
			if !hasKeys(m) || c.NodeAffinityPolicy != "Ignore" && !p.selects(m) || c.NodeTaintsPolicy == "Honor" && !p.tolerates(m, "NoSchedule", "NoExecute") {
				continue
			}
			counts[m.labels[c.TopologyKey]] += 0
			for _, other := range r.pods {
				if other.node == m && !isEmpty && c.picks(p, other) {
					counts[m.labels[c.TopologyKey]]++
				}
			}
		}
		skew := counts[n.labels[c.TopologyKey]]
		if c.picks(p, p) {
			skew++
		}
		if len(counts) >= max(1, c.MinDomains) {
			skew -= slices.Min(slices.Collect(maps.Values(counts)))
		}
		return skew > c.MaxSkew
	})
}

func (r *reference) passes(p *pod, n *node) bool {
	return !n.drained && (p.only == nil || p.only == n) && (p.volume == "" || p.volume == n.labels[zoneKey]) && p.selects(n) &&
		p.tolerates(n, "NoSchedule", "NoExecute") && r.hasRoom(p, n) && r.keepsApart(p, n) && r.hasPartner(p, n) && r.spreads(p, n)
}

type binding struct {
	pod  *pod
	node *node
}

// search binds pods in every way until none can be bound, and gives the first way whose end is wanted.
func (r *reference) search(wanted func() bool) (order []binding, found bool) {
	seen := map[string]bool{}
	var step func() bool
	step = func() bool {
		var state []string
		for _, p := range r.pods {
			if p.node != nil {
				state = append(state, p.owner.name+" "+p.volume+" "+p.node.name)
			}
		}
		slices.Sort(state)
		if seen[strings.Join(state, ",")] {
			return false
		}
		seen[strings.Join(state, ",")] = true
		stuck := true
		for i, p := range r.pods {
			if p.node != nil || slices.ContainsFunc(r.pods[:i], func(twin *pod) bool {
				return twin.node == nil && twin.owner == p.owner && (p.owner.inTurn || twin.only == p.only && twin.volume == p.volume)
			}) {
				continue
			}
			for _, n := range r.nodes {
				if !r.passes(p, n) {
					continue
				}
				stuck, p.node, order = false, n, append(order, binding{p, n})
				found := step()
				if p.node = nil; found {
					return true
				}
				order = order[:len(order)-1]
			}
		}
		return stuck && wanted()
	}
	found = step()
	return order, found
}

func (r *reference) isWhole() bool {
	return !slices.ContainsFunc(r.pods, func(p *pod) bool { return p.node == nil })
}
