package solver

import (
	"context"
	"fmt"
	"slices"

	"github.com/berth-planner/berth/internal/phrase"
	"github.com/berth-planner/berth/model"
)

// domain is hosts that fail together.
type domain struct {
	scope, name string
	hosts       []int // in the problem
	// managers counts those that are up without it, and noManagers says that they are too few.
	managers   int
	noManagers bool
}

func (d domain) String() string {
	switch {
	case d.name == "":
		return "the hosts with no " + d.scope
	case d.scope == "host":
		return d.name
	}
	return d.scope + " " + d.name
}

// domainsOf groups the hosts that can hold a unit or are running managers, in the inventory's order.
func domainsOf(problem *model.Problem, scope string) (domains []domain) {
	index, isManager := map[string]int{}, setOf(problem.Managers)
	for h := range problem.Hosts {
		host := &problem.Hosts[h]
		if host.State == model.Down && (!isManager[host.Name] || !host.Runs()) {
			continue
		}
		name := host.Domain(scope)
		if _, ok := index[name]; !ok {
			index[name], domains = len(domains), append(domains, domain{scope: scope, name: name})
		}
		domains[index[name]].hosts = append(domains[index[name]].hosts, h)
	}
	return countManagers(problem, domains)
}

func countManagers(problem *model.Problem, domains []domain) []domain {
	isManager, up := setOf(problem.Managers), 0
	votes := func(h int) bool { return isManager[problem.Hosts[h].Name] && problem.Hosts[h].Runs() }
	for h := range problem.Hosts {
		if votes(h) {
			up++
		}
	}
	for i := range domains {
		d := &domains[i]
		d.managers = up
		for _, h := range d.hosts {
			if votes(h) {
				d.managers--
			}
		}
		d.noManagers = len(problem.Managers) > 0 && 2*d.managers <= len(problem.Managers)
	}
	return domains
}

func (d domain) hostNames(problem *model.Problem) []string {
	names := make([]string, len(d.hosts))
	for i, h := range d.hosts {
		names[i] = problem.Hosts[h].Name
	}
	return names
}

// doubt checks that a drill which passed owes nothing to a guess. A host with no
// rack could be in any, so each rack must also be one that can be lost with all such
// hosts. It gives a refusal, or nil, and those hosts.
func (d *drill) doubt(ctx context.Context, domains []domain) (refusal *model.Outcome, unlabelled []string) {
	const code = "unlabelled-host"
	i := slices.IndexFunc(domains, func(one domain) bool { return one.name == "" })
	if i < 0 || d.running.MayLackLabels {
		return nil, nil
	}
	bare, widened := domains[i], slices.Delete(slices.Clone(domains), i, i+1)
	for i := range widened {
		widened[i].hosts = slices.Concat(widened[i].hosts, bare.hosts)
	}
	worst, verdict := d.gate(ctx, countManagers(&d.running, widened))
	if verdict == model.Survives {
		return nil, nil
	}
	unlabelled = bare.hostNames(&d.running)
	many, refusal := len(unlabelled) > 1, &model.Outcome{Status: model.Invalid}
	finding := model.Diagnostic{Severity: model.Error, Code: code, At: d.running.Hosts[bare.hosts[0]].At}
	result := "the plan would not survive its loss"
	if verdict == model.Unsettled {
		refusal.Status, finding.Severity, result = model.Unknown, model.Warning, "berth did not settle in time whether the plan survives its loss"
	}
	finding.Text = fmt.Sprintf("%[1]s %[2]s no %[3]s, and if %[4]s in %[5]s, %[6]s; give %[7]s a %[3]s, or count all hosts with no %[3]s as one with --allow %[8]s",
		phrase.List(unlabelled, mostNames), phrase.Agree(many, "has", "have"), bare.scope, phrase.Agree(many, "it is", "they are"), worst, result,
		phrase.Agree(many, "it", "each"), code)
	refusal.Diagnostics = []model.Diagnostic{finding}
	return refusal, unlabelled
}

func managersCulprit(problem *model.Problem, lost domain) model.Culprit {
	return model.Culprit{ID: managersID, At: problem.Hosts[lost.hosts[0]].At, Text: "more than half of the managers must be up for anything to restart",
		Detail: fmt.Sprintf("without %s, %d of %s %s up", lost, lost.managers, phrase.Count(len(problem.Managers), "manager"), phrase.Agree(lost.managers != 1, "is", "are"))}
}
