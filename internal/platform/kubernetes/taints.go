package kubernetes

import (
	"fmt"
	"slices"
	"strings"

	"github.com/berth-planner/berth/internal/phrase"
	"github.com/berth-planner/berth/model"
)

const (
	noSchedule       = "NoSchedule"
	preferNoSchedule = "PreferNoSchedule"
	noExecute        = "NoExecute"

	cordonKey      = "node.kubernetes.io/unschedulable"
	notReadyKey    = "node.kubernetes.io/not-ready"
	unreachableKey = "node.kubernetes.io/unreachable"
	diskKey        = "node.kubernetes.io/disk-pressure"
	memoryKey      = "node.kubernetes.io/memory-pressure"
	pidKey         = "node.kubernetes.io/pid-pressure"
	networkKey     = "node.kubernetes.io/network-unavailable"
)

// conditionTaints gives the key of the taint that follows from a condition's type and status.
var conditionTaints = map[[2]string]string{
	{"Ready", "false"}: notReadyKey, {"Ready", "unknown"}: unreachableKey, {"DiskPressure", "true"}: diskKey,
	{"MemoryPressure", "true"}: memoryKey, {"PIDPressure", "true"}: pidKey, {"NetworkUnavailable", "true"}: networkKey,
}

type taint struct{ key, value, effect string }

func (t taint) String() string {
	if t.value == "" {
		return t.key + ":" + t.effect
	}
	return t.key + "=" + t.value + ":" + t.effect
}

func parseTaint(tag string) (t taint, ok bool) {
	pair, effect, _ := strings.Cut(tag, ":")
	t.key, t.value, _ = strings.Cut(pair, "=")
	t.effect = effect
	return t, t.key != "" && (effect == noSchedule || effect == preferNoSchedule || effect == noExecute)
}

func (t taint) meansDead() bool { return t.key == notReadyKey || t.key == unreachableKey }

func (t taint) term(kind model.TermKind) model.Term {
	return model.Term{Kind: kind, Key: "tag", Value: t.String()}
}

type toleration struct {
	taint
	anyValue bool
	// expires says that the pod is evicted after tolerationSeconds.
	expires bool
}

func readTolerations(list tree) (tolerations []toleration) {
	for _, item := range list.Items() {
		tolerations = append(tolerations, toleration{taint{item.Get("key").Text(), item.Get("value").Text(), item.Get("effect").Text()},
			item.Get("operator").Text() == "Exists", !item.Get("tolerationSeconds").IsNull()})
	}
	return tolerations
}

// daemonTolerations are those that the DaemonSet controller adds.
func daemonTolerations(hostNetwork bool) (tolerations []toleration) {
	taints := []taint{{key: notReadyKey, effect: noExecute}, {key: unreachableKey, effect: noExecute}, {key: cordonKey, effect: noSchedule},
		{key: diskKey, effect: noSchedule}, {key: memoryKey, effect: noSchedule}, {key: pidKey, effect: noSchedule}}
	if hostNetwork {
		taints = append(taints, taint{key: networkKey, effect: noSchedule})
	}
	for _, t := range taints {
		tolerations = append(tolerations, toleration{taint: t, anyValue: true})
	}
	return tolerations
}

// tolerates says whether a pod may go to a node with a taint, and whether it may stay there for good.
func (p *placement) tolerates(t taint) (atAll, forGood bool) {
	for _, o := range p.tolerations {
		if (o.effect == "" || o.effect == t.effect) && (o.key == "" || o.key == t.key) && (o.anyValue || o.value == t.value) {
			atAll, forGood = true, forGood || !o.expires
		}
	}
	return atAll, forGood
}

// barredBy reports whether a taint keeps a pod off. Every pod tolerates a dead node for a
// while, which is no place to plan for.
func (p *placement) barredBy(t taint) bool {
	atAll, forGood := p.tolerates(t)
	if t.effect == preferNoSchedule || t.effect == noSchedule && p.nodeName != "" {
		return false
	}
	return !atAll || !forGood && t.meansDead()
}

// lowerTaints gives each workload that is being placed a rule of its own for each taint, so
// that a conflict points at its manifest. The rest share one rule for each taint.
func (c *cluster) lowerTaints() {
	const mostOwnRules = 20_000
	separate := len(c.groups)*len(c.taints) <= mostOwnRules
	for _, t := range c.taints {
		if !slices.ContainsFunc(c.tainted[t], c.isLive) {
			continue
		}
		var barred, reluctant []*group
		for _, g := range c.groups {
			_, forGood := g.tolerates(t)
			switch w := g.workload; {
			case w.isBoundToNodes() && w.manifest == nil:
			case g.barredBy(t) && separate && (w.manifest != nil || w.waits()):
				c.barFrom(t, "taint:"+w.name+":"+t.String(), w.name, g.spec.At(), g)
			case g.barredBy(t):
				barred = append(barred, g)
			case !forGood && g.nodeName == "" && c.heedsPreferences(w):
				reluctant = append(reluctant, g)
			}
		}
		at := c.hosts[c.hostIndex[c.tainted[t][0]]].At
		if len(barred) > 0 {
			c.barFrom(t, "taint:"+t.String(), "", at, barred...)
		}
		if len(reluctant) > 0 {
			c.add(model.Rule{ID: "prefer-untainted:" + t.String(), Kind: model.OffHosts, Units: c.units(reluctant...), Weight: strongestPreference,
				Hosts: model.Selector{{t.term(model.Equal)}}, At: at, Text: fmt.Sprintf("pods should keep off nodes with the taint %s", t)})
		}
	}
}

// barFrom keeps some pods off the nodes with a taint. Those of several workloads have no owner.
func (c *cluster) barFrom(t taint, id, owner string, at model.Position, groups ...*group) {
	where := phrase.List(c.tainted[t], mostNames)
	rule := model.Rule{ID: id, Kind: model.OffHosts, Units: c.units(groups...), Hosts: model.Selector{{t.term(model.Equal)}}, At: at,
		Text:   fmt.Sprintf("%s has no toleration for the taint %s", owner, t),
		Remedy: fmt.Sprintf("give %s a toleration for %s, to use %s", owner, t, where),
		// Without the taint a spread that honours it would have other domains, which dropping this rule does not try.
		NoRemedy: t.meansDead() || slices.ContainsFunc(groups, func(g *group) bool {
			return slices.ContainsFunc(g.spreads, func(s spread) bool { return s.hard && s.honorTaints })
		})}
	if owner == "" {
		rule.Text = fmt.Sprintf("the taint %s keeps off pods with no toleration for it", t)
		rule.Remedy = fmt.Sprintf("remove the taint %s from %s", t, where)
	}
	if t.key == cordonKey {
		rule.Text, rule.Remedy = "a cordoned node takes no new pod", "uncordon "+where
		if owner != "" {
			rule.Text += " of " + owner
		}
	}
	rule.OnArrival = t.effect != noExecute
	c.rules = append(c.rules, rule)
}
