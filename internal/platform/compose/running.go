package compose

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/berth-planner/berth/internal/diag"
	"github.com/berth-planner/berth/internal/phrase"
	"github.com/berth-planner/berth/internal/platform"
	"github.com/berth-planner/berth/internal/platform/inventory"
	"github.com/berth-planner/berth/model"
)

// runningNames matches Docker's names for services, STACK_SERVICE, with the deployment's.
type runningNames struct {
	// prefixes gives the stack whose services' names start so.
	prefixes map[string]*stack
	own      map[string]*application
	outside  map[string]*workload
	// hosts gives a node's name by its id, for a listing made with --no-resolve.
	hosts map[string]string
}

// readRunning gives listed tasks the deployment's names, and finds the services outside it.
func (c *cluster) readRunning() {
	var plans []*model.Plan
	listed := map[string]bool{}
	for _, plan := range slices.Compact([]*model.Plan{c.Previous, c.Plan}) {
		if plan != nil && (plan == c.Previous && c.Running != nil || plan == c.Plan && len(plan.Units) > 0 && plan.Units[0].Alias != "") {
			plans = append(plans, plan)
			for _, unit := range plan.Units {
				service, _ := splitTask(unit.Alias)
				listed[service] = true
			}
		}
	}
	inspected := c.readServices()
	if plans == nil && inspected == nil {
		return
	}
	n := c.matchNames(slices.Sorted(maps.Keys(listed)))
	if c.Running != nil && c.Previous != c.Plan {
		c.addStoppedData(n)
	}
	c.chooseOutside(n, inspected)
	for _, plan := range plans {
		c.renameTasks(n, plan)
	}
}

func (c *cluster) matchNames(listed []string) *runningNames {
	n := &runningNames{prefixes: map[string]*stack{}, own: map[string]*application{}, outside: map[string]*workload{}, hosts: map[string]string{}}
	for _, s := range c.stacks {
		prefix := s.name + "_"
		if len(c.stacks) == 1 && !c.PerHost {
			if prefix = c.runningPrefix(s, listed); slices.ContainsFunc(listed, func(name string) bool { return strings.HasPrefix(name, prefix) }) {
				s.runsAs = strings.TrimSuffix(prefix, "_")
			}
		}
		n.prefixes[prefix] = s
		for _, w := range s.workloads {
			n.own[prefix+w.name] = &application{workload: w, stack: s, name: s.application(w)}
		}
	}
	for _, host := range c.Inventory.Hosts {
		if id := host.Labels[inventory.NodeID]; id != "" {
			n.hosts[id] = host.Name
		}
	}
	return n
}

// runningPrefix finds the name that a lone stack runs under, which need not be its folder's.
func (c *cluster) runningPrefix(s *stack, listed []string) string {
	services, matches := map[string]bool{}, map[string]int{}
	for _, w := range s.workloads {
		services[w.name] = true
	}
	for _, name := range listed {
		for i := range len(name) {
			if name[i] == '_' && services[name[i+1:]] {
				matches[name[:i+1]]++
			}
		}
	}
	own := s.name + "_"
	if matches[own] > 0 {
		return own
	}
	prefixes := slices.SortedFunc(maps.Keys(matches), func(a, b string) int { return cmp.Or(matches[b]-matches[a], cmp.Compare(a, b)) })
	for _, prefix := range prefixes {
		if !slices.ContainsFunc(listed, func(name string) bool { return !strings.HasPrefix(name, prefix) }) {
			return prefix
		}
	}
	// Among several stacks, one that alone has all these services is probably meant.
	if len(c.Stacks) == 0 && len(prefixes) > 0 && matches[prefixes[0]] == len(services) && (len(prefixes) == 1 || matches[prefixes[1]] < len(services)) {
		name := strings.TrimSuffix(prefixes[0], "_")
		c.Diags.Warnf(model.Position{File: s.sources[0].Name}, "other-stack", "berth takes the running stack %s to be these files, as it has their services; say --stack %[1]s to confirm, or --stack %s if they are a new one", name, s.name)
		return prefixes[0]
	}
	return own
}

