package report

import (
	"bufio"
	"maps"
	"slices"

	"github.com/berth-planner/berth/internal/format/planfile"
	"github.com/berth-planner/berth/model"
)

type costJSON struct {
	Moves   *int64 `json:"moves,omitempty"`
	Penalty int64  `json:"penalty"`
	Hosts   int64  `json:"hosts"`
}

type unitJSON struct {
	Host    string `json:"host,omitempty"`
	Zone    string `json:"zone,omitempty"`
	Machine string `json:"machine,omitempty"`
	Slot    *int   `json:"slot,omitempty"`
}

type applicationJSON struct {
	Global bool              `json:"global,omitempty"`
	Hosts  map[string]string `json:"hosts"`
	Next   *int              `json:"next,omitempty"`
}

type changeJSON struct {
	Action string `json:"action"`
	Unit   string `json:"unit"`
	From   string `json:"from,omitempty"`
	To     string `json:"to,omitempty"`
	Reason string `json:"reason,omitempty"`
}

type violationJSON struct {
	ID    string   `json:"id"`
	At    string   `json:"at,omitempty"`
	Text  string   `json:"text"`
	Count int      `json:"count"`
	Soft  bool     `json:"soft"`
	Units []string `json:"units,omitempty"`
}

type culpritJSON struct {
	ID     string `json:"id"`
	At     string `json:"at,omitempty"`
	Text   string `json:"text"`
	Rule   string `json:"rule,omitempty"`
	Detail string `json:"detail,omitempty"`
}

type remedyJSON struct {
	Text string `json:"text"`
	At   string `json:"at,omitempty"`
}

type lossJSON struct {
	Lost     string        `json:"lost"`
	Units    []string      `json:"units,omitempty"`
	Outage   []string      `json:"outage,omitempty"`
	NoQuorum []string      `json:"no_quorum,omitempty"`
	Restart  model.Status  `json:"restart"`
	Moves    *int          `json:"moves,omitempty"`
	Conflict []culpritJSON `json:"conflict,omitempty"`
	Minimal  *bool         `json:"minimal,omitempty"`
	Remedies []remedyJSON  `json:"remedies,omitempty"`
}

type diagnosticJSON struct {
	Severity model.Severity `json:"severity"`
	Code     string         `json:"code"`
	At       string         `json:"at,omitempty"`
	Text     string         `json:"text"`
}

func writeJSON(out *bufio.Writer, problem *model.Problem, outcome *model.Outcome, job string) {
	w := newJSONWriter(out, job != "")
	w.nest("{}", func() {
		if job != "" {
			w.field("job", job)
		}
		w.field("version", planfile.Version)
		w.field("status", outcome.Status)
		w.costs(problem, outcome)
		if outcome.Plan != nil {
			w.units(problem, outcome.Plan)
			w.applications(problem, outcome.Plan)
		}
		w.list("changes", len(outcome.Changes), func(i int) any { return changeJSON(outcome.Changes[i]) })
		w.list("violations", len(outcome.Violations), func(i int) any {
			v := &outcome.Violations[i]
			return violationJSON{v.ID, v.At.String(), v.Text, v.Count, v.Soft, v.Units}
		})
		if outcome.Conflict != nil {
			w.conflict(outcome.Conflict)
		}
		w.list("losses", len(outcome.Losses), func(i int) any { return lossOf(&outcome.Losses[i]) })
		w.list("diagnostics", len(outcome.Diagnostics), func(i int) any {
			d := &outcome.Diagnostics[i]
			return diagnosticJSON{d.Severity, d.Code, d.At.String(), d.Text}
		})
	})
	w.write("\n")
}

func (w *jsonWriter) costs(problem *model.Problem, outcome *model.Outcome) {
	if cost := outcome.Cost; cost != nil {
		value := costJSON{Penalty: cost.Penalty, Hosts: cost.Hosts}
		if problem.Previous != nil {
			value.Moves = &cost.Moves
		}
		w.field("cost", value)
	}
	if len(outcome.Bound) > 0 {
		w.field("bound", outcome.Bound)
	}
}

func (w *jsonWriter) units(problem *model.Problem, plan *model.Plan) {
	zones := zonesOf(problem)
	w.key("units")
	w.nest("{}", func() {
		var value unitJSON
		for i := range plan.Units {
			unit := &plan.Units[i]
			value = unitJSON{Host: unit.Host, Zone: zones[unit.Host], Machine: unit.Machine}
			if unit.Slot != model.NoSlot {
				value.Slot = &unit.Slot
			}
			w.field(unit.Name(), &value)
		}
	})
}

// applications also lists those that only the plan remembers, so that their keys
// are not used again should they come back.
func (w *jsonWriter) applications(problem *model.Problem, plan *model.Plan) {
	values := make(map[string]*applicationJSON, len(problem.Applications))
	var names []string
	valueOf := func(name string) *applicationJSON {
		if values[name] == nil {
			values[name] = &applicationJSON{Hosts: map[string]string{}}
			names = append(names, name)
		}
		return values[name]
	}
	for i := range problem.Applications {
		valueOf(problem.Applications[i].Name).Global = problem.Applications[i].Global
	}
	for i := range plan.Units {
		if unit := &plan.Units[i]; unit.Host != "" {
			valueOf(unit.Application).Hosts[unit.Key] = unit.Host
		}
	}
	for _, name := range slices.Sorted(maps.Keys(plan.Next)) {
		if value := valueOf(name); !value.Global {
			value.Next = new(plan.Next[name])
		}
	}
	w.key("applications")
	w.nest("{}", func() {
		for _, name := range names {
			w.field(name, values[name])
		}
	})
}

func (w *jsonWriter) conflict(conflict *model.Conflict) {
	culprits, remedies := culpritsOf(conflict), remediesOf(conflict)
	w.list("conflict", len(culprits), func(i int) any { return culprits[i] })
	w.field("minimal", conflict.Minimal)
	if conflict.Summary != "" {
		w.field("summary", conflict.Summary)
	}
	w.list("remedies", len(remedies), func(i int) any { return remedies[i] })
}

func culpritsOf(conflict *model.Conflict) []culpritJSON {
	culprits := make([]culpritJSON, len(conflict.Members))
	for i, member := range conflict.Members {
		culprits[i] = culpritJSON{member.ID, member.At.String(), culpritText(conflict, i), member.Text, member.Detail}
	}
	return culprits
}

func remediesOf(conflict *model.Conflict) []remedyJSON {
	remedies := make([]remedyJSON, len(conflict.Remedies))
	for i, remedy := range conflict.Remedies {
		remedies[i] = remedyJSON{remedy.Text, remedy.At.String()}
	}
	return remedies
}

func lossOf(loss *model.Loss) lossJSON {
	value := lossJSON{Lost: loss.Lost, Units: loss.Units, Outage: loss.Outage, NoQuorum: loss.NoQuorum, Restart: loss.Restart}
	if restarts(loss) {
		value.Moves = &loss.Moves
	}
	if conflict := loss.Conflict; conflict != nil {
		value.Conflict, value.Minimal, value.Remedies = culpritsOf(conflict), &conflict.Minimal, remediesOf(conflict)
	}
	return value
}

func restarts(loss *model.Loss) bool {
	return loss.Restart == model.Optimal || loss.Restart == model.Feasible
}
