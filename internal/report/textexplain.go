package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/berth-planner/berth/internal/phrase"
	"github.com/berth-planner/berth/model"
)

// An explanation takes a few lines at any size.
const (
	mostReasons = 8
	mostCosts   = 4
	fewNames    = 4
)

// tally is the hosts that one rule speaks against.
type tally struct {
	model.Culprit
	hosts []string
}

// talliesOf turns groups of hosts with their rules into rules with their hosts, the most telling first.
func talliesOf(groups []model.Alternative) (tallies []*tally) {
	byID := map[string]*tally{}
	for _, group := range groups {
		for _, reason := range group.Reasons {
			// Each unusable host has an id of its own.
			if host, isState := strings.CutPrefix(reason.ID, "state:"); isState && len(group.Hosts) == 1 && host == group.Hosts[0] {
				state := strings.TrimPrefix(reason.Text, host)
				reason = model.Culprit{ID: "state" + state, Text: "the host" + state}
			}
			if byID[reason.ID] == nil {
				byID[reason.ID] = &tally{Culprit: reason}
				tallies = append(tallies, byID[reason.ID])
			}
			known := byID[reason.ID]
			known.hosts, known.Detail = append(known.hosts, group.Hosts...), cmp.Or(known.Detail, reason.Detail)
		}
	}
	slices.SortStableFunc(tallies, func(a, b *tally) int { return len(b.hosts) - len(a.hosts) })
	return tallies
}

func countHosts(groups []model.Alternative) (hosts int) {
	for _, group := range groups {
		hosts += len(group.Hosts)
	}
	return hosts
}

func (t *text) explanation() {
	e := t.Explanation
	where := e.Unit + " is pending"
	if e.Host != "" {
		where = e.Unit + " is on " + e.Host
		if zone := zonesOf(t.problem)[e.Host]; zone != "" {
			where += ", in " + zone
		}
	}
	split := slices.IndexFunc(e.Alternatives, func(group model.Alternative) bool { return group.Cost == nil })
	if split < 0 {
		split = len(e.Alternatives)
	}
	open, barred := e.Alternatives[:split], e.Alternatives[split:]
	t.heading(bold, where+". "+t.whatHolds(open, barred))
	t.openHosts(open)
	t.barredHosts(barred)
	if t.Status == model.Broken {
		t.heading(red, "The plan already breaks "+phrase.Count(len(t.violations(false)), "rule")+", which `berth check` lists.")
	}
	if len(barred) > 0 {
		t.heading(faint, "That is with nothing else moved. Add --host HOST to see what it would take.")
	}
}

func (t *text) whatHolds(open, barred []model.Alternative) string {
	switch {
	case len(open)+len(barred) == 0:
		return "There is no other host."
	case len(open) == 0:
		return "No other host can take it."
	case t.Explanation.Host == "":
		return phrase.Count(countHosts(open), "host") + " could take it."
	}
	least, hosts := open[0].Cost.Penalty, 0
	for _, group := range open {
		least = min(least, group.Cost.Penalty)
	}
	for _, group := range open {
		if group.Cost.Penalty == least {
			hosts += len(group.Hosts)
		}
	}
	switch {
	case least > t.Cost.Penalty:
		return "Preferences hold it there."
	case least < t.Cost.Penalty:
		return phrase.Count(hosts, "other host") + " would meet the preferences better."
	}
	return "No rule holds it there: " + phrase.Count(hosts, "other host") + " would do as well."
}

// openHosts has a row for each change in penalty.
func (t *text) openHosts(groups []model.Alternative) {
	if len(groups) == 0 {
		return
	}
	byPenalty := map[int64][]model.Alternative{}
	var changes []int64
	for _, group := range groups {
		change := group.Cost.Penalty - t.Cost.Penalty
		if byPenalty[change] == nil {
			changes = append(changes, change)
		}
		byPenalty[change] = append(byPenalty[change], group)
	}
	slices.Sort(changes)
	var rows []row
	for _, change := range first(changes, mostCosts) {
		var hosts []string
		for _, group := range byPenalty[change] {
			hosts = append(hosts, group.Hosts...)
		}
		cost := word(green, "same penalty")
		if change != 0 {
			cost = word(yellow, fmt.Sprintf("penalty %+d", change))
		}
		rows = append(rows, row{cost, word(plain, phrase.List(hosts, fewNames))})
		for _, reason := range first(talliesOf(byPenalty[change]), 2) {
			rows = append(rows, row{{}, word(faint, "against "+place(reason.At, reason.ID)+": "+reason.Text)})
		}
	}
	t.heading(plain, "It could go to "+phrase.Count(countHosts(groups), "host")+":")
	t.gap()
	t.table(rows, roomForSentences)
	t.omitted(mostCosts, len(changes))
}

// barredHosts lists each rule with the hosts that it bars, so a host may come twice.
func (t *text) barredHosts(groups []model.Alternative) {
	if len(groups) == 0 {
		return
	}
	tallies := talliesOf(groups)
	var rows []row
	for _, reason := range first(tallies, mostReasons) {
		at := place(reason.At, reason.ID)
		if strings.HasPrefix(at, "state ") {
			at = "state"
		}
		bars := "bars " + phrase.List(reason.hosts, fewNames)
		if len(reason.hosts) > 1 && len(reason.hosts) == countHosts(t.Explanation.Alternatives) {
			bars = fmt.Sprintf("bars all %d", len(reason.hosts))
		}
		if reason.Detail != "" {
			bars += " (" + phrase.Agree(len(reason.hosts) > 1, "", "for example, ") + reason.Detail + ")"
		}
		rows = append(rows, row{word(cyan, at), word(bold, reason.Text)}, row{{}, word(plain, bars)})
	}
	t.heading(plain, "Rules keep it from "+phrase.Count(countHosts(groups), "host")+":")
	t.gap()
	t.table(rows, roomForSentences)
	t.omitted(mostReasons, len(tallies))
}

// wantedHost is the replan that puts a unit on a host, or why there is none.
func (t *text) wantedHost() {
	e := t.Explanation
	switch {
	case t.Status == model.Infeasible:
		t.conflict(fmt.Sprintf("No plan has %s on %s.", e.Unit, e.Wanted), t.Conflict)
		return
	case len(t.Changes) == 0:
		t.heading(green, fmt.Sprintf("%s is on %s already.", e.Unit, e.Wanted))
		return
	}
	t.heading(bold, fmt.Sprintf("%s can go to %s.", e.Unit, e.Wanted))
	t.changes()
	t.preferences()
	t.verdict()
}
