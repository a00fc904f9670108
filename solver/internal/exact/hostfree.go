package exact

import (
	"context"
	"slices"
	"strings"

	"github.com/berth-planner/berth/internal/ground"
	"github.com/berth-planner/berth/internal/sat"
	"github.com/berth-planner/berth/internal/selection"
	"github.com/berth-planner/berth/model"
)

// HostFree asks whether any hardware at all could keep some rules. gini chooses
// which units must share a host or another domain, and which labels their hosts
// carry. Everything else stays apart, as that can break no rule. Rules against
// sharing become clauses only once a model breaks them.
//
// Capacity and spreads are left out, so only Unsatisfiable is a proof.
type HostFree struct {
	g      *ground.Problem
	solver sat.Solver
	guards []sat.Lit
	nodes  int32 // the units, then the values of labels
	scopes []*partition
	named  map[string]*partition
}

// partition is one way to divide hosts: by themselves, a label, or having a trait.
type partition struct {
	links       []link
	separations []link
	values      map[string]int32
	rules       []*ground.Rule // those against sharing
}

// link puts two nodes in one domain while its literal holds. As a separation, it keeps them apart.
type link struct {
	x, y int32
	lit  sat.Lit
}

// NewHostFree encodes the hard rules of a problem, whose hosts it ignores.
func NewHostFree(g *ground.Problem) *HostFree {
	w := &HostFree{g: g, nodes: g.Units, named: map[string]*partition{}}
	for range g.Constraints {
		w.guards = append(w.guards, w.solver.NewLit())
	}
	w.partition("host")
	for i := range g.Rules {
		rule := &g.Rules[i]
		if !rule.Hard() || !g.Plain(rule) {
			continue
		}
		switch d, guard := w.partition(g.Scopes[rule.Scope].Name), w.guards[rule.Constraint]; rule.Kind {
		case model.OnHosts, model.OffHosts:
			for _, unit := range w.units(rule.A) {
				w.require(unit, g.HostSelectors[rule.Hosts], rule.Kind == model.OnHosts, guard)
			}
		case model.Together:
			units := w.units(rule.A)
			for _, unit := range units[1:] {
				d.links = append(d.links, link{units[0], unit, guard})
			}
		case model.Beside:
			w.pair(rule, d, guard)
		case model.Spread, model.Stay:
		case model.Apart, model.AwayFrom, model.Isolate:
			d.rules = append(d.rules, rule)
		}
	}
	return w
}

func (w *HostFree) partition(name string) *partition {
	if w.named[name] == nil {
		w.named[name] = &partition{values: map[string]int32{}}
		w.scopes = append(w.scopes, w.named[name])
	}
	return w.named[name]
}

func (w *HostFree) units(set int32) (units []int32) {
	for _, i := range w.g.Sets[set] {
		for unit := range w.g.Groups[i].Count {
			units = append(units, w.g.Groups[i].First+unit)
		}
	}
	return units
}

// pair has subjects choose a partner. Excusing some of them only relaxes the
// rule, so a large one binds as many as the budget allows.
func (w *HostFree) pair(rule *ground.Rule, d *partition, guard sat.Lit) {
	const mostPairs = 2048
	subjects, others := w.units(rule.A), w.g.Size(rule.B)
	for _, unit := range subjects[:min(len(subjects), mostPairs/max(1, others))] {
		clause := []sat.Lit{guard.Not()}
		for _, other := range w.units(rule.B) {
			if other != unit {
				clause = append(clause, w.solver.NewLit())
				d.links = append(d.links, link{unit, other, clause[len(clause)-1]})
			}
		}
		w.solver.Add(clause...)
	}
}

// require has a unit's host match a selector, or with inside false, not match it.
func (w *HostFree) require(unit int32, selector model.Selector, inside bool, guard sat.Lit) {
	choose := func(options int) []sat.Lit {
		if options == 1 {
			return []sat.Lit{guard}
		}
		lits := make([]sat.Lit, options)
		for i := range lits {
			lits[i] = w.solver.NewLit()
		}
		w.solver.Add(append(slices.Clone(lits), guard.Not())...)
		return lits
	}
	if inside {
		for i, lit := range choose(len(selector)) {
			for _, term := range selector[i] {
				w.requireTerm(unit, term, true, lit)
			}
		}
		return
	}
	for _, terms := range selector {
		for i, lit := range choose(len(terms)) {
			w.requireTerm(unit, terms[i], false, lit)
		}
	}
}

func (w *HostFree) requireTerm(unit int32, term model.Term, holds bool, lit sat.Lit) {
	if term.Kind == model.NotEqual {
		term.Kind, holds = model.Equal, !holds
	}
	if term.FoldKey {
		term.Key = fold(term.Key)
	}
	if term.FoldValue {
		term.Value = fold(term.Value)
	}
	key, value := term.Key, term.Value
	switch plain := term.Kind == model.Equal && !term.FoldKey && value != ""; {
	case term.Kind == model.Named && !strings.Contains(value, "*"):
		key = "host"
	case !plain || key == "tag" || key == "space":
		// A host may have any number of such traits, so each divides hosts its own way.
		key, value = "\x00"+selection.Fingerprint(model.Selector{{term}}), ""
	case term.FoldValue:
		// Hosts that match alike may still differ in the value's case, and so in domain.
		key = "\x00folded " + key
	}
	d := w.partition(key)
	if _, ok := d.values[value]; !ok {
		d.values[value] = w.nodes
		w.nodes++
	}
	if holds {
		d.links = append(d.links, link{unit, d.values[value], lit})
	} else {
		d.separations = append(d.separations, link{unit, d.values[value], lit})
	}
}

func fold(text string) string { return strings.ToLower(strings.ToUpper(text)) }

// Decide says whether these sorted constraints contradict each other.
func (w *HostFree) Decide(ctx context.Context, constraints []int32, effort int64) Answer {
	start := w.solver.Spent()
	for {
		answer := decide(ctx, &w.solver, func(c int32) sat.Lit { return w.guards[c] }, constraints, start+effort-w.solver.Spent())
		if answer.Spent = w.solver.Spent() - start; answer.Verdict != sat.Satisfiable {
			return answer
		}
		var clauses [][]sat.Lit
		for _, d := range w.scopes {
			clauses = append(clauses, w.lazyClauses(d)...)
		}
		if clauses == nil {
			return answer
		}
		for _, cut := range clauses {
			w.solver.Add(cut...)
		}
	}
}
