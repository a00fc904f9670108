package roster

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/berth-planner/berth/internal/diag"
	"github.com/berth-planner/berth/internal/limit"
	"github.com/berth-planner/berth/model"
)

// largestDemand keeps every sum of needs, and a few multiples of it, inside an int64.
const largestDemand = 1 << 60

// Check reports what is wrong with a problem as a whole, whatever its format,
// and gives its roster, which is sound only if there was no error.
func Check(problem *model.Problem, diags *diag.List) *Roster {
	r := build(problem, nil, nil, diags)
	c := checker{Roster: r}
	for i := range problem.Applications {
		c.names = append(c.names, problem.Applications[i].Name)
	}
	for i := range problem.Applications {
		c.checkApplication(&problem.Applications[i])
	}
	for i := range problem.Rules {
		c.checkRule(&problem.Rules[i])
	}
	for i := range problem.Availability {
		available := &problem.Availability[i]
		c.checkSelector(&model.Rule{At: available.At, Text: available.Text}, available.Units)
	}
	for _, name := range problem.Retired {
		c.checkRetired(name)
	}
	c.checkNeeds()
	c.checkLabels()
	return r
}

type checker struct {
	*Roster
	names []string
}

func (c *checker) requireApplication(at model.Position, name string) {
	if _, ok := c.Index.Find(name); !ok {
		c.diags.Errorf(at, "unknown-name", "there is no application %q%s", name, c.diags.Hint(name, c.names))
	}
}

func (c *checker) checkApplication(app *model.Application) {
	if app.ForEach != "" {
		c.requireApplication(app.At, app.ForEach)
	}
	for _, to := range app.To {
		if followsUnit(&to) {
			c.requireApplication(to.At, to.Target)
		}
	}
	if !app.Staged {
		return
	}
	for _, placed := range c.previous[app.Name] {
		if len(c.hosts) > 0 && !c.usable(placed.Host) && !c.pending[placed] {
			c.diags.Warnf(placed.At, "staged-unit-lost", "%s is lost with %s and is not replaced, because the deployment does not list %s",
				placed.Name(), placed.Host, app.Name)
		}
	}
}

// checkRule also catches what only a rule built in code can lack.
func (c *checker) checkRule(rule *model.Rule) {
	switch {
	case rule.ID == "":
		c.diags.Errorf(rule.At, "bad-rule", "a rule has no ID")
	case rule.Kind < model.OnHosts || rule.Kind > model.Stay:
		c.diags.Errorf(rule.At, "bad-rule", "rule %s has no known Kind", rule.ID)
	case rule.Scope == "" && rule.Kind != model.OnHosts && rule.Kind != model.OffHosts && rule.Kind != model.Stay:
		c.diags.Errorf(rule.At, "bad-rule", "rule %s has no Scope: give host, zone or a host label", rule.ID)
	case rule.Limit < 0 || rule.Weight < 0:
		c.diags.Errorf(rule.At, "bad-rule", "rule %s has a negative Limit or Weight", rule.ID)
	}
	c.checkSelector(rule, rule.Units)
	c.checkSelector(rule, rule.Others)
}

func (c *checker) checkSelector(rule *model.Rule, selector model.Selector) {
	named := false
	for _, terms := range selector {
		for _, term := range terms {
			if term.Kind == model.Named && !strings.Contains(term.Value, "*") {
				c.checkName(rule.At, term.Value)
				named = true
			} else if term.Kind == model.Equal && term.Key == "application" && !term.FoldValue {
				c.requireApplication(rule.At, term.Value)
				named = true
			}
		}
	}
	// A reader that words its own rules also knows when an empty one is worth a warning.
	if selector != nil && !named && rule.Text == "" && len(c.names) > 0 && !c.Index.Any(selector) {
		c.diags.Warnf(rule.At, "empty-selector", "a selector of this rule matches no application; check its spelling")
	}
}

func (c *checker) checkName(at model.Position, name string) {
	if _, ok := c.Index.Find(name); ok {
		return
	}
	app, key, ok := c.Index.FindUnit(name)
	if !ok {
		if slash := strings.LastIndexByte(name, '/'); slash > 0 && strings.Trim(name[slash+1:], "0123456789") == "" {
			name = name[:slash]
		}
		c.requireApplication(at, name)
	} else if _, ok := c.WithKey(app, key); !ok && c.Units != nil && !c.DependsOnHosts(app) {
		c.noSuchUnit(at, app, key, "")
	}
}

func (r *Roster) noSuchUnit(at model.Position, app int32, key, advice string) {
	name := r.Problem.Applications[app].Name
	r.diags.Errorf(at, "no-such-unit", "there is no unit %s/%s: the keys of %s are %s%s", name, key, name,
		r.listUnits(app, func(unit Unit) string { return unit.Key }), advice)
}

