package ground

import "slices"

// A Component is a part of a problem that shares no host and no rule with the rest.
// The components' plans together are the problem's, and their costs add up.
type Component struct {
	*Problem
	units, hosts []int32 // their numbers in the whole
	hostNumber   []int32 // by host of the whole, its number in its own component
}

// Components splits a problem, or gives nil if it does not split. A refutation of a
// component rests on its host rules too, since they keep its units from the other hosts.
func (p *Problem) Components() []*Component {
	if p.MaxMovesBy != None || slices.ContainsFunc(p.Pools, func(pool Pool) bool { return len(pool.Groups) == 0 && pool.Remain > 0 }) {
		return nil
	}
	l := linker{Problem: p, UnionFind: NewUnionFind(len(p.Hosts)), linked: map[int32]int32{}}
	if !l.linkGroups() {
		return nil
	}
	l.linkRules()
	s := splitter{Problem: p, ofHost: make([]int32, len(p.Hosts)), sets: map[int32]map[int32]int32{}, hostSets: map[[2]int32]int32{}}
	number := map[int32]int32{}
	for i, host := range l.anchor {
		if _, known := number[l.Find(host)]; !known && p.Groups[i].Fixed == nil {
			number[l.Find(host)] = int32(len(number))
		}
	}
	if len(number) < 2 {
		return nil
	}
	// Hosts that no unit may come to go with the first.
	for host := range s.ofHost {
		s.ofHost[host] = number[l.Find(int32(host))]
	}
	s.splitHosts(len(number))
	s.splitGroups(l.anchor)
	s.splitPools()
	if !s.splitRules() {
		return nil
	}
	return s.parts
}

// Inward gives the component's part of an assignment. A unit on a host of another gets None.
func (c *Component) Inward(a Assignment) (inner Assignment) {
	if a == nil {
		return nil
	}
	for _, unit := range c.units {
		inner = append(inner, c.ownHost(a[unit]))
	}
	return inner
}

// Outward writes the component's assignment into one of the whole.
func (c *Component) Outward(inner, whole Assignment) {
	for unit, host := range inner {
		whole[c.units[unit]] = c.hosts[host]
	}
}

func (c *Component) ownHost(host int32) int32 {
	if host == None || int(c.hostNumber[host]) >= len(c.hosts) || c.hosts[c.hostNumber[host]] != host {
		return None
	}
	return c.hostNumber[host]
}

// linker joins the hosts whose units bear on each other.
type linker struct {
	*Problem
	UnionFind
	anchor []int32         // by group: one of its hosts
	linked map[int32]int32 // by set: one of its hosts, once all are joined
}

// linkGroups joins the hosts that one unit may choose from, and reports whether each has some but not all.
func (l *linker) linkGroups() bool {
	allowed := l.Allowed()
	first := slices.Repeat([]int32{None}, len(allowed.Sets))
	l.anchor = make([]int32, len(l.Groups))
	for i, set := range allowed.Of {
		if fixed := l.Groups[i].Fixed; fixed != nil {
			l.anchor[i] = fixed[0]
			continue
		}
		if first[set] == None {
			if size := allowed.Sets[set].Len(); size == 0 || size == len(l.Hosts) {
				return false
			}
			for host := range allowed.Sets[set].All() {
				if first[set] == None {
					first[set] = host
				}
				l.Union(first[set], host)
			}
		}
		l.anchor[i] = first[set]
	}
	for _, pool := range l.Pools {
		l.link(pool.Groups)
	}
	return true
}

// link joins the hosts of some groups, and gives one of them, or None.
func (l *linker) link(groups []int32) (host int32) {
	if len(groups) == 0 {
		return None
	}
	host = l.anchor[groups[0]]
	for _, group := range groups {
		l.Union(host, l.anchor[group])
		for _, fixed := range l.Groups[group].Fixed {
			l.Union(host, fixed)
		}
	}
	return host
}

func (l *linker) linkSet(set int32) int32 {
	if _, known := l.linked[set]; !known {
		l.linked[set] = l.link(l.Sets[set])
	}
	return l.linked[set]
}

// linkRules passes over the rules that judge each host by itself.
func (l *linker) linkRules() {
	for i := range l.Rules {
		rule := &l.Rules[i]
		if rule.Scope == HostScope && !TraitsOf(rule.Kind).ComparesDomains {
			continue
		}
		host := l.linkSet(rule.A)
		if rule.B != None && len(l.Sets[rule.B]) > 0 {
			l.Union(host, l.linkSet(rule.B))
		}
		for _, compared := range rule.Domains {
			if rule.Scope == HostScope {
				l.Union(host, compared)
			}
		}
	}
}
