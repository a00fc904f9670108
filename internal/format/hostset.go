package format

import (
	"cmp"
	"maps"
	"slices"

	"github.com/berth-planner/berth/model"
)

// HostSet merges inventories by host name. The zero value is ready.
type HostSet struct {
	Hosts []model.Host
	index map[string]int
}

// Find gives the host of that name, or nil. It is valid until the next Lay.
func (s *HostSet) Find(name string) *model.Host {
	if i, known := s.index[name]; known {
		return &s.Hosts[i]
	}
	return nil
}

// Lay adds a host, or lays it over the one of that name: what it states wins,
// labels and resources merge by key, and tags and spaces add up.
func (s *HostSet) Lay(host model.Host) {
	known := s.Find(host.Name)
	if known == nil {
		if s.index == nil {
			s.index = map[string]int{}
		}
		s.index[host.Name] = len(s.Hosts)
		host.State = cmp.Or(host.State, model.Ready)
		s.Hosts = append(s.Hosts, host)
		return
	}
	known.Zone, known.Arch = cmp.Or(host.Zone, known.Zone), cmp.Or(host.Arch, known.Arch)
	known.State, known.Cost = cmp.Or(host.State, known.State), host.Cost
	known.Labels = Overlay(known.Labels, host.Labels)
	known.Resources, known.Used = Overlay(known.Resources, host.Resources), Overlay(known.Used, host.Used)
	known.Tags, known.Spaces = union(known.Tags, host.Tags), union(known.Spaces, host.Spaces)
}

// Overlay gives base with the entries of over. It changes neither, since hosts share maps.
func Overlay[M ~map[string]V, V any](base, over M) M {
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
	if len(second) == 0 {
		return first
	}
	all := slices.Concat(first, second)
	slices.Sort(all)
	return slices.Compact(all)
}
