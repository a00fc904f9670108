package solver_test

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/berth-planner/berth/internal/verify/verifytest"
	"github.com/berth-planner/berth/model"
)

// cluster is a small running deployment. It judges steps and waves straight from the
// manual's definitions, for rules that pick applications by name.
type cluster struct {
	*model.Problem
	text string
}

// where gives the host of each unit that runs.
type where map[string]string

// cluster draws full hosts whose units would rather be elsewhere, so that they must make way for each other.
func (s *site) cluster(t *testing.T) cluster {
	text := "hosts:\n"
	for h := range s.number(2, 4) {
		s.hosts = append(s.hosts, fmt.Sprint("h", h))
		text += fmt.Sprintf("  h%d: {zone: %s, labels: {rack: %s}, resources: {cpu: %d}}\n", h, s.pick("az1", "az2"), s.pick("r1", "r2", "r3"), s.number(2, 5))
	}
	text += "applications:\n"
	rules, previous := "rules:\n", ""
	for left := s.number(2, 5); left > 0; {
		name, units := fmt.Sprint("a", len(s.apps)), s.number(1, min(3, left))
		text += fmt.Sprintf("  %s: {units: %d, stack: %s, needs: {cpu: %d}%s}\n", name, units, s.pick("s1", "s2"), s.number(1, 3), s.sometimes(6, ", ports: [80]"))
		s.apps, left = append(s.apps, name), left-units
		had := units + []int{0, 0, 0, 0, 1, -1}[s.number(0, 5)]
		for key := range had {
			previous += fmt.Sprintf(" %s/%d#%[2]d=%s", name, key, s.pick(s.hosts...))
		}
		for key := range min(units, had) {
			rules += fmt.Sprintf("  - {affinity: %s/%d, hosts: %s, soft: 1}\n", name, key, s.pick(s.hosts...))
		}
		rules += s.sometimes(4, fmt.Sprintf("  - {available: %s, %s}\n", name, s.pick("min: 1", "min: quorum", "min: 50%", "max-down: 1", "max-down: 0", "min: 0")))
	}
	some := func() string { return "[" + s.pick(s.apps...) + ", " + s.pick(s.apps...) + "]" }
	rules += s.sometimes(4, "  - {available: "+some()+", max-down: 1}\n")
	for range s.number(0, 2) {
		tail := ", scope: " + s.pick("host", "host", "zone", "rack") + s.sometimes(5, ", each: stack")
		rules += "  - {" + s.pick("anti-affinity: "+some()+s.sometimes(2, ", max: 2")+tail, "isolate: "+some()+s.sometimes(2, ", from: "+some())+tail,
			"anti-affinity: "+some()+", with: "+some()+s.sometimes(3, ", max: 1")+tail, "anti-affinity: "+some()+", hosts: "+s.pick(s.hosts...)) + "}\n"
	}
	c := cluster{verifytest.Problem(t, text+rules), text + rules + "# previous:" + previous}
	c.Previous = verifytest.Plan(previous)
	if h := &c.Hosts[0]; s.number(0, 2) == 0 {
		h.State, h.Draining = model.Down, s.number(0, 1) == 0
		c.text += fmt.Sprint("\n# h0 is down; draining: ", h.Draining)
	}
	if c.Applications[0].Renewed = s.number(0, 5) == 0; c.Applications[0].Renewed {
		c.text += "\n# a0 is renewed"
	}
	for i := range c.Rules {
		if rule := &c.Rules[i]; rule.Weight == 0 && s.number(0, 3) == 0 {
			if rule.OnArrival = true; rule.Hosts == nil && s.number(0, 1) == 0 {
				rule.Within = model.Selector{{{Kind: model.NotEqual, Key: "host", Value: "h1"}}}
			}
			c.text += fmt.Sprintf("\n# %s binds on arrival, within %v", rule.ID, rule.Within)
		}
	}
	return c
}

func (c cluster) host(name string) *model.Host {
	return &c.Hosts[slices.IndexFunc(c.Hosts, func(host model.Host) bool { return host.Name == name })]
}

func (c cluster) app(unit string) *model.Application {
	return &c.Applications[slices.IndexFunc(c.Applications, func(app model.Application) bool { return strings.HasPrefix(unit, app.Name+"/") })]
}

func (c cluster) running(plan *model.Plan) where {
	at := where{}
	for _, unit := range plan.Units {
		if host := c.host(unit.Host); host.State != model.Down || host.Draining {
			at[unit.Name()] = unit.Host
		}
	}
	return at
}

func names(selector model.Selector, app *model.Application) bool {
	return slices.ContainsFunc(selector, func(terms []model.Term) bool { return terms[0].Value == app.Name })
}

// quota is how many units of some applications must stay up.
type quota struct {
	apps   model.Selector
	least  int
	stated bool
}

// quotas are for planned work, or else for a loss.
func (c cluster) quotas(planned bool) (quotas []quota) {
	for _, rule := range c.Availability {
		size := 0
		for i := range c.Applications {
			if names(rule.Units, &c.Applications[i]) {
				size += c.Applications[i].Units
			}
		}
		quotas = append(quotas, quota{rule.Units, map[model.AvailabilityKind]int{
			model.MinUp: rule.Amount, model.MinUpPercent: (size + 1) / 2, model.Quorum: size/2 + 1, model.MaxDown: size - rule.Amount}[rule.Kind], true})
	}
	for _, app := range c.Applications {
		if !slices.ContainsFunc(c.Availability, func(rule model.Availability) bool { return names(rule.Units, &app) }) && (app.Units > 1 || !planned) {
			quotas = append(quotas, quota{model.Names(app.Name), map[int]int{1: 1, 2: 1, 3: 2, 4: 3, 5: 3}[app.Units], false})
		}
	}
	return quotas
}

