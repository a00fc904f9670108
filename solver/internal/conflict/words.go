package conflict

import (
	"cmp"
	"fmt"
	"path"
	"slices"

	"github.com/berth-planner/berth/internal/ground"
	"github.com/berth-planner/berth/internal/phrase"
	"github.com/berth-planner/berth/model"
	"github.com/berth-planner/berth/solver/internal/bound"
)

// summary does the arithmetic of the counting argument.
func (c *Clash) summary() string {
	r := c.count
	if len(c.problem.Hosts) > 0 && !slices.ContainsFunc(c.g.Hosts, func(host ground.Host) bool { return !host.Cordoned }) {
		return "No host is ready" + c.unusable()
	} else if r == nil {
		return c.crowding()
	}
	who, many := c.names(r.Groups)
	needs, has := phrase.Agree(many, "needs", "need"), phrase.Agree(many, "has", "have")
	switch r.Argument {
	case bound.NoHost:
		return "No host is left for " + who + c.unusable()
	case bound.Stuck:
		return fmt.Sprintf("%s cannot leave %s", who, c.hostNames(r.Hosts))
	case bound.TooBig:
		return fmt.Sprintf("%s %s %s on one host, and the most on offer is %s", who, needs, c.measure(r.Resource, r.Demand), c.roomiest(r.Resource, r.Hosts))
	case bound.Volume:
		if r.Hosts.Len() == 1 && len(c.g.Hosts) > 1 {
			return fmt.Sprintf("%s %s %s on %s, which has %s", who, needs, c.measure(r.Resource, r.Demand), c.hostNames(r.Hosts), c.usable(r.Resource, r.Hosts, r.Supply))
		}
		return fmt.Sprintf("%s %s %s in all, and %s %s", who, needs, c.measure(r.Resource, r.Demand), c.hostsHave(r.Hosts), c.usable(r.Resource, r.Hosts, r.Supply))
	case bound.Items:
		return fmt.Sprintf("%s %s room for %s %s, and %s room for it %s", who, needs, c.measure(r.Resource, r.Size), times(r.Demand), c.hostsHave(r.Hosts), times(r.Supply))
	case bound.Packing:
		return fmt.Sprintf("By %s alone %s %s %s, and can use %d", c.g.Resources[r.Resource].Name, who, needs, count(r.Demand, "host"), r.Supply)
	case bound.Room:
		return fmt.Sprintf("%s %s %s, and %s room for %d", who, has, count(r.Demand, "unit"), c.hostsHave(r.Hosts), r.Supply)
	case bound.Vacant:
		return fmt.Sprintf("%s has %s to place, and beside the units that stay there is room for %d", c.g.Groups[r.Groups[0]].Application.Name, count(r.Demand, "unit"), r.Supply)
	case bound.Pigeonhole:
		return c.pigeonhole()
	case bound.Tied:
		return fmt.Sprintf("%s would have to be all on one host", who)
	case bound.Partners:
		if r.Supply == 0 {
			return fmt.Sprintf("%s %s a partner, and no other unit can be one", count(r.Demand, "unit"), phrase.Agree(r.Demand > 1, "needs", "need"))
		}
		return fmt.Sprintf("%s %s a partner, and %s can serve only %d", count(r.Demand, "unit"), phrase.Agree(r.Demand > 1, "needs", "need"), count(r.Size, "partner"), r.Supply)
	case bound.Skew:
		emptiest := "another"
		if r.Domain != ground.None {
			emptiest = c.domainName(r.Scope, r.Domain)
		}
		return fmt.Sprintf("Some %s would hold %s or more, and %s at most %d", c.scopeName(r.Scope), count(r.Demand, "unit"), emptiest, r.Supply)
	case bound.Scattered:
		return fmt.Sprintf("%s %s at least %s", who, needs, c.domains(r.Scope, r.Demand))
	case bound.Exclusive:
		return fmt.Sprintf("%s may not share, so they need %s between them, and can use %d%s", c.tenants(), c.domains(r.Scope, r.Demand), r.Supply, c.unusable())
	case bound.Moves:
		return count(r.Demand, "unit") + " would have to move"
	}
	return ""
}

