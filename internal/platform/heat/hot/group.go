package hot

import (
	"slices"
	"strconv"
	"strings"

	"github.com/berth-planner/berth/internal/platform/heat/value"
)

// group is the members of a ResourceGroup, AutoScalingGroup or ResourceChain.
type group struct {
	members []*Resource
	byName  map[string]*Resource
	removed []string
	// uncertainty says why the members are not known, and uncertainProperty which property causes that.
	uncertainty       *value.Unknown
	uncertainProperty string
	sample            *Resource
	attributes        map[string]any
}

// IsGroup reports whether the resource is made of members.
func (r *Resource) IsGroup() bool {
	return r.Type == ResourceGroup || r.Type == ScalingGroup || r.Type == Chain
}

// Members are a group's, in the order of their names.
func (r *Resource) Members() []*Resource { return r.expand().members }

// HasKnownMembers is false where a group's size or removals cannot be worked out.
func (r *Resource) HasKnownMembers() bool { return r.expand().uncertainty == nil }

// Removed are the names that a ResourceGroup skips.
func (r *Resource) Removed() []string { return r.expand().removed }

// RemovedID is the first of Removed that is no member's name, if any.
func (r *Resource) RemovedID() string {
	for _, name := range r.Removed() {
		if name != "" && !IsMemberName(name) {
			return name
		}
	}
	return ""
}

// Member gives a group's member by name, or nil.
func (r *Resource) Member(name string) *Resource { return r.expand().byName[name] }

// MemberKey is the key of the group's member of that name.
func (r *Resource) MemberKey(name string) string { return joinNames(r.Key, name) }

// IsMemberName tells a ResourceGroup's name for a member from a resource's ID.
func IsMemberName(name string) bool { return name != "" && strings.Trim(name, "0123456789") == "" }

// InnermostMember is the group's member that r is or lies in, or nil.
func (r *Resource) InnermostMember() *Resource {
	for r != nil && r.Group == nil {
		r = r.Outer()
	}
	return r
}

// Sample is a member that a group has or would have; nil for a chain.
func (r *Resource) Sample() *Resource {
	g := r.expand()
	switch {
	case r.Type == Chain:
		return nil
	case len(g.members) > 0:
		return g.members[0]
	case g.sample == nil && r.withinLimits(1, r.At):
		g.sample = r.newMember("0", r.memberDefinition())
	}
	return g.sample
}

// IndexVariable is the text that a ResourceGroup replaces with each member's name.
func (r *Resource) IndexVariable() string {
	const shortest = 3
	if token := r.Properties().Get("index_var").Text(); len(token) >= shortest {
		return token
	}
	return DefaultIndex
}

// IndexIsTaken reports whether a group around r, in the same file, replaces r's index variable first.
func (r *Resource) IndexIsTaken() bool {
	written := r.Properties().Get("index_var").Node.Text()
	for b := r.binding; b != nil; b = b.outer {
		if b.token == r.IndexVariable() || b.token == written {
			return true
		}
	}
	return false
}

func (r *Resource) memberDefinition() *Expr {
	if r.Type == ScalingGroup {
		return r.Properties().Get("resource")
	}
	return r.Properties().Get("resource_def")
}

func (r *Resource) expand() *group {
	if r.group != nil {
		return r.group
	}
	r.group = &group{byName: map[string]*Resource{}, attributes: map[string]any{}}
	g := r.group
	g.uncertainty, g.uncertainProperty = &value.Unknown{Cause: value.Mistake, Code: "cycle", At: r.At, Text: "the size of " + r.Path + " depends on itself"}, "count"
	switch r.Type {
	case ResourceGroup:
		g.uncertainty = r.expandGroup()
	case ScalingGroup:
		g.uncertainty = r.expandScalingGroup()
	case Chain:
		g.uncertainty = r.expandChain()
	default:
		g.uncertainty = nil
	}
	return g
}

// size reads a property that counts members.
func (r *Resource) size(name string, absent int64) (int64, *value.Unknown) {
	property := r.Property(name)
	r.group.uncertainProperty = name
	if property.Value() == nil {
		return absent, nil
	}
	size, ok := value.Whole(property.Value())
	if !ok || size < 0 {
		return 0, property.Wrong(name + " must be a number from 0 up")
	}
	return size, nil
}

