package portfolio

import (
	"slices"

	"github.com/berth-planner/berth/internal/ground"
	"github.com/berth-planner/berth/model"
	"github.com/berth-planner/berth/solver/internal/search"
)

// confine starts the local search anew on the fewest hosts that could do, once there is a plan
// to fall back on. Building a tight plan is far quicker than closing a loose one's hosts.
func (p *portfolio) confine() {
	at := slices.Index(p.Objectives, model.Hosts)
	if p.confined || at < 0 || p.Best == nil || p.Cost.Hosts <= p.LowerBound.Hosts {
		return
	}
	p.confined = true
	if len(p.g.Pools) > 0 && slices.Contains(p.Objectives[:at], model.Moves) || slices.ContainsFunc(p.g.Hosts, func(host ground.Host) bool { return host.Overflow }) {
		return
	}
	p.search, p.second.firstFit = p.newSearch(search.Options{Confined: true}), true
}

// mayWin reports whether a search with no plan yet is on hosts that cost less than the best plan's.
func (p *portfolio) mayWin(s *search.Search) bool {
	cost, confined := s.OpenCost()
	return confined && cost < p.Cost.Hosts
}
