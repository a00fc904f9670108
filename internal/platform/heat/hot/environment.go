package hot

import (
	"slices"

	"github.com/berth-planner/berth/internal/platform"
	"github.com/berth-planner/berth/internal/platform/heat/value"
	"github.com/berth-planner/berth/internal/yamlnode"
	"github.com/berth-planner/berth/model"
)

// EnvironmentKeys are the sections of an environment file.
var EnvironmentKeys = []string{
	"parameters", "parameter_defaults", "resource_registry", "parameter_merge_strategies", "encrypted_param_names", "event_sinks",
}

// environment is the environment files and --set, merged.
type environment struct {
	parameters, defaults map[string]*Expr
	strategies           map[string]string
	registry             *registry
}

func (t *Tree) readEnvironments(root *Template, sources []*platform.Source) {
	t.environment = environment{map[string]*Expr{}, map[string]*Expr{}, map[string]string{}, &registry{}}
	for name, text := range t.config.Set {
		if root.parameters.has(name) {
			t.parameters[name] = Constant(text, model.Position{})
		}
	}
	for _, source := range sources {
		node := source.Root()
		checkKeys(node, EnvironmentKeys, "an environment", t.diags)
		strategies := readSection(node, "parameter_merge_strategies", t.diags)
		for _, pair := range readSection(node, "parameters", t.diags).pairs {
			t.checkGiven(root, pair)
			t.assign(t.parameters, pair, root, &strategies)
		}
		for _, pair := range readSection(node, "parameter_defaults", t.diags).pairs {
			t.assign(t.defaults, pair, root, &strategies)
		}
		t.registry.load(readSection(node, "resource_registry", t.diags).pairs, source.Name, node.Get("resource_registry", "base_url").Text())
	}
}

func (t *Tree) checkGiven(root *Template, pair yamlnode.Pair) {
	name := pair.Name()
	if !root.parameters.has(name) {
		t.diags.Errorf(pair.Key.Pos(), "unknown-name", "%s has no parameter %q%s", root.Source.Name, name, t.diags.Hint(name, root.parameters.names))
	} else if text, ok := t.config.Set[name]; ok && !pair.Value.IsNull() && pair.Value.Text() != text {
		t.diags.Warnf(pair.Key.Pos(), "parameter-conflict",
			"this value of %s is applied after --set %s, as Heat applies an environment file after --parameter; remove one of them", name, name)
	}
}

// assign gives a parameter a file's value, merged with what it had if a strategy says so.
func (t *Tree) assign(values map[string]*Expr, pair yamlnode.Pair, root *Template, strategies *section) {
	name := pair.Name()
	if pair.Value.IsNull() {
		return
	}
	if strategy, ok := strategies.get(name); ok {
		t.strategies[name] = strategy.Value.Text()
	} else if strategy, ok := strategies.get("default"); ok && t.strategies[name] == "" {
		t.strategies[name] = strategy.Value.Text()
	}
	old, strategy, kind := values[name], t.strategies[name], root.ParameterType(name)
	values[name] = literal(pair.Value)
	if old != nil && kind != "" && (strategy == "merge" || strategy == "deep_merge") {
		merged := merge(convert(old.Value(), kind), convert(values[name].Value(), kind), strategy == "deep_merge")
		values[name] = Constant(merged, pair.Value.Pos())
	}
}

func merge(old, added any, deep bool) any {
	switch old := old.(type) {
	case string:
		if text, ok := added.(string); ok {
			return old + text
		}
	case int64:
		if number, ok := added.(int64); ok {
			return old + number
		}
	case *value.List:
		if list, ok := added.(*value.List); ok {
			return value.NewList(slices.Concat(old.Items, list.Items)...)
		}
	case *value.Map:
		if entries, ok := added.(*value.Map); ok {
			return mergeMaps(old, entries, deep)
		}
	}
	return added
}

func mergeMaps(old, added *value.Map, deep bool) *value.Map {
	merged := &value.Map{}
	for _, key := range old.Keys {
		merged.Set(key, old.Get(key))
	}
	for _, key := range added.Keys {
		item := added.Get(key)
		if _, number := value.Float(item); deep && !number {
			item = merge(old.Get(key), item, deep)
		}
		if item != nil {
			merged.Set(key, item)
		}
	}
	return merged
}
