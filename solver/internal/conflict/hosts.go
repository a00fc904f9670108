package conflict

import (
	"fmt"
	"maps"
	"slices"

	"github.com/berth-planner/berth/internal/ground"
	"github.com/berth-planner/berth/internal/limit"
	"github.com/berth-planner/berth/internal/phrase"
	"github.com/berth-planner/berth/internal/selection"
	"github.com/berth-planner/berth/model"
	"github.com/berth-planner/berth/solver/internal/bound"
)

// moreHosts adds copies of a host that suits the units in the clash.
func (c *Clash) moreHosts(repairHosts bool) (changes []change) {
	like := c.hostToCopy(repairHosts)
	if like == nil {
		return nil
	}
	fitted, with := c.adapt(like)
	if fitted.Zone != like.Zone && !repairHosts {
		return nil
	}
	if c.count != nil && c.count.Argument == bound.Skew && c.count.Domain != ground.None && c.count.Scope != ground.HostScope {
		scope := &c.g.Scopes[c.count.Scope]
		changes = append(changes, c.copies(fitted, with, scope.Name, scope.Domains[c.count.Domain]))
	}
	if i := slices.IndexFunc(c.g.Rules, func(rule ground.Rule) bool {
		return rule.Scope != ground.HostScope && slices.Contains([]model.RuleKind{model.Apart, model.AwayFrom, model.Isolate}, rule.Kind)
	}); i >= 0 {
		changes = append(changes, c.copies(fitted, with, c.g.Scopes[c.g.Rules[i].Scope].Name, ""))
	}
	changes = append(changes, c.copies(fitted, with, "", ""))
	if zone := c.smallestZone(); zone != "" && zone != fitted.Zone {
		changes = append(changes, c.copies(fitted, with, "zone", zone))
	}
	return changes
}

// smallestZone has the fewest usable hosts. A hard spread over zones, even one
// that is not part of the clash, may leave new hosts of use only there.
func (c *Clash) smallestZone() string {
	if !slices.ContainsFunc(c.problem.Rules, func(rule model.Rule) bool {
		return rule.Kind == model.Spread && rule.Scope == "zone" && rule.Weight == 0
	}) || len(c.g.Hosts) == 0 {
		return ""
	}
	sizes := map[string]int{}
	for _, host := range c.g.Hosts {
		sizes[host.Source.Zone]++
	}
	return slices.MinFunc(slices.Sorted(maps.Keys(sizes)), func(a, b string) int { return sizes[a] - sizes[b] })
}

// hostRules are the clash's rules about hosts, one for each set of hosts.
func (c *Clash) hostRules() (rules []*ground.Rule) {
	seen := map[int32]bool{ground.None: true}
	for i := range c.g.Rules {
		if rule := &c.g.Rules[i]; !seen[rule.Hosts] {
			seen[rule.Hosts], rules = true, append(rules, rule)
		}
	}
	return rules
}

// suits counts the rules that allow a host.
func (c *Clash) suits(host *model.Host, rules []*ground.Rule) (n int64) {
	for _, rule := range rules {
		if selection.MatchesHost(host, c.g.HostSelectors[rule.Hosts]) == (rule.Kind == model.OnHosts) {
			n++
		}
	}
	return n
}

// hostToCopy picks the largest of the hosts that most of the clash's host rules want.
func (c *Clash) hostToCopy(evenDown bool) (like *model.Host) {
	best, rules := []int64{-1}, c.hostRules()
	for i := range c.problem.Hosts {
		host := &c.problem.Hosts[i]
		score := []int64{c.suits(host, rules)}
		for _, resource := range c.g.Resources {
			if _, blamed := slices.BinarySearch(c.core, resource.Constraint); blamed {
				score = append(score, int64(host.Resources[resource.Name]))
			}
		}
		if host.IsReady() {
			score = append(score, 1)
		}
		if slices.Compare(score, best) > 0 && (evenDown || host.State != model.Down) {
			like, best = host, score
		}
	}
	return like
}

