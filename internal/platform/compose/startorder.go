package compose

import "slices"

// wait is a hard affinity, which Rancher checks once, against the containers
// that are placed already.
type wait struct {
	*affinity
	on              *carriers
	satisfiesItself bool
}

// checkStartOrder warns of hard affinities that no order of starting can meet.
func (l *affinityLowering) checkStartOrder() {
	pending, waiters, carried := map[*instance]int{}, map[*carriers][]*instance{}, map[*instance][]*carriers{}
	var started []*instance
	for _, in := range l.instances {
		if pending[in] = len(in.waits); len(in.waits) == 0 {
			started = append(started, in)
		}
		for _, w := range in.waits {
			if waiters[w.on] == nil {
				for _, carrier := range w.on.all {
					carried[carrier] = append(carried[carrier], w.on)
					w.on.waiting = w.on.waiting || len(carrier.waits) > 0
				}
			}
			waiters[w.on] = append(waiters[w.on], in)
		}
	}
	met := map[*carriers]bool{}
	for i := 0; i < len(started); i++ {
		for _, label := range carried[started[i]] {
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
	for _, in := range l.instances {
		for _, w := range in.waits {
			l.checkWait(in, w, met[w.on])
		}
	}
}

func (l *affinityLowering) checkWait(in *instance, w wait, met bool) {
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
