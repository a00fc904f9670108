package conflict

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/berth-planner/berth/internal/phrase"
	"github.com/berth-planner/berth/model"
)

// entry is an application as its user wrote it, which --stack may have copied.
type entry struct {
	name string
	at   model.Position
}

func entryOf(app *model.Application) entry {
	return entry{strings.TrimPrefix(app.Name, app.Stack+"/"), app.At}
}

// size is the number of units that an application's user chose, or else 0.
func size(app *model.Application) int {
	switch {
	case app.Resident:
		return 0
	case app.Members != nil:
		return len(app.Members)
	case app.Staged || app.Global || app.ForEach != "":
		return 0
	}
	return app.Units
}

// bundled names the applications of a template that no one count shrinks alone:
// those in nested groups, and those made together with another.
func (c *Clash) bundled() map[string]bool {
	bundled, first := map[string]bool{}, map[string]string{}
	for _, app := range c.problem.Applications {
		dot := strings.LastIndexByte(app.Name, '.')
		if len(app.Members) == 0 || dot < 0 {
			continue
		}
		bundled[app.Name] = strings.Contains(app.Members[0].Key, ".")
		if other, ok := first[app.Name[:dot]]; ok {
			bundled[app.Name], bundled[other] = true, true
		} else {
			first[app.Name[:dot]] = app.Name
		}
	}
	return bundled
}

// fewerUnits shrinks an application of the clash, alike in every copy of its stack.
func (c *Clash) fewerUnits() (changes []change) {
	var apps []*model.Application
	units, blamed, bundled := 0, map[entry]map[string]bool{}, c.bundled()
	for _, i := range c.subjects() {
		app := c.g.Groups[i].Application
		if units += int(c.g.Groups[i].Count); app == nil || size(app) < 2 || bundled[app.Name] {
			continue
		}
		if blamed[entryOf(app)] == nil {
			apps, blamed[entryOf(app)] = append(apps, app), map[string]bool{}
		}
		blamed[entryOf(app)][app.Stack] = true
	}
	slices.SortStableFunc(apps, func(a, b *model.Application) int { return cmp.Or(size(b)-size(a), strings.Compare(a.Name, b.Name)) })
	for _, app := range apps {
		written := entryOf(app)
		changes = append(changes, change{
			guess: roundUp(c.shortfall() * float64(units) / float64(len(blamed[written]))), most: size(app) - 1, at: app.At,
			apply: func(p *model.Problem, amount int) {
				p.Applications = slices.Clone(p.Applications)
				for i := range p.Applications {
					if other := &p.Applications[i]; entryOf(other) == written {
						shrink(other, size(app)-amount)
					}
				}
			},
			text: func(amount int, _ *model.Outcome) string {
				name := app.Name
				if name != written.name {
					name = written.name + " in each stack"
				}
				return fmt.Sprintf("run %s of %s", phrase.Count(size(app)-amount, "unit"), name)
			},
		})
	}
	return changes
}

func shrink(app *model.Application, units int) {
	app.Units, app.Members = min(app.Units, units), app.Members[:min(len(app.Members), units)]
}

// lowerNeeds asks less of a resource for the application of the clash that needs most of it.
func (c *Clash) lowerNeeds() (changes []change) {
	const levels = 100
	for _, resource := range c.blamedResources() {
		var hungriest *model.Application
		for _, i := range c.subjects() {
			if app := c.g.Groups[i].Application; app != nil && size(app) > 0 && app.Members == nil && app.Needs[resource] > 0 &&
				(hungriest == nil || app.Needs[resource]*model.Quantity(app.Units) > hungriest.Needs[resource]*model.Quantity(hungriest.Units)) {
				hungriest = app
			}
		}
		if hungriest == nil {
			continue
		}
		step, now := roundStep(resource, hungriest.Needs[resource]/levels), hungriest.Needs[resource]
		steps := int((now + step - 1) / step)
		lowered := func(amount int) model.Quantity { return model.Quantity(steps-amount) * step }
		changes = append(changes, change{
			guess: roundUp(c.shortfall() * float64(steps)), most: steps - 1, at: cmp.Or(hungriest.NeedsAt, hungriest.At),
			apply: func(p *model.Problem, amount int) {
				app := editApplication(p, hungriest.Name)
				app.Needs, app.Renewed = maps.Clone(app.Needs), true
				app.Needs[resource] = lowered(amount)
			},
			text: func(amount int, _ *model.Outcome) string {
				return fmt.Sprintf("lower what each unit of %s needs to %s", hungriest.Name, c.sized(resource, lowered(amount)))
			},
		})
	}
	return changes
}

// roundStep is the least round amount of a resource that is no less than some other.
func roundStep(resource string, least model.Quantity) model.Quantity {
	step, factor := model.One, model.Quantity(10)
	if model.IsSize(resource) {
		step, factor = model.MiB, 2
	} else if resource == "cpu" {
		step = model.One / 100
	}
	for step < least {
		step *= factor
	}
	return step
}
