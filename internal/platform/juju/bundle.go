package juju

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/berth-planner/berth/internal/diag"
	"github.com/berth-planner/berth/internal/limit"
	"github.com/berth-planner/berth/internal/platform"
	"github.com/berth-planner/berth/internal/yamlnode"
	"github.com/berth-planner/berth/model"
)

// The grammar of names, from Juju's names package.
const (
	numberPattern   = `(?:0|[1-9][0-9]*)`
	namePattern     = `(?:[a-z][a-z0-9]*(?:-[a-z0-9]*[a-z][a-z0-9]*)*)`
	endpointPattern = `(?:[a-z][a-z0-9]*(?:[_-][a-z0-9]+)*)`
)

var (
	validNumber = regexp.MustCompile(`^` + numberPattern + `$`)
	validName   = regexp.MustCompile(`^` + namePattern + `$`)
)

// dialect says whose rules a `to` list follows.
type dialect int

const (
	bundleDialect dialect = iota
	deployerDialect
)

// mergedFiles is a deployment's base, overlays or parents as one tree.
type mergedFiles struct {
	tree    yamlnode.Tree
	dialect dialect
	live    *liveModel // nil unless the previous plan is a juju status
	grows   string     // the application that may get more units than it has here
	// machinesReplacedAt is the last overlay's machines, if one has any.
	machinesReplacedAt model.Position
}

// bundle is the merged files, checked and parsed.
type bundle struct {
	mergedFiles
	kubernetes bool
	system     system       // the default for applications and machines
	text       string       // of the base file, whose blank lines a written bundle keeps
	ownRules   int          // how many of the problem's rules come before those of rule files
	inModel    []model.Host // those of a juju status among the inventories
	// mayMoveData lets units with storage move, and so be made anew without it.
	mayMoveData bool
	// These say what is to be written, and in which folder.
	output    *platform.Output
	outFolder string
	absPath   func(name string) string

	apps      []*application // in the order written, then those that only the live model has
	machines  []*machine
	relations []relation
	offers    map[string]string // the URL of each saas entry

	appByName   map[string]*application
	appNames    []string
	machineByID map[string]*machine
}

type application struct {
	name   string
	body   yamlnode.Tree
	units  int
	staged bool // it runs in the live model, and the bundle leaves it out

	system      system
	constraints constraints
	bound       constraint // the spaces of its bindings, bar the default one
	selector    []model.Term

	// items are the `to` list as written; to is that list as Juju completes it.
	items, to []model.Placement
	locations []location // for each of to
	// depth is greater than that of any application that it is placed on.
	depth int
	// textOrder holds its slots sorted as text, once juju-deployer has needed them.
	textOrder []string
}

type machine struct {
	id          string
	body        yamlnode.Tree
	system      system
	constraints constraints
	used        bool
}

// newBundle reports what Juju's Verify and its planner would reject, and keeps the rest.
func newBundle(d mergedFiles, diags *diag.List) *bundle {
	kind := d.tree.Get("bundle")
	b := &bundle{
		mergedFiles: d, kubernetes: kind.Text() == "kubernetes", system: readSystem(d.tree, "default-base", diags),
		appByName: map[string]*application{}, machineByID: map[string]*machine{},
	}
	if kind.Text() != "" && !b.kubernetes {
		diags.Errorf(kind.At(), "bad-value", `bundle must be "kubernetes" or left out, not %q`, kind.Text())
	}
	b.readMachines(diags)
	b.readApplications(diags)
	b.readRelations(diags)
	for _, app := range b.apps {
		if b.kubernetes {
			app.selector = readNodeSelector(app, diags)
		} else {
			b.readItems(app, diags)
		}
	}
	for _, m := range b.machines {
		if !m.used {
			diags.Errorf(m.body.KeyPos(), "unused-machine", "machine %s is in no `to` list, which Juju rejects", m.id)
		}
	}
	b.reviewIdleApplications(diags)
	if !b.kubernetes {
		b.place(diags)
	}
	return b
}

func (b *bundle) readMachines(diags *diag.List) {
	section := b.tree.Get("machines")
	if b.kubernetes && len(section.Entries()) > 0 {
		diags.Errorf(section.At(), "bad-value", "a Kubernetes bundle cannot have machines")
		return
	}
	for _, body := range section.Entries() {
		if !validNumber.MatchString(body.Name()) {
			diags.Errorf(body.KeyPos(), "bad-value", "a machine's id must be a number with no leading zeros, not %q", body.Name())
			continue
		}
		m := &machine{id: body.Name(), body: body, system: readSystem(body, "base", diags), constraints: parseConstraints(body.Get("constraints"), diags)}
		if zone := body.Get("zone"); zone.Text() != "" {
			warnAddition(zone.At(), "a zone on a machine", diags)
		}
		b.machines, b.machineByID[m.id] = append(b.machines, m), m
	}
}

