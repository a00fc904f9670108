package compose

import (
	"maps"
	"slices"
	"strings"

	"github.com/berth-planner/berth/internal/phrase"
)

// placementKeys are the keys of a service that berth reads. It checks no others,
// except for being one of these misspelt.
var placementKeys = []string{"deploy", "labels", "scale", "ports", "environment", "extends", "profiles", "mem_reservation", "milli_cpu_reservation"}

// similarKeys are valid keys that are close to one of placementKeys.
var similarKeys = []string{"develop", "models", "label_file", "cpu_reservation"}

// shape gives the keys that a map may have, each with the shape of its value or
// items. A nil shape allows anything.
type shape map[string]shape

var (
	updateShape = shape{"parallelism": nil, "delay": nil, "failure_action": nil, "monitor": nil, "max_failure_ratio": nil, "order": nil}
	deployShape = shape{
		"mode": nil, "replicas": nil, "labels": nil, "endpoint_mode": nil, "restart_policy": nil,
		"update_config": updateShape, "rollback_config": updateShape,
		"placement": {"constraints": nil, "preferences": {"spread": nil}, "max_replicas_per_node": nil},
		"resources": {"limits": nil, "reservations": {"cpus": nil, "memory": nil, "devices": nil,
			"generic_resources": {"discrete_resource_spec": {"kind": nil, "value": nil}}}},
	}
	portShape = shape{"mode": nil, "target": nil, "published": nil, "protocol": nil, "host_ip": nil, "name": nil, "app_protocol": nil}

	// parentKeys says where keys belong that users put a level too high.
	parentKeys = map[string]string{"replicas": "deploy", "mode": "deploy", "placement": "deploy", "resources": "deploy", "update_config": "deploy",
		"constraints": "deploy.placement", "preferences": "deploy.placement", "max_replicas_per_node": "deploy.placement", "reservations": "deploy.resources"}
	listKeys = []string{"ports", "constraints", "preferences", "generic_resources"}
	// since gives the x of the version 3.x that brought a key.
	since = map[string]int{"preferences": 3, "order": 4, "generic_resources": 5, "max_replicas_per_node": 8}
)

// wantMap reports whether a value is a map or empty, and complains if it is not.
func (r *reader) wantMap(v *value) bool {
	if v.isSet() && !v.isMap() {
		r.Diags.Errorf(v.at, "wrong-type", "%s must be a map, not %s", v.name, v.node.Describe())
		return false
	}
	return true
}

func (r *reader) checkTopKey(v *value) {
	known := []string{"version", "name", "services", "networks", "volumes", "secrets", "configs", "models"}
	switch {
	case v.name == "include":
		r.Diags.Warnf(v.keyAt, "not-understood", "berth does not follow include; name those files on the command line to plan their services")
	case v.name == "version" && r.dialect == swarm && v.node.Tag() != "!!str":
		r.Diags.Warnf(v.at, "dialect", "docker stack rejects a version without quotes; write version: '%s'", v.text)
	case !slices.Contains(known, v.name) && !strings.HasPrefix(v.name, "x-"):
		r.Diags.Errorf(v.keyAt, "unknown-key", "a Compose file has no key %q at its top%s", v.name, r.Diags.Hint(v.name, known))
	}
}

