package conflict

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/berth-planner/berth/internal/ground"
	"github.com/berth-planner/berth/internal/limit"
	"github.com/berth-planner/berth/internal/phrase"
	"github.com/berth-planner/berth/internal/roster"
	"github.com/berth-planner/berth/internal/selection"
	"github.com/berth-planner/berth/model"
	"github.com/berth-planner/berth/solver/internal/bound"
)

// moreHosts adds copies of a host that suits the units in the clash.
func (c *Clash) moreHosts(repairHosts bool) (changes []change) {
	models := c.hostsToCopy(repairHosts)
	if models == nil {
		return nil
	}
	like := models[len(models)-1]
	fitted, _ := c.adapt(like)
	if fitted.Zone != like.Zone && !repairHosts {
		return nil
	}
	add := func(key, value string) {
		largest := c.copies(like, key, value)
		largest.cheaper = func() (smaller []change) {
			for _, host := range models[:len(models)-1] {
				if key == "" && fitted.Zone != "" {
					smaller = append(smaller, c.copies(host, "zone", fitted.Zone))
				} else {
					smaller = append(smaller, c.copies(host, key, value))
				}
			}
			return smaller
		}
		changes = append(changes, largest)
	}
	if c.count != nil && c.count.Argument == bound.Skew && c.count.Domain != ground.None && c.g.Scopes[c.count.Scope].Name != "host" {
		scope := &c.g.Scopes[c.count.Scope]
		add(scope.Name, scope.Domains[c.count.Domain])
	}
	if i := slices.IndexFunc(c.g.Rules, func(rule ground.Rule) bool {
		return c.g.Scopes[rule.Scope].Name != "host" && (ground.TraitsOf(rule.Kind).Excludes || rule.FromZero)
	}); i >= 0 {
		add(c.g.Scopes[c.g.Rules[i].Scope].Name, "")
	}
	add("", "")
	if zone := c.smallestZone(); zone != "" && zone != fitted.Zone {
		add("zone", zone)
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

// mostHostRules is how many rules each host is held against, to pick one for a remedy.
const mostHostRules = 16

// hostRules are the clash's first rules about hosts, one for each set of hosts.
func (c *Clash) hostRules() (rules []hostRule) {
	seen := map[int32]bool{ground.None: true}
	for i := range c.g.Rules {
		if rule := &c.g.Rules[i]; !seen[rule.Hosts] && len(rules) < mostHostRules {
			seen[rule.Hosts], rules = true, append(rules, c.hostRuleOf(rule))
		}
	}
	return rules
}

// suits counts the rules that allow a host.
func suits(host *model.Host, rules []hostRule) (n int) {
	for _, rule := range rules {
		if rule.allows(host) {
			n++
		}
	}
	return n
}

// hostsToCopy lists one host of each size, the smallest first, of those that most of the
// clash's host rules allow and then most of its units' other ones. Names break ties, so
// that the order of an inventory plays no part.
func (c *Clash) hostsToCopy(evenDown bool) (models []*model.Host) {
	best, rules, others := []int{-1}, c.hostRules(), c.otherHostRules()
	for i := range c.problem.Hosts {
		host := &c.problem.Hosts[i]
		if host.State == model.Down && !evenDown {
			continue
		}
		score := []int{suits(host, rules), suits(host, others)}
		if order := slices.Compare(score, best); order > 0 {
			models, best = []*model.Host{host}, score
		} else if order == 0 {
			models = append(models, host)
		}
	}
	resources := c.blamedResources()
	for _, resource := range c.g.Resources {
		resources = append(resources, resource.Name)
	}
	resources = append(resources, "cpu", "memory")
	bySize := func(a, b *model.Host) (order int) {
		for _, resource := range resources {
			order = cmp.Or(order, cmp.Compare(a.Resources[resource], b.Resources[resource]))
		}
		return cmp.Or(order, cmp.Compare(a.Cost, b.Cost))
	}
	slices.SortFunc(models, func(a, b *model.Host) int {
		if order := bySize(a, b); order != 0 {
			return order
		} else if a.IsReady() && !b.IsReady() {
			return -1
		} else if b.IsReady() && !a.IsReady() {
			return 1
		}
		return roster.CompareKeys(a.Name, b.Name)
	})
	return slices.CompactFunc(models, func(a, b *model.Host) bool { return bySize(a, b) == 0 })
}

// otherHostRules are a few of the hard host rules that bind the clash's units, in it or not.
func (c *Clash) otherHostRules() (rules []hostRule) {
	subjects, seen := map[*model.Application]bool{}, map[int32]bool{}
	for _, group := range c.subjects() {
		subjects[c.g.Groups[group].Application] = true
	}
	for i := range c.whole.Rules {
		rule := &c.whole.Rules[i]
		if len(rules) < mostHostRules && rule.Filters() && !seen[rule.Hosts] && subjects[c.whole.Groups[c.whole.Sets[rule.A][0]].Application] {
			seen[rule.Hosts], rules = true, append(rules, c.hostRuleOf(rule))
		}
	}
	return rules
}

// adapt gives a host what it lacks for a unit that no host suits, and lists
// those differences, bar the zone.
func (c *Clash) adapt(like *model.Host) (fitted *model.Host, with []string) {
	host := *like
	host.Resources = model.Resources{}
	maps.Copy(host.Resources, like.Resources)
	grow := func(resource string, amount model.Quantity) {
		host.Resources[resource], with = amount, append(with, c.sized(resource, amount))
	}
	for _, rule := range c.hostRules() {
		noHostMatches := c.count != nil && c.count.Argument == bound.NoHost ||
			!slices.ContainsFunc(c.g.Hosts, func(host ground.Host) bool { return rule.allows(host.Source) })
		if !rule.wanted || !noHostMatches || len(rule.selector) == 0 || rule.allows(&host) {
			continue
		}
		for _, term := range rule.selector[0] {
			switch value, ok := valueFor(term); {
			case selection.HostHas(&host, term):
			case term.Kind == model.AtLeast:
				grow(term.Key, term.Amount)
			case ok && term.Key == "zone":
				host.Zone = value
			case ok && term.Key != "host":
				label(&host, term.Key, value)
				with = append(with, term.Key+"="+value)
			}
		}
	}
	if r := c.count; r != nil && r.Argument == bound.TooBig {
		// A new host gets its share of the global applications too.
		need, name := c.quantity(r.Resource, r.Demand), c.g.Resources[r.Resource].Name
		for _, group := range c.g.Groups {
			if group.Free && slices.ContainsFunc(group.Fixed, func(h int32) bool { return c.g.Hosts[h].Source == like }) {
				need += c.quantity(r.Resource, group.Needs[r.Resource])
			}
		}
		if need > host.Resources[name] {
			grow(name, need)
		}
	}
	return &host, with
}

// valueFor gives a value under which a term's key meets it.
func valueFor(term model.Term) (value string, ok bool) {
	number, err := strconv.Atoi(term.Value)
	switch term.Kind {
	case model.Equal:
		return term.Value, term.Value != ""
	case model.OneOf:
		value, _, _ = strings.Cut(term.Value, ",")
		return value, value != ""
	case model.Present:
		return "true", true
	case model.Greater:
		return strconv.Itoa(number + 1), err == nil
	case model.Less:
		return strconv.Itoa(number - 1), err == nil
	case model.Named, model.NotEqual, model.AtLeast, model.PlacedBy, model.Absent:
	}
	return "", false
}

// copies adds hosts like one. Unless key is empty they have that value for it,
// or if the value is empty, each a new one.
func (c *Clash) copies(original *model.Host, key, value string) change {
	like, with := c.adapt(original)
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
				host.Draining = false
				for key, value := range like.Labels {
					if value == like.Name {
						label(&host, key, host.Name)
					}
				}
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
				where = phrase.Agree(amount > 1, " in a new ", ", each in a new ") + path.Base(key)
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
