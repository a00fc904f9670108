package kubernetes

import (
	"slices"

	"github.com/berth-planner/berth/model"
)

// placement is what a pod's spec says of where it may go. Pods that say the same share one.
type placement struct {
	spec     tree
	nodeName string
	// filters all hold. A volume's are the pod's own.
	filters, preferredNodes []nodeFilter
	tolerations             []toleration
	affinity, antiAffinity  []podTerm
	attracts, repels        []podTerm // the preferred ones
	spreads                 []spread
	priority                int
}

// podTerm picks pods, and says which nodes are near them.
type podTerm struct {
	selector            selector
	matching, differing []string // matchLabelKeys and mismatchLabelKeys
	namespaces          []string
	namespaceSelector   tree
	topologyKey         string
	weight              int64
	at                  model.Position
}

// spread is a topology spread constraint.
type spread struct {
	podTerm
	maxSkew, minDomains              int
	hard, honorAffinity, honorTaints bool
}

// placementFields are those of a pod's spec that readPlacement depends on.
var placementFields = []string{"nodeSelector", "affinity", "tolerations", "topologySpreadConstraints", "priority"}

// readPlacement reads a template of a workload, or else the spec of one of its running pods.
func (c *cluster) readPlacement(w *workload, spec tree, isTemplate bool) *placement {
	p := &placement{spec: spec, tolerations: readTolerations(spec.Get("tolerations")), priority: c.priority(spec)}
	selectors := []tree{spec.Get("nodeSelector")}
	if isTemplate {
		p.nodeName = spec.Get("nodeName").Text()
		if class := c.runtimeClass(spec); class != nil {
			selectors = append(selectors, class.Get("scheduling", "nodeSelector"))
			p.tolerations = append(p.tolerations, readTolerations(class.Get("scheduling", "tolerations"))...)
		}
		if w.kind == "DaemonSet" {
			p.tolerations = append(p.tolerations, daemonTolerations(isTrue(spec.Get("hostNetwork")))...)
		}
	}
	for i, labels := range selectors {
		if term := equalTo(labels); len(term) > 0 {
			p.filters = append(p.filters, c.filter([]string{"nodeSelector", "runtimeClass"}[i], labels.At(), term))
		}
	}
	affinity := spec.Get("affinity")
	// The controller replaces the node affinity of a DaemonSet's pod by its node's name.
	if terms := affinity.Get("nodeAffinity", required); !terms.IsNull() && (isTemplate || w.kind != "DaemonSet") {
		p.filters = append(p.filters, c.filter("nodeAffinity", terms.At(), readNodeTerms(terms.Get("nodeSelectorTerms").Items()...)...))
	}
	for _, item := range affinity.Get("nodeAffinity", preferred).Items() {
		if terms := readNodeTerms(item.Get("preference")); len(terms[0]) > 0 {
			f := c.filter("nodeAffinity", item.At(), terms...)
			f.weight = readWeight(item)
			p.preferredNodes = append(p.preferredNodes, f)
		}
	}
	p.antiAffinity, p.repels = c.readPodTerms(affinity.Get("podAntiAffinity"))
	if p.nodeName != "" { // the scheduler never sees it
		return p
	}
	p.affinity, p.attracts = c.readPodTerms(affinity.Get("podAffinity"))
	for _, item := range spec.Get("topologySpreadConstraints").Items() {
		p.spreads = append(p.spreads, spread{c.readPodTerm(item), max(1, intOr(item.Get("maxSkew"), 1)), intOr(item.Get("minDomains"), 0),
			item.Get("whenUnsatisfiable").Text() != "ScheduleAnyway",
			item.Get("nodeAffinityPolicy").Text() != "Ignore", item.Get("nodeTaintsPolicy").Text() == "Honor"})
	}
	return p
}

// strongestPreference is the largest weight of a preferred term.
const strongestPreference = 100

func readWeight(item tree) int64 {
	return int64(min(max(intOr(item.Get("weight"), 1), 1), strongestPreference))
}

func (c *cluster) readPodTerms(t tree) (hard, soft []podTerm) {
	for _, item := range t.Get(required).Items() {
		hard = append(hard, c.readPodTerm(item))
	}
	for _, item := range t.Get(preferred).Items() {
		term := c.readPodTerm(item.Get("podAffinityTerm"))
		term.weight, term.at = readWeight(item), item.At()
		soft = append(soft, term)
	}
	return hard, soft
}

func (c *cluster) readPodTerm(t tree) podTerm {
	term := podTerm{selector: readSelector(t.Get("labelSelector")), topologyKey: t.Get("topologyKey").Text(), at: t.At(),
		matching: texts(t.Get("matchLabelKeys")), differing: texts(t.Get("mismatchLabelKeys")),
		namespaces: texts(t.Get("namespaces")), namespaceSelector: t.Get("namespaceSelector")}
	c.noteKeys(term.selector)
	for _, key := range slices.Concat(term.matching, term.differing) {
		c.selectedKeys[key] = true
	}
	return term
}

// selectorFor is the term's selector in a pod with those labels.
func (t *podTerm) selectorFor(labels map[string]string) selector {
	return t.selector.with("In", t.matching, labels).with("NotIn", t.differing, labels)
}

func (c *cluster) runtimeClass(spec tree) *object {
	return c.find("RuntimeClass", defaultNamespace, spec.Get("runtimeClassName").Text())
}

// systemPriorities are the classes that every cluster has.
var systemPriorities = map[string]int{"system-cluster-critical": 2_000_000_000, "system-node-critical": 2_000_001_000}

func (c *cluster) priority(spec tree) int {
	name := spec.Get("priorityClassName").Text()
	value := systemPriorities[name]
	for _, class := range c.byKind["PriorityClass"] {
		if class.name == name || name == "" && isTrue(class.Get("globalDefault")) {
			value = intOr(class.Get("value"), 0)
		}
	}
	return intOr(spec.Get("priority"), value)
}