// adapt gives a host what it lacks for a unit that no host suits, and lists
// those differences, bar the zone.
func (c *Clash) adapt(like *model.Host) (fitted *model.Host, with []string) {
	host := *like
	host.Resources = model.Resources{}
	maps.Copy(host.Resources, like.Resources)
	grow := func(resource string, amount model.Quantity) {
		host.Resources[resource], with = amount, append(with, sized(resource, amount))
	}
	for _, rule := range c.hostRules() {
		selector := c.g.HostSelectors[rule.Hosts]
		noHostMatches := c.g.HostSets[rule.Hosts].Len() == 0 || c.count != nil && c.count.Argument == bound.NoHost
		if rule.Kind != model.OnHosts || !noHostMatches || len(selector) == 0 || selection.MatchesHost(&host, selector) {
			continue
		}
		for _, term := range selector[0] {
			switch {
			case selection.MatchesHost(&host, model.Selector{{term}}):
			case term.Kind == model.AtLeast:
				grow(term.Key, term.Amount)
			case term.Kind == model.Equal && term.Key == "zone":
				host.Zone = term.Value
			case term.Kind == model.Equal && term.Key != "host":
				label(&host, term.Key, term.Value)
				with = append(with, term.Key+"="+term.Value)
			}
		}
	}
	if r := c.count; r != nil && r.Argument == bound.TooBig {
		resource := c.g.Resources[r.Resource]
		if need := c.quantity(r.Resource, r.Demand); need > host.Resources[resource.Name] {
			grow(resource.Name, need)
		}
	}
	return &host, with
}

// copies adds hosts like one. Unless key is empty they have that value for it,
// or if the value is empty, each a new one.
func (c *Clash) copies(like *model.Host, with []string, key, value string) change {
	supply := len(c.g.Hosts)
	if c.count != nil && c.count.Hosts != nil {
		supply = c.count.Hosts.Len()
	}
	guess := roundUp(float64(supply) * c.shortfall() / max(1e-9, 1-c.shortfall()))
	if c.count != nil && (c.count.Argument == bound.Pigeonhole || c.count.Argument == bound.Exclusive) {
		guess = int(c.count.Demand - c.count.Supply)
	}
	return change{
		guess: guess, most: max(1, min(int(c.g.Units), limit.Hosts-len(c.problem.Hosts))),
		apply: func(p *model.Problem, amount int) {
			p.Hosts = slices.Grow(slices.Clone(p.Hosts), amount)
			for i := range amount {
				host := *like
				// No file can name a host so.
				host.Name, host.State, host.Used = fmt.Sprintf("%s\x00%d", like.Name, i), model.Ready, nil
				if key != "" {
					label(&host, key, value)
				}
				p.Hosts = append(p.Hosts, host)
			}
		},
		text: func(amount int, _ *model.Outcome) string {
			text := fmt.Sprintf("add %s like %s", phrase.Count(amount, "host"), like.Name)
			differences, where := with, ""
			switch {
			case key != "" && value == "":
				where = phrase.Agree(amount > 1, " in a new ", ", each in a new ") + key
			case key == "zone":
				where = " in " + value
			case key != "":
				differences = append(slices.Clip(with), key+"="+value)
			case like.Zone != "":
				where = " in " + like.Zone
			}
			if len(differences) == 0 {
				return text + where
			}
			return text + where + ", but with " + phrase.List(differences, len(differences))
		},
	}
}

func label(host *model.Host, key, value string) {
	if value == "" {
		value = host.Name
	}
	switch key {
	case "zone":
		host.Zone = value
	case "tag":
		host.Tags = append(slices.Clip(host.Tags), value)
	case "space":
		host.Spaces = append(slices.Clip(host.Spaces), value)
	case "arch":
		host.Arch = value
	default:
		labels := map[string]string{}
		maps.Copy(labels, host.Labels)
		labels[key], host.Labels = value, labels
	}
}
