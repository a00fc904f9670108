package juju

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/berth-planner/berth/internal/diag"
	"github.com/berth-planner/berth/internal/limit"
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
	tree    tree
	dialect dialect
	live    *liveModel // nil unless the previous plan is a juju status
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

	apps      []*application // in the order written, then those that only the live model has
	machines  []*machine
	relations []relation
	offers    map[string]string // the URL of each saas entry

	appByName   map[string]*application
	appNames    []string
	machineByID map[string]*machine
}

type application struct {
	name        string
	body        tree
	units       int
	staged      bool // it runs in the live model, and the bundle leaves it out
	subordinate bool // as far as berth can tell without the charm
	system      system
	constraints constraints
	bound       constraint // the spaces of its bindings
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
	body        tree
	system      system
	constraints constraints
	used        bool
}

// newBundle reports what Juju's Verify and its planner would reject, and keeps the rest.
func newBundle(d mergedFiles, diags *diag.List) *bundle {
	kind := d.tree.get("bundle")
	b := &bundle{
		mergedFiles: d, kubernetes: kind.text() == "kubernetes", system: readSystem(d.tree, "default-base", diags),
		appByName: map[string]*application{}, machineByID: map[string]*machine{},
	}
	if kind.text() != "" && !b.kubernetes {
		diags.Errorf(kind.at(), "bad-value", `bundle must be "kubernetes" or left out, not %q`, kind.text())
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
			diags.Errorf(m.body.key.Pos(), "unused-machine", "machine %s is in no `to` list, which Juju rejects", m.id)
		}
	}
	b.reviewIdleApplications(diags)
	if !b.kubernetes {
		b.place(diags)
	}
	return b
}

func (b *bundle) readMachines(diags *diag.List) {
	section := b.tree.get("machines")
	if b.kubernetes && len(section.entries()) > 0 {
		diags.Errorf(section.at(), "bad-value", "a Kubernetes bundle cannot have machines")
		return
	}
	for _, body := range section.entries() {
		if !validNumber.MatchString(body.name()) {
			diags.Errorf(body.key.Pos(), "bad-value", "a machine's id must be a number with no leading zeros, not %q", body.name())
			continue
		}
		m := &machine{id: body.name(), body: body, system: readSystem(body, "base", diags), constraints: parseConstraints(body.get("constraints"), diags)}
		if zone := body.get("zone"); zone.text() != "" {
			warnAddition(zone.at(), "a zone on a machine", diags)
		}
		b.machines, b.machineByID[m.id] = append(b.machines, m), m
	}
}

func (b *bundle) readApplications(diags *diag.List) {
	section, total := b.tree.get("applications"), 0
	if len(section.entries()) == 0 && (section.node.IsNull() || section.node.IsMap()) {
		diags.Errorf(cmp.Or(section.at(), b.tree.at()), "bad-value", "a bundle needs at least one application")
	}
	for _, body := range section.entries() {
		app := b.readApplication(body, diags)
		if app.units > limit.Units-total {
			diags.Errorf(app.countAt(), limit.Code, "%s takes the bundle past %d units", app.name, limit.Units)
			app.units = min(app.units, len(body.get("to").items())+1)
		}
		total += app.units
		b.apps, b.appByName[app.name] = append(b.apps, app), app
	}
	if b.live != nil {
		for _, running := range b.live.apps {
			if b.appByName[running.name()] == nil {
				app := &application{name: running.name(), body: tree{key: running.key}, staged: true, units: len(b.live.units[running.name()])}
				b.apps, b.appByName[app.name] = append(b.apps, app), app
			}
		}
	}
	b.appNames = slices.Sorted(maps.Keys(b.appByName))
}

func (b *bundle) readApplication(body tree, diags *diag.List) *application {
	app := &application{
		name: body.name(), body: body, units: cmp.Or(count(body, "num_units"), count(body, "scale")),
		system: readSystem(body, "base", diags), constraints: parseConstraints(body.get("constraints"), diags),
	}
	if app.system == (system{}) {
		app.system.series = parseCharm(body.get("charm").text()).series
	}
	if app.units < 0 {
		diags.Errorf(app.countAt(), "bad-value", "%s cannot have %d units", app.name, app.units)
		app.units = len(body.get("to").items())
	}
	var spaces []string
	for _, binding := range body.get("bindings").entries() {
		if space := binding.text(); space != "" {
			spaces = append(spaces, space)
		}
	}
	slices.Sort(spaces)
	app.bound = listConstraint("spaces", slices.Compact(spaces)...)
	verifyApplication(app, diags)
	return app
}

func (a *application) at() model.Position { return a.body.key.Pos() }

func (a *application) countAt() model.Position {
	return cmp.Or(a.body.get("num_units").at(), a.body.get("scale").at(), a.at())
}

// reviewIdleApplications warns of an application that can never have a unit. One
// with a relation and no units is taken for a subordinate, which needs no place.
func (b *bundle) reviewIdleApplications(diags *diag.List) {
	related := map[string]bool{}
	for _, r := range b.relations {
		related[r.ends[0].app], related[r.ends[1].app] = true, true
	}
	for _, app := range b.apps {
		counted := app.body.get("num_units").exists() || app.body.get("scale").exists()
		subordinate := isSubordinate(app.body)
		app.subordinate = subordinate || !counted && related[app.name]
		switch {
		case app.staged || app.body.get("charm").text() == "":
		case subordinate && app.units > 0 && !b.kubernetes:
			diags.Warnf(app.countAt(), "subordinate", "%s is normally a subordinate charm, which Juju allows no units of its own", app.body.get("charm").text())
		case !subordinate && !counted && !related[app.name]:
			diags.Warnf(app.at(), "no-units", "%s has no num_units and no relation, so Juju gives it no units", app.name)
		}
	}
}

// readNodeSelector reads the placement of a Kubernetes application.
func readNodeSelector(app *application, diags *diag.List) []model.Term {
	field, to := app.body.get("placement"), toItems(app.body)
	switch {
	case len(to) > 1:
		diags.Errorf(to[1].at(), "bad-placement", "in a Kubernetes bundle `to` holds one node selector, not %d", len(to))
		return nil
	case len(to) == 1 && field.text() != "":
		diags.Errorf(field.at(), "bad-placement", "%s has both placement and `to`; keep one", app.name)
		return nil
	case len(to) == 1:
		field = to[0]
	case field.text() == "":
		return nil
	}
	var terms []model.Term
	seen := map[string]bool{}
	for pair := range strings.SplitSeq(field.text(), ",") {
		key, value, _ := strings.Cut(pair, "=")
		key, value = strings.TrimSpace(key), strings.TrimSpace(value)
		if key == "" || value == "" || seen[key] {
			diags.Errorf(field.at(), "bad-placement", "a node selector is key=value pairs with commas between, each key once, not %q", field.text())
			return nil
		}
		seen[key] = true
		terms = append(terms, model.Term{Kind: model.Equal, Key: key, Value: value})
	}
	return terms
}
