package juju

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/berth-planner/berth/internal/phrase"
	"github.com/berth-planner/berth/internal/platform"
	"github.com/berth-planner/berth/internal/yamlnode"
	"github.com/berth-planner/berth/model"
)

const terraformPreamble = `# Planned by berth. Replan with --previous, so that what runs keeps its resources.
# Each ignores the changes that would make Terraform destroy it.

terraform {
  required_version = ">= 1.7"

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

// terraform writes resources whose addresses depend only on what they stand for, since
// Terraform destroys one that a later file lacks, and berth never sees its state.
type terraform struct {
	*layout
	file block
	// addresses are all that the file declares, moves or lets go of.
	addresses map[string]bool
	// These hold the expression for each machine's id and each application's name.
	ids   map[*instance]string
	names map[string]string
	// unimported are the addresses of what the model has, but berth cannot import.
	unimported []string
	// These are the charms and the resources that the provider cannot fetch.
	foreignCharms, foreignResources []yamlnode.Tree
	// twins are the containers whose addresses tell them from another's on their host only by order.
	twins map[*instance]bool
}

// writeTerraform writes the plan as resources of Juju's Terraform provider.
func writeTerraform(l *layout) platform.File {
	t := &terraform{layout: l, addresses: map[string]bool{}, ids: map[*instance]string{}, names: map[string]string{}, twins: map[*instance]bool{}}
	if major := l.live.major(); major == 1 || major == 2 {
		l.refuse(l.tree.At(), "the model runs Juju %s, and Terraform's provider needs Juju 3 or later; use -o juju-script", l.live.version)
	}
	t.checkChanges()
	t.warnOfDeadHosts()
	l.checkStorage(l.isMAASByName)
	t.machines()
	for _, app := range l.apps {
		if !app.staged {
			t.application(app)
		}
	}
	t.refuseAll(t.foreignCharms, "Terraform takes charms only from Charmhub, not %s; name Charmhub's, or use -o juju-script")
	t.refuseAll(t.foreignResources, "Terraform takes a resource only as a revision above 0 or REGISTRY/IMAGE:TAG, not %s; change or drop each, or use -o juju-script")
	for _, r := range l.relations {
		t.integration(r)
	}
	if l.live != nil {
		t.letGoOfStaged()
	}
	if len(t.unimported) > 0 {
		l.diags.Warnf(l.tree.At(), "needs-import", "the model has %s already, and a status lacks what an import needs; import any that Terraform did not make before you apply, and add --allow needs-import",
			phrase.List(t.unimported, shown))
	}
	return platform.File{Data: []byte(l.pendingNote() + terraformPreamble + t.file.String())}
}

// refuseAll refuses values of one kind in one message, which lists them.
func (t *terraform) refuseAll(values []yamlnode.Tree, format string) {
	var texts []string
	for _, value := range values {
		texts = append(texts, fmt.Sprintf("%s (line %d)", value.Text(), value.At().Line))
	}
	if len(values) > 0 {
		t.refuse(values[0].At(), format, phrase.List(texts, shown))
	}
}

func inModel() *block { return new(block).set("model_uuid", "var.model_uuid") }

func ignoring(arguments ...string) *block {
	return new(block).set("ignore_changes", "["+strings.Join(arguments, ", ")+"]")
}

// resource adds a resource, and gives its address.
func (t *terraform) resource(at model.Position, kind, name string, body *block) string {
	address := kind + "." + identifier(name)
	if t.addresses[address] {
		t.refuse(at, "%q and another name both give the address %s; rename one", name, address)
	}
	t.addresses[address] = true
	t.file.nest(`resource "`+kind+`" "`+identifier(name)+`"`, body)
	return address
}

// adopt imports what the live model has. Terraform skips that where its state has the address.
func (t *terraform) adopt(address, id string) {
	t.file.nest("import", new(block).set("to", address).set("id", `"${var.model_uuid}:`+hclEscapes.Replace(id)+`"`))
}

// letGo makes Terraform forget, and not destroy, what an earlier file may have declared.
func (t *terraform) letGo(kind, name string) {
	if address := kind + "." + identifier(name); !t.addresses[address] {
		t.addresses[address] = true
		t.file.nest("removed", new(block).set("from", address).nest("lifecycle", new(block).set("destroy", "false")))
	}
}

// integrationName spells a relation as the bundle does, in either order.
func integrationName(first, second string) string {
	return min(first, second) + "_" + max(first, second)
}

func (t *terraform) integration(r relation) {
	body := inModel()
	for _, end := range r.ends {
		if _, offered := t.offers[end.app]; offered {
			body.nest("application", new(block).setText("offer_url", t.offerURL(end.app)))
		} else {
			body.nest("application", new(block).set("name", t.names[end.app]).setText("endpoint", end.endpoint))
		}
	}
	address := t.resource(r.item.At(), "juju_integration", integrationName(r.ends[0].String(), r.ends[1].String()), body)
	if t.live.has(r) {
		t.unimported = append(t.unimported, address)
	}
}

// localOffer is the URL of an offer as the provider validates it and reads it back.
var localOffer = regexp.MustCompile(`^[^:/]+/[^:/]+$`)

func (t *terraform) offerURL(name string) string {
	url := t.offers[name]
	if t.live != nil {
		url = strings.TrimPrefix(url, t.live.controller+":")
	}
	if !localOffer.MatchString(url) {
		t.refuse(t.tree.Get("saas").Get(name).At(), "Terraform takes an offer of the model's own controller, as USER/MODEL.OFFER, not %q; write it so, or use -o juju-script", url)
	}
	return url
}

// letGoOfStaged spares the applications that the bundle leaves out, with their offers and relations.
func (t *terraform) letGoOfStaged() {
	isStaged := func(name string) bool { return t.appByName[name] != nil && t.appByName[name].staged }
	for _, app := range t.apps {
		if app.staged {
			t.letGo("juju_application", app.name)
		}
	}
	for _, offer := range slices.Sorted(maps.Keys(t.live.offered)) {
		if isStaged(t.live.offered[offer]) {
			t.letGo("juju_offer", offer)
			t.letGo("juju_access_offer", offer)
		}
	}
	// The earlier bundle may have written either end with or without its endpoint.
	spellings := map[[2]string][]string{}
	for pair := range t.live.related {
		app, _, _ := strings.Cut(pair[0], ":")
		spellings[[2]string{app, pair[1]}] = append(spellings[[2]string{app, pair[1]}], pair[0])
	}
	var names []string
	for pair, ends := range spellings {
		if pair[0] == pair[1] || !isStaged(pair[0]) {
			continue
		}
		for _, other := range append(spellings[[2]string{pair[1], pair[0]}], t.live.spellingsOf(pair[1])...) {
			for _, end := range ends {
				names = append(names, integrationName(end, other))
			}
		}
	}
	slices.Sort(names)
	for _, name := range names {
		t.letGo("juju_integration", name)
	}
}
