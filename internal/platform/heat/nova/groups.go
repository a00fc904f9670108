package nova

import (
	"fmt"
	"maps"
	"slices"

	"github.com/berth-planner/berth/internal/limit"
	"github.com/berth-planner/berth/internal/phrase"
	"github.com/berth-planner/berth/internal/platform/heat/hot"
	"github.com/berth-planner/berth/internal/platform/heat/value"
	"github.com/berth-planner/berth/model"
)

const (
	defaultPolicy = "anti-affinity"
	perHostRule   = "max_server_per_host"
	// defaultQuota is both the groups that a project may have and the members of each.
	defaultQuota = 10
)

var policies = map[string]model.Rule{
	"affinity":           {Kind: model.Together, Text: "must be on one host"},
	"soft-affinity":      {Kind: model.Together, Weight: 1, Text: "should be on one host"},
	defaultPolicy:        {Kind: model.Apart, Limit: 1, Text: "may have only one server on a host"},
	"soft-anti-affinity": {Kind: model.Apart, Limit: 1, Weight: 1, Text: "should have only one server on a host"},
}

// serverGroup gives the stack's own group that a hint names, or nil.
func (s *Stack) serverGroup(server *hot.Resource, hint *hot.Expr) *hot.Resource {
	group := s.tree.ByID(hint.Value())
	switch {
	case group == nil && hint.Text() == "":
		s.need(server, hintsProperty, hint.Wrong("the hint group must be the ID of one server group"))
	case group == nil || group.Definition.Node.Get("external_id").Exists():
		s.leaveToNova([]*hot.Resource{server}, hint.At, "external-group",
			"%s joins a server group from outside the stack, whose policy and members berth cannot see; make the group in the stack, or say what it demands in a rule file and give --allow external-group", server.Application)
	case group.Type == hot.ServerGroup:
		return group
	case group.IsFile():
		s.diags.Errorf(hint.At, "bad-value", "the hint group gets the ID of the nested stack %s, which Nova refuses; have %s output its server group as %s",
			group.Application, group.Type, hot.StackID)
	case group.Type != hot.None:
		s.diags.Errorf(hint.At, "bad-value", "the hint group must name an %s, and %s is an %s", hot.ServerGroup, group.Application, group.Type)
	}
	return nil
}

func (s *Stack) addServerGroup(group *hot.Resource, members []*hot.Resource) {
	name := s.named(group.Path)
	if len(members) > defaultQuota {
		s.diags.Warnf(group.At, "group-quota", "server group %s has %d members, and Nova's default quota (server_group_members) is %d",
			group.Application, len(members), defaultQuota)
	}
	policy, known := s.policy(group)
	if !known {
		return
	}
	rule := policies[policy]
	if most := s.perHost(group, policy); most > 1 {
		rule.Limit, rule.Text = most, fmt.Sprintf("may have at most %d servers on a host", most)
	}
	if !value.Truthy(group.Property("policies").Value()) {
		policy += " by default"
	}
	rule.ID, rule.At = "group:"+name, group.At
	rule.Text += fmt.Sprintf(" (server group %s, %s)", name, policy)
	s.addRule(members, rule)
}

func (s *Stack) policy(group *hot.Resource) (policy string, known bool) {
	property := group.Property("policies")
	if property.Value() == nil {
		return defaultPolicy, true
	}
	listed, ok := property.Value().(*value.List)
	if !ok || len(listed.Items) == 0 || value.FirstUnknown(listed) != nil {
		s.need(group, "policies", property.Wrong("policies must be a list of one policy, such as [anti-affinity]"))
		return "", false
	}
	valid := slices.Sorted(maps.Keys(policies))
	for _, item := range listed.Items {
		if !slices.Contains(valid, value.Text(item)) {
			s.diags.Errorf(property.At, "bad-value", "a server group's policy is %s, not %s", phrase.Either(valid, len(valid)), value.Describe(item))
			return "", false
		}
	}
	if len(listed.Items) > 1 {
		s.diags.Warnf(property.At, "several-policies", "a server group has one policy: Heat sends Nova the first, and an older Nova refuses the list")
	}
	return value.Text(listed.Items[0]), true
}

// perHost reads max_server_per_host; it gives 0 where there is none.
func (s *Stack) perHost(group *hot.Resource, policy string) int {
	rules := group.Property("rules")
	if rules.Keys() == nil && value.Truthy(rules.Value()) {
		s.need(group, "rules", rules.Wrong("rules must be a map"))
		return 0
	}
	for _, key := range rules.Keys() {
		if key != perHostRule {
			s.diags.Errorf(rules.Get(key).At, "unknown-key", "a server group has no rule %q; there is only %s", key, perHostRule)
		}
	}
	property := rules.Get(perHostRule)
	switch most, ok := value.Whole(property.Value()); {
	case property.Value() == nil:
	case policy != defaultPolicy:
		s.diags.Errorf(property.At, "bad-value", "Nova accepts %s only with the policy %s, not %s", perHostRule, defaultPolicy, policy)
	case !ok || most < 1:
		s.need(group, "rules", property.Wrong(perHostRule+" must be a number from 1 up"))
	default:
		return int(min(most, limit.Units))
	}
	return 0
}

func (s *Stack) checkGroupQuota() {
	groups := slices.DeleteFunc(slices.Clone(s.tree.Resources), func(r *hot.Resource) bool { return r.Type != hot.ServerGroup })
	if len(groups) > defaultQuota {
		s.diags.Warnf(groups[defaultQuota].At, "group-quota", "the stack makes %d server groups, and Nova's default quota (server_groups) is %d", len(groups), defaultQuota)
	}
}