func (r *Roster) listUnits(app int32, word func(Unit) string) string {
	const longest = 6
	units := r.UnitsOf(app)
	if len(units) == 0 {
		return "none"
	}
	var words []string
	for _, unit := range units[:min(len(units)-1, longest)] {
		words = append(words, word(unit))
	}
	if len(units)-1 > longest {
		words = append(words, "…")
	}
	return strings.Join(append(words, word(units[len(units)-1])), ", ")
}

func (c *checker) checkRetired(name string) {
	var nowhere model.Position
	app, key, ok := c.Index.FindUnit(name)
	if !ok {
		c.diags.Errorf(nowhere, "usage", "--retire %s: that is not APPLICATION/KEY of this deployment%s", name, c.unitHint(name))
		return
	}
	application := &c.Problem.Applications[app]
	number, err := strconv.Atoi(key)
	old := c.previous[application.Name]
	switch {
	case application.Global:
		c.diags.Errorf(nowhere, "usage", "--retire %s: %s runs on every allowed host; use --down or a rule to leave one out", name, application.Name)
	case application.ForEach != "":
		c.diags.Errorf(nowhere, "usage", "--retire %s: its key is that of %s/%s; retire that unit", name, application.ForEach, key)
	case slices.ContainsFunc(old, func(placed *model.Unit) bool { return placed.Key == key }):
	case err == nil && number >= 0 && number < c.firstUnused(application):
		c.diags.Warnf(nowhere, "already-retired", "--retire %s: the previous plan no longer has that unit", name)
	case len(old) > 0 || err != nil || number < 0 || number >= c.firstUnused(application)+application.Units:
		c.diags.Errorf(nowhere, "no-such-unit", "--retire %s: there is no such unit", name)
	}
}

// unitHint suggests a unit for a name that lacks its key or misspells its application.
func (c *checker) unitHint(name string) string {
	if app, ok := c.Index.Find(name); ok && c.Apps[app].Count > 0 {
		return "; name one unit, such as " + c.Name(c.Apps[app].First)
	}
	slash := strings.LastIndexByte(name, '/')
	if slash < 0 {
		return ""
	}
	if nearest := c.diags.Nearest(name[:slash], c.names); nearest != "" {
		return "; did you mean " + strconv.Quote(nearest+name[slash:]) + "?"
	}
	return ""
}

// checkNeeds warns of resources that cannot be checked, and bounds the sums.
func (c *checker) checkNeeds() {
	listed := map[string]bool{}
	for i := range c.Problem.Hosts {
		for resource := range c.Problem.Hosts[i].Resources {
			listed[resource] = true
		}
	}
	demand, firstUser := model.Resources{}, map[string]*model.Application{}
	for _, run := range c.Runs() {
		unit := &c.Units[run[0]]
		for resource, need := range unit.Needs {
			if count := model.Quantity(run[1] - run[0]); need > (largestDemand-demand[resource])/count {
				demand[resource] = largestDemand + 1
			} else {
				demand[resource] += need * count
			}
			if need > 0 && firstUser[resource] == nil {
				firstUser[resource] = &c.Problem.Applications[unit.App]
			}
		}
	}
	known := slices.Sorted(maps.Keys(listed))
	for _, resource := range slices.Sorted(maps.Keys(firstUser)) {
		app := firstUser[resource]
		at := app.NeedsAt
		if at.File == "" {
			at = app.At
		}
		if demand[resource] > largestDemand {
			c.diags.Errorf(at, limit.Code, "the units need more than %s of %s in all", model.Quantity(largestDemand).Format(resource), resource)
		} else if len(c.hosts) > 0 && !listed[resource] {
			hint := c.diags.Hint(resource, known)
			if resource == "gpu" || resource == "cpu" { // one letter apart, and both meant
				hint = ""
			}
			c.diags.Warnf(at, "unchecked-resource", "%s needs %s, which no host lists, so it is not checked%s", app.Name, resource, hint)
		}
	}
}

// Runs divides the units into ranges that are known to have the same needs.
func (r *Roster) Runs() [][2]int32 {
	var runs [][2]int32
	for i := range r.Units {
		unit := &r.Units[i]
		if i == 0 || unit.App != r.Units[i-1].App || unit.Role != r.Units[i-1].Role ||
			r.Problem.Applications[unit.App].Members != nil && !maps.Equal(unit.Needs, r.Units[i-1].Needs) {
			runs = append(runs, [2]int32{int32(i), 0})
		}
		runs[len(runs)-1][1] = int32(i) + 1
	}
	return runs
}
