package compose

import (
	"cmp"
	"slices"
	"strings"

	"github.com/berth-planner/berth/internal/phrase"
	"github.com/berth-planner/berth/internal/platform"
	"github.com/berth-planner/berth/internal/platform/inventory"
	"github.com/berth-planner/berth/internal/yamlnode"
	"github.com/berth-planner/berth/model"
)

// isServices reports whether a file is the output of `docker service inspect`, or of
// `docker service ls`, which readServices explains to be too little.
func isServices(source *platform.Source) bool {
	return slices.ContainsFunc(inventory.Rows(source), func(row yamlnode.Node) bool {
		return row.Get("Spec", "TaskTemplate").Exists() || isServiceSummary(row)
	})
}

func isServiceSummary(row yamlnode.Node) bool {
	return row.Has("Replicas") && row.Has("Mode") && row.Has("Name")
}

// readServices reads every inspected service, each once.
func (c *cluster) readServices() (services []*workload) {
	r, seen := &reader{Input: c.Input, project: &project{origin: &origin{}}}, map[string]bool{}
	for _, source := range c.Listings {
		if isTasks(source) && c.Running == nil {
			c.Diags.Warnf(source.Root().Pos(), "unused-file", "this lists tasks, which berth reads only after --previous or --plan")
		}
		if !isServices(source) {
			continue
		}
		for _, row := range inventory.Rows(source) {
			spec := yamlnode.Tree{Node: row}.Get("Spec")
			if name := spec.Get("Name").Word(); !serviceName.MatchString(name) {
				c.Diags.Errorf(row.Pos(), "bad-value", "this shows no service's reservations; give berth the output of docker service inspect $(docker service ls -q)")
				break
			} else if !seen[name] {
				seen[name], services = true, append(services, r.readInspected(spec))
			}
		}
	}
	return services
}

func newOutsideService(name string) *service { return &service{name: name, title: name} }

func (r *reader) readInspected(spec yamlnode.Tree) *workload {
	w := &workload{service: newOutsideService(spec.Get("Name").Word())}
	app, mode, task := &w.template, spec.Get("Mode"), spec.Get("TaskTemplate")
	app.At, app.Global = spec.Get("Name").Pos(), mode.Get("Global").Exists()
	// A job holds its reservations only while it runs.
	if mode.Get("ReplicatedJob").Exists() || mode.Get("GlobalJob").Exists() {
		return w
	}
	var given bool
	if app.Units, given = r.count(mode.Get("Replicated", "Replicas")); !given && !app.Global {
		app.Units = 1
	}
	reserved := task.Get("Resources", "Reservations")
	r.reserve(app, "cpu", reserved.Get("NanoCPUs"), r.number(reserved.Get("NanoCPUs"), -9))
	r.reserve(app, "memory", reserved.Get("MemoryBytes"), r.size(reserved.Get("MemoryBytes")))
	for _, generic := range reserved.Get("GenericResources").Items() {
		if amount := generic.Get("DiscreteResourceSpec", "Value"); amount.Exists() {
			r.reserve(app, generic.Get("DiscreteResourceSpec", "Kind").Word(), amount, r.number(amount, 0))
		}
	}
	for _, item := range task.Get("Placement", "Constraints").Items() {
		if k, err := parseConstraint(item.Text()); err == nil {
			k.at = item.Pos()
			w.constraints = append(w.constraints, k)
		}
	}
	most := task.Get("Placement", "MaxReplicas")
	w.limit, _ = r.count(most)
	w.limitAt = most.KeyPos()
	for _, item := range spec.Get("EndpointSpec", "Ports").Items() {
		if number, _ := r.count(item.Get("PublishedPort")); number > 0 {
			port := publishedPort{Port: model.Port{Number: number, Protocol: cmp.Or(strings.ToLower(item.Get("Protocol").Word()), "tcp"), At: item.Pos()},
				ingress: item.Get("PublishMode").Word() != "host"}
			if w.published = append(w.published, port); !port.ingress {
				app.Ports = append(app.Ports, port.Port)
			}
		}
	}
	return w
}

// chooseOutside keeps the inspected services that the files lack and that take something from them.
func (c *cluster) chooseOutside(n *runningNames, inspected []*workload) {
	taken := map[string]bool{}
	for _, in := range n.own {
		taken[in.name] = true
	}
	for _, w := range inspected {
		if n.own[w.name] != nil {
			continue
		}
		if n.outside[w.name] = nil; w.takesRoom() {
			n.outside[w.name] = w
		}
		for taken[w.name] {
			w.name += "_"
		}
		if w.takesRoom() || w.published != nil {
			c.outside = append(c.outside, w)
		}
	}
}

func (w *workload) takesRoom() bool { return len(w.template.Needs)+len(w.template.Ports) > 0 }

// lowerOutside gives the applications that run beside the deployment. Listed tasks stay
// where they are unless their node is lost, when Swarm will find them room.
func (c *cluster) lowerOutside(rules *ruleSet) (applications []model.Application) {
	if c.outside == nil {
		return nil
	}
	quiet, facts, placed := &cluster{Input: quietly(c.Input)}, c.gatherFacts(), countUnits(c.Previous)
	var at model.Position
	for _, w := range c.outside {
		app := w.template
		if app.Name = w.name; !w.takesRoom() && placed[w.name] == nil {
			continue
		}
		quiet.lowerFilters(w, facts)
		if app.Resident = c.Running != nil && placed[w.name] != nil && !app.Global; app.Resident {
			app.Units = 0
		} else if placed[w.name] == nil && app.Units > 0 && len(c.hostsWhere(func(host *model.Host) bool { return allows(w.filters, host) })) > 1 {
			c.guessed, at = append(c.guessed, w.name), cmp.Or(at, app.At)
		}
		for _, rule := range slices.Concat(w.filters, w.countRules()) {
			rule.Units, rule.OnArrival = model.Names(w.name), app.Resident
			rules.addWhole(rule)
		}
		applications = append(applications, app)
	}
	if c.guessed != nil {
		c.Diags.Warnf(at, "outside-service", "no listing says where %s %s, so berth leaves room on nodes of its own choice; %s",
			phrase.List(c.guessed, 4), phrase.Agree(len(c.guessed) > 1, "runs", "run"), listAllTasks)
	}
	return applications
}

const (
	listAllTasks       = "give the output of docker service ps --format json $(docker service ls -q) as --previous"
	inspectAllServices = "add the output of docker service inspect $(docker service ls -q)"
)