func (c *Clash) pigeonhole() string {
	r, noun := c.count, "unit"
	if c.g.Constraints[r.Rule.Constraint].Origin == ground.FromMachines {
		noun = "machine"
	}
	text := fmt.Sprintf("%s must keep apart, and can use %s", count(r.Demand, noun), c.domains(r.Scope, r.Size))
	if r.Supply != r.Size {
		text += fmt.Sprintf(", with room for %d", r.Supply)
	}
	if r.Scope == ground.HostScope && r.Size > 0 && int(r.Size) < len(c.g.Hosts) {
		text += ": " + c.hostNames(r.Hosts)
	}
	return text + c.unusable()
}

// tenants counts the stacks that an Exclusive argument is about, or names its units.
func (c *Clash) tenants() string {
	stacks := map[string]bool{}
	for _, i := range c.count.Groups {
		if app := c.g.Groups[i].Application; app != nil && app.Stack != "" {
			stacks[app.Stack] = true
		}
	}
	if int64(len(stacks)) == c.count.Size {
		return phrase.Count(len(stacks), "stack")
	}
	names, _ := c.names(c.count.Groups)
	return names
}

func count(n int64, noun string) string { return phrase.Count(int(n), noun) }

func times(n int64) string {
	if n == 1 {
		return "once"
	}
	return count(n, "time")
}

// names lists groups, as their application where all of its groups are there.
func (c *Clash) names(groups []int32) (list string, many bool) {
	if c.groups == nil {
		c.groups = map[*model.Application]int{}
		for _, group := range c.g.Groups {
			c.groups[group.Application]++
		}
	}
	listed := map[*model.Application]int{}
	for _, i := range groups {
		listed[c.g.Groups[i].Application]++
	}
	var names []string
	named := map[*model.Application]bool{}
	for _, i := range groups {
		switch group := &c.g.Groups[i]; {
		case group.IsMachine() || listed[group.Application] < c.groups[group.Application]:
			names, many = append(names, group.Name), many || group.Count > 1
		case !named[group.Application]:
			names, named[group.Application] = append(names, group.Application.Name), true
		}
	}
	return phrase.List(names, mostNames), many || len(names) > 1
}

func (c *Clash) sizeOf(set int32) string {
	names, many := c.names(c.g.Sets[set])
	if groups := c.g.Sets[set]; len(groups) == 1 && c.g.Groups[groups[0]].IsMachine() {
		return names
	}
	return names + phrase.Agree(many, " has ", " have ") + phrase.Count(c.g.Size(set), "unit")
}

func (c *Clash) hostNames(hosts ground.HostSet) string {
	var names []string
	for host := range hosts.All() {
		names = append(names, c.g.Hosts[host].Source.Name)
	}
	return phrase.List(names, mostNames)
}

func (c *Clash) hostsHave(hosts ground.HostSet) string {
	if n := hosts.Len(); n == 0 || n > mostNames {
		return fmt.Sprintf("the %s in reach have", phrase.Count(n, "host"))
	}
	return c.hostNames(hosts) + phrase.Agree(hosts.Len() > 1, " has", " have")
}

var unreadyStates = []string{"down", "draining", "cordoned"}

func stateOf(host *model.Host) string {
	if host.Draining {
		return "draining"
	}
	return string(host.State)
}

// unusable counts the hosts that are not ready, if any.
func (c *Clash) unusable() string {
	states := map[string]int{}
	for i := range c.problem.Hosts {
		states[stateOf(&c.problem.Hosts[i])]++
	}
	var parts []string
	for _, state := range unreadyStates {
		if n := states[state]; n > 0 {
			parts = append(parts, fmt.Sprintf("%s %s %s", phrase.Count(n, "host"), phrase.Agree(n > 1, "is", "are"), state))
		}
	}
	if parts == nil {
		return ""
	}
	return " (" + phrase.List(parts, len(parts)) + ")"
}

// scopeName leaves out a label's prefix, as in topology.kubernetes.io/zone, so that it reads as a noun.
func (c *Clash) scopeName(scope int32) string { return path.Base(c.g.Scopes[scope].Name) }

func (c *Clash) domains(scope int32, n int64) string { return count(n, c.scopeName(scope)) }

