package report

import (
	"github.com/berth-planner/berth/model"
)

type explainJSON struct {
	Unit   string `json:"unit"`
	Host   string `json:"host,omitempty"`
	Wanted string `json:"wanted,omitempty"`
}

type alternativeJSON struct {
	Hosts     []string     `json:"hosts"`
	BlockedBy []string     `json:"blocked_by,omitempty"`
	Cost      *costJSON    `json:"cost,omitempty"`
	Reasons   []reasonJSON `json:"reasons,omitempty"`
}

type reasonJSON struct {
	ID   string `json:"id"`
	At   string `json:"at,omitempty"`
	Text string `json:"text"`
}

type fitJSON struct {
	Application string `json:"application"`
	Units       int    `json:"units"`
	Bound       int    `json:"bound"`
}

type itemJSON struct {
	Type  string   `json:"type"`
	Zone  string   `json:"zone,omitempty"`
	Count int      `json:"count"`
	Price int64    `json:"price"`
	Hosts []string `json:"hosts"`
}

// answers writes what explain, fit and buy add to a plan.
func (w *jsonWriter) answers(problem *model.Problem, outcome *model.Outcome) {
	if e := outcome.Explanation; e != nil {
		if w.field("explain", explainJSON{e.Unit, e.Host, e.Wanted}); e.Wanted == "" {
			w.key("alternatives")
			w.items(len(e.Alternatives), func(i int) any { return alternativeOf(problem, &e.Alternatives[i]) })
		}
	}
	if fit := outcome.Fit; fit != nil {
		w.field("fit", fitJSON{fit.Application, fit.Units, fit.Bound})
	}
	if purchase := outcome.Purchase; purchase != nil {
		w.key("purchase")
		w.record(func() {
			for _, item := range purchase.Items {
				w.field(item.Type.Name, len(item.Hosts))
			}
		})
		w.list("order", len(purchase.Items), func(i int) any {
			item := &purchase.Items[i]
			return itemJSON{item.Type.Name, item.Type.Zone, len(item.Hosts), item.Type.Cost * int64(len(item.Hosts)), item.Hosts}
		})
	}
}

func alternativeOf(problem *model.Problem, alternative *model.Alternative) alternativeJSON {
	value := alternativeJSON{Hosts: alternative.Hosts}
	if alternative.Cost != nil {
		value.Cost = costOf(problem, alternative.Cost)
	}
	for _, reason := range alternative.Reasons {
		if value.Reasons = append(value.Reasons, reasonJSON{reason.ID, reason.At.String(), reason.Text}); value.Cost == nil {
			value.BlockedBy = append(value.BlockedBy, reason.ID)
		}
	}
	return value
}