// shortfall is how far below the default minimums it is while some units are down. It is not ok below a stated one.
func (c cluster) shortfall(at where, planned bool, isDown func(unit string) bool) (short int, ok bool) {
	for _, q := range c.quotas(planned) {
		up, down := 0, 0
		for unit := range at {
			if names(q.apps, c.app(unit)) && isDown(unit) {
				down++
			} else if names(q.apps, c.app(unit)) {
				up++
			}
		}
		if down > 0 && up < q.least {
			if short += q.least - up; q.stated {
				return short, false
			}
		}
	}
	return short, true
}

// admits reports whether every arrival is allowed, with all who leave or arrive counted.
func (c cluster) admits(at, arrivals where) bool {
	near := func(same func(*model.Host) bool) (units []string) {
		for _, places := range []where{at, arrivals} {
			for unit, host := range places {
				if same(c.host(host)) && !slices.Contains(units, unit) {
					units = append(units, unit)
				}
			}
		}
		return units
	}
	for unit, name := range arrivals {
		host, load := c.host(name), model.Quantity(0)
		for _, other := range near(func(h *model.Host) bool { return h == host }) {
			if load += c.app(other).Needs["cpu"]; other != unit && c.app(unit).Ports != nil && c.app(other).Ports != nil {
				return false
			}
		}
		if !host.IsReady() || load > host.Resources["cpu"] {
			return false
		}
		for _, rule := range c.Rules {
			inside := func(h *model.Host) bool { return rule.Within == nil || h.Name != "h1" }
			if rule.Kind == model.OffHosts && names(rule.Units, c.app(unit)) && rule.Hosts[0][0].Value == name ||
				rule.Hosts == nil && inside(host) &&
					c.clashes(rule, unit, near(func(h *model.Host) bool { return inside(h) && h.Domain(rule.Scope) == host.Domain(rule.Scope) })) {
				return false
			}
		}
	}
	return true
}

// clashes reports whether a unit has a part in breaking a rule among the units of its domain.
func (c cluster) clashes(rule model.Rule, unit string, domain []string) bool {
	for _, subject := range domain {
		if !names(rule.Units, c.app(subject)) {
			continue
		}
		fellow := func(other string) bool { return rule.Each == "" || c.app(other).Stack == c.app(subject).Stack }
		rivals := slices.DeleteFunc(slices.Clone(domain), func(other string) bool {
			inA := names(rule.Units, c.app(other)) && fellow(other)
			if rule.Kind == model.Apart {
				return !inA
			}
			if rule.Kind == model.Isolate {
				return inA || rule.Others != nil && !names(rule.Others, c.app(other))
			}
			return other == subject || !names(rule.Others, c.app(other)) || !fellow(other)
		})
		if len(rivals) > rule.Limit && (unit == subject || slices.Contains(rivals, unit)) {
			return true
		}
	}
	return false
}

// extras is what steps do beyond a plan's changes, the worst first.
type extras [3]int // units below default minimums, stopped, and on a detour

// replay carries out steps, and reports whether they are safe and end at the plan.
func (c cluster) replay(plan *model.Plan, steps [][]model.Change) (spent extras, ok bool) {
	at, end := c.running(c.Previous), c.running(plan)
	for _, step := range steps {
		acts, arrivals := map[string]bool{}, where{}
		for _, change := range step {
			if acts[change.Unit] || at[change.Unit] != "" && at[change.Unit] != change.From {
				return spent, false
			}
			if acts[change.Unit] = true; change.To != "" {
				arrivals[change.Unit] = change.To
			}
			if change.Action == "stop" {
				spent[1]++
			} else if change.To != "" && change.To != end[change.Unit] {
				spent[2]++
			}
		}
		short, kept := c.shortfall(at, true, func(unit string) bool { return acts[unit] })
		if spent[0] += short; !kept || !c.admits(at, arrivals) {
			return spent, false
		}
		maps.DeleteFunc(at, func(unit, _ string) bool { return acts[unit] })
		maps.Copy(at, arrivals)
	}
	return spent, maps.Equal(at, end)
}

// leastExtras tries every sequence in which a unit takes one detour at most. It gives nil if none is safe.
func (c cluster) leastExtras(plan *model.Plan) (least *extras) {
	home, end, seen := c.running(c.Previous), c.running(plan), map[string]extras{}
	var extend func(at where, spent extras)
	extend = func(at where, spent extras) {
		before, known := seen[fmt.Sprint(at)]
		if known && slices.Compare(before[:], spent[:]) <= 0 || least != nil && slices.Compare(least[:], spent[:]) <= 0 {
			return
		}
		if seen[fmt.Sprint(at)] = spent; maps.Equal(at, end) {
			least = &spent
		}
		for _, unit := range slices.Concat(slices.Sorted(maps.Keys(home)), slices.Sorted(maps.Keys(end))) {
			short, ok := c.shortfall(at, true, func(other string) bool { return other == unit })
			if at[unit] == end[unit] || !ok {
				continue
			}
			for _, to := range append([]string{end[unit], ""}, "h0", "h1", "h2", "h3")[:2+len(c.Hosts)] {
				next, more := maps.Clone(at), spent
				switch more[0] += short; {
				case to == at[unit], to != "" && !c.admits(at, where{unit: to}):
					continue
				case to == end[unit]:
				case to == "":
					more[1]++
				case at[unit] == "" || at[unit] != home[unit] || end[unit] == "":
					continue
				default:
					more[2]++
				}
				if next[unit] = to; to == "" {
					delete(next, unit)
				}
				extend(next, more)
			}
		}
	}
	extend(home, extras{})
	return least
}
