package report

import (
	"cmp"
	"strings"

	"github.com/berth-planner/berth/internal/phrase"
	"github.com/berth-planner/berth/model"
)

// finding is one remark on one line of a file, for a code review.
type finding struct {
	severity model.Severity
	code     string
	at       model.Position
	text     string
	related  []model.Culprit
}

// findings lists the answer first, then the diagnostics.
func findings(problem *model.Problem, outcome *model.Outcome) []finding {
	var list []finding
	if outcome.Status == model.Partial {
		list = partialFindings(outcome)
	} else if outcome.Conflict != nil && outcome.Fit == nil { // what stops one more unit is no fault
		list = conflictFindings("No plan exists", outcome.Conflict)
	}
	if outcome.Status == model.Unknown {
		list = append(list, finding{severity: model.Error, code: "unknown", text: unknownText})
	}
	for _, violation := range outcome.Violations {
		item := finding{severity: model.Error, code: "broken-rule", at: violation.At, text: violation.Text}
		if violation.Soft {
			item.severity, item.code = model.Warning, "broken-preference"
		}
		list = append(list, item)
	}
	for i := range outcome.Losses {
		list = append(list, lossFindings(&outcome.Losses[i], problem.MayDegrade)...)
	}
	for _, host := range cmp.Or(outcome.Waves, &model.Waves{}).Blocked {
		list = append(list, finding{severity: model.Error, code: "blocked", at: host.At, text: Printable(host.Host + " cannot be restarted: " + sentence(host.Text))})
	}
	// A review shows only what has a file, so the deployment's stands in.
	for i := range list {
		if list[i].at.File == "" && len(problem.Applications) > 0 {
			list[i].at = model.Position{File: problem.Applications[0].At.File, Line: 1}
		}
	}
	for _, item := range outcome.Diagnostics {
		list = append(list, finding{severity: item.Severity, code: item.Code, at: item.At, text: item.Text})
	}
	return list
}

// conflictFindings gives each member a finding that can be read alone.
func conflictFindings(headline string, conflict *model.Conflict) []finding {
	const mostRelated = 10
	if len(conflict.Members) == 0 {
		return []finding{{severity: model.Error, code: "conflict", text: sentence(headline) + " " + conflict.Summary}}
	}
	list := make([]finding, len(conflict.Members))
	for i, member := range conflict.Members {
		item := finding{severity: model.Error, code: "conflict", at: member.At}
		lines := []string{headline + ": " + sentence(strings.TrimSuffix(Printable(member.Text+"; "+member.Detail), "; "))}
		for j, other := range conflict.Members[:min(len(conflict.Members), mostRelated)] {
			if j != i {
				item.related = append(item.related, other)
				lines = append(lines, Printable("It clashes with "+place(other.At, other.ID)+": "+sentence(other.Text)))
			}
		}
		if conflict.Summary != "" {
			lines = append(lines, Printable(sentence(conflict.Summary)))
		}
		for _, remedy := range conflict.Remedies {
			lines = append(lines, Printable("Remedy: "+sentence(remedy.Text)))
		}
		item.text = strings.Join(lines, "\n")
		list[i] = item
	}
	return list
}

func lossFindings(loss *model.Loss, mayDegrade bool) []finding {
	var list []finding
	losing := "Losing " + Printable(domainName(loss.Lost))
	add := func(code, text string) {
		list = append(list, finding{severity: model.Error, code: code, text: losing + " " + sentence(text)})
	}
	if len(loss.Outage) > 0 {
		add("outage", "leaves no unit of "+phrase.List(loss.Outage, mostNames))
	}
	if len(loss.NoQuorum) > 0 {
		add("no-quorum", "leaves too few units of "+phrase.List(loss.NoQuorum, mostNames))
	}
	switch {
	case mayDegrade:
	case loss.Conflict != nil:
		list = append(list, conflictFindings(losing+" leaves no plan", loss.Conflict)...)
	case loss.Restart == model.Infeasible:
		add("conflict", "leaves no plan")
	case loss.Restart == model.Broken:
		add("conflict", "leaves a plan, but no safe order of steps was found")
	case !restarts(loss):
		add("unknown", "leaves no plan that was found in the time given")
	}
	return list
}

const unknownText = "No plan was found in the time given, and no proof that none exists."

// place is file:line, or else the id of what has no line.
func place(at model.Position, id string) string {
	if at.Column = 0; at.File == "" {
		return id
	}
	return at.String()
}

func domainName(name string) string {
	if name == "" {
		return "(unnamed)"
	}
	return name
}
