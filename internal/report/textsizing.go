package report

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/berth-planner/berth/internal/limit"
	"github.com/berth-planner/berth/internal/phrase"
	"github.com/berth-planner/berth/model"
)

// surviving completes a sentence with what --survive asked for.
func (t *text) surviving() string {
	if t.problem.Survive == "" {
		return ""
	}
	return " and survive the loss of any one " + t.problem.Survive
}

// fit says how many units fit, and what stops one more.
func (t *text) fit() {
	fit := t.Fit
	headline := fmt.Sprintf("%s can have %s%s", fit.Application, phrase.Count(fit.Units, "unit"), t.surviving())
	now, source := fit.Asked, "the files ask for"
	if t.problem.Previous != nil && fit.Running > 0 {
		now, source = fit.Running, "it has now"
	}
	switch {
	case now == 0:
	case fit.Units > now:
		headline += fmt.Sprintf(", %d more than %s", fit.Units-now, source)
	case fit.Units < now:
		headline += fmt.Sprintf(", %d fewer than %s", now-fit.Units, source)
	default:
		headline += ", just as many as " + source
	}
	if t.problem.Previous != nil && t.Cost.Moves == 0 {
		headline += ", with nothing moved"
	} else if t.problem.Previous != nil {
		headline += ", with " + phrase.Count(int(t.Cost.Moves), "move")
	}
	t.heading(bold, headline+".")
	t.layout(newOccupancy(t.problem, t.Plan))
	if t.Conflict != nil {
		t.conflict(fmt.Sprintf("No plan has %s of %s.", phrase.Count(fit.Bound+1, "unit"), fit.Application), t.Conflict)
	}
	if t.problem.Survive != "" {
		t.heading(faint, "For the hosts that more would need, raise the number in the files and use `berth buy`.")
	}
	switch {
	case t.Status == model.Optimal:
		t.heading(green, fmt.Sprintf("Proven: no more than %d fit.", fit.Units))
	case fit.Beyond == nil && fit.Bound > max(2*fit.Units, limit.Units/10):
		t.heading(yellow, "Not proven the most. A longer --timeout may find more.")
	default:
		t.heading(yellow, fmt.Sprintf("Not proven the most: no more than %d fit, a gap of %s. A longer --timeout may find more.",
			fit.Bound, percent(float64(fit.Bound-fit.Units)/float64(fit.Bound))))
	}
}

// purchase is the bill of materials, by zone where types have zones, and the plan on it.
func (t *text) purchase() {
	purchase := t.Purchase
	if len(purchase.Items) == 0 {
		t.heading(green, "Buy nothing: the hosts that there are can run everything"+t.surviving()+".")
	} else {
		t.bill()
	}
	occupancy := newOccupancy(t.problem, t.Plan)
	if t.problem.Previous != nil {
		t.changes()
	}
	t.heading(bold, "That plan has "+occupancy.summary()+":")
	t.layout(occupancy)
	t.preferences()
	switch {
	case len(purchase.Items) == 0:
	case t.Status == model.Optimal:
		t.heading(green, fmt.Sprintf("Proven cheapest: price %d.", purchase.Price))
	default:
		t.heading(yellow, fmt.Sprintf("Not proven cheapest: price %d (the best is at least %d, a gap of %s). A longer --timeout may improve it.",
			purchase.Price, purchase.Bound, percent(float64(purchase.Price-purchase.Bound)/float64(purchase.Price))))
	}
}

func (t *text) bill() {
	items := slices.Clone(t.Purchase.Items)
	slices.SortStableFunc(items, func(a, b model.Item) int { return strings.Compare(a.Type.Zone, b.Type.Zone) })
	var rows []row
	hosts := 0
	for i, item := range items {
		zone, names, count := item.Type.Zone, item.Hosts[0], len(item.Hosts)
		if i > 0 && zone == items[i-1].Type.Zone {
			zone = ""
		}
		if hosts += count; count > 1 {
			names += phrase.Agree(count > 2, ", ", " to ") + item.Hosts[count-1]
		}
		if count == item.Type.Stock {
			names += " (the whole stock)"
		}
		rows = append(rows, row{word(plain, zone), word(bold, item.Type.Name), figure(plain, strconv.Itoa(count)),
			figure(plain, strconv.FormatInt(item.Type.Cost, 10)), figure(plain, strconv.FormatInt(item.Type.Cost*int64(count), 10)), word(plain, names)})
	}
	t.heading(bold, fmt.Sprintf("Buy %s for %d, to run everything%s:", phrase.Count(hosts, "host"), t.Purchase.Price, t.surviving()))
	t.gap()
	t.table(titled([]string{"zone", "type", "count", "each", "price", "hosts"}, rows), roomForNames)
}
