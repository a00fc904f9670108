package juju

import (
	"cmp"
	"slices"
	"strings"

	"github.com/berth-planner/berth/internal/diag"
	"github.com/berth-planner/berth/internal/yamlnode"
)

// asBundle spells a juju-deployer deployment as a bundle, all but its `to` items.
func asBundle(deployment yamlnode.Tree, diags *diag.List) yamlnode.Tree {
	whole := renameServices(deployment, diags).Without("inherits")
	var apps []yamlnode.Tree
	for _, service := range whole.Get("applications").Entries() {
		apps = append(apps, asApplication(service))
	}
	relations := whole.Get("relations")
	return whole.With(whole.Field("applications").WithEntries(apps), relations.WithItems(distinctRelations(relations.Items())))
}

func asApplication(service yamlnode.Tree) yamlnode.Tree {
	// A service with only a branch is a local charm, which takes the service's name.
	if charm := service.Field("charm"); charm.Text() == "" {
		charm.Node = service.Key.WithText(cmp.Or(service.Get("charm_url").Text(), service.Name()))
		service = service.With(charm)
	}
	if isSubordinate(service) {
		service = service.Without("num_units")
	} else if service.Get("num_units").IsNull() {
		service = service.With(yamlnode.NewEntry("num_units", yamlnode.Int(1)))
	}
	if forced := service.Get("force-machine"); service.Get("to").IsNull() && forced.Exists() {
		forced.Key = forced.Key.WithText("to")
		service = service.With(forced)
	}
	if field := service.Get("constraints"); field.IsList() || strings.Contains(field.Text(), "  ") {
		var words []string
		for _, item := range oneOrMore(field) {
			words = append(words, strings.Fields(item.Text())...)
		}
		service = service.With(yamlnode.Tree{Key: field.Key, Node: field.Node.WithText(strings.Join(words, " "))})
	}
	return service.Without("force-machine", "charm_url")
}

// pairedRelations spells juju-deployer's forms, [A, [B, C]] and A: {consumes: [B, C]}, as pairs.
func pairedRelations(relations yamlnode.Tree, diags *diag.List) yamlnode.Tree {
	if relations.IsScalar() {
		diags.Errorf(relations.At(), "wrong-type", "relations must be a list, not %s", relations.Node.Describe())
	}
	var pairs []yamlnode.Tree
	fan := func(one yamlnode.Tree, others []yamlnode.Tree) {
		for _, other := range others {
			pairs = append(pairs, yamlnode.Tree{Node: yamlnode.NewList().Flow()}.WithItems([]yamlnode.Tree{one, other}))
		}
	}
	for _, consumer := range relations.Entries() {
		fan(yamlnode.Tree{Node: consumer.Key}, oneOrMore(consumer.Get("consumes")))
	}
	for _, item := range relations.Items() {
		switch ends := item.Items(); {
		case len(ends) == 2 && ends[1].IsList():
			fan(ends[0], ends[1].Items())
		case item.IsList():
			pairs = append(pairs, item)
		default:
			diags.Errorf(item.At(), "wrong-type", "a relation must be a list, not %s", item.Node.Describe())
		}
	}
	return relations.WithItems(pairs)
}

// distinctRelations drops repeats, which juju-deployer allows and Juju does not.
func distinctRelations(relations []yamlnode.Tree) []yamlnode.Tree {
	seen := map[string]bool{}
	return slices.DeleteFunc(slices.Clone(relations), func(relation yamlnode.Tree) bool {
		var ends []string
		for _, end := range relation.Items() {
			ends = append(ends, end.Text())
		}
		slices.Sort(ends)
		key := strings.Join(ends, " ")
		repeated := seen[key]
		seen[key] = true
		return repeated
	})
}
