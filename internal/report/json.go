package report

import (
	"bufio"
	"maps"

	"github.com/berth-planner/berth/internal/native/planfile"
	"github.com/berth-planner/berth/model"
)

type costJSON struct {
	Moves   *int64 `json:"moves,omitempty"`
	Penalty int64  `json:"penalty"`
	Hosts   int64  `json:"hosts"`
	Price   *int64 `json:"price,omitempty"`
}

type changeJSON struct {
	Action string `json:"action"`
	Unit   string `json:"unit"`
	From   string `json:"from,omitempty"`
	To     string `json:"to,omitempty"`
	Reason string `json:"reason,omitempty"`

	Alias      string `json:"alias,omitempty"`
	LeftBehind string `json:"left_behind,omitempty"`
	Interrupts bool   `json:"interrupts,omitempty"`
	Detour     bool   `json:"detour,omitempty"`
	Below      string `json:"below_minimum,omitempty"`
}

type blockedJSON struct {
	Host string `json:"host"`
	ID   string `json:"id"`
	At   string `json:"at,omitempty"`
	Text string `json:"text"`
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

type conflictJSON struct {
	Conflict []culpritJSON `json:"conflict"`
	Minimal  bool          `json:"minimal"`
	Summary  string        `json:"summary,omitempty"`
}

type shortfallJSON struct {
	ID     string `json:"id"`
	At     string `json:"at,omitempty"`
	Text   string `json:"text"`
	Placed int    `json:"placed"`
	Least  int    `json:"min"`
}

type remedyJSON struct {
	Text string `json:"text"`
	At   string `json:"at,omitempty"`
}

type lossJSON struct {
	Lost       string        `json:"lost"`
	Units      []string      `json:"units,omitempty"`
	Outage     []string      `json:"outage,omitempty"`
	NoQuorum   []string      `json:"no_quorum,omitempty"`
	NoManagers bool          `json:"no_managers,omitempty"`
	Verdict    model.Verdict `json:"verdict,omitempty"`
	Restart    model.Status  `json:"restart"`
	Pending    []string      `json:"pending,omitempty"`
	LeftBehind []string      `json:"left_behind,omitempty"`
	Moves      *int          `json:"moves,omitempty"`
	Conflict   []culpritJSON `json:"conflict,omitempty"`
	Minimal    *bool         `json:"minimal,omitempty"`
	Remedies   []remedyJSON  `json:"remedies,omitempty"`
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
		w.answers(problem, outcome)
		if outcome.Plan != nil {
			w.units(problem, outcome.Plan)
			w.list("pending", len(outcome.Plan.Pending), func(i int) any { return outcome.Plan.Pending[i].Name() })
			w.applications(problem, outcome.Plan)
		}
		w.list("changes", len(outcome.Changes), func(i int) any { return changeJSON(outcome.Changes[i]) })
		if outcome.Plan != nil && outcome.Plan.Steps != nil {
			w.steps(outcome.Plan.Steps)
		}
		if outcome.Waves != nil {
			w.waves(outcome.Waves)
		}
		w.list("violations", len(outcome.Violations), func(i int) any {
			v := &outcome.Violations[i]
			return violationJSON{v.ID, v.At.String(), v.Text, v.Count, v.Soft, v.Units}
		})
		if outcome.Conflict != nil {
			w.conflict(outcome.Conflict)
		}
		if outcome.Waiting != nil {
			w.waiting(outcome.Waiting)
		}
		w.list("losses", len(outcome.Losses), func(i int) any { return lossOf(&outcome.Losses[i]) })
		w.list("diagnostics", len(outcome.Diagnostics), func(i int) any {
			d := &outcome.Diagnostics[i]
			return diagnosticJSON{d.Severity, d.Code, d.At.String(), d.Text}
		})
	})
	w.write("\n")
}

func costOf(problem *model.Problem, cost *model.Cost) *costJSON {
	value := &costJSON{Penalty: cost.Penalty, Hosts: cost.Hosts}
	if problem.Previous != nil {
		value.Moves = &cost.Moves
	}
	return value
}

func (w *jsonWriter) costs(problem *model.Problem, outcome *model.Outcome) {
	if outcome.Cost != nil {
		value := costOf(problem, outcome.Cost)
		if outcome.Purchase != nil {
			value.Price = &outcome.Purchase.Price
		}
		w.field("cost", value)
	}
	bound := map[model.Objective]int64{}
	maps.Copy(bound, outcome.Bound)
	switch {
	case outcome.Purchase != nil:
		bound["price"] = outcome.Purchase.Bound
	case outcome.Waiting != nil:
		bound["pending"] = int64(outcome.Waiting.Bound)
	case outcome.Waves != nil:
		bound = map[model.Objective]int64{"waves": int64(outcome.Waves.Bound)}
	}
	if len(bound) > 0 {
		w.field("bound", bound)
	}
}

func (w *jsonWriter) steps(steps [][]model.Change) {
	w.key("steps")
	w.nest("[]", func() {
		for _, step := range steps {
			w.next()
			w.items(len(step), func(i int) any { return changeJSON(step[i]) })
		}
	})
}

func (w *jsonWriter) waves(waves *model.Waves) {
	w.key("waves")
	w.items(len(waves.Groups), func(i int) any { return waves.Groups[i] })
	w.list("blocked", len(waves.Blocked), func(i int) any {
		blocked := &waves.Blocked[i]
		return blockedJSON{blocked.Host, blocked.ID, blocked.At.String(), blocked.Text}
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

func (w *jsonWriter) waiting(waiting *model.Waiting) {
	w.list("other_conflicts", len(waiting.Others), func(i int) any {
		other := &waiting.Others[i]
		return conflictJSON{culpritsOf(other), other.Minimal, other.Summary}
	})
	w.list("shortfalls", len(waiting.Below), func(i int) any {
		short := &waiting.Below[i]
		return shortfallJSON{short.ID, short.At.String(), shortfallText(*short), short.Placed, short.Least}
	})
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
	value := lossJSON{Lost: loss.Lost, Units: loss.Units, Outage: loss.Outage, NoQuorum: loss.NoQuorum, NoManagers: loss.NoManagers,
		Verdict: loss.Verdict, Restart: loss.Restart, Pending: loss.Pending, LeftBehind: loss.LeftBehind}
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
