package search

import "math"

// domainRoom is what each domain of one scope has of each resource, summed over its hosts.
type domainRoom struct {
	domainOf       []int32
	capacity, free []float64 // by domain and resource
	largest        []float64 // by resource
}

// roomIn gives a scope's sums, which every move keeps true from the first call on.
func (s *state) roomIn(scope int32) *domainRoom {
	if s.domainRooms[scope] != nil {
		return s.domainRooms[scope]
	}
	size := len(s.g.Scopes[scope].Domains) * s.resources
	d := &domainRoom{s.g.Scopes[scope].DomainOf, make([]float64, size), make([]float64, size), make([]float64, s.resources)}
	for host, domain := range d.domainOf {
		for r, room := range s.roomOf(int32(host)) {
			at := int(domain)*s.resources + r
			d.capacity[at] += float64(s.g.Hosts[host].Capacity[r])
			d.free[at] += float64(room.free)
			d.largest[r] = max(d.largest[r], d.capacity[at])
		}
	}
	s.domainRooms[scope], s.summed = d, append(s.summed, d)
	return d
}

func (d *domainRoom) take(host int32, needs []int64, sign int32) {
	free := d.free[int(d.domainOf[host])*len(needs):]
	for r, need := range needs {
		free[r] -= float64(need * int64(sign))
	}
}

// fullness gives the lowest and highest share of a needed resource that a domain would have in use with more.
func (d *domainRoom) fullness(domain int32, more []float64) (lowest, highest float64) {
	lowest = math.Inf(1)
	for r, need := range more {
		if at := int(domain)*len(more) + r; need > 0 {
			share := (d.capacity[at] - d.free[at] + need) / max(0.5, d.capacity[at])
			lowest, highest = min(lowest, share), max(highest, share)
		}
	}
	return min(lowest, highest), highest
}
