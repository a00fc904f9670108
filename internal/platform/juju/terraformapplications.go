package juju

import (
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/berth-planner/berth/internal/yamlnode"
)

var (
	risks = []string{"stable", "candidate", "beta", "edge"}
	// validResource is a revision, or an image with its registry and its tag or digest.
	validResource = regexp.MustCompile(`^(?:0*[1-9][0-9]*|[a-zA-Z0-9][^\s]*/[^\s/]*[a-zA-Z0-9]:\w[\w.-]*)$`)
)

func (t *terraform) application(app *application) {
	own, isSubordinate := t.stockApplication(app), t.hasNoOwnUnits(app)
	t.checkArguments(app)
	body := inModel().setText("name", app.name)
	if !isSubordinate {
		body.setText("constraints", app.constraints.String())
	}
	if app.isTrusted() {
		body.set("trust", "true")
	}
	if len(t.units[app]) == 0 && !isSubordinate {
		body.set("units", "0")
	}
	body.set("machines", hclList(t.machinesOf(app))).set("config", t.textMap(own.Get("options").Without("trust"))).
		set("resources", t.textMap(own.Get("resources"))).set("storage_directives", t.textMap(own.Get("storage"))).
		set("endpoint_bindings", hclList(bindingsOf(own))).nest("charm", t.charm(app))
	if expose := t.expose(app); expose != nil {
		body.nest("expose", expose)
	}
	address := t.resource(app.at(), "juju_application", app.name, body.nest("lifecycle", ignoring("charm[0].base", "constraints", "storage_directives")))
	if t.names[app.name] = address + ".name"; t.live.runs(app.name) {
		t.adopt(address, app.name)
	}
	for _, offer := range own.Get("offers").Entries() {
		t.offer(app, offer)
	}
}

// checkArguments refuses what juju_application has no argument for, or its validators reject.
func (t *terraform) checkArguments(app *application) {
	for _, key := range []string{"devices", "plan"} {
		if field := app.body.Get(key); field.Text() != "" || len(field.Entries()) > 0 {
			t.refuse(field.At(), "Terraform has no argument for the %s of %s; use -o juju-script", key, app.name)
		}
	}
	// gui-x and gui-y only placed an icon in Juju's old dashboard.
	if notes := app.body.Get("annotations").Without("gui-x", "gui-y"); len(notes.Entries()) > 0 {
		t.diags.Warnf(notes.At(), "annotations-dropped", "Terraform has no argument for the annotations of %s, which change nothing that runs", app.name)
	}
	for _, resource := range app.body.Get("resources").Entries() {
		if !validResource.MatchString(plainText(resource)) {
			t.foreignResources = append(t.foreignResources, resource)
		}
	}
}

// hasNoOwnUnits reports whether an application is a subordinate. The provider fails on one
// that says units = 0, and gives a principal that does not a unit on any host.
func (t *terraform) hasNoOwnUnits(app *application) bool {
	running := t.live.app(app.name)
	switch {
	case app.units > 0 || len(running.Get("units").Entries()) > 0:
		return false
	case isSubordinate(app.body) || running.Get("subordinate-to").Exists():
		return true
	}
	related := false
	for _, r := range t.relations {
		for i, end := range r.ends {
			if other := t.appByName[r.ends[1-i].app]; end.app == app.name {
				// juju-info is how a subordinate joins any principal.
				if related = true; other != nil && other.units > 0 && (end.endpoint == "juju-info" || r.ends[1-i].endpoint == "juju-info") {
					return true
				}
			}
		}
	}
	if related && (app.body.Get("num_units").Exists() || app.body.Get("scale").Exists()) {
		t.refuse(app.countAt(), "Terraform must know whether %s is a subordinate, and only its charm says; if it is, leave out num_units, and otherwise give it a unit or take it out", app.name)
	}
	return related
}

func (t *terraform) machinesOf(app *application) []string {
	var ids []string
	seen := map[*instance]bool{}
	for _, unit := range t.units[app] {
		if seen[unit.on] {
			t.refuse(app.at(), "Terraform puts one unit of an application on a machine, and %s has several on %s; give each a container, or use -o juju-script", app.name, unit.Host)
		}
		id := t.ids[unit.on]
		if unit.on.running && t.twins[unit.on] && unit != unit.on.units[0] {
			id = hclText(unit.on.label) // Terraform may know the twins by each other's addresses
		}
		seen[unit.on], ids = true, append(ids, id)
	}
	return ids
}

func (t *terraform) charm(app *application) *block {
	field := app.body.Get("charm")
	c := parseCharm(field.Text())
	if running := t.live.app(app.name).Get("charm-name").Text(); !c.onCharmhub {
		t.foreignCharms = append(t.foreignCharms, field)
	} else if running != "" && running != c.name {
		t.refuse(field.At(), "%s runs the charm %s, and Terraform would destroy it to deploy %s; change it with juju refresh --switch first", app.name, running, c.name)
	}
	revision := c.revision
	if app.body.Get("revision").IsScalar() {
		revision = strconv.Itoa(count(app.body, "revision"))
	}
	return new(block).setText("name", c.name).setText("channel", t.channel(app.body.Get("channel"))).
		set("revision", revision).setText("base", t.baseOf(t.statedSystem(app)))
}