// addStoppedData puts a replica that does not run now where its local volumes are: on its last node.
func (c *cluster) addStoppedData(n *runningNames) {
	for _, s := range readSlots(c.Running, &diag.List{}) {
		unit := s.unit()
		if in := n.own[unit.Application]; s.rank == stopped && in != nil && in.localVolumes != nil && !in.template.Global {
			c.Previous.Units = append(c.Previous.Units, unit)
		}
	}
}

// renameTasks leaves in a plan the tasks of the deployment, and those outside it that bear on placement.
func (c *cluster) renameTasks(n *runningNames, plan *model.Plan) {
	var kept []model.Unit
	uncounted, next := map[string]model.Position{}, map[string]int{}
	for _, unit := range plan.Units {
		service, suffix := splitTask(unit.Alias)
		_, noSlot := strconv.Atoi(suffix)
		unit.Host = cmp.Or(n.hosts[unit.Host], unit.Host)
		unit.Machine = unit.Host
		w, isInspected := n.outside[service]
		if in := n.own[service]; in != nil {
			unit.Application, w = in.name, in.workload
		} else if w != nil {
			unit.Application = w.name
		} else if dropped := n.droppedService(service); dropped != "" {
			unit.Application = dropped
		} else if c.PerHost && noSlot == nil {
			w = &workload{service: newOutsideService(service), template: model.Application{At: unit.At}}
			unit.Application, n.outside[service], c.outside = service, w, append(c.outside, w)
		} else {
			if !isInspected {
				uncounted[service] = unit.At
				c.uncounted[unit.Host] = platform.MergeMaps(c.uncounted[unit.Host], map[string]bool{service: true})
			}
			continue
		}
		if w != nil && w.template.Global || w == nil && noSlot != nil {
			unit.Key = unit.Host
		} else if noSlot != nil {
			unit.Key = "" // a job's first task, or a service that is global no more
		} else if key, _ := strconv.Atoi(unit.Key); key >= next[unit.Application] {
			next[unit.Application] = key + 1
		}
		kept = append(kept, unit)
	}
	seen := map[string]bool{}
	plan.Units = nil
	for _, unit := range kept {
		if unit.Key == "" {
			unit.Key = strconv.Itoa(next[unit.Application])
			next[unit.Application]++
		}
		if !seen[unit.Name()] {
			seen[unit.Name()], plan.Units = true, append(plan.Units, unit)
		}
	}
	if names := slices.Sorted(maps.Keys(uncounted)); names != nil {
		c.Diags.Warnf(uncounted[names[0]], "outside-service", "berth cannot count what the tasks of %s reserve, since no file describes them; %s", phrase.List(names, 4), inspectAllServices)
	}
}

// droppedService names a service that runs in one of the stacks and is in its files no more, or gives "".
func (n *runningNames) droppedService(service string) string {
	for i := len(service) - 1; i > 0; i-- {
		if s := n.prefixes[service[:i]]; s != nil {
			return s.prefix + service[i:]
		}
	}
	return ""
}

// checkQuorum warns of a swarm that can carry out no plan.
func (c *cluster) checkQuorum(managers []string) {
	up := 0
	for _, host := range c.Inventory.Hosts {
		if (host.State != model.Down || host.Draining) && slices.Contains(managers, host.Name) {
			up++
		}
	}
	if len(managers) > 0 && 2*up <= len(managers) {
		c.Diags.Warnf(model.Position{}, "no-managers", "with %d of %s up, the swarm has no quorum, and starts or moves nothing; bring more than half back first, or run docker swarm init --force-new-cluster on one that is left",
			up, phrase.Count(len(managers), "manager"))
	}
}

// managers names the hosts that vote in the swarm. A manager that the others cannot reach,
// or that is left over from before it joined again, counts by its id, which is no host's name.
func (c *cluster) managers() (names []string) {
	lost := inventory.LostManagers(c.Listings)
	for _, host := range c.Inventory.Hosts {
		if strings.EqualFold(cmp.Or(host.Labels[inventory.NodeRole], host.Labels["role"]), "manager") && !slices.Contains(lost, host.Labels[inventory.NodeID]) {
			names = append(names, host.Name)
		}
	}
	return append(names, lost...)
}
