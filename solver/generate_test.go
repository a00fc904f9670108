package solver_test

import (
	"fmt"
	"iter"
	"slices"
	"strings"

	"pgregory.net/rapid"

	"github.com/berth-planner/berth/model"
)

// site draws a small native file with every form of rule.
type site struct {
	t           *rapid.T
	hosts, apps []string
	units       []int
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
		text += fmt.Sprintf("  %s: {units: %d, stack: %s, needs: {cpu: %d}%s%s}\n", name, units, s.pick("s1", "s2"), s.number(1, 3),
			s.sometimes(5, ", ports: [80]"), s.sometimes(5, `, to: ["`+s.pick(to...)+`"]`))
		s.apps, s.units, left = append(s.apps, name), append(s.units, units), left-units
	}
	text += "rules:\n"
	for i := range s.number(1, 4) {
		text += fmt.Sprintf("  - {name: r%d, %s%s}\n", i, s.rule(), s.sometimes(3, fmt.Sprint(", soft: ", s.number(1, 5))))
	}
	return text
}

func (s *site) selector() string {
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

// previous draws where the units are now, in the words of verifytest.Plan.
func (s *site) previous() string {
	var words []string
	for i, app := range s.apps {
		for key := range s.units[i] {
			words = append(words, fmt.Sprintf("%s/%d#%[2]d=%s", app, key, s.pick(s.hosts...)))
		}
	}
	return strings.Join(words, " ")
}

// everyPlan yields every way to put a problem's units on its hosts.
func everyPlan(problem *model.Problem) iter.Seq[*model.Plan] {
	return func(yield func(*model.Plan) bool) {
		plan := &model.Plan{}
		for _, app := range problem.Applications {
			for key := range app.Units {
				plan.Units = append(plan.Units, model.Unit{Application: app.Name, Key: fmt.Sprint(key), Slot: key})
			}
		}
		hosts := slices.DeleteFunc(slices.Clone(problem.Hosts), func(host model.Host) bool { return host.State == model.Down })
		var place func(unit int) bool
		place = func(unit int) bool {
			if unit == len(plan.Units) {
				return yield(plan)
			}
			for _, host := range hosts {
				if plan.Units[unit].Host = host.Name; !place(unit + 1) {
					return false
				}
			}
			return true
		}
		place(0)
	}
}
