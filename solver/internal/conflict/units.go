package conflict

import (
	"fmt"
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
	slices.SortStableFunc(apps, func(a, b *model.Application) int { return size(b) - size(a) })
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
