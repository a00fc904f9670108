package kubernetes

import (
	"encoding/binary"
	"maps"
	"slices"
	"strings"

	"github.com/berth-planner/berth/model"
)

// namespaceLabel is the application's label that holds its namespace.
const namespaceLabel = "namespace"

// group is the pods of a workload that no selector or rule tells apart.
type group struct {
	*placement
	id       int
	workload *workload
	labels   map[string]string
	// keys are its units', if the workload has other groups.
	keys []string
	// partners are the pods that match all its required affinity terms.
	partners *podSet
	// avoids has the pods that each required anti-affinity term picks.
	avoids []*podSet
}

// podSet is the groups that a selector picks, by rising id. Equal sets are one value.
type podSet struct {
	groups []*group
	units  model.Selector
}

func (s *podSet) has(g *group) bool {
	_, found := slices.BinarySearchFunc(s.groups, g, func(a, b *group) int { return a.id - b.id })
	return found
}

func (s *podSet) is(g *group) bool { return len(s.groups) == 1 && s.groups[0] == g }

// podIndex finds the pods that selectors pick, without trying each.
type podIndex struct {
	// selectedKeys are the labels that some selector looks at.
	selectedKeys map[string]bool
	groups       []*group
	byNamespace  map[string][]*group
	byLabel      map[[3]string][]*group // by namespace, key and value
	byQuery      map[string]*podSet
	byMembers    map[string]*podSet
	namespacesBy map[string][]string // a selector
}

func (x *podIndex) noteKeys(s selector) {
	for _, r := range s {
		x.selectedKeys[r.key] = true
	}
}

// formGroups divides each workload by placement, and by the labels that matter.
func (c *cluster) formGroups() {
	c.byNamespace, c.byLabel, c.byQuery, c.byMembers = map[string][]*group{}, map[[3]string][]*group{}, map[string]*podSet{}, map[string]*podSet{}
	c.namespacesBy = map[string][]string{}
	type identity struct {
		placement *placement
		labels    string
	}
	for _, w := range c.workloads {
		pods := w.members
		if len(pods) == 0 || w.isBoundToNodes() {
			pods = []*pod{w.typical}
		}
		known := map[identity]*group{}
		for _, p := range pods {
			var pairs []string
			for key, value := range p.labels {
				if c.selectedKeys[key] {
					pairs = append(pairs, key+"="+value)
				}
			}
			slices.Sort(pairs)
			id := identity{p.placement, strings.Join(pairs, ",")}
			if known[id] == nil {
				known[id] = c.addGroup(w, p)
			}
			p.group = known[id]
			p.group.keys = append(p.group.keys, p.key)
		}
		for _, p := range append(slices.Clip(w.members), w.typical) {
			if p.group == nil {
				p.group = w.groups[0]
			}
		}
		if len(w.groups) == 1 {
			w.groups[0].keys = nil
		}
	}
}

func (x *podIndex) addGroup(w *workload, p *pod) *group {
	g, namespace := &group{placement: p.placement, id: len(x.groups), workload: w, labels: p.labels}, w.owner.namespace
	x.groups, w.groups, x.byNamespace[namespace] = append(x.groups, g), append(w.groups, g), append(x.byNamespace[namespace], g)
	for key, value := range p.labels {
		if label := [3]string{namespace, key, value}; x.selectedKeys[key] {
			x.byLabel[label] = append(x.byLabel[label], g)
		}
	}
	return g
}

// picks gives the pods that a term of a group's picks.
func (c *cluster) picks(g *group, term *podTerm) *podSet {
	s, namespaces := term.selectorFor(g.labels), term.namespaces
	if !term.namespaceSelector.IsNull() {
		namespaces = slices.Concat(namespaces, c.namespacesMatching(readSelector(term.namespaceSelector)))
	} else if len(namespaces) == 0 {
		namespaces = []string{g.workload.owner.namespace}
	}
	return c.matching(s, namespaces...)
}

const namespaceNameLabel = "kubernetes.io/metadata.name"

