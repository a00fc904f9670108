package solver_test

import (
	"fmt"
	"strings"

	"pgregory.net/rapid"

	"github.com/berth-planner/berth/model"
)

// site draws a small native file with every form of rule.
type site struct {
	t           *rapid.T
	hosts, apps []string
	units       []int
	// coupled draws the forms under which it matters which units an application keeps.
	coupled bool
}

// number is even-handed, where rapid's own ranges favour small values.
func (s *site) number(least, most int) int {
	bits := 0
	for _, bit := range rapid.SliceOfN(rapid.Bool(), 6, 6).Draw(s.t, "bits") {
		if bits *= 2; bit {
			bits++
		}
	}
	return least + bits%(most-least+1)
}

func (s *site) pick(options ...string) string { return options[s.number(0, len(options)-1)] }

func (s *site) sometimes(oneIn int, text string) string {
	if s.number(1, oneIn) == oneIn {
		return text
	}
	return ""
}

func (s *site) inventory() string {
	text := "hosts:\n"
	for h := range s.number(2, 4) {
		s.hosts = append(s.hosts, fmt.Sprint("h", h))
		text += fmt.Sprintf("  h%d: {zone: %s, labels: {rack: %s, disk: %s}, cost: %d, resources: {cpu: %d}%s}\n", h,
			s.pick("az1", "az2"), s.pick("r1", "r2"), s.pick("ssd", "hdd"), s.number(1, 3), s.number(3, 8),
			s.sometimes(8, ", state: "+s.pick("cordoned", "down")))
	}
	return text
}

func (s *site) deployment() string {
	text := "applications:\n"
	for left := s.number(2, 5); left > 0; {
		name, units := fmt.Sprint("a", len(s.apps)), s.number(1, min(3, left))
		to := []string{"any", "zone:az1", "host:h0", "lxd:any"}
		for _, earlier := range s.apps {
			to = append(to, earlier+"=0", "lxd:"+earlier+"=0")
		}
		count, list := fmt.Sprint("units: ", units), s.sometimes(5, `, to: ["`+s.pick(to...)+`"]`)
		if s.coupled {
			if list = s.list(); len(s.apps) > 0 && s.units[0] <= left && s.number(0, 2) == 0 {
				count, units = "for-each: a0", s.units[0]
			}
		}
		text += fmt.Sprintf("  %s: {%s, stack: %s, needs: {cpu: %d}%s%s}\n", name, count, s.pick("s1", "s2"), s.number(1, 3), s.sometimes(5, ", ports: [80]"), list)
		s.apps, s.units, left = append(s.apps, name), append(s.units, units), left-units
	}
	text += "rules:\n"
	for i := range s.number(1, 4) {
		text += fmt.Sprintf("  - {name: r%d, %s%s}\n", i, s.rule(), s.sometimes(3, fmt.Sprint(", soft: ", s.number(1, 5))))
	}
	return text
}

// list draws a `to` list whose items may differ, or follow an earlier application.
func (s *site) list() string {
	items := []string{"any", "zone:az1", "zone:az2", "host:h0", "host:h1", "lxd:any"}
	for _, earlier := range s.apps {
		items = append(items, earlier, earlier, "lxd:"+earlier, earlier+"=0", earlier+"/0")
	}
	var list []string
	for range s.number(0, 3) {
		list = append(list, `"`+s.pick(items...)+`"`)
	}
	if list == nil {
		return ""
	}
	return ", to: [" + strings.Join(list, ", ") + "]"
}

func (s *site) selector() string {
	if s.coupled && s.number(0, 3) == 0 {
		return `"` + s.pick(s.apps...) + s.pick("/0", "/1*", "/*0", "/2*") + `"`
	}
	if s.number(0, 3) == 0 {
		return s.pick(`"*"`, "["+s.pick(s.apps...)+", "+s.pick(s.apps...)+"]")
	}
	return s.pick(s.apps...)
}

