package encode

import "github.com/berth-planner/berth/internal/sat"

// orderEqualHosts has each host's counts come no later, read as a word, than those
// of the next equal host. Without it, one replica too many for a dozen hosts is
// refuted once for every order of them.
func (e *Encoding) orderEqualHosts() {
	const longestWord = 256
	word := func(host int) (lits []sat.Lit) {
		for _, l := range e.loads[host] {
			lits = append(lits, l.count.Lits...)
		}
		return lits[:min(len(lits), longestWord)]
	}
	previous := map[int32][]sat.Lit{}
	for host, class := range e.g.HostClasses(e.options.Priced) {
		later, equal := word(host), sat.True
		for i, earlier := range previous[class] {
			still := e.f.NewLit()
			e.f.Add(equal.Not(), later[i].Not(), earlier)
			e.f.Add(equal.Not(), later[i].Not(), still)
			e.f.Add(equal.Not(), earlier, still)
			equal = still
		}
		previous[class] = later
	}
}