// channel spells out the track and the risk, both of which the provider demands.
func (t *terraform) channel(field yamlnode.Tree) string {
	if field.Text() == "" {
		return ""
	}
	parts := strings.Split(field.Text(), "/")
	if len(parts) < 3 && slices.Contains(risks, parts[0]) {
		parts = slices.Insert(parts, 0, "latest")
	} else if len(parts) == 1 {
		parts = append(parts, "stable")
	}
	if len(parts) > 3 || slices.Contains(parts, "") || !slices.Contains(risks, parts[1]) {
		t.refuse(field.At(), "a channel is TRACK/RISK or TRACK/RISK/BRANCH, with the risk stable, candidate, beta or edge, not %q", field.Text())
	}
	return strings.Join(parts, "/")
}

func (t *terraform) baseOf(s system) string {
	if s.asBase() == "" && s.series != "" {
		t.refuse(t.tree.At(), "Terraform takes only bases, and berth knows none for the series %s; write base: in its place", s.series)
	}
	return s.asBase()
}

// expose gives the provider's one block, which opens all its endpoints to the same networks; nil if nothing is exposed.
func (t *terraform) expose(app *application) *block {
	field := app.body.Get("exposed-endpoints")
	if len(field.Entries()) == 0 {
		if exposed, _ := flag(app.body.Get("expose").Node); exposed {
			return &block{}
		}
		return nil
	}
	var endpoints []string
	var networks [][2]string
	for _, endpoint := range field.Entries() {
		endpoints = append(endpoints, endpoint.Name())
		networks = append(networks, [2]string{commaList(texts(endpoint.Get("expose-to-spaces"))), commaList(texts(endpoint.Get("expose-to-cidrs")))})
	}
	if len(slices.Compact(slices.Clone(networks))) > 1 {
		t.refuse(field.At(), "Terraform exposes all of %s's endpoints to the same spaces and networks, and these differ; use -o juju-script", app.name)
	}
	if slices.Contains(endpoints, "") { // which stands for all
		endpoints = nil
	}
	return new(block).setText("endpoints", commaList(endpoints)).setText("spaces", networks[0][0]).setText("cidrs", networks[0][1])
}

func texts(list yamlnode.Tree) (texts []string) {
	for _, item := range list.Items() {
		texts = append(texts, item.Text())
	}
	return texts
}

func commaList(words []string) string { return strings.Join(slices.Sorted(slices.Values(words)), ",") }

func (t *terraform) offer(app *application, offer yamlnode.Tree) {
	address := t.resource(offer.At(), "juju_offer", offer.Name(), inModel().setText("name", offer.Name()).
		set("application_name", t.names[app.name]).set("endpoints", hclTexts(texts(offer.Get("endpoints")))))
	if t.live != nil && t.live.offered[offer.Name()] != "" {
		t.unimported = append(t.unimported, address)
	}
	levels, users := []string{"admin", "consume", "read"}, map[string][]string{}
	for _, grant := range offer.Get("acl").Entries() {
		if !slices.Contains(levels, grant.Text()) {
			t.refuse(grant.At(), "access to an offer is admin, consume or read, not %q", grant.Text())
		} else if grant.Name() != "admin" { // who has every access, and whom the provider does not take
			users[grant.Text()] = append(users[grant.Text()], grant.Name())
		}
	}
	if len(users) > 0 {
		access := new(block).set("offer_url", address+".url")
		for _, level := range levels {
			access.set(level, hclTexts(users[level]))
		}
		t.resource(offer.At(), "juju_access_offer", offer.Name(), access)
	}
}

func bindingsOf(app yamlnode.Tree) []string {
	var bindings []string
	for _, binding := range app.Get("bindings").Entries() {
		if endpoint := ""; binding.Text() != "" {
			if binding.Name() != "" {
				endpoint = "endpoint = " + hclText(binding.Name()) + ", "
			}
			bindings = append(bindings, "{ "+endpoint+"space = "+hclText(binding.Text())+" }")
		}
	}
	return bindings
}

// textMap spells each value as the text that Juju would have made of it.
func (t *terraform) textMap(field yamlnode.Tree) string {
	var object block
	for _, entry := range field.Entries() {
		if entry.IsScalar() {
			object.set(hclText(entry.Name()), t.textValue(entry))
		} else if !entry.IsNull() {
			t.refuse(entry.At(), "%s is %s, and a charm takes only text, numbers and booleans; put it in quotes", entry.Name(), entry.Node.Describe())
		}
	}
	return object.object()
}

func (t *terraform) textValue(entry yamlnode.Tree) string {
	for prefix, function := range map[string]string{includeFile: "file", includeBase64: "filebase64"} {
		if name, found := strings.CutPrefix(entry.Text(), prefix); found {
			if !path.IsAbs(name) {
				name = t.spellPath(name, entry.At(), t.outFolder)
			}
			return function + "(" + hclText(name) + ")"
		}
	}
	return hclText(plainText(entry))
}

// plainText spells a boolean or a whole number as Juju has read it.
func plainText(entry yamlnode.Tree) string {
	if value, ok := flag(entry.Node); ok && !entry.Node.IsQuoted() {
		return strconv.FormatBool(value)
	}
	if value, ok := wholeNumber(entry.Node); ok && entry.Node.Tag() == "!!int" {
		return strconv.Itoa(value)
	}
	return entry.Text()
}
