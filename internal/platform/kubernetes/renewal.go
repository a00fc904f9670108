package kubernetes

import (
	"slices"
	"strconv"
)

// rollsOut reports whether a change to a workload's template replaces its pods.
func (w *workload) rollsOut() bool {
	spec := w.manifest.Get("spec")
	switch w.kind {
	case "Deployment":
		return !isTrue(spec.Get("paused"))
	case "StatefulSet", "DaemonSet":
		return spec.Get("updateStrategy", "type").Text() != "OnDelete"
	}
	return false
}

// isRenewed reports whether applying a manifest replaces pods that run. Pins change a template too.
func (c *cluster) isRenewed(w *workload) bool {
	return w.rollsOut() && slices.ContainsFunc(w.running, func(p *pod) bool { return c.pins(w) || !madeFrom(w, p.object) })
}

// madeFrom reports whether a pod may have come from a workload's template. Admission and
// defaults only add to a pod, so it must have all that the template states; and of the rules
// between pods, to which nothing adds, no more.
func madeFrom(w *workload, pod *object) bool {
	template := w.template()
	spec, live := template.Get("spec"), pod.Get("spec")
	if w.kind == "DaemonSet" {
		spec = spec.With(spec.Field("affinity").Without("nodeAffinity"))
	}
	for _, path := range [][]string{{"topologySpreadConstraints"}, {"affinity", "podAffinity", required}, {"affinity", "podAntiAffinity", required}} {
		if len(spec.Get(path...).Items()) != len(live.Get(path...).Items()) {
			return false
		}
	}
	// A StatefulSet sets these itself.
	if w.kind == "StatefulSet" {
		spec = spec.Without("hostname", "subdomain")
	}
	return covers(live, spec) && covers(pod.Get("metadata", "labels"), template.Get("metadata", "labels")) &&
		covers(pod.Get("metadata", "annotations"), template.Get("metadata", "annotations"))
}

// covers reports whether a live value has all that a stated one has.
func covers(live, stated tree) bool {
	switch {
	case stated.IsMap():
		return !slices.ContainsFunc(stated.Entries(), func(entry tree) bool { return !covers(live.Get(entry.Name()), entry) })
	case stated.IsList():
		rest := live.Items()
		for _, item := range stated.Items() {
			i := slices.IndexFunc(rest, func(candidate tree) bool { return covers(candidate, item) })
			if i < 0 {
				return false
			}
			rest = rest[i+1:]
		}
		return true
	}
	return sameScalar(live, stated)
}

// sameScalar allows for the API's own spelling, and for the zero values that it leaves out.
func sameScalar(live, stated tree) bool {
	a, b := live.Text(), stated.Text()
	if a == b || b == "" || b == "0" && live.IsNull() {
		return true
	}
	if flag, ok := stated.Node.Bool(); ok && !stated.Node.IsQuoted() {
		return flag == isTrue(live)
	}
	if number, err := strconv.ParseInt(b, 0, 64); err == nil && strconv.FormatInt(number, 10) == a { // a file mode in octal
		return true
	}
	first, firstErr := parseQuantity(a)
	second, secondErr := parseQuantity(b)
	return firstErr == nil && secondErr == nil && first == second && stated.Name() != "value"
}
