package ground

import (
	"maps"
	"slices"
)

// splitter deals a problem out to its components, in time that follows its size.
type splitter struct {
	*Problem
	parts      []*Component
	ofHost     []int32
	hostNumber []int32
	groups     [][]placeIn // by group of the whole; only a fixed one has several
	pools      []placeIn
	// sets has, by set of the whole and component, the set's number there.
	sets     map[int32]map[int32]int32
	hostSets map[[2]int32]int32
}

// placeIn is a number within a component.
type placeIn struct{ part, index int32 }

func (s *splitter) splitHosts(parts int) {
	s.hostNumber = make([]int32, len(s.Hosts))
	for range parts {
		// Set 0 is empty.
		part := &Problem{Resources: s.Resources, Constraints: s.Constraints, MaxMovesBy: None, PreferTaken: s.PreferTaken, Sets: [][]int32{nil}}
		s.parts = append(s.parts, &Component{Problem: part, hostNumber: s.hostNumber})
	}
	for host, index := range s.ofHost {
		part := s.parts[index]
		s.hostNumber[host], part.hosts = int32(len(part.hosts)), append(part.hosts, int32(host))
	}
	for _, part := range s.parts {
		part.Hosts, part.Scopes = pick(s.Hosts, part.hosts), slices.Clone(s.Scopes)
		for i := range part.Scopes {
			part.Scopes[i].DomainOf = pick(s.Scopes[i].DomainOf, part.hosts)
		}
		part.Scopes[HostScope].DomainOf, part.Scopes[HostScope].Domains = pick(s.hostNumber, part.hosts), pick(s.Scopes[HostScope].Domains, part.hosts)
	}
}

func (s *splitter) splitGroups(anchor []int32) {
	s.groups = make([][]placeIn, len(s.Groups))
	latest := slices.Repeat([]int{None}, len(s.parts))
	for i, group := range s.Groups {
		for unit := range group.Count {
			host := anchor[i]
			if group.Fixed != nil {
				host = group.Fixed[unit]
			}
			index := s.ofHost[host]
			part := s.parts[index]
			if latest[index] != i {
				own := group
				own.First, own.Count, own.Fixed, latest[index] = part.Units, 0, nil, i
				s.groups[i], part.Groups = append(s.groups[i], placeIn{index, int32(len(part.Groups))}), append(part.Groups, own)
			}
			own := &part.Groups[len(part.Groups)-1]
			own.Count, part.Units, part.units = own.Count+1, part.Units+1, append(part.units, group.First+unit)
			if group.Fixed != nil {
				own.Fixed = append(own.Fixed, s.hostNumber[host])
			}
		}
	}
}

// splitPools drops the homes in other components, to which no unit can return.
func (s *splitter) splitPools() {
	s.pools = slices.Repeat([]placeIn{{None, None}}, len(s.Pools))
	for i, pool := range s.Pools {
		if len(pool.Groups) == 0 {
			continue
		}
		index := s.groups[pool.Groups[0]][0].part
		part, own := s.parts[index], Pool{Remain: pool.Remain, Lost: pool.Lost}
		s.pools[i] = placeIn{index, int32(len(part.Pools))}
		for _, group := range pool.Groups {
			at := s.groups[group][0].index
			own.Groups, part.Groups[at].Pool = append(own.Groups, at), s.pools[i].index
		}
		for _, home := range pool.Homes {
			if s.ofHost[home.Host] == index {
				own.Homes = append(own.Homes, Home{s.hostNumber[home.Host], home.Count})
			}
		}
		part.Pools = append(part.Pools, own)
	}
}

// splitSet gives a set's number in each component that has a part of it.
func (s *splitter) splitSet(set int32) map[int32]int32 {
	if s.sets[set] == nil {
		numbers := map[int32]int32{}
		for _, group := range s.Sets[set] {
			for _, at := range s.groups[group] {
				part := s.parts[at.part]
				if numbers[at.part] == 0 {
					numbers[at.part], part.Sets = int32(len(part.Sets)), append(part.Sets, nil)
				}
				part.Sets[numbers[at.part]] = append(part.Sets[numbers[at.part]], at.index)
			}
		}
		s.sets[set] = numbers
	}
	return s.sets[set]
}

func (s *splitter) splitHostSet(set, index int32) int32 {
	number, known := s.hostSets[[2]int32{set, index}]
	if part := s.parts[index]; !known {
		own := NewHostSet(len(part.hosts))
		for i, host := range part.hosts {
			if s.HostSets[set].Has(host) {
				own.Add(int32(i))
			}
		}
		number, part.HostSets = int32(len(part.HostSets)), append(part.HostSets, own)
		s.hostSets[[2]int32{set, index}] = number
	}
	return number
}

// splitRules reports false if a Spread compares a domain in which its component has no host.
func (s *splitter) splitRules() bool {
	occupied := map[[2]int32]HostSet{}
	for _, rule := range s.Rules {
		subjects := s.splitSet(rule.A)
		for _, index := range slices.Sorted(maps.Keys(subjects)) {
			part, own := s.parts[index], rule
			if own.A, own.Pools = subjects[index], nil; rule.B != None {
				own.B, own.Both = s.splitSet(rule.B)[index], s.splitSet(rule.Both)[index]
			}
			if rule.Hosts != None {
				own.Hosts = s.splitHostSet(rule.Hosts, index)
			}
			for _, pool := range rule.Pools {
				if s.pools[pool].part == index {
					own.Pools = append(own.Pools, s.pools[pool].index)
				}
			}
			if key := [2]int32{index, rule.Scope}; rule.Scope == HostScope {
				own.Domains = pick(s.hostNumber, rule.Domains)
			} else if rule.Domains != nil {
				if occupied[key] == nil {
					occupied[key] = part.Scopes[rule.Scope].occupied()
				}
				if slices.ContainsFunc(rule.Domains, func(domain int32) bool { return !occupied[key].Has(domain) }) {
					return false
				}
			}
			part.Rules = append(part.Rules, own)
		}
	}
	return true
}

// occupied has a bit for each domain with a host.
func (s *Scope) occupied() HostSet {
	domains := NewHostSet(len(s.Domains))
	for _, domain := range s.DomainOf {
		domains.Add(domain)
	}
	return domains
}
