package encode

import (
	"github.com/berth-planner/berth/internal/ground"
	"github.com/berth-planner/berth/internal/sat"
)

// vacantHomes counts, for each home of a pool, the places that its units leave empty.
func (e *Encoding) vacantHomes(pool *ground.Pool) (vacant []sat.Count) {
	for _, home := range pool.Homes {
		vacant = append(vacant, e.f.Sum(e.countsOn(pool.Groups, home.Host), int(home.Count)).Under(int(home.Count)))
	}
	return vacant
}

// demandStay leaves empty only the places of units that are scaled away.
func (e *Encoding) demandStay(rule *ground.Rule, guard sat.Lit) {
	for _, index := range rule.Pools {
		pool := &e.g.Pools[index]
		e.f.AtMost(guard, e.vacantHomes(pool), int(pool.Housed()-pool.MustStay()))
	}
}

func (e *Encoding) unitsAway(rule *ground.Rule) (base int64, counts []sat.Count) {
	for _, index := range rule.Pools {
		pool := &e.g.Pools[index]
		if spare := int(pool.Housed() - pool.MustStay()); spare > 0 {
			counts = append(counts, e.f.Sum(e.vacantHomes(pool), int(pool.Housed())).Over(spare))
		} else {
			base, counts = base-int64(spare), append(counts, e.vacantHomes(pool)...)
		}
	}
	return base, counts
}