func (r *Resource) expandGroup() *value.Unknown {
	count, uncertainty := r.size("count", 1)
	if uncertainty != nil {
		return uncertainty
	}
	if token := r.Properties().Get("index_var"); token.Text() != "" && token.Text() != r.IndexVariable() && !r.IndexIsTaken() {
		return token.Wrong("index_var must have three characters or more")
	}
	if uncertainty := r.readRemovals(); uncertainty != nil {
		return uncertainty
	}
	r.addMembers(count, r.Property("count"))
	return nil
}

func (r *Resource) readRemovals() *value.Unknown {
	const usage = "removal_policies must be a list such as [{resource_list: [\"1\"]}]"
	g, property := r.group, r.Properties().Get("removal_policies")
	g.uncertainProperty = "removal_policies"
	policies, ok := asList(property.Value())
	if !ok || value.FirstUnknown(property.Value()) != nil {
		return property.Wrong(usage)
	}
	for _, policy := range policies {
		entries, okPolicy := policy.(*value.Map)
		if !okPolicy {
			return property.Wrong(usage)
		}
		names, ok := asList(entries.Get("resource_list"))
		if !ok || len(entries.Keys) > 0 && !entries.Has("resource_list") {
			return property.Wrong(usage)
		}
		for _, name := range names {
			g.removed = append(g.removed, value.Text(name))
		}
	}
	g.removed = slices.Concat(g.removed, r.Stack.tree.config.Removals[r.Path])
	return nil
}

func (r *Resource) expandScalingGroup() *value.Unknown {
	least, uncertainty := r.size("min_size", 0)
	count, doubtDesired := r.size("desired_capacity", 0)
	if doubtDesired != nil {
		return doubtDesired
	}
	if count == 0 && uncertainty != nil {
		r.group.uncertainProperty = "min_size"
		return uncertainty
	}
	if count == 0 {
		count = least
	}
	if most, ok := value.Whole(r.Property("max_size").Value()); count < least || ok && count > most {
		return &value.Unknown{Cause: value.Mistake, Code: "bad-value", At: r.Property("desired_capacity").At,
			Text: "min_size, desired_capacity and max_size must be in that order"}
	}
	r.addMembers(count, r.Property("desired_capacity"))
	return nil
}

// addMembers names members by the first whole numbers that were not removed.
func (r *Resource) addMembers(count int64, from *Expr) {
	if !r.withinLimits(count, from.At) {
		return
	}
	skipped := map[string]bool{}
	for _, name := range r.group.removed {
		skipped[name] = true
	}
	definition := r.memberDefinition()
	for i := 0; int64(len(r.group.members)) < count; i++ {
		if name := strconv.Itoa(i); !skipped[name] {
			r.group.add(r.newMember(name, definition))
		}
	}
}

func (g *group) add(member *Resource) {
	g.members, g.byName[member.Name] = append(g.members, member), member
}

func (r *Resource) expandChain() *value.Unknown {
	property := r.Properties().Get("resources")
	r.group.uncertainProperty = "resources"
	types, ok := property.Value().(*value.List)
	if !ok {
		return property.Wrong("resources must be a list of types")
	}
	if !r.withinLimits(int64(len(types.Items)), property.At) {
		return nil
	}
	for i, kind := range types.Items {
		written := Constant(kind, property.Origin().At)
		member := r.blankMember(strconv.Itoa(i), Constant(nil, property.At))
		member.properties = r.Properties().Get("resource_properties")
		member.resolve(written, r.registry)
		r.group.add(member)
	}
	return nil
}

func (r *Resource) blankMember(name string, definition *Expr) *Resource {
	return &Resource{
		Name: name, Path: joinNames(r.Path, name), Application: r.Application, Key: joinNames(r.Key, name),
		Stack: r.Stack, Definition: definition, Group: r, Depth: r.Depth + 1, binding: r.binding,
	}
}

func (r *Resource) newMember(name string, definition *Expr) *Resource {
	member := r.blankMember(name, definition)
	if r.Type == ResourceGroup {
		member.binding = &binding{r.IndexVariable(), name, r.binding}
		member.properties = definition.Get("properties").under(member.binding)
	}
	member.resolve(definition.Get("type"), r.registry)
	return member
}

// IsWritten reports whether r's definition stands in its template key by key,
// as do those of the groups around it there, so that it can be edited.
func (r *Resource) IsWritten() bool {
	if r.Group != nil && (r.Group.Type == Chain || !r.Group.Properties().IsWrittenMap() || !r.Group.IsWritten()) {
		return false
	}
	return r.Definition.IsWrittenMap() && (r.Properties().IsWrittenMap() || r.Definition.Node.Get("properties").IsNull())
}