func (s *site) rule() string {
	a, hosts := s.selector(), s.pick("disk=ssd", "disk=hdd", "zone=az1", "zone!=az1", "h0", "[h1, rack=r2]")
	tail := s.sometimes(2, ", scope: "+s.pick("host", "zone", "rack")) + s.sometimes(5, ", each: stack")
	return s.pick(
		"affinity: "+a+", hosts: "+hosts, "anti-affinity: "+a+", hosts: "+hosts,
		"affinity: "+a+", with: "+s.selector()+tail, "anti-affinity: "+a+", with: "+s.selector()+s.sometimes(3, ", max: 1")+tail,
		"affinity: "+a+tail, "anti-affinity: "+a+s.sometimes(3, ", max: 2")+tail,
		"spread: "+a+tail, "isolate: "+a+s.sometimes(2, ", from: "+s.selector())+tail)
}

// previous draws where the units are now. Up to extra more of an application run than it is to keep.
func (s *site) previous(problem *model.Problem, extra int) *model.Plan {
	plan, sizes, slotless := &model.Plan{}, map[string]int{}, s.coupled && s.number(0, 2) == 0
	for _, app := range problem.Applications {
		size, copied := sizes[app.ForEach]
		if !copied {
			size = app.Units + s.number(0, extra)
			if s.number(0, 7) == 0 {
				size = app.Units - 1
			}
		}
		sizes[app.Name] = size
		for key := range size {
			unit := model.Unit{Application: app.Name, Key: fmt.Sprint(key), Slot: key, Host: s.pick(s.hosts...)}
			if slotless {
				unit.Slot = model.NoSlot
			}
			if !copied || s.number(0, 7) > 0 {
				plan.Units = append(plan.Units, unit)
			}
		}
	}
	return plan
}

// running gives a problem that has a previous plan the forms for what already runs,
// most of which no native file can spell.
func (s *site) running(problem *model.Problem) {
	chance := func(oneIn int) bool { return s.number(1, oneIn) == oneIn }
	for i := range problem.Hosts {
		host := &problem.Hosts[i]
		if i > 0 && chance(6) {
			host.State, host.Draining = model.Down, chance(2)
		}
		if !chance(3) {
			host.Labels["age"] = fmt.Sprint(s.number(1, 3))
		}
	}
	for i := range problem.Applications {
		app := &problem.Applications[i]
		app.Renewed, app.Resident = chance(8), !s.coupled && chance(8) && len(unitsOf(problem.Previous, app.Name)) == app.Units
	}
	hosts := func() model.Selector {
		terms := []model.Term{{Kind: model.OneOf, Key: "age", Value: "1,3"}, {Kind: model.Present, Key: "age"}, {Kind: model.Absent, Key: "age"},
			{Kind: model.Greater, Key: "age", Value: "1"}, {Kind: model.Less, Key: "age", Value: "3"}}
		return model.Selector{{terms[s.number(0, len(terms)-1)]}}
	}
	for i := range problem.Rules {
		rule := &problem.Rules[i]
		rule.OnArrival = rule.Weight == 0 && chance(2)
		switch {
		case rule.Hosts != nil && chance(2):
			rule.Hosts = hosts()
		case rule.Hosts == nil && chance(3):
			rule.Within, rule.WithDown = hosts(), rule.Kind == model.Spread && chance(2)
		}
		if rule.Kind == model.Spread && chance(2) {
			rule.MinDomains = s.number(0, 3)
			rule.Others = model.Names(s.pick(s.apps...), s.pick(s.apps...))
		}
	}
	if chance(2) {
		units := s.pick(s.apps...) + s.sometimes(4, s.pick("/0*", "/1*"))
		problem.Rules = append(problem.Rules, model.Rule{ID: "stay", Kind: model.Stay, Units: model.Names(units), Weight: int64(s.number(0, 1) * s.number(1, 5))})
	}
	if chance(8) {
		most := s.number(0, 2)
		problem.MaxMoves = &most
	}
}
