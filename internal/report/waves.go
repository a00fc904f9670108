package report

import (
	"bufio"
	"encoding/csv"
	"fmt"
	"strconv"

	"github.com/berth-planner/berth/internal/phrase"
	"github.com/berth-planner/berth/model"
)

func (t *text) waves() {
	groups, hosts := t.Waves.Groups, 0
	for _, group := range groups {
		hosts += len(group)
	}
	if hosts > 0 {
		t.heading(bold, fmt.Sprintf("Restart %s in %s.", phrase.Count(hosts, "host"), phrase.Count(len(groups), "wave")))
		t.paragraph(plain, "Start a wave only when all units of the one before are up again.")
		t.waveTable(hosts)
	}
	if blocked := t.Waves.Blocked; len(blocked) > 0 {
		t.heading(red, phrase.Count(len(blocked), "host")+" cannot be restarted as things stand:")
		var rows []row
		for _, host := range first(blocked, mostRows) {
			rows = append(rows, row{word(bold, host.Host), word(plain, host.Text+" ("+place(host.At, host.ID)+")")})
		}
		t.gap()
		t.table(rows, roomForSentences)
		t.omitted(mostRows, len(blocked))
		t.heading(plain, "Move units off "+phrase.Agree(len(blocked) != 1, "it", "them")+" first, as `berth solve --survive host` or --drain would.")
	}
	switch {
	case len(groups) > t.Waves.Bound:
		t.heading(yellow, fmt.Sprintf("Not proven optimal: the fewest is at least %s. A longer --timeout may find fewer than %d.",
			phrase.Count(t.Waves.Bound, "wave"), len(groups)))
	case hosts > 0:
		t.heading(green, "Proven optimal: "+phrase.Count(len(groups), "wave")+".")
	case len(t.Waves.Blocked) == 0:
		t.heading(bold, "There is no running host to restart.")
	}
}

func (t *text) waveTable(hosts int) {
	most, stopped := mostUnits, t.stoppedByWave()
	if hosts > mostUnits {
		most = mostNames
	}
	var rows []row
	for i, group := range first(t.Waves.Groups, mostRows) {
		rows = append(rows, row{figure(bold, strconv.Itoa(i+1)), figure(plain, strconv.Itoa(len(group))), word(plain, phrase.List(group, most))})
		if apps := stopped[i]; apps != nil {
			rows = append(rows, row{{}, {}, word(yellow, "(wholly down meanwhile: "+phrase.List(apps, mostNames)+")")})
		}
	}
	t.gap()
	t.table(titled([]string{"wave", "hosts", ""}, rows), roomForNames)
	if t.omitted(mostRows, len(t.Waves.Groups)); hosts > mostUnits {
		t.heading(faint, "-o csv lists every host.")
	}
}

// stoppedByWave lists, for each wave, the applications that have all their units in it.
func (t *text) stoppedByWave() map[int][]string {
	number := map[string]int{}
	for i, group := range t.Waves.Groups {
		for _, host := range group {
			number[host] = i + 1
		}
	}
	stopped := map[int][]string{}
	for _, units := range groupBy(unitsOf(t.Plan), func(unit *model.Unit) string { return unit.Application }) {
		if len(groupBy(units, func(unit *model.Unit) string { return strconv.Itoa(number[unit.Host]) })) == 1 {
			wave := number[units[0].Host] - 1
			stopped[wave] = append(stopped[wave], units[0].Application)
		}
	}
	return stopped
}

// writeWavesCSV has no row for a blocked host, so that no script restarts one.
func writeWavesCSV(out *bufio.Writer, problem *model.Problem, waves *model.Waves) {
	table, zones := csv.NewWriter(out), zonesOf(problem)
	defer table.Flush()
	_ = table.Write([]string{"wave", "host", "zone"})
	for i, group := range waves.Groups {
		for _, host := range group {
			_ = table.Write([]string{strconv.Itoa(i + 1), escapeFormula(host), escapeFormula(zones[host])})
		}
	}
}
