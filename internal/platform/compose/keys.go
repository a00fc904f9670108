package compose

import (
	"slices"
	"strings"

	"github.com/berth-planner/berth/internal/phrase"
	"github.com/berth-planner/berth/internal/yamlnode"
)

// placementKeys are the keys of a service that berth reads. It checks no others,
// except for being one of these misspelt.
var placementKeys = []string{"deploy", "labels", "scale", "ports", "environment", "extends", "profiles", "mem_reservation", "milli_cpu_reservation"}

// similarKeys are valid keys that are close to one of placementKeys.
var similarKeys = []string{"develop", "models", "label_file", "cpu_reservation"}

// listOfOne is the shape of a list of maps with one key.
func listOfOne(key string, value *yamlnode.Shape) *yamlnode.Shape {
	item := yamlnode.Record(yamlnode.Fields{key: value})
	item.Want = "a map with the key " + key
	return yamlnode.ListOf(item)
}

var (
	updateShape = record(fields{"parallelism delay failure_action monitor max_failure_ratio order": nil})
	deployShape = record(fields{"mode replicas labels endpoint_mode restart_policy": nil, "update_config rollback_config": updateShape,
		"placement": record(fields{"constraints": yamlnode.ListOf(nil), "preferences": listOfOne("spread", nil), "max_replicas_per_node": nil}),
		"resources": record(fields{"limits": nil, "reservations": record(fields{"cpus memory devices": nil,
			"generic_resources": listOfOne("discrete_resource_spec", record(fields{"kind value": nil}))})})})
	// portsShape leaves an item of another type to readPort.
	portsShape = yamlnode.ListOf(orOther(fields{"mode target published protocol host_ip name app_protocol": nil}))

	// parentKeys says where keys belong that users put a level too high.
	parentKeys = map[string]string{"replicas": "deploy", "mode": "deploy", "placement": "deploy", "resources": "deploy", "update_config": "deploy",
		"constraints": "deploy.placement", "preferences": "deploy.placement", "max_replicas_per_node": "deploy.placement", "reservations": "deploy.resources"}
	// since gives the x of the version 3.x that brought a key.
	since = map[string]int{"preferences": 3, "order": 4, "generic_resources": 5, "max_replicas_per_node": 8}
)

var topKeys = slices.Concat([]string{"version", "name", "include", "services", "models"}, otherSections)

func isTopKey(name string) bool { return slices.Contains(topKeys, name) || isExtension(name) }

func isExtension(key string) bool { return strings.HasPrefix(key, "x-") }

func (r *reader) checkTopKey(entry yamlnode.Tree) {
	switch name := entry.Name(); {
	case name == "version" && r.dialect == swarm && entry.Node.Tag() != "!!str":
		r.Diags.Warnf(entry.Pos(), "dialect", "docker stack rejects a version without quotes; write version: '%s'", entry.Text())
	case isTopKey(name):
	case entry.Node.Has("image", "build") && !r.sources[0].Root().Has("services"):
		r.Diags.Errorf(r.sources[0].Root().Pos(), "dialect", "%s reads services only under the key services; add it, and indent them", r.dialect.program())
	default:
		r.Diags.Errorf(entry.KeyPos(), "unknown-key", "a Compose file has no key %q at its top%s", name, r.Diags.Hint(name, topKeys))
	}
}