func (r *reader) checkService(d *document, body *value) {
	for _, entry := range body.entries() {
		switch name := entry.name; {
		case name == "labels" || name == "environment":
			r.checkPairs(entry)
		case name == "deploy" && r.dialect == rancher:
			r.Diags.Errorf(entry.keyAt, "dialect", "Rancher 1.6 rejects deploy; use scale and the io.rancher.scheduler labels")
		case name == "deploy":
			r.checkShape(d, entry, deployShape)
		case name == "ports" && r.dialect == rancher:
			r.checkShape(d, entry, nil)
		case name == "ports":
			r.checkShape(d, entry, portShape)
		case name == "milli_cpu_reservation" && r.dialect != rancher:
			r.Diags.Errorf(entry.keyAt, "dialect", "only Rancher knows %s; write deploy.resources.reservations.cpus", name)
		case hasPrefixFold(name, "io.rancher."):
			r.Diags.Errorf(entry.keyAt, "unknown-key", "%s belongs under labels; indent it", name)
		case parentKeys[name] != "" && r.dialect == rancher:
			r.Diags.Warnf(entry.keyAt, "unknown-key", "Rancher has no key %s; use scale and the io.rancher.scheduler labels", name)
		case parentKeys[name] != "":
			r.Diags.Errorf(entry.keyAt, "unknown-key", "%s belongs under %s", name, parentKeys[name])
		case !slices.Contains(placementKeys, name) && !slices.Contains(similarKeys, name):
			r.checkMisspelt(entry)
		}
	}
}

func (r *reader) checkMisspelt(entry *value) {
	report := r.Diags.Errorf
	if r.dialect == rancher {
		report = r.Diags.Warnf
	}
	if meant := nearest(entry.name, placementKeys, 2); meant != "" {
		report(entry.keyAt, "unknown-key", "a service has no key %q; did you mean %q?", entry.name, meant)
	}
}

func (r *reader) checkPairs(v *value) {
	if match := unspacedLabel.FindStringSubmatch(v.text); match != nil {
		r.missingSpace(v.at, match[1], match[2])
	} else if v.isScalar() {
		r.Diags.Errorf(v.at, "wrong-type", "%s must be a map or a list of KEY=VALUE, not %s; does a colon lack the space after it?", v.name, v.node.Describe())
	}
	for _, child := range v.children {
		if v.isList() && child.isMap() {
			r.Diags.Errorf(child.at, "wrong-type", "in a list, %s are written KEY=VALUE; for KEY: VALUE, drop the dashes", v.name)
		} else if v.name == "labels" && (child.isMap() || child.isList()) {
			r.Diags.Errorf(child.at, "wrong-type", "a label must be text, not %s; put it in quotes, with commas between several rules", child.node.Describe())
		}
	}
}

func (r *reader) checkShape(d *document, v *value, allowed shape) {
	isList := slices.Contains(listKeys, v.name)
	switch {
	case isList && v.isSet() && !v.isList():
		r.Diags.Errorf(v.at, "wrong-type", "%s must be a list, not %s", v.name, v.node.Describe())
	case allowed == nil:
	case isList:
		for _, item := range v.items() {
			if v.name != "ports" && !item.isMap() {
				r.Diags.Errorf(item.at, "wrong-type", "each item of %s must be a map with the key %s, not %s",
					v.name, phrase.List(slices.Sorted(maps.Keys(allowed)), 1), item.node.Describe())
			}
			r.checkKeys(d, v.name, item, allowed)
		}
	case r.wantMap(v):
		r.checkKeys(d, v.name, v, allowed)
	}
}

func (r *reader) checkKeys(d *document, owner string, v *value, allowed shape) {
	minor, _ := minorVersion(d.root.Get("version").Text())
	for _, entry := range v.entries() {
		inner, known := allowed[entry.name]
		switch {
		case known && r.dialect == swarm && minor < since[entry.name]:
			r.Diags.Errorf(entry.keyAt, "dialect", "docker stack rejects %s before version 3.%d, and this file is 3.%d; raise its version", entry.name, since[entry.name], minor)
		case known:
			r.checkShape(d, entry, inner)
		case r.dialect == current && strings.HasPrefix(entry.name, "x-"):
		case parentKeys[entry.name] != "":
			r.Diags.Errorf(entry.keyAt, "unknown-key", "%s belongs under %s", entry.name, parentKeys[entry.name])
		default:
			valid := slices.Sorted(maps.Keys(allowed))
			advice := r.Diags.Hint(entry.name, valid)
			if advice == "" {
				advice = "; it has " + phrase.List(valid, len(valid))
			}
			r.Diags.Errorf(entry.keyAt, "unknown-key", "%s has no key %q%s", owner, entry.name, advice)
		}
	}
}
