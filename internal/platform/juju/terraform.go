package juju

import (
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/berth-planner/berth/internal/platform"
	"github.com/berth-planner/berth/internal/yamlnode"
)

const terraformPreamble = `# Planned by berth. Changing a machine's placement, base or constraints makes
# Terraform destroy it, so replan with --previous and read terraform plan first.

terraform {
  required_providers {
    juju = {
      source  = "juju/juju"
      version = "~> 2.2"
    }
  }
}

variable "model_uuid" {
  description = "The model to deploy in, from juju show-model"
  type        = string
}

`

// unwritten are the keys of an application that juju_application has no argument for.
var unwritten = []string{"annotations", "devices", "exposed-endpoints", "offers", "plan"}

type terraform struct {
	*layout
	file  block
	taken map[string]identifiers
	// These hold the expression for each machine's id and each application's name.
	ids   map[*instance]string
	names map[string]string
}

// writeTerraform writes the plan as resources of Juju's Terraform provider.
func writeTerraform(l *layout) platform.File {
	t := &terraform{layout: l, taken: map[string]identifiers{}, ids: map[*instance]string{}, names: map[string]string{}}
	l.stockBundle() // for its warnings
	for _, m := range l.hostMachines {
		t.machine(m)
		for _, container := range m.containers {
			t.machine(container)
		}
	}
	for _, app := range l.apps {
		if !app.staged {
			t.application(app)
		}
	}
	for _, r := range l.relations {
		t.integration(r)
	}
	return platform.File{Data: []byte(terraformPreamble + t.file.String())}
}

func inModel() *block { return new(block).set("model_uuid", "var.model_uuid") }

// resource adds a resource, and gives its address.
func (t *terraform) resource(kind string, body *block, words ...string) string {
	if t.taken[kind] == nil {
		t.taken[kind] = identifiers{}
	}
	name := t.taken[kind].next(words...)
	t.file.nest(`resource "`+kind+`" "`+name+`"`, body)
	return kind + "." + name
}

// machine names a resource by its host, and a container's by its unit too, so
// that the next plan leaves alone those that have not changed.
func (t *terraform) machine(i *instance) {
	if i.running {
		t.ids[i] = hclText(i.label)
		return
	}
	words, placement := []string{i.host.Name}, hclText(i.host.Name)
	if i.parent == nil {
		t.reviewHostname(i.host)
	} else {
		words = append(words, i.kind, i.units[0].Application, i.units[0].Key)
		if placement = `"` + i.kind + ":${" + t.ids[i.parent] + `}"`; i.parent.running {
			placement = hclText(i.kind + ":" + i.parent.label)
		}
	}
	body := inModel().setText("name", strings.Join(words, "-")).set("placement", placement).
		setText("base", t.baseOf(t.systemOf(i))).setText("constraints", t.constraintsOf(i).String())
	t.ids[i] = t.resource("juju_machine", body, words...) + ".machine_id"
}

func (t *terraform) baseOf(s system) string {
	if s.asBase() == "" && s.series != "" {
		t.diags.Warnf(t.tree.At(), "not-written", "Terraform takes only bases, and berth knows none for the series %s", s.series)
	}
	return s.asBase()
}

func (t *terraform) application(app *application) {
	own := t.stockApplication(app)
	for _, key := range unwritten {
		// gui-x and gui-y only placed an icon in Juju's old dashboard.
		if field := own.Get(key).Without("gui-x", "gui-y"); field.Text() != "" || len(field.Entries()) > 0 {
			t.diags.Warnf(field.At(), "not-written", "-o terraform leaves out the %s of %s", key, app.name)
		}
	}
	if t.live.runs(app.name) {
		t.diags.Warnf(app.at(), "not-written", "%s runs already: import it and its integrations before you apply, unless Terraform made them", app.name)
	}
	body := inModel().setText("name", app.name).setText("constraints", app.constraints.String())
	if app.isTrusted() {
		body.set("trust", "true")
	}
	// The provider gives a principal one unit by default, and fails on a subordinate that says 0.
	if len(t.units[app]) == 0 && !app.subordinate {
		body.set("units", "0")
	}
	body.set("machines", hclList(t.machinesOf(app))).set("config", t.textMap(own.Get("options").Without("trust"))).
		set("resources", t.textMap(own.Get("resources"))).set("storage_directives", t.textMap(own.Get("storage"))).
		set("endpoint_bindings", hclList(bindingsOf(own))).nest("charm", t.charm(app))
	if exposed, _ := flag(own.Get("expose").Node); exposed {
		body.nest("expose", &block{})
	}
	t.names[app.name] = t.resource("juju_application", body, app.name) + ".name"
}

func (t *terraform) machinesOf(app *application) []string {
	var ids []string
	seen := map[*instance]bool{}
	for _, unit := range t.units[app] {
		if !seen[unit.on] {
			seen[unit.on], ids = true, append(ids, t.ids[unit.on])
		}
	}
	if len(ids) < len(t.units[app]) {
		t.diags.Warnf(app.at(), "not-written", "Terraform puts one unit of an application on a machine, so %s gets %d and not %d; give each a container",
			app.name, len(ids), len(t.units[app]))
	}
	return ids
}

func (t *terraform) charm(app *application) *block {
	field := app.body.Get("charm")
	c := parseCharm(field.Text())
	if !c.onCharmhub {
		t.diags.Warnf(field.At(), "not-written", "Terraform takes charms only from Charmhub, so it will look there for %q", c.name)
	}
	body := new(block).setText("name", c.name).setText("channel", app.body.Get("channel").Text())
	if app.body.Get("revision").IsScalar() {
		body.set("revision", strconv.Itoa(count(app.body, "revision")))
	}
	return body.setText("base", t.baseOf(t.systemFor(app)))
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
			object.set(hclText(entry.Name()), textValue(entry))
		} else if !entry.IsNull() {
			t.diags.Warnf(entry.At(), "not-written", "-o terraform leaves out %s, which is %s and not text", entry.Name(), entry.Node.Describe())
		}
	}
	return object.object()
}

func textValue(entry yamlnode.Tree) string {
	for prefix, function := range map[string]string{includeFile: "file", includeBase64: "filebase64"} {
		if name, found := strings.CutPrefix(entry.Text(), prefix); found {
			if !path.IsAbs(name) {
				name = fromHere(name, entry.At())
			}
			return function + "(" + hclText(name) + ")"
		}
	}
	if value, ok := flag(entry.Node); ok && !entry.Node.IsQuoted() {
		return hclText(strconv.FormatBool(value))
	}
	if value, ok := wholeNumber(entry.Node); ok && entry.Node.Tag() == "!!int" {
		return hclText(strconv.Itoa(value))
	}
	return hclText(entry.Text())
}

func (t *terraform) integration(r relation) {
	body := inModel()
	var words []string
	for _, end := range r.ends {
		if url, offered := t.offers[end.app]; offered {
			body.nest("application", new(block).setText("offer_url", url))
		} else {
			body.nest("application", new(block).set("name", t.names[end.app]).setText("endpoint", end.endpoint))
		}
		words = append(words, end.String())
	}
	slices.Sort(words)
	t.resource("juju_integration", body, words...)
}
