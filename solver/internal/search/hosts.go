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
	// grain turns an amount of each resource into a number of average pieces.
	grain     []float64
	residents [][]int32 // the pieces that can move
	cargo     [][]int64 // their needs, side by side for a quick scan
	seat      []int32   // by piece: its index among the residents
	payers    []int32   // how many paid pieces each holds
	tenants   []int32   // likewise, machines included
	cordoned  ground.HostSet
	lost      ground.HostSet
	domains   [][][]int32 // by scope and domain: its hosts; made on demand
}

// room is one resource of one host.
type room struct {
	free      int64 // negative when overloaded
	weight    float64
	threshold float64
	share     float64 // of the capacity that 1 is
}

func (s *Search) roomOf(host int32) []room { return s.room[int(host)*s.resources:][:s.resources] }

func (s *Search) listHosts() {
	n := len(s.g.Hosts)
	s.room, s.grain = make([]room, 0, n*s.resources), make([]float64, s.resources)
	s.residents, s.seat = make([][]int32, n), make([]int32, len(s.host))
	s.cargo = make([][]int64, n)
	s.payers, s.tenants = make([]int32, n), make([]int32, n)
	s.cordoned, s.lost, s.domains = ground.NewHostSet(n), ground.NewHostSet(n), make([][][]int32, len(s.g.Scopes))
	s.demand = make([]float64, s.resources)
	for r := range s.grain {
		var takers float64
		for i := range s.kinds {
			if k := &s.kinds[i]; k.needs[r] > 0 {
				s.demand[r], takers = s.demand[r]+float64(k.needs[r]*int64(k.count)), takers+float64(k.count)
			}
		}
		s.grain[r] = max(1, takers) / max(1, s.demand[r])
	}
	for h, host := range s.g.Hosts {
		for r, capacity := range host.Capacity {
			s.room = append(s.room, room{capacity, s.grain[r], threshold / s.grain[r], 1 / float64(max(1, capacity))})
		}
		if host.Cordoned {
			s.cordoned.Add(int32(h))
		}
	}
	s.invited, s.used = newBag(n), newBag(n)
}

func (s *Search) hostsIn(scope, domain int32) []int32 {
	if s.domains[scope] == nil {
		s.domains[scope] = make([][]int32, len(s.g.Scopes[scope].Domains))
		for host, domain := range s.g.Scopes[scope].DomainOf {
			s.domains[scope][domain] = append(s.domains[scope][domain], int32(host))
		}
	}
	return s.domains[scope][domain]
}

// bulk is a piece's size, in average pieces summed over the resources.
func (s *Search) bulk(k *kind) (bulk float64) {
	for r, need := range k.needs {
		bulk += float64(float64(need) * s.grain[r])
	}
	return bulk
}

// threshold is added to any overload, in average pieces, so that a slight one
// is still worth mending.
const threshold = 0.1

// strain prices one resource of a host that has that much free.
func (room *room) strain(free int64) float64 {
	// A branch here would be mispredicted half the time.
	return math.Float64frombits(math.Float64bits(room.weight*(room.threshold-float64(free))) & uint64(free>>63))
}

// strainWith prices a host's overload were it to take on more.
func (s *Search) strainWith(host int32, more []int64) (strain float64) {
	rooms := s.roomOf(host)
	for r := range rooms {
		strain += rooms[r].strain(rooms[r].free - more[r])
	}
	return strain
}

func (s *Search) strainOf(host int32) float64 { return s.strainWith(host, s.nothing) }

func (s *Search) overloaded(host int32) bool {
	return slices.ContainsFunc(s.roomOf(host), func(r room) bool { return r.free < 0 })
}

// lodge puts a piece on a host, or with a sign of -1 takes it off.
func (s *Search) lodge(piece, host, sign int32) {
	k, rooms := s.kindOf(piece), s.roomOf(host)
	for r, need := range k.needs {
		rooms[r].free -= need * int64(sign)
	}
	if over := s.overloaded(host); over != s.open.has(host) {
		s.open.set(host, over)
		s.hardBroken += int(sign)
	}
	s.hostHeat[host] += float64(sign) * s.heat[piece]
	if !k.everywhere {
		s.tenants[host] += sign
	}
	if k.paid {
		if s.payers[host] += sign; s.used.has(host) != (s.payers[host] > 0) {
			s.used.set(host, sign > 0)
			s.cost.Hosts += int64(sign) * s.g.Hosts[host].Cost
		}
	}
	switch list := s.residents[host]; {
	case k.pinned:
	case sign > 0:
		s.seat[piece], s.residents[host] = int32(len(list)), append(list, piece)
		s.cargo[host] = append(s.cargo[host], k.needs...)
	default:
		last, cargo, rest := list[len(list)-1], s.cargo[host], (len(list)-1)*s.resources
		copy(cargo[int(s.seat[piece])*s.resources:], cargo[rest:])
		s.cargo[host] = cargo[:rest]
		list[s.seat[piece]], s.seat[last], s.residents[host] = last, s.seat[piece], list[:len(list)-1]
	}
}
