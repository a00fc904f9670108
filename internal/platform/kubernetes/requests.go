package kubernetes

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/berth-planner/berth/model"
)

func isSidecar(container tree) bool { return container.Get("restartPolicy").Text() == "Always" }

// needs gives a pod's effective requests. A template gets the defaults that admission
// would give it; a running pod, which has a status, has them already.
func (c *cluster) needs(namespace string, spec, status tree, isTemplate bool) model.Resources {
	resized := map[string]tree{}
	for _, container := range slices.Concat(status.Get("containerStatuses").Items(), status.Get("initContainerStatuses").Items()) {
		resized[container.Get("name").Text()] = container.Get("resources", "requests")
	}
	requests := func(container tree) amounts {
		own, limits := c.readResources(container.Get("resources"), isTemplate)
		fill(own, limits)
		if isTemplate {
			c.applyLimitRanges(namespace, container, own, limits)
		}
		raise(own, readAmounts(resized[container.Get("name").Text()], false, c.diags))
		return own
	}
	total, peak := amounts{}, amounts{}
	for _, container := range spec.Get("initContainers").Items() {
		if own := requests(container); isSidecar(container) {
			total.add(own)
		} else {
			own.add(total) // the sidecars listed before it
			raise(peak, own)
		}
	}
	for _, container := range spec.Get("containers").Items() {
		total.add(requests(container))
	}
	raise(total, peak)

	own, limits := c.readResources(spec.Get("resources"), isTemplate)
	for _, name := range slices.Sorted(maps.Keys(own)) {
		if isTemplate && own[name] < total[name] {
			c.diags.Errorf(spec.Get("resources", "requests", name).At(), "bad-value", "the pod requests less %s than its containers do together", name)
		}
	}
	maps.Copy(total, own)
	fill(total, limits)

	overhead := spec.Get("overhead")
	if class := c.runtimeClass(spec); isTemplate && class != nil {
		overhead = class.Get("overhead", "podFixed")
	}
	total.add(readAmounts(overhead, false, c.diags))
	total[podSlots] = model.One
	maps.DeleteFunc(total, func(_ string, amount model.Quantity) bool { return amount == 0 })
	return total.resources()
}

// fill gives own the amounts that it lacks. A stated 0 stays.
func fill(own, defaults amounts) {
	for name, amount := range defaults {
		if _, stated := own[name]; !stated {
			own[name] = amount
		}
	}
}

// readResources gives maps that the caller may change.
func (c *cluster) readResources(t tree, check bool) (requests, limits amounts) {
	requests, limits = amounts{}, amounts{}
	maps.Copy(requests, readAmounts(t.Get("requests"), false, c.diags))
	maps.Copy(limits, readAmounts(t.Get("limits"), false, c.diags))
	if !check {
		return requests, limits
	}
	standard := []string{"cpu", "memory", "ephemeral-storage"}
	for _, entry := range slices.Concat(t.Get("requests").Entries(), t.Get("limits").Entries()) {
		name, at := entry.Name(), entry.At()
		request, requested := requests[name]
		most, limited := limits[name]
		switch extended := strings.Contains(name, "/"); {
		case !extended && !strings.HasPrefix(name, "hugepages-") && !slices.Contains(standard, name):
			c.diags.Errorf(entry.KeyPos(), "bad-value", "Kubernetes has no resource %q%s", name,
				cmp.Or(c.diags.Hint(name, standard[1:]), "; an extended one has a domain in front, as in nvidia.com/gpu"))
		case extended && strings.Contains(name, "kubernetes.io/"): // Kubernetes' own, which may be overcommitted
		case extended && cmp.Or(request, most)%model.One != 0:
			c.diags.Errorf(at, "bad-value", "%s comes only in whole numbers", name)
		case !requested || entry.Node != t.Get("requests", name).Node:
		case !slices.Contains(standard, name) && (!limited || most != request):
			c.diags.Errorf(at, "bad-value", "a request for %s needs a limit of the same amount", name)
		case limited && request > most && !t.Get("limits", name).IsNull():
			c.diags.Errorf(at, "bad-value", "the request for %s, %s, is above its limit, %s", name, entry.Text(), t.Get("limits", name).Text())
		}
	}
	return requests, limits
}

// applyLimitRanges gives a container its namespace's default requests, and reports one that admission would refuse.
func (c *cluster) applyLimitRanges(namespace string, container tree, requests, limits amounts) {
	for _, o := range c.byKind["LimitRange"] {
		if o.namespace != namespace {
			continue
		}
		for _, item := range o.Get("spec", "limits").Items() {
			if item.Get("type").Text() != "Container" {
				continue
			}
			read := func(key string) amounts { return readAmounts(item.Get(key), false, c.diags) }
			least, most := read("min"), read("max")
			for _, defaults := range []amounts{read("defaultRequest"), read("default"), most, least} {
				fill(requests, defaults)
			}
			fill(limits, read("default"))
			fill(limits, most)
			for _, name := range slices.Sorted(maps.Keys(requests)) {
				limit, limited := limits[name]
				ceiling, capped := most[name]
				if requests[name] < least[name] || limited && requests[name] > limit || capped && limit > ceiling {
					c.diags.Errorf(cmp.Or(container.Get("resources").At(), container.At()), "limit-range",
						"the LimitRange %s (%s) refuses this container's %s, so its pods would never be made; keep the request and limit within its min, max and default",
						o.name, o.at(), name)
				}
			}
		}
	}
}

// hostPorts are those of the containers that keep running.
func hostPorts(spec tree) (ports []model.Port) {
	hostNetwork := isTrue(spec.Get("hostNetwork"))
	sidecars := slices.DeleteFunc(spec.Get("initContainers").Items(), func(container tree) bool { return !isSidecar(container) })
	for _, container := range append(sidecars, spec.Get("containers").Items()...) {
		for _, item := range container.Get("ports").Items() {
			number := item.Get("hostPort")
			if hostNetwork && intOr(number, 0) == 0 {
				number = item.Get("containerPort")
			}
			port := model.Port{Number: intOr(number, 0), Protocol: strings.ToLower(cmp.Or(item.Get("protocol").Text(), "TCP")), At: number.At()}
			if address := item.Get("hostIP").Text(); address != "0.0.0.0" {
				port.Address = address
			}
			if port.Number > 0 && !slices.ContainsFunc(ports, func(other model.Port) bool { return samePort(port, other) }) {
				ports = append(ports, port)
			}
		}
	}
	return ports
}

func samePort(a, b model.Port) bool { return clash(a, b) && a.Address == b.Address }

func clash(a, b model.Port) bool {
	return a.Number == b.Number && a.Protocol == b.Protocol && (a.Address == b.Address || a.Address == "" || b.Address == "")
}

// requestsAt is the line to blame for a pod's size: its first requests or limits.
func requestsAt(spec tree) model.Position {
	for _, holder := range slices.Concat([]tree{spec}, spec.Get("containers").Items(), spec.Get("initContainers").Items()) {
		if at := cmp.Or(holder.Get("resources", "requests").At(), holder.Get("resources", "limits").At()); at.Line > 0 {
			return at
		}
	}
	return spec.At()
}
