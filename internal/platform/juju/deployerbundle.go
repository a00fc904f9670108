package juju

import (
	"cmp"
	"slices"
	"strings"

	"github.com/berth-planner/berth/internal/diag"
	"github.com/berth-planner/berth/internal/yamlnode"
)

// asBundle spells a juju-deployer deployment as a bundle, all but its `to` items.
func asBundle(deployment tree, diags *diag.List) tree {
	whole := renameServices(deployment, diags).without("inherits")
	var apps []tree
	for _, service := range whole.get("applications").entries() {
		apps = append(apps, asApplication(service))
	}
	relations := whole.get("relations")
	return whole.with(whole.field("applications").withEntries(apps), relations.withItems(distinctRelations(relations.items())))
}

func asApplication(service tree) tree {
	// A service with only a branch is a local charm, which takes the service's name.
	if charm := service.field("charm"); charm.text() == "" {
		charm.node = service.key.WithText(cmp.Or(service.get("charm_url").text(), service.name()))
		service = service.with(charm)
	}
	if isSubordinate(service) {
		service = service.without("num_units")
	} else if service.get("num_units").node.IsNull() {
		service = service.with(leaf("num_units", yamlnode.Int(1)))
	}
	if forced := service.get("force-machine"); service.get("to").node.IsNull() && forced.exists() {
		forced.key = forced.key.WithText("to")
		service = service.with(forced)
	}
	if field := service.get("constraints"); field.node.IsList() || strings.Contains(field.text(), "  ") {
		var words []string
		for _, item := range oneOrMore(field) {
			words = append(words, strings.Fields(item.text())...)
		}
		service = service.with(tree{key: field.key, node: field.node.WithText(strings.Join(words, " "))})
	}
	return service.without("force-machine", "charm_url")
}

// pairedRelations spells juju-deployer's forms, [A, [B, C]] and A: {consumes: [B, C]}, as pairs.
func pairedRelations(relations tree, diags *diag.List) tree {
	if relations.node.IsScalar() {
		diags.Errorf(relations.at(), "wrong-type", "relations must be a list, not %s", relations.node.Describe())
	}
	var pairs []tree
	fan := func(one tree, others []tree) {
		for _, other := range others {
			pairs = append(pairs, tree{node: yamlnode.NewList().Flow()}.withItems([]tree{one, other}))
		}
	}
	for _, consumer := range relations.entries() {
		fan(tree{node: consumer.key}, oneOrMore(consumer.get("consumes")))
	}
	for _, item := range relations.items() {
		switch ends := item.items(); {
		case len(ends) == 2 && ends[1].node.IsList():
			fan(ends[0], ends[1].items())
		case item.node.IsList():
			pairs = append(pairs, item)
		default:
			diags.Errorf(item.at(), "wrong-type", "a relation must be a list, not %s", item.node.Describe())
		}
	}
	return relations.withItems(pairs)
}

// distinctRelations drops repeats, which juju-deployer allows and Juju does not.
func distinctRelations(relations []tree) []tree {
	seen := map[string]bool{}
	return slices.DeleteFunc(slices.Clone(relations), func(relation tree) bool {
		var ends []string
		for _, end := range relation.items() {
			ends = append(ends, end.text())
		}
		slices.Sort(ends)
		key := strings.Join(ends, " ")
		repeated := seen[key]
		seen[key] = true
		return repeated
	})
}
