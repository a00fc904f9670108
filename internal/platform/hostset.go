package platform

import (
	"cmp"
	"maps"
	"reflect"
	"slices"

	"github.com/berth-planner/berth/internal/limit"
	"github.com/berth-planner/berth/model"
)

// HostSet merges inventories by host name. The zero value is ready.
type HostSet struct {
	Hosts []model.Host
	// Aliases maps other names of hosts, such as an fqdn, to those in Hosts.
	Aliases map[string]string
	// Copied counts the labels, resources, tags and spaces that merging has copied.
	// Past [limit.MergedValues] hosts no longer merge, and the set is of no use.
	Copied int

	index map[string]int
	// merges remembers results, so that hosts which shared their values still do.
	merges map[operands]any
}

// operands identify two maps or slices by address.
type operands struct {
	base, over       any
	baseLen, overLen int
}

// Reserve makes room in an empty set.
func (s *HostSet) Reserve(hosts int) {
	s.Hosts, s.index, s.merges = slices.Grow(s.Hosts, hosts), make(map[string]int, hosts), map[operands]any{}
}

// Find gives the host of that name, or nil. It is valid until the next Merge.
func (s *HostSet) Find(name string) *model.Host {
	if i, known := s.index[name]; known {
		return &s.Hosts[i]
	}
	return nil
}

// OwnName gives the name of the host that goes by an alias, or else the name itself.
func (s *HostSet) OwnName(name string) string {
	if s.Find(name) != nil {
		return name
	}
	return cmp.Or(s.Aliases[name], name)
}

// Merge adds a host, or merges it into the one of that name: what it states wins,
// labels and resources merge by key, and tags and spaces add up.
func (s *HostSet) Merge(host model.Host) {
	known := s.Find(host.Name)
	if known == nil {
		if s.index == nil {
			s.Reserve(0)
		}
		s.index[host.Name] = len(s.Hosts)
		host.State = cmp.Or(host.State, model.Ready)
		s.Hosts = append(s.Hosts, host)
		return
	}
	known.Zone, known.Arch = cmp.Or(host.Zone, known.Zone), cmp.Or(host.Arch, known.Arch)
	if known.Cost = host.Cost; host.State != "" {
		known.State, known.Draining = host.State, host.Draining
	}
	known.Labels = joinOnce(s, known.Labels, host.Labels, MergeMaps)
	known.Resources, known.Used = joinOnce(s, known.Resources, host.Resources, MergeMaps), joinOnce(s, known.Used, host.Used, MergeMaps)
	known.Tags, known.Spaces = joinOnce(s, known.Tags, host.Tags, union), joinOnce(s, known.Spaces, host.Spaces, union)
}

// joinOnce joins two maps or two slices, once for each such pair.
func joinOnce[T any](s *HostSet, base, over T, join func(T, T) T) T {
	first, second := reflect.ValueOf(base), reflect.ValueOf(over)
	if second.Len() == 0 || s.Copied > limit.MergedValues {
		return base
	} else if first.Len() == 0 {
		return over
	}
	key := operands{first.UnsafePointer(), second.UnsafePointer(), first.Len(), second.Len()}
	joined, ok := s.merges[key].(T)
	if !ok {
		joined = join(base, over)
		s.merges[key], s.Copied = joined, s.Copied+first.Len()+second.Len()
	}
	return joined
}

// MergeMaps gives base with the entries of over. It changes neither, since hosts share maps.
func MergeMaps[M ~map[string]V, V any](base, over M) M {
	if len(base) == 0 {
		return over
	}
	if len(over) == 0 {
		return base
	}
	merged := maps.Clone(base)
	maps.Copy(merged, over)
	return merged
}

func union(first, second []string) []string {
	all := slices.Concat(first, second)
	slices.Sort(all)
	return slices.Compact(all)
}
