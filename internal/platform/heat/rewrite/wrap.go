package rewrite

import (
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/berth-planner/berth/internal/platform/heat/hot"
	"github.com/berth-planner/berth/internal/platform/heat/misuse"
	"github.com/berth-planner/berth/internal/yamlnode"
)

// The parameters of a wrapper. As json they carry properties of any type.
const (
	propertiesParameter = "berth_properties"
	valuesParameter     = "berth_values"
)

// wrap gives a template of their own to members that need their name before
// Heat would fill it in: to look something up, or to find their pin.
func (w *workspace) wrap(pins map[string]string) {
	members := misuse.Find(w.tree).Lookups
	for _, r := range w.tree.Resources {
		if r.Type == hot.Server && r.Group != nil && pins[r.Unit()] != "" && w.isReachable(r) {
			members = append(members, r)
		}
	}
	done := map[definitionSite]bool{}
	for _, member := range members {
		at, kind := siteOf(member), member.Definition.Get("type").Text()
		if done[at] {
			continue
		}
		done[at] = true
		if isEditable(member) && !slices.ContainsFunc(w.instances[at], func(r *hot.Resource) bool { return r.Definition.Get("type").Text() != kind }) {
			w.wrapMember(member, kind)
		}
	}
}

func (w *workspace) wrapMember(member *hot.Resource, kind string) {
	at, definition := siteOf(member), w.definition(member)
	s := newSplitter(member, w.instances[at])
	var passed, inner []yamlnode.Pair
	for _, pair := range member.Properties().Node.Pairs() {
		if s.looksUp(pair.Value) {
			inner = append(inner, yamlnode.Pair{Key: pair.Key, Value: s.property(pair)})
			continue
		}
		passed = append(passed, yamlnode.Pair{Key: pair.Key, Value: neverOmitted(at.template, pair.Value)})
		inner = append(inner, yamlnode.Pair{Key: yamlnode.String(pair.Name()), Value: getParam(propertiesParameter, yamlnode.String(pair.Name()))})
	}

	parameters, arguments := yamlnode.NewMap(), yamlnode.NewMap()
	pass := func(name, kind, description string, value yamlnode.Node) {
		parameters.Add(name, parameter(kind, description))
		arguments.Add(name, value)
	}
	if len(passed) > 0 {
		pass(propertiesParameter, "json", "The member's properties.", member.Properties().Node.WithPairs(passed).Clone())
	}
	if s.usesIndex {
		pass(misuse.IndexParameter, "string", indexDescription, yamlnode.String(member.Group.IndexVariable()))
	}
	if len(s.values.Pairs()) > 0 {
		pass(valuesParameter, "json", "What the member looks its own values up in.", s.values)
	}

	wrapped := yamlnode.NewMap().Add("type", yamlnode.String(kind)).Add("properties", yamlnode.NewMap().WithPairs(inner))
	if definition.Get("metadata").Exists() {
		wrapped.Add("metadata", hot.NewCall("resource_facade", yamlnode.String("metadata")))
	}
	name := w.wrapperName(at)
	w.pending[name] = yamlnode.NewMap().
		Add(hot.VersionKey, yamlnode.Plain(at.template.Version)).
		Add("description", yamlnode.String(fmt.Sprintf("One member of %s. Written by berth.", at.name))).
		Add("parameters", parameters).
		Add("resources", yamlnode.NewMap().Add(hot.Wrapped, wrapped)).
		Add("outputs", w.exports(member))
	definition.Set("type", yamlnode.String(path.Base(name))).Set("properties", arguments)
}

// neverOmitted turns an if that drops its property into one that gives null,
// since a wrapper would read a missing property as "".
func neverOmitted(template *hot.Template, value yamlnode.Node) yamlnode.Node {
	name, args := template.Function(value)
	items := args.Items()
	if name != "if" || len(items) < 2 {
		return value
	}
	if len(items) == 2 {
		items = append(items, yamlnode.Plain("null"))
	}
	items[1], items[2] = neverOmitted(template, items[1]), neverOmitted(template, items[2])
	return value.WithPairs([]yamlnode.Pair{{Key: value.Pairs()[0].Key, Value: args.WithItems(items)}})
}

var unsafeInName = regexp.MustCompile(`[^\w-]+`)

// wrapperName gives a free name beside the site's template, so that relative types keep their meaning.
func (w *workspace) wrapperName(at definitionSite) string {
	const longest = 100
	stem := unsafeInName.ReplaceAllString(at.name, "_")
	stem = path.Join(path.Dir(fileOf(at.template)), "berth-"+stem[:min(len(stem), longest)])
	return freeName(stem+".yaml", func(name string) bool {
		_, err := w.open(name)
		return err == nil || w.pending[name].Exists()
	})
}

func freeName(wanted string, taken func(string) bool) string {
	name, extension := wanted, path.Ext(wanted)
	for n := 2; taken(name); n++ {
		name = fmt.Sprintf("%s-%d%s", strings.TrimSuffix(wanted, extension), n, extension)
	}
	return name
}
