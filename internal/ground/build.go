package ground

import (
	"maps"
	"math/bits"
	"slices"
	"strconv"

	"github.com/berth-planner/berth/internal/roster"
	"github.com/berth-planner/berth/internal/selection"
	"github.com/berth-planner/berth/model"
)

// Build grounds a problem that passed roster.Check.
func Build(problem *model.Problem) (*Problem, *roster.Roster) {
	r := roster.New(problem, nil)
	return FromRoster(r), r
}

// FromRoster grounds the problem whose roster that is.
func FromRoster(r *roster.Roster) *Problem {
	b := &builder{
		Problem: &Problem{MaxMovesBy: None, PreferTaken: r.Problem.PreferTaken},
		source:  r.Problem, roster: r,
		constraints: make(map[string]int32, len(r.Problem.Rules)), scopes: map[string]int32{},
		sets: map[string]int32{}, picked: map[string][]selection.Pick{}, selected: map[string]int32{},
		hostSets: map[string]int32{}, termSets: map[model.Term]HostSet{}, cuts: map[cut]map[string]int32{},
		compared: map[int]comparison{}, minDomains: map[int]int{}, comparisons: map[comparisonKey]comparison{},
	}
	b.anyOnArrival = slices.ContainsFunc(b.source.Rules, func(rule model.Rule) bool { return rule.OnArrival })
	b.addHosts()
	b.addResources()
	b.addGroups()
	b.addPools()
	b.addPlacements()
	b.addMachines()
	b.addPorts()
	for i := range b.source.Rules {
		b.addRule(&b.source.Rules[i])
	}
	b.fixSpreadDomains()
	b.bindOnArrival()
	if b.source.MaxMoves != nil && b.source.Previous != nil {
		b.MaxMoves = int64(*b.source.MaxMoves)
		b.MaxMovesBy = b.constraint(Constraint{ID: "max-moves", Origin: FromMaxMoves})
	}
	return b.Problem
}

type builder struct {
	*Problem
	source *model.Problem
	roster *roster.Roster

	hostIndex    map[string]int32
	draining     map[string]bool
	groupOf      []int32   // by roster unit
	appGroups    [][]int32 // by application
	appSets      []int32   // by application; None until needed
	firstMachine int32     // the group of the first declared machine

	constraints, scopes, sets, selected, hostSets map[string]int32
	picked                                        map[string][]selection.Pick
	hostTerms                                     *selection.Hosts
	termSets                                      map[model.Term]HostSet
	cuts                                          map[cut]map[string]int32

	anyOnArrival bool
	onArrival    []int // the rules whose sources bind so
	// compared holds the domains of the Spread rules that have their own, by rule.
	compared    map[int]comparison
	minDomains  map[int]int // likewise
	comparisons map[comparisonKey]comparison
}

func (b *builder) constraint(c Constraint) int32 {
	id, ok := b.constraints[c.ID]
	if !ok {
		id = int32(len(b.Constraints))
		b.constraints[c.ID] = id
		b.Constraints = append(b.Constraints, c)
	}
	return id
}

func (b *builder) addHosts() {
	b.hostIndex, b.draining = make(map[string]int32, len(b.source.Hosts)), map[string]bool{}
	for i := range b.source.Hosts {
		if host := &b.source.Hosts[i]; host.Draining {
			b.draining[host.Name] = true
		}
		if host := &b.source.Hosts[i]; host.State != model.Down {
			b.hostIndex[host.Name] = int32(len(b.Hosts))
			b.Hosts = append(b.Hosts, Host{Source: host, Cost: host.Cost, Cordoned: host.State == model.Cordoned})
		}
	}
	b.hostTerms = selection.IndexHosts(len(b.Hosts), func(i int) *model.Host { return b.Hosts[i].Source })
	b.scope("host", nil)
}

// scope divides the hosts by a name. Those that within leaves out lie in no domain.
func (b *builder) scope(name string, within model.Selector) int32 {
	key, inside := name, HostSet(nil)
	if within != nil {
		set := b.selectHosts(within)
		// With no inventory, any host might be left out.
		if key, inside = name+"\x00"+strconv.Itoa(int(set)), b.HostSets[set]; len(b.Hosts) > 0 && inside.Len() == len(b.Hosts) {
			key, inside = name, nil
		}
	}
	if id, ok := b.scopes[key]; ok {
		return id
	}
	scope, known := Scope{Name: name, DomainOf: make([]int32, len(b.Hosts)), Outside: key != name}, map[string]int32{}
	for h, host := range b.Hosts {
		if scope.Outside && !inside.Has(int32(h)) {
			scope.DomainOf[h] = None
			continue
		}
		value := host.Source.Domain(name)
		domain, ok := known[value]
		if !ok {
			domain = int32(len(scope.Domains))
			known[value] = domain
			scope.Domains = append(scope.Domains, value)
		}
		scope.DomainOf[h] = domain
	}
	if scope.Outside {
		scope.Domains = append(scope.Domains, "")
		for h, domain := range scope.DomainOf {
			if domain == None {
				scope.DomainOf[h] = scope.Exempt()
			}
		}
	} else if len(b.Scopes) > 0 && len(b.Hosts) > 0 && slices.Equal(scope.Domains, b.Scopes[HostScope].Domains) {
		// A label that repeats each host's name.
		b.scopes[key] = HostScope
		return HostScope
	}
	b.scopes[key] = int32(len(b.Scopes))
	b.Scopes = append(b.Scopes, scope)
	return b.scopes[key]
}