func (b *bundle) readApplications(diags *diag.List) {
	section, total := b.tree.Get("applications"), 0
	if len(section.Entries()) == 0 && (section.IsNull() || section.IsMap()) {
		diags.Errorf(cmp.Or(section.At(), b.tree.At()), "bad-value", "a bundle needs at least one application")
	}
	for _, body := range section.Entries() {
		app := b.readApplication(body, diags)
		if app.units > limit.Units-total {
			diags.Errorf(app.countAt(), limit.Code, "%s takes the bundle past %d units", app.name, limit.Units)
			app.units = min(app.units, len(body.Get("to").Items())+1)
		}
		total += app.units
		b.apps, b.appByName[app.name] = append(b.apps, app), app
	}
	if b.live != nil {
		for _, running := range b.live.apps {
			if b.appByName[running.Name()] == nil {
				app := &application{name: running.Name(), body: yamlnode.Tree{Key: running.Key}, staged: true, units: len(b.live.units[running.Name()])}
				b.apps, b.appByName[app.name] = append(b.apps, app), app
			}
		}
	}
	b.appNames = slices.Sorted(maps.Keys(b.appByName))
}

func (b *bundle) readApplication(body yamlnode.Tree, diags *diag.List) *application {
	app := &application{
		name: body.Name(), body: body, units: cmp.Or(count(body, "num_units"), count(body, "scale")),
		system: readSystem(body, "base", diags), constraints: parseConstraints(body.Get("constraints"), diags),
	}
	if app.system == (system{}) {
		app.system.series = parseCharm(body.Get("charm").Text()).series
	}
	if app.units < 0 {
		diags.Errorf(app.countAt(), "bad-value", "%s cannot have %d units", app.name, app.units)
		app.units = len(body.Get("to").Items())
	}
	var spaces []string
	for _, binding := range body.Get("bindings").Entries() {
		if space := binding.Text(); space != "" && space != defaultSpace {
			spaces = append(spaces, space)
		}
	}
	slices.Sort(spaces)
	app.bound = listConstraint("spaces", slices.Compact(spaces)...)
	verifyApplication(app, diags)
	return app
}

func (a *application) at() model.Position { return a.body.KeyPos() }

func (a *application) countAt() model.Position {
	return cmp.Or(a.body.Get("num_units").At(), a.body.Get("scale").At(), a.at())
}

// reviewIdleApplications warns of an application that can never have a unit. One
// with a relation and no units is taken for a subordinate, which needs no place.
func (b *bundle) reviewIdleApplications(diags *diag.List) {
	related := map[string]bool{}
	for _, r := range b.relations {
		related[r.ends[0].app], related[r.ends[1].app] = true, true
	}
	for _, app := range b.apps {
		counted := app.body.Get("num_units").Exists() || app.body.Get("scale").Exists()
		subordinate := isSubordinate(app.body)

		switch {
		case app.staged || app.body.Get("charm").Text() == "":
		case subordinate && app.units > 0 && !b.kubernetes:
			diags.Warnf(app.countAt(), "subordinate", "%s is normally a subordinate charm, which Juju allows no units of its own", app.body.Get("charm").Text())
		case !subordinate && !counted && !related[app.name]:
			diags.Warnf(app.at(), "no-units", "%s has no num_units and no relation, so Juju gives it no units", app.name)
		}
	}
}

// readNodeSelector reads the placement of a Kubernetes application.
func readNodeSelector(app *application, diags *diag.List) []model.Term {
	field, to := app.body.Get("placement"), toItems(app.body)
	switch {
	case len(to) > 1:
		diags.Errorf(to[1].At(), "bad-placement", "in a Kubernetes bundle `to` holds one node selector, not %d", len(to))
		return nil
	case len(to) == 1 && field.Text() != "":
		diags.Errorf(field.At(), "bad-placement", "%s has both placement and `to`; keep one", app.name)
		return nil
	case len(to) == 1:
		field = to[0]
	case field.Text() == "":
		return nil
	}
	var terms []model.Term
	seen := map[string]bool{}
	for pair := range strings.SplitSeq(field.Text(), ",") {
		key, value, _ := strings.Cut(pair, "=")
		key, value = strings.TrimSpace(key), strings.TrimSpace(value)
		if key == "" || value == "" || seen[key] {
			diags.Errorf(field.At(), "bad-placement", "a node selector is key=value pairs with commas between, each key once, not %q", field.Text())
			return nil
		}
		seen[key] = true
		terms = append(terms, model.Term{Kind: model.Equal, Key: key, Value: value})
	}
	return terms
}
