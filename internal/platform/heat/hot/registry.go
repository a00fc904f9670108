package hot

import (
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/berth-planner/berth/internal/yamlnode"
)

// registry maps types to other types or to files.
type registry struct {
	types    map[string]*mapping
	patterns []string // the types that end in *, sorted
	// named holds the entries for single resources, and within those for their children.
	named *registry
	inner map[string]*registry
	// applied lists the entries that led to this stack, which are not used again.
	applied []*mapping
}

type mapping struct {
	target string
	isFile bool
}

func (r *registry) load(pairs []yamlnode.Pair, file, baseURL string) {
	if r.types == nil {
		r.types, r.inner = map[string]*mapping{}, map[string]*registry{}
	}
	for _, pair := range pairs {
		switch name, target := pair.Name(), pair.Value.Text(); {
		case name == "base_url" || name == "hooks" || name == "restricted_actions":
		case pair.Value.IsMap():
			if r.inner[name] == nil {
				r.inner[name] = &registry{}
			}
			r.inner[name].load(pair.Value.Pairs(), file, baseURL)
		case target == "":
			maps.DeleteFunc(r.types, func(key string, _ *mapping) bool { return matchesType(name, key) })
		case IsTemplateName(target):
			r.types[name] = &mapping{Resolve(file, WithBase(baseURL, target)), true}
		default:
			r.types[name] = &mapping{target: target}
		}
	}
	r.named = r.inner["resources"]
	r.patterns = slices.DeleteFunc(slices.Sorted(maps.Keys(r.types)), func(key string) bool { return !strings.HasSuffix(key, "*") })
}

// WithBase makes a registry's reference a URL where the registry has a base_url.
func WithBase(baseURL, reference string) string {
	if IsURL(baseURL) && !IsURL(reference) {
		return baseURL + "/" + reference
	}
	return reference
}

func matchesType(pattern, name string) bool {
	prefix, wild := strings.CutSuffix(pattern, "*")
	return pattern == name || wild && strings.HasPrefix(name, prefix)
}

// step gives the entry for a type, or nil.
func (r *registry) step(kind, resource string) *mapping {
	if r.named != nil && r.named.inner[resource] != nil {
		if entry := r.named.inner[resource].types[kind]; entry != nil {
			return entry
		}
	}
	// Heat tries entries in the order of their names, so a pattern comes before the type itself.
	for _, pattern := range r.patterns {
		if entry := r.types[pattern]; matchesType(pattern, kind) && !entry.isFile && entry.target != kind {
			if prefix, wild := strings.CutSuffix(entry.target, "*"); wild {
				return &mapping{target: prefix + kind[len(pattern)-1:]}
			}
			return entry
		}
	}
	if entry := r.types[kind]; entry != nil && entry.target != kind && !slices.Contains(r.applied, entry) {
		return entry
	}
	return nil
}

// resolve follows entries from a type to a file or to a type that has none. It fails on a loop.
func (r *registry) resolve(kind, resource string) (last *mapping, ok bool) {
	const longestChain = 100
	last = &mapping{target: kind}
	for range longestChain {
		next := r.step(last.target, resource)
		if last.isFile || next == nil {
			return last, true
		}
		last = next
	}
	return nil, false
}

// below gives the registry of the stack that a resource makes, which used led to.
func (r *registry) below(resource string, used *mapping) *registry {
	if r.named == nil && len(r.types) == 0 {
		return r
	}
	child := &registry{types: r.types, patterns: r.patterns, applied: append(slices.Clip(r.applied), used)}
	if r.named == nil {
		return child
	}
	child.named = &registry{inner: map[string]*registry{}}
	for _, pattern := range append(slices.Sorted(maps.Keys(r.named.inner)), resource) {
		if matched, _ := path.Match(pattern, resource); matched && r.named.inner[pattern] != nil {
			maps.Copy(child.named.inner, r.named.inner[pattern].inner)
		}
	}
	return child
}
