package conflict

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/berth-planner/berth/internal/phrase"
	"github.com/berth-planner/berth/model"
)

// repairs makes ready the hosts that are cordoned, draining or down, the most wanted first.
func (c *Clash) repairs() (changes []change) {
	rules := c.hostRules()
	for _, state := range slices.Backward(unreadyStates) {
		var indexes []int
		wanted := map[int]int{}
		for i := range c.problem.Hosts {
			if host := &c.problem.Hosts[i]; stateOf(host) == state {
				indexes, wanted[i] = append(indexes, i), suits(host, rules)
			}
		}
		if indexes == nil {
			continue
		}
		slices.SortStableFunc(indexes, func(a, b int) int { return cmp.Compare(wanted[b], wanted[a]) })
		changes = append(changes, change{
			guess: len(indexes), most: len(indexes),
			apply: func(p *model.Problem, amount int) {
				p.Hosts = slices.Clone(p.Hosts)
				for _, i := range indexes[:amount] {
					p.Hosts[i].State, p.Hosts[i].Draining = model.Ready, false
				}
			},
			text: func(amount int, _ *model.Outcome) string {
				names := make([]string, amount)
				for n, i := range indexes[:amount] {
					names[n] = c.problem.Hosts[i].Name
				}
				if state == "draining" {
					return "do not drain " + phrase.List(names, mostNames)
				}
				return fmt.Sprintf("make %s ready (now %s)", phrase.List(names, mostNames), state)
			},
		})
	}
	return changes
}
