package search

import (
	"math"
	"slices"

	"github.com/berth-planner/berth/internal/ground"
)

// hosts is what each host holds and has left.
type hosts struct {
	resources int
	room      []room // by host and resource
	// scale turns an amount of each resource into a number of average items.
	scale         []float64
	residents     [][]int32 // the items that can move
	residentNeeds [][]int64 // their needs, side by side for a quick scan
	residentIndex []int32   // by item: its index among the residents
	paidItems     []int32   // how many paid items each holds
	localItems    []int32   // likewise, machines included
	size          []float64 // relative to the average, for ties between hosts
	demand        []float64 // by resource
	// used has the hosts with a paid item, and open those that a confined move may use.
	used, open  bag
	taken       ground.HostSet // by paid items that are pinned
	domainRooms []*domainRoom  // by scope; made on demand
	summed      []*domainRoom  // those that are made
	cordoned    ground.HostSet
	lost        ground.HostSet
	overflow    int32       // the host that stands for being pending, or none
	domains     [][][]int32 // by scope and domain: its hosts; made on demand
}

// room is one resource of one host.
type room struct {
	free      int64 // negative when overloaded
	weight    float64
	threshold float64
	share     float64 // of the capacity that 1 is
}

func (s *state) roomOf(host int32) []room { return s.room[int(host)*s.resources:][:s.resources] }

func (s *state) listHosts() {
	n := len(s.g.Hosts)
	s.room, s.scale = make([]room, 0, n*s.resources), make([]float64, s.resources)
	s.residents, s.residentIndex = make([][]int32, n), make([]int32, len(s.host))
	s.residentNeeds = make([][]int64, n)
	s.paidItems, s.localItems = make([]int32, n), make([]int32, n)
	s.cordoned, s.lost, s.domains = ground.NewHostSet(n), ground.NewHostSet(n), make([][][]int32, len(s.g.Scopes))
	s.demand, s.size = make([]float64, s.resources), relativeSizes(s.g.Hosts)
	for r := range s.scale {
		var takers float64
		for i := range s.types {
			if k := &s.types[i]; k.needs[r] > 0 {
				s.demand[r], takers = s.demand[r]+float64(k.needs[r]*int64(k.count)), takers+float64(k.count)
			}
		}
		s.scale[r] = max(1, takers) / max(1, s.demand[r])
	}
	for h, host := range s.g.Hosts {
		for r, capacity := range host.Capacity {
			s.room = append(s.room, room{capacity, s.scale[r], threshold / s.scale[r], 1 / float64(max(1, capacity))})
		}
		if host.Cordoned {
			s.cordoned.Add(int32(h))
		}
	}
	s.open, s.used, s.taken, s.domainRooms = newBag(n), newBag(n), ground.NewHostSet(n), make([]*domainRoom, len(s.g.Scopes))
	s.overflow = int32(slices.IndexFunc(s.g.Hosts, func(host ground.Host) bool { return host.Overflow }))
}

func (s *state) hostsIn(scope, domain int32) []int32 {
	if s.domains[scope] == nil {
		s.domains[scope] = make([][]int32, len(s.g.Scopes[scope].Domains))
		for host, domain := range s.g.Scopes[scope].DomainOf {
			s.domains[scope][domain] = append(s.domains[scope][domain], int32(host))
		}
	}
	return s.domains[scope][domain]
}

// normalisedSize is an item's size, in average items summed over the resources.
func (s *state) normalisedSize(k *itemType) (normalisedSize float64) {
	for r, need := range k.needs {
		normalisedSize += float64(float64(need) * s.scale[r])
	}
	return normalisedSize
}

// overloadPenalty is the penalty of one resource of a host that has that much free.
func (room *room) overloadPenalty(free int64) float64 {
	// A branch here would be mispredicted half the time.
	return math.Float64frombits(math.Float64bits(room.weight*(room.threshold-float64(free))) & uint64(free>>63))
}

// overloadWith prices a host's overload were it to take on more.
func (s *state) overloadWith(host int32, more []int64) (overloadPenalty float64) {
	rooms := s.roomOf(host)
	for r := range rooms {
		overloadPenalty += rooms[r].overloadPenalty(rooms[r].free - more[r])
	}
	return overloadPenalty
}

func (s *state) overloadOf(host int32) float64 { return s.overloadWith(host, s.nothing) }

func (s *state) overloaded(host int32) bool {
	return slices.ContainsFunc(s.roomOf(host), func(r room) bool { return r.free < 0 })
}

// updateLoad puts an item on a host, or with a sign of -1 takes it off.
func (s *state) updateLoad(item, host, sign int32) {
	k, rooms := s.typeOf(item), s.roomOf(host)
	for r, need := range k.needs {
		rooms[r].free -= need * int64(sign)
	}
	for _, d := range s.summed {
		d.take(host, k.needs, sign)
	}
	if over := s.overloaded(host); over != s.violated.has(host) {
		s.violated.set(host, over)
		s.hardBroken += int(sign)
	}
	s.hostWeight[host] += float64(sign) * s.itemWeight[item]
	if !k.everywhere {
		s.localItems[host] += sign
	}
	if k.paid {
		if s.paidItems[host] += sign; s.used.has(host) != (s.paidItems[host] > 0) {
			s.used.set(host, sign > 0)
			s.cost.Hosts += int64(sign) * s.g.Hosts[host].Cost
		}
	}
	switch list := s.residents[host]; {
	case k.pinned && k.paid:
		s.taken.Add(host)
	case k.pinned:
	case sign > 0:
		s.residentIndex[item], s.residents[host] = int32(len(list)), append(list, item)
		s.residentNeeds[host] = append(s.residentNeeds[host], k.needs...)
	default:
		last, residentNeeds, rest := list[len(list)-1], s.residentNeeds[host], (len(list)-1)*s.resources
		copy(residentNeeds[int(s.residentIndex[item])*s.resources:], residentNeeds[rest:])
		s.residentNeeds[host] = residentNeeds[:rest]
		list[s.residentIndex[item]], s.residentIndex[last], s.residents[host] = last, s.residentIndex[item], list[:len(list)-1]
	}
}
