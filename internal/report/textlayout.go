package report

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/berth-planner/berth/internal/phrase"
	"github.com/berth-planner/berth/model"
)

// layout lists the units by zone and host, or sums them up where they are many.
func (t *text) layout(o *occupancy) {
	if len(o.used) > mostRows || o.units > mostUnits {
		t.zoneTotals(o)
		t.applicationTotals()
		t.heading(faint, "-o csv and -o json list every unit.")
	} else if len(o.used) > 0 {
		t.hostTable(o)
	}
	t.idleHosts(o)
}

func (t *text) hostTable(o *occupancy) {
	var rows []row
	showsSizes := needsSizes(o)
	for i, s := range o.used {
		var zone, machine, size string
		if showsSizes {
			size = sizeOf(s)
		}
		if i == 0 || s.Zone != o.used[i-1].Zone {
			zone = zoneName(o, s)
		}
		if t.problem.NumberMachines {
			machine = parentMachine(s.units[0].Machine)
		}
		lead := append(row{word(cyan, zone), word(bold, s.Name), figure(plain, machine), word(plain, size)}, t.usageCells(o, o.used[i:i+1])...)
		rows = append(rows, stacked(lead, unitLines(s.units))...)
	}
	t.gap()
	t.table(titled(slices.Concat([]string{"zone", "host", "machine", "size"}, o.resources, []string{"units"}), rows), roomForNames)
}

// needsSizes reports whether hosts differ in size where no percentages say how
// full that leaves them, as when units state no needs.
func needsSizes(o *occupancy) bool {
	if slices.Contains(o.resources, "cpu") && slices.Contains(o.resources, "memory") {
		return false
	}
	return slices.ContainsFunc(o.used, func(s *hostLoad) bool { return sizeOf(s) != sizeOf(o.used[0]) })
}

// sizeOf gives "64 cpu, 512G".
func sizeOf(s *hostLoad) string {
	var parts []string
	if cpu := s.Resources["cpu"]; cpu > 0 {
		parts = append(parts, cpu.Format("cpu")+" cpu")
	}
	if memory := s.Resources["memory"]; memory >= model.GiB {
		parts = append(parts, ((memory + model.GiB/2) / model.GiB * model.GiB).Format("memory"))
	} else if memory > 0 {
		parts = append(parts, (memory / model.MiB * model.MiB).Format("memory"))
	}
	return strings.Join(parts, ", ")
}

// zoneName is empty where no host has a zone, which drops the column.
func zoneName(o *occupancy, s *hostLoad) string {
	if s.Zone == "" && o.hosts[len(o.hosts)-1].Zone != "" {
		return "(none)"
	}
	return s.Zone
}

// usageCells say how full some hosts are.
func (t *text) usageCells(o *occupancy, hosts []*hostLoad) row {
	const nearlyFull = 0.9
	cells := make(row, len(o.resources))
	for i, resource := range o.resources {
		switch share := fullness(hosts, resource, t.problem.Overcommit); {
		case share < 0:
			cells[i] = figure(faint, "-")
		case share >= nearlyFull:
			cells[i] = figure(yellow, percent(share))
		default:
			cells[i] = figure(plain, percent(share))
		}
	}
	return cells
}

// unitLines gives a line for the units directly on the host and one for each kind of
// container, in which + joins those that share one.
func unitLines(units []*model.Unit) []string {
	byKind := map[string][]string{}
	for _, group := range groupBy(units, func(unit *model.Unit) string { return unit.Machine }) {
		names := make([]string, len(group))
		for i, unit := range group {
			if names[i] = unit.Name(); unit.Key == unit.Host {
				names[i] = unit.Application
			}
		}
		if parts := strings.Split(group[0].Machine, "/"); len(parts) > 2 && group[0].Machine != group[0].Host {
			kind := parts[len(parts)-2] + ": "
			byKind[kind] = append(byKind[kind], strings.Join(names, " + "))
		} else {
			byKind[""] = append(byKind[""], names...)
		}
	}
	var lines []string
	for _, kind := range slices.Sorted(maps.Keys(byKind)) {
		lines = append(lines, kind+strings.Join(byKind[kind], ", "))
	}
	return lines
}