func (c *cluster) namespacesMatching(wanted selector) []string {
	names, known := c.namespacesBy[wanted.String()]
	if known {
		return names
	}
	for _, name := range slices.Sorted(maps.Keys(c.byNamespace)) {
		labels := map[string]string{}
		if o := c.find("Namespace", defaultNamespace, name); o != nil {
			labels = labelsOf(o.Get("metadata", "labels"))
		}
		if labels[namespaceNameLabel] = name; wanted.matches(labels) {
			names = append(names, name)
		}
	}
	c.namespacesBy[wanted.String()] = names
	return names
}

func (x *podIndex) matching(s selector, namespaces ...string) *podSet {
	query := strings.Join(namespaces, ",") + " " + s.String()
	if known := x.byQuery[query]; known != nil {
		return known
	}
	var picked []*group
	for _, namespace := range namespaces {
		candidates := x.byNamespace[namespace]
		for _, r := range s {
			if r.operator != "In" {
				continue
			}
			var labelled []*group
			for _, value := range r.values {
				labelled = append(labelled, x.byLabel[[3]string{namespace, r.key, value}]...)
			}
			if len(labelled) < len(candidates) {
				candidates = labelled
			}
		}
		for _, g := range candidates {
			if s.matches(g.labels) {
				picked = append(picked, g)
			}
		}
	}
	x.byQuery[query] = x.set(picked)
	return x.byQuery[query]
}

// set takes the slice for its own.
func (x *podIndex) set(groups []*group) *podSet {
	slices.SortFunc(groups, func(a, b *group) int { return a.id - b.id })
	groups = slices.Compact(groups)
	var members []byte
	for _, g := range groups {
		members = binary.AppendUvarint(members, uint64(g.id))
	}
	if x.byMembers[string(members)] == nil {
		x.byMembers[string(members)] = &podSet{groups: groups}
	}
	return x.byMembers[string(members)]
}

func (x *podIndex) subset(s *podSet, keep func(*group) bool) *podSet {
	if !slices.ContainsFunc(s.groups, func(g *group) bool { return !keep(g) }) {
		return s
	}
	return x.set(slices.DeleteFunc(slices.Clone(s.groups), func(g *group) bool { return !keep(g) }))
}

func (x *podIndex) unitsOf(s *podSet) model.Selector {
	if s.units == nil {
		s.units = x.units(s.groups...)
	}
	return s.units
}

// manyGroups is where a list of names is worth shortening.
const manyGroups = 16

// units selects the units of some groups. Most of a namespace is selected by what it leaves out.
func (x *podIndex) units(groups ...*group) model.Selector {
	units := model.Selector{}
	picked, sizes := map[*workload]int{}, map[string]int{}
	for _, g := range groups {
		picked[g.workload]++
		sizes[g.workload.owner.namespace]++
	}
	wholesale := func(namespace string) bool {
		return sizes[namespace] > manyGroups && 2*sizes[namespace] > len(x.byNamespace[namespace])
	}
	for _, g := range groups {
		w := g.workload
		if picked[w] < len(w.groups) {
			for _, key := range g.keys {
				units = append(units, model.Names(w.name+"/"+key)...)
			}
		} else if g == w.groups[0] && !wholesale(w.owner.namespace) {
			units = append(units, model.Names(w.name)...)
		}
	}
	for _, namespace := range slices.Sorted(maps.Keys(sizes)) {
		if !wholesale(namespace) {
			continue
		}
		terms := []model.Term{{Kind: model.Equal, Key: namespaceLabel, Value: namespace}}
		for _, g := range x.byNamespace[namespace] {
			if w := g.workload; g == w.groups[0] && picked[w] < len(w.groups) {
				terms = append(terms, model.Term{Kind: model.NotEqual, Key: "application", Value: w.name})
			}
		}
		units = append(units, terms)
	}
	return units
}

// livePods are a group's pods that run, and need not leave or be replaced.
func (c *cluster) livePods(g *group) (live []*pod) {
	w := g.workload
	for _, p := range w.running {
		if !w.renewed && c.isLive(p.host) && w.pod(p.key).group == g {
			live = append(live, p)
		}
	}
	return live
}

// mayArrive reports whether a plan must place some pod of a group.
func (c *cluster) mayArrive(g *group) bool {
	w := g.workload
	if w.kind == "DaemonSet" && w.manifest != nil {
		return len(w.running) == 0 || w.renewed
	}
	count := w.count
	if g.keys != nil {
		count = len(g.keys)
	}
	return !w.isBoundToNodes() && len(c.livePods(g)) < count
}
