package explain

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
func (c *Clash) moreHosts(repairHosts bool) (cures []cure) {
	like, suitable := c.template(repairHosts)
	if like == nil {
		return nil
	} else if !suitable && !repairHosts {
		return nil
	} else if !suitable {
		// No host has all that the rules ask for, so perhaps one just lacks a zone.
		return c.hostsInMissingZone(like)
	}
	if c.count != nil && c.count.Argument == bound.Skew && c.count.Domain != ground.None && c.count.Scope != ground.HostScope {
		scope := &c.g.Scopes[c.count.Scope]
		cures = append(cures, c.copies(like, scope.Name, scope.Domains[c.count.Domain]))
	}
	var wide []cure
	for _, rule := range c.g.Rules {
		if wide == nil && rule.Scope != ground.HostScope && slices.Contains([]model.RuleKind{model.Apart, model.AwayFrom, model.Isolate}, rule.Kind) {
			wide = append(wide, c.copies(like, c.g.Scopes[rule.Scope].Name, ""))
		}
	}
	return slices.Concat(cures, wide, []cure{c.copies(like, "", "")})
}

// template picks the largest of the hosts that most of the clash's host rules want.
func (c *Clash) template(evenDown bool) (like *model.Host, suitable bool) {
	wanted := map[int32]model.RuleKind{}
	for _, rule := range c.g.Rules {
		if rule.Hosts != ground.None {
			wanted[rule.Hosts] = rule.Kind
		}
	}
	best := []int64{-1}
	for i := range c.problem.Hosts {
		host, score := &c.problem.Hosts[i], []int64{0}
		for set, kind := range wanted {
			if selection.MatchesHost(host, c.g.HostSelectors[set]) == (kind == model.OnHosts) {
				score[0]++
			}
		}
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
	for set, kind := range wanted {
		if like != nil && kind == model.OnHosts && c.g.HostSets[set].Len() == 0 && !selection.MatchesHost(like, c.g.HostSelectors[set]) {
			return like, false
		}
	}
	return like, true
}

func (c *Clash) hostsInMissingZone(like *model.Host) (cures []cure) {
	for _, rule := range c.g.Rules {
		if rule.Kind != model.OnHosts || c.g.HostSets[rule.Hosts].Len() > 0 || len(c.g.HostSelectors[rule.Hosts]) == 0 {
			continue
		}
		for _, term := range c.g.HostSelectors[rule.Hosts][0] {
			if term.Kind == model.Equal && term.Key != "host" && cures == nil {
				cures = append(cures, c.copies(like, term.Key, term.Value))
			}
		}
	}
	return cures
}

// copies adds hosts like one. Unless key is empty they have that value for it,
// or if the value is empty, each a new one.
func (c *Clash) copies(like *model.Host, key, value string) cure {
	supply := len(c.g.Hosts)
	if c.count != nil && c.count.Hosts != nil {
		supply = c.count.Hosts.Len()
	}
	guess := roundUp(float64(supply) * c.shortfall() / max(1e-9, 1-c.shortfall()))
	if c.count != nil && (c.count.Argument == bound.Crowd || c.count.Argument == bound.Exclusive) {
		guess = int(c.count.Demand - c.count.Supply)
	}
	return cure{
		guess: guess, most: max(1, min(int(c.g.Units), limit.Hosts-len(c.problem.Hosts))),
		apply: func(p *model.Problem, dose int) {
			p.Hosts = slices.Grow(slices.Clone(p.Hosts), dose)
			for i := range dose {
				host := *like
				// No file can name a host so.
				host.Name, host.State, host.Used = fmt.Sprintf("%s\x00%d", like.Name, i), model.Ready, nil
				if key != "" {
					label(&host, key, value)
				}
				p.Hosts = append(p.Hosts, host)
			}
		},
		text: func(dose int, _ *model.Outcome) string {
			text := fmt.Sprintf("add %s like %s", phrase.Count(dose, "host"), like.Name)
			switch {
			case key != "" && value == "":
				return text + agree(dose > 1, " in a new ", ", each in a new ") + key
			case key == "zone":
				return text + " in " + value
			case key != "":
				return text + " with " + key + "=" + value
			case like.Zone != "":
				return text + " in " + like.Zone
			}
			return text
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

// repairs makes ready the hosts that are cordoned, or those that are down.
func (c *Clash) repairs() (cures []cure) {
	for _, state := range []model.HostState{model.Cordoned, model.Down} {
		var indexes []int
		var names []string
		for i, host := range c.problem.Hosts {
			if host.State == state {
				indexes, names = append(indexes, i), append(names, host.Name)
			}
		}
		if indexes == nil {
			continue
		}
		cures = append(cures, cure{
			guess: len(indexes), most: len(indexes),
			apply: func(p *model.Problem, dose int) {
				p.Hosts = slices.Clone(p.Hosts)
				for _, i := range indexes[:dose] {
					p.Hosts[i].State = model.Ready
				}
			},
			text: func(dose int, _ *model.Outcome) string {
				return fmt.Sprintf("make %s ready (now %s)", phrase.List(names[:dose], mostNames), state)
			},
		})
	}
	return cures
}