func (b *builder) addResources() {
	steps, neededAt := model.Resources{}, map[string]model.Position{}
	for _, run := range b.roster.Runs() {
		listed := &b.roster.Units[run[0]]
		for resource, need := range listed.Needs {
			if app := &b.source.Applications[listed.App]; steps[resource] == 0 {
				if neededAt[resource] = app.NeedsAt; app.NeedsAt.File == "" {
					neededAt[resource] = app.At
				}
			}
			steps[resource] = gcd(steps[resource], need)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(steps)) {
		lists := func(host model.Host) bool { _, ok := host.Resources[name]; return ok }
		if steps[name] > 0 && slices.ContainsFunc(b.source.Hosts, lists) {
			id := b.constraint(Constraint{ID: "capacity:" + name, Origin: FromCapacity, At: neededAt[name]})
			b.Resources = append(b.Resources, Resource{name, steps[name], id})
		}
	}
	count := len(b.Resources)
	capacities := make([]int64, len(b.Hosts)*count)
	for h := range b.Hosts {
		host := &b.Hosts[h]
		host.Capacity = capacities[h*count : (h+1)*count : (h+1)*count]
		for r, resource := range b.Resources {
			host.Capacity[r] = int64(Offer(b.source, host.Source, resource.Name) / resource.Step)
		}
	}
}

// Offer is how much of a resource a host has for units: its total, overcommitted,
// less what is in use.
func Offer(problem *model.Problem, host *model.Host, resource string) model.Quantity {
	total := host.Resources[resource]
	if factor, ok := problem.Overcommit[resource]; ok {
		high, low := bits.Mul64(uint64(total), uint64(factor))
		total = Unlimited
		if high < uint64(model.One) {
			quotient, _ := bits.Div64(high, low, uint64(model.One))
			total = model.Quantity(min(quotient, Unlimited))
		}
	}
	return max(0, total-host.Used[resource])
}

func gcd(a, b model.Quantity) model.Quantity {
	for b != 0 {
		a, b = b, a%b
	}
	return a
}

// Layout gives an assignment in the roster's terms. Hosts within a group come in
// the inventory's order, so that low keys go to early hosts.
func (p *Problem) Layout(r *roster.Roster, a Assignment) roster.Layout {
	layout := roster.Layout{Units: make([]string, len(r.Units)), Groups: make([][]int32, 0, len(p.Groups))}
	var hosts []int32
	for i := range p.Groups {
		group := &p.Groups[i]
		hosts = append(hosts[:0], a.Hosts(group)...)
		if group.IsMachine() {
			layout.Machines = append(layout.Machines, p.Hosts[hosts[0]].Source.Name)
			continue
		}
		listedUnits := p.RosterUnits[group.First : group.First+group.Count]
		if group.Fixed == nil {
			slices.Sort(hosts)
			layout.Groups = append(layout.Groups, listedUnits)
		}
		for j, listed := range listedUnits {
			layout.Units[listed] = p.Hosts[hosts[j]].Source.Name
		}
	}
	return layout
}

// Locate gives each unit the host that a plan has under its name, or None.
func (p *Problem) Locate(r *roster.Roster, plan *model.Plan) Assignment {
	hostIndex := make(map[string]int32, len(p.Hosts))
	for h, host := range p.Hosts {
		hostIndex[host.Source.Name] = int32(h)
	}
	hostOf := make(map[[2]string]int32, len(plan.Units))
	for _, unit := range plan.Units {
		if host, ok := hostIndex[unit.Host]; ok {
			hostOf[[2]string{unit.Application, unit.Key}] = host
		}
	}
	a := slices.Repeat(Assignment{None}, int(p.Units))
	for unit, listed := range p.RosterUnits {
		if host, ok := hostOf[[2]string{r.Problem.Applications[r.Units[listed].App].Name, r.Units[listed].Key}]; ok {
			a[unit] = host
		}
	}
	return a
}