func (r *reader) checkService(d *document, body yamlnode.Tree) {
	for _, entry := range body.Entries() {
		switch name := entry.Name(); {
		case name == "labels" || name == "environment":
			r.checkPairs(entry)
		case name == "deploy" && r.dialect == rancher:
			r.Diags.Errorf(entry.KeyPos(), "dialect", "Rancher 1.6 rejects deploy; use scale and the io.rancher.scheduler labels")
		case name == "deploy":
			r.checkShape(d, entry, deployShape)
		case name == "ports" && r.dialect == rancher, name == "profiles":
			r.checkShape(d, entry, yamlnode.ListOf(nil))
		case name == "ports":
			r.checkShape(d, entry, portsShape)
		case name == "milli_cpu_reservation" && r.dialect != rancher:
			r.Diags.Errorf(entry.KeyPos(), "dialect", "only Rancher knows %s; write deploy.resources.reservations.cpus", name)
		case hasPrefixFold(name, "io.rancher."):
			r.Diags.Errorf(entry.KeyPos(), "unknown-key", "%s belongs under labels; indent it", name)
		case parentKeys[name] != "" && r.dialect == rancher:
			r.Diags.Warnf(entry.KeyPos(), "unknown-key", "Rancher has no key %s; use scale and the io.rancher.scheduler labels", name)
		case parentKeys[name] != "":
			r.Diags.Errorf(entry.KeyPos(), "unknown-key", "%s belongs under %s", name, parentKeys[name])
		case !slices.Contains(placementKeys, name) && !slices.Contains(similarKeys, name):
			r.checkMisspelt(entry)
		}
	}
}

func (r *reader) checkMisspelt(entry yamlnode.Tree) {
	report := r.Diags.Errorf
	if r.dialect == rancher {
		report = r.Diags.Warnf
	}
	if meant := nearest(entry.Name(), placementKeys, 2); meant != "" {
		report(entry.KeyPos(), "unknown-key", "a service has no key %q; did you mean %q?", entry.Name(), meant)
	}
}

func (r *reader) checkPairs(t yamlnode.Tree) {
	if match := unspacedLabel.FindStringSubmatch(t.Text()); match != nil {
		r.Diags.Add(missingSpace(t.Pos(), match[1], match[2]))
	} else if t.IsScalar() {
		r.Diags.Errorf(t.Pos(), "wrong-type", "%s must be a map or a list of KEY=VALUE, not %s; does a colon lack the space after it?", t.Name(), t.Node.Describe())
	}
	for _, child := range t.Children() {
		if t.IsList() && child.IsMap() {
			r.Diags.Errorf(child.Pos(), "wrong-type", "in a list, %s are written KEY=VALUE; for KEY: VALUE, drop the dashes", t.Name())
		} else if t.Name() == "labels" && (child.IsMap() || child.IsList()) {
			r.Diags.Errorf(child.Pos(), "wrong-type", "a label must be text, not %s; put it in quotes, with commas between several rules", child.Node.Describe())
		}
	}
}

// checkShape words what a shape finds in an entry, and reports whether all types were right.
func (r *reader) checkShape(d *document, entry yamlnode.Tree, shape *yamlnode.Shape) (fits bool) {
	fits = true
	for f := range shape.Check(entry, entry.Name()) {
		name, at := f.Value.Name(), f.Value.KeyPos()
		switch f.Verdict {
		case yamlnode.Accepted:
			if r.dialect != swarm || since[name] == 0 || shape != deployShape {
				continue
			}
			if minor, _ := minorVersion(d.root.Get("version").Text()); minor < since[name] {
				r.Diags.Errorf(at, "dialect", "docker stack rejects %s before version 3.%d, and this file is 3.%d; raise its version", name, since[name], minor)
			}
		case yamlnode.WrongType:
			fits = false
			r.Diags.Errorf(f.Value.Pos(), "wrong-type", "%s", f)
		case yamlnode.UnknownKey:
			r.unknownKey(f)
		case yamlnode.RepeatedKey: // checkRepeats looks everywhere
		}
	}
	return fits
}

func (r *reader) unknownKey(f yamlnode.Finding) {
	name, at, valid := f.Value.Name(), f.Value.KeyPos(), f.Shape.Keys()
	switch advice := r.Diags.Hint(name, valid); {
	case r.dialect == current && isExtension(name):
	case parentKeys[name] != "":
		r.Diags.Errorf(at, "unknown-key", "%s belongs under %s", name, parentKeys[name])
	case advice != "":
		r.Diags.Errorf(at, "unknown-key", "%s%s", f, advice)
	default:
		r.Diags.Errorf(at, "unknown-key", "%s; it has %s", f, phrase.List(valid, len(valid)))
	}
}