func (c *Clash) domainName(scope, domain int32) string {
	return cmp.Or(c.g.Scopes[scope].Domains[domain], "no "+c.scopeName(scope))
}

func (c *Clash) quantity(r int, steps int64) model.Quantity {
	step := c.g.Resources[r].Step
	return model.Quantity(min(steps, ground.Unlimited/int64(step))) * step
}

func (c *Clash) amount(r int, steps int64) string {
	return c.problem.Format(c.quantity(r, steps), c.g.Resources[r].Name)
}

func (c *Clash) measure(r int, steps int64) string {
	return c.sized(c.g.Resources[r].Name, c.quantity(r, steps))
}

func (c *Clash) sized(resource string, amount model.Quantity) string {
	if model.IsSize(resource) {
		return c.problem.Format(amount, resource) + " of " + resource
	}
	return c.problem.Format(amount, resource) + " " + resource
}

// offers gives the most and the sum that some hosts have, as their user wrote it.
func (c *Clash) offers(r int, hosts ground.HostSet) (most, sum model.Quantity) {
	for host := range hosts.All() {
		offer := ground.Offer(c.problem, c.g.Hosts[host].Source, c.g.Resources[r].Name)
		most, sum = max(most, offer), min(sum+offer, ground.Unlimited)
	}
	return most, sum
}

func (c *Clash) largest(r int, hosts ground.HostSet) string {
	most, _ := c.offers(r, hosts)
	return c.problem.Format(most, c.g.Resources[r].Name)
}

// fixedOn gives what the fixed units take of some hosts, by host, and their groups.
func (c *Clash) fixedOn(r int, hosts ground.HostSet) (taken map[int32]model.Quantity, groups []int32) {
	taken = map[int32]model.Quantity{}
	for i, group := range c.g.Groups {
		for _, host := range group.Fixed {
			if group.Needs[r] > 0 && hosts.Has(host) {
				taken[host], groups = taken[host]+c.quantity(r, group.Needs[r]), append(groups, int32(i))
			}
		}
	}
	return taken, slices.Compact(groups)
}

// roomiest words the most that one of some hosts has left beside its fixed units.
func (c *Clash) roomiest(r int, hosts ground.HostSet) string {
	name, best, most := c.g.Resources[r].Name, int32(ground.None), model.Quantity(0)
	taken, _ := c.fixedOn(r, hosts)
	for host := range hosts.All() {
		if left := ground.Offer(c.problem, c.g.Hosts[host].Source, name) - taken[host]; best == ground.None || left > most {
			best, most = host, left
		}
	}
	if taken[best] == 0 {
		return c.problem.Format(most, name)
	}
	alone := ground.NewHostSet(len(c.g.Hosts))
	alone.Add(best)
	_, groups := c.fixedOn(r, alone)
	return fmt.Sprintf("%s on %s, after %s for %s", c.problem.Format(most, name), c.hostNames(alone), c.problem.Format(taken[best], name), c.applications(groups))
}

// applications names the applications that some groups belong to.
func (c *Clash) applications(groups []int32) string {
	var names []string
	for _, i := range groups {
		names = append(names, c.g.Groups[i].Application.Name)
	}
	return phrase.List(slices.Compact(names), mostNames)
}

// usable words a supply, which fixed units and remainders too small for any unit
// make less than the hosts' total.
func (c *Clash) usable(r int, hosts ground.HostSet, supply int64) string {
	name := c.g.Resources[r].Name
	_, sum := c.offers(r, hosts)
	text, demand := c.problem.Format(sum, name), c.quantity(r, c.count.Demand)
	// Where fixed units alone overfill a host, they are the demand.
	if taken, groups := c.fixedOn(r, hosts); groups != nil && c.g.Groups[c.count.Groups[0]].Fixed == nil {
		var share model.Quantity
		for _, amount := range taken {
			share += amount
		}
		sum -= share
		text = fmt.Sprintf("%s, after %s for %s", c.problem.Format(sum, name), c.problem.Format(share, name), c.applications(groups))
	}
	if sum >= demand {
		text += ", of which they can use " + c.amount(r, supply)
	}
	return text
}
