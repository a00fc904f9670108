package kubernetes

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/berth-planner/berth/internal/phrase"
	"github.com/berth-planner/berth/model"
)

// budget is a PodDisruptionBudget.
type budget struct {
	*object
	selector selector
	// limit is its minAvailable or maxUnavailable.
	limit tree
}

func (c *cluster) readBudgets() (budgets []budget) {
	for _, o := range c.byKind["PodDisruptionBudget"] {
		spec := o.Get("spec")
		b := budget{o, readSelector(spec.Get("selector")), spec.Get("minAvailable")}
		if !checkSpec(o, budgetShape, c.diags) {
			continue
		}
		if o.apiVersion == "policy/v1beta1" {
			c.diags.Warnf(o.Get("apiVersion").At(), "outdated-api", "Kubernetes has not served policy/v1beta1 since 1.25; berth keeps to this budget, but write policy/v1")
			if len(b.selector) == 0 {
				b.selector = nothing
			}
		}
		if most := spec.Get("maxUnavailable"); b.limit.IsNull() {
			b.limit = most
		} else if !most.IsNull() {
			c.diags.Errorf(most.At(), "bad-value", "a budget takes minAvailable or maxUnavailable, not both")
		}
		if amount, isPercent := share(b.limit); isPercent && amount > 100 {
			c.diags.Errorf(b.limit.At(), "bad-value", "%s cannot be above 100%%", b.limit.Name())
		} else if !b.limit.IsNull() {
			c.noteKeys(b.selector)
			budgets = append(budgets, b)
		}
	}
	return budgets
}

// share reads a number or a percentage.
func share(t tree) (amount int, isPercent bool) {
	text, isPercent := strings.CutSuffix(t.Text(), "%")
	amount, _ = strconv.Atoi(text)
	return intOr(t, amount), isPercent
}

func (c *cluster) lowerBudgets(budgets []budget) (all []model.Availability) {
	covered := map[*group]*budget{}
	for i := range budgets {
		b := &budgets[i]
		// A drain evicts no pod that belongs to its node.
		pods := c.subset(c.matching(b.selector, b.namespace), func(g *group) bool { return !g.workload.isBoundToNodes() })
		if len(pods.groups) == 0 {
			continue
		}
		rule := model.Availability{ID: "budget:" + b.qualified(), Units: c.unitsOf(pods), At: b.limit.At(),
			Text: fmt.Sprintf("the PodDisruptionBudget %s has %s: %s", b.qualified(), b.limit.Name(), b.limit.Text())}
		amount, isPercent := share(b.limit)
		rule.Amount = amount
		switch isMinimum := b.limit.Name() == "minAvailable"; {
		case isMinimum && isPercent:
			rule.Kind = model.MinUpPercent
		case isMinimum:
			rule.Kind = model.MinUp
		case isPercent:
			rule.Kind = model.MaxDownPercent
		default:
			rule.Kind = model.MaxDown
		}
		all = append(all, c.lessUnready(rule, pods))
		for _, g := range pods.groups {
			if first := covered[g]; first != nil && len(g.workload.running) > 0 {
				c.rules = append(c.rules, model.Rule{ID: ruleID("budgets", g.workload, 0), Kind: model.Stay, Units: c.units(g), At: b.at(),
					Text:   fmt.Sprintf("both %s and %s cover %s, and the API evicts no pod with two budgets", first.name, b.name, g.workload.name),
					Remedy: "leave " + g.workload.name + " one PodDisruptionBudget"})
			}
			covered[g] = b
		}
	}
	return all
}

// lessUnready leaves out of a budget the pods that run and are not ready, which use it up.
func (c *cluster) lessUnready(rule model.Availability, pods *podSet) model.Availability {
	var ready model.Selector
	var unready []string
	total := 0
	for _, g := range pods.groups {
		w := g.workload
		if len(w.running) != w.count {
			return rule // the plan changes which pods there are
		}
		for _, p := range w.running {
			if w.pod(p.key).group != g {
				continue
			}
			if total++; c.isLive(p.host) && isUnready(p.object) {
				unready = append(unready, p.object.name)
			} else {
				ready = append(ready, model.Names(w.name+"/"+p.key)...)
			}
		}
	}
	if len(unready) == 0 || len(ready) == 0 {
		return rule
	}
	amount := rule.Amount
	if rule.Kind == model.MinUpPercent || rule.Kind == model.MaxDownPercent {
		amount = (amount*total + 99) / 100
	}
	if rule.Kind == model.MaxDown || rule.Kind == model.MaxDownPercent {
		amount = max(0, total-amount)
	}
	rule.Units, rule.Kind, rule.Amount = ready, model.MinUp, amount
	rule.Text += fmt.Sprintf(", and %s %s not ready", phrase.List(unready, mostNames), phrase.Agree(len(unready) > 1, "is", "are"))
	return rule
}

func isUnready(pod *object) bool {
	return slices.ContainsFunc(pod.Get("status", "conditions").Items(), func(condition tree) bool {
		return condition.Get("type").Text() == "Ready" && !isTrue(condition.Get("status"))
	})
}
