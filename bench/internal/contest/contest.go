// Package contest sets berth and its peers the same problem, each in a process of
// its own, and judges their answers with berth's checker.
package contest

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/berth-planner/berth/internal/ground"
	"github.com/berth-planner/berth/internal/verify"
	"github.com/berth-planner/berth/model"
)

// The contenders.
const (
	Berth    = "berth"
	Baseline = "baseline"
	Gini     = "gini"
	CPSAT    = "cp-sat"
	// Without, before the name of a subsolver, is berth with that one switched off.
	Without = "without "
	// Scheduler is kube-scheduler, which takes only Kubernetes' files, and so runs only when asked for.
	Scheduler = "kube-scheduler"
)

// Contenders lists them in the order in which they are shown.
var Contenders = []string{Berth, Baseline, Gini, CPSAT}

// Statuses that berth itself never gives.
const (
	Wrong   model.Status = "wrong"   // the checker or the known answer contradicts it
	Failed  model.Status = "failed"  // the process ended with no answer
	Skipped model.Status = "skipped" // not run
)

// Point is the cost of the best plan at some moment.
type Point struct {
	Seconds float64
	Cost    int64
}

// Result is how one contender did on one problem.
type Result struct {
	Problem   *Problem
	Contender string
	Status    model.Status
	// Cost is the checker's; nil without a plan that it accepts.
	Cost    *int64
	Seconds float64
	// PeakBytes is the most resident memory; 0 where the system does not tell.
	PeakBytes int64
	// Trace has each better plan, by the contender's own account.
	Trace []Point
	Note  string
}

// Answered reports whether the contender gave a plan or a proof.
func (r *Result) Answered() bool { return r.Cost != nil || r.Status == model.Infeasible }

// Rules are the terms that all contenders get.
type Rules struct {
	Timeout time.Duration
	// Python is an interpreter that has OR-Tools; empty skips CP-SAT.
	Python string
	// Kubernetes is the folder with a control plane's programs; empty skips kube-scheduler.
	Kubernetes string
}

// Run has one contender solve a problem. The program must call [Serve] at its start.
func (rules Rules) Run(ctx context.Context, p *Problem, contender string) Result {
	result := Result{Problem: p, Contender: contender}
	if contender == CPSAT && rules.Python == "" {
		result.Status, result.Note = Skipped, "no Python with OR-Tools was named"
		return result
	}
	if contender == Scheduler {
		if rules.Kubernetes == "" {
			result.Status, result.Note = Skipped, "no folder with Kubernetes' programs was named"
		} else if err := rules.schedule(ctx, &result); err != nil {
			result.Status, result.Note = Failed, err.Error()
		}
		return result
	}
	if answer, err := rules.watch(ctx, &result); errors.Is(err, errors.ErrUnsupported) {
		result.Status, result.Note = Skipped, "its model lacks a rule form of this problem"
	} else if err != nil {
		result.Status, result.Note = Failed, err.Error()
	} else if fault := p.judge(&result, answer); fault != "" {
		result.Status, result.Cost, result.Trace, result.Note = Wrong, nil, nil, fault
	}
	return result
}

// judge fills in the cost, and says what is wrong with an answer.
func (p *Problem) judge(result *Result, answer answer) (fault string) {
	if result.Status == model.Infeasible {
		if slices.Sort(answer.Conflict); p.hasPlan {
			return "a plan exists"
		} else if p.guilty != nil && answer.Conflict != nil && !slices.Equal(answer.Conflict, p.guilty) {
			return "it blames " + strings.Join(answer.Conflict, ", ")
		}
	}
	if result.Status != model.Optimal && result.Status != model.Feasible {
		return ""
	}
	plan := answer.Plan
	if plan == nil {
		g, roster := ground.Build(p.model)
		if len(answer.Assignment) != int(g.Units) {
			return fmt.Sprintf("it places %d of %d units", len(answer.Assignment), g.Units)
		}
		plan = roster.Plan(g.Layout(roster, answer.Assignment))
	}
	costs, violations := verify.Plan(p.model, plan)
	cost := costs.Of(p.Objective)
	result.Cost = &cost
	switch {
	case len(violations) > 0 && !violations[0].Soft:
		return "its plan breaks " + violations[0].ID
	case p.optimum != nil && (cost < *p.optimum || cost > *p.optimum && result.Status == model.Optimal):
		return fmt.Sprintf("it says %s at %d, but the optimum is %d", result.Status, cost, *p.optimum)
	}
	if n := len(result.Trace); n == 0 || result.Trace[n-1].Cost != cost {
		result.Trace = append(result.Trace, Point{result.Seconds, cost})
	}
	return ""
}
