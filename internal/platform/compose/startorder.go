package compose

import "slices"

// startDependency is a hard affinity, which Rancher checks once, against the containers
// that are placed already.
type startDependency struct {
	*affinity
	on              *matchingApps
	satisfiesItself bool
}

// checkStartOrder warns of hard affinities that no order of starting can meet.
func (l *affinityLowering) checkStartOrder() {
	pending, waiters, matchedBy := map[*application]int{}, map[*matchingApps][]*application{}, map[*application][]*matchingApps{}
	var started []*application
	for _, in := range l.applications {
		if pending[in] = len(in.waits); len(in.waits) == 0 {
			started = append(started, in)
		}
		for _, w := range in.waits {
			if waiters[w.on] == nil {
				for _, app := range w.on.all {
					matchedBy[app] = append(matchedBy[app], w.on)
					w.on.waiting = w.on.waiting || len(app.waits) > 0
				}
			}
			waiters[w.on] = append(waiters[w.on], in)
		}
	}
	met := map[*matchingApps]bool{}
	for i := 0; i < len(started); i++ {
		for _, label := range matchedBy[started[i]] {
			if met[label] {
				continue
			}
			met[label] = true
			for _, in := range waiters[label] {
				if pending[in]--; pending[in] == 0 {
					started = append(started, in)
				}
			}
		}
	}
	for _, in := range l.applications {
		for _, w := range in.waits {
			l.checkDependency(in, w, met[w.on])
		}
	}
}

func (l *affinityLowering) checkDependency(in *application, w startDependency, met bool) {
	const fix = "drop the rule from one service so that it starts first, or let -o compose pin them"
	name := in.workload.name
	// Of several partners, a plan may choose one that cannot start first.
	w.mayDeadlock = w.mayDeadlock || !met || len(w.on.all) > 1 && w.on.waiting
	switch {
	case w.satisfiesItself && met:
		l.Diags.Warnf(w.at, "self-affinity", "%s itself matches %s, so berth keeps all that match on one host; Rancher asks only for a host that has one of them", name, w.item)
	case w.satisfiesItself:
		l.Diags.Warnf(w.at, "never-starts", "%s can never start on Rancher: it needs a running container with %s, and the first has none to join. berth keeps them together; %s", name, w.item, fix)
	case !met:
		others := slices.Concat(w.on.byStack[in.stack], w.on.all[:1])
		l.Diags.Warnf(w.at, "never-starts", "%s can never start on Rancher: it waits for %s, and the hard affinities go round in a circle. berth plans them side by side; %s", name, others[0].workload.name, fix)
	}
}
