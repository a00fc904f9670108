package compose

import (
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"

	"github.com/berth-planner/berth/internal/phrase"
	"github.com/berth-planner/berth/internal/selection"
	"github.com/berth-planner/berth/model"
)

// ruleSet gathers rules. Where every stack says the same of its own copy of a
// service, one rule speaks for them all, so that the work grows with the stacks
// and not with their square.
type ruleSet struct {
	rules []model.Rule
	index map[[2]string]int
}

// add records that a rule holds for an application. Rules with one ID and one
// target become one.
func (s *ruleSet) add(rule model.Rule, application, target string) {
	key := [2]string{rule.ID, target}
	at, known := s.index[key]
	if !known {
		if s.index == nil {
			s.index = map[[2]string]int{}
		}
		at, s.index[key] = len(s.rules), len(s.rules)
		s.addWhole(rule)
	}
	units := &s.rules[at].Units
	if n := len(*units); n == 0 || (*units)[n-1][0].Value != application {
		*units = append(*units, model.Names(application)...)
	}
}

// addWhole records a rule that has its units already.
func (s *ruleSet) addWhole(rule model.Rule) {
	if rule.Scope == "" {
		rule.Scope = "host"
	}
	s.rules = append(s.rules, rule)
}

func (s *ruleSet) finish() []model.Rule {
	for i := range s.rules {
		// Units that avoid only each other are easier to count and to explain as Apart.
		if rule := &s.rules[i]; rule.Kind == model.AwayFrom && slices.EqualFunc(rule.Units, rule.Others, slices.Equal) {
			rule.Kind, rule.Others, rule.Limit = model.Apart, nil, 1
		}
	}
	return s.rules
}

// hostLabel selects the hosts with a label, whatever the letter case of its value.
func hostLabel(key, text string, foldKey bool) model.Selector {
	if key == "host" {
		// Spelt so, it would be the host's name and not its label.
		key, foldKey = "Host", true
	}
	return model.Selector{{{Kind: model.Equal, Key: key, Value: text, FoldKey: foldKey, FoldValue: true}}}
}

// hostsWhere selects the hosts of the inventory that pass a test, by name.
func (c *cluster) hostsWhere(test func(*model.Host) bool) model.Selector {
	hosts := model.Selector{}
	for i := range c.Inventory.Hosts {
		if host := &c.Inventory.Hosts[i]; test(host) {
			hosts = append(hosts, []model.Term{{Kind: model.Equal, Key: "host", Value: host.Name}})
		}
	}
	return hosts
}

// allows reports whether a host is ready and passes some host rules.
func allows(rules []model.Rule, host *model.Host) bool { return host.IsReady() && passes(rules, host) }

// whyNowhere words why some host rules allow no host.
func whyNowhere(rules []model.Rule) string {
	var texts []string
	for _, rule := range rules {
		texts = append(texts, rule.Text)
	}
	if texts == nil {
		return "no host is ready"
	}
	return strings.Join(texts, ", and ") + ", and no ready host meets " + phrase.Agree(len(texts) > 1, "that", "them all")
}

func passes(rules []model.Rule, host *model.Host) bool {
	return !slices.ContainsFunc(rules, func(rule model.Rule) bool {
		return rule.Weight == 0 && selection.MatchesHost(host, rule.Hosts) != (rule.Kind == model.OnHosts)
	})
}

// nearest gives the valid word within a few edits of word, or "". Keys that share
// a long prefix need a tighter bound than diag's.
func nearest(word string, valid []string, edits int) (best string) {
	for _, candidate := range valid {
		if max(len(word)-len(candidate), len(candidate)-len(word)) > edits {
			continue
		}
		if distance := levenshtein.ComputeDistance(strings.ToLower(word), candidate); distance <= edits {
			best, edits = candidate, distance-1
		}
	}
	return best
}