// stacked gives rows in which several lines follow one lead.
func stacked(lead row, lines []string) []row {
	rows := make([]row, len(lines))
	for i, line := range lines {
		rows[i] = append(slices.Clone(lead), word(plain, line))
		lead = make(row, len(lead))
	}
	return rows
}

func (t *text) zoneTotals(o *occupancy) {
	const mostZones = 20
	zones := groupBy(o.hosts, func(s *hostLoad) string { return s.Zone })
	total := func(name string, hosts []*hostLoad) row {
		used, units := 0, 0
		for _, s := range hosts {
			used, units = used+min(len(s.units), 1), units+len(s.units)
		}
		return slices.Concat(row{word(cyan, name), count(len(hosts)), count(used), count(units)}, t.usageCells(o, hosts), row{{}})
	}
	var rows []row
	for _, hosts := range first(zones, mostZones) {
		rows = append(rows, total(zoneName(o, hosts[0]), hosts))
	}
	if len(zones) > mostZones {
		rows = append(rows, total(strconv.Itoa(len(zones)-mostZones)+" more", slices.Concat(zones[mostZones:]...)))
	}
	if len(zones) > 1 {
		rows = append(rows, total("all", o.hosts))
	}
	t.gap()
	t.table(titled(slices.Concat([]string{"zone", "hosts", "in use", "units"}, o.resources, []string{""}), rows), 0)
	t.fullestHosts(o)
}

func (t *text) fullestHosts(o *occupancy) {
	var parts []string
	for _, resource := range o.resources {
		most, name := -1.0, ""
		for i, s := range o.used {
			if share := fullness(o.used[i:i+1], resource, t.problem.Overcommit); share > most {
				most, name = share, s.Name
			}
		}
		parts = append(parts, percent(most)+" of "+resource+" on "+name)
	}
	if len(parts) > 0 {
		t.heading(plain, "Fullest: "+strings.Join(parts, ", ")+".")
	}
}

func (t *text) applicationTotals() {
	const mostApplications = 10
	zones := zonesOf(t.problem)
	byApplication := groupBy(unitsOf(t.Plan), func(unit *model.Unit) string { return unit.Application })
	slices.SortStableFunc(byApplication, func(a, b []*model.Unit) int { return cmp.Compare(len(b), len(a)) })
	var rows []row
	for _, appUnits := range first(byApplication, mostApplications) {
		hosts := groupBy(appUnits, func(unit *model.Unit) string { return unit.Host })
		inZones := groupBy(appUnits, func(unit *model.Unit) string { return zones[unit.Host] })
		rows = append(rows, row{word(bold, appUnits[0].Application), count(len(appUnits)), count(len(hosts)), count(len(inZones)), {}})
	}
	t.gap()
	t.table(titled([]string{"application", "units", "hosts", "zones", ""}, rows), 0)
	t.omitted(mostApplications, len(byApplication))
}

func (t *text) idleHosts(o *occupancy) {
	names := map[string][]string{}
	for _, s := range o.hosts {
		switch {
		case s.Draining:
			names["Drained"] = append(names["Drained"], s.Name)
		case s.State == model.Down:
			names["Down"] = append(names["Down"], s.Name)
		case s.State == model.Cordoned:
			names["Cordoned"] = append(names["Cordoned"], s.Name)
		case len(s.units) == 0:
			names["Free"] = append(names["Free"], s.Name)
		}
	}
	if len(names) > 0 {
		t.gap()
	}
	for _, state := range []string{"Free", "Cordoned", "Drained", "Down"} {
		if len(names[state]) > 0 {
			t.paragraph(plain, state+": "+phrase.List(names[state], mostNames)+".")
		}
	}
}

func count(n int) cell { return figure(plain, strconv.Itoa(n)) }

func unitsOf(plan *model.Plan) []*model.Unit {
	if plan == nil {
		return nil
	}
	units := make([]*model.Unit, len(plan.Units))
	for i := range units {
		units[i] = &plan.Units[i]
	}
	return units
}
