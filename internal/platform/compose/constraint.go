package compose

import (
	"errors"
	"maps"
	"net/netip"
	"regexp"
	"slices"
	"strings"

	"github.com/berth-planner/berth/internal/phrase"
	"github.com/berth-planner/berth/internal/platform/inventory"
	"github.com/berth-planner/berth/internal/selection"
	"github.com/berth-planner/berth/model"
)

// constraint is one item of deploy.placement.constraints.
type constraint struct {
	key, value string
	negated    bool
	text       string // as written
	at         model.Position
}

const (
	nodeLabels   = "node.labels."
	nodeHostname = "node.hostname"
)

var (
	constraintKey   = regexp.MustCompile(`(?i)^[a-z_][a-z0-9_.-]+$`)
	constraintValue = regexp.MustCompile(`(?i)^[a-z0-9:_\s.*()?+\[\]\\^$|/-]+$`)
	nodeKeys        = []string{inventory.NodeID, nodeHostname, inventory.NodeRole, inventory.NodeIP, inventory.NodeOS, inventory.NodeArch}
)

func parseConstraint(text string) (constraint, error) {
	c := constraint{text: strings.TrimSpace(text)}
	key, value, found := strings.Cut(text, "==")
	if !found {
		key, value, c.negated = strings.Cut(text, "!=")
	}
	switch c.key, c.value = strings.TrimSpace(key), strings.TrimSpace(value); {
	case !found && !c.negated:
		return c, errors.New("write KEY == VALUE or KEY != VALUE, such as node.labels.disk == ssd")
	case !constraintKey.MatchString(c.key):
		return c, errors.New("its key may have only letters, digits, dots, dashes and underscores")
	case c.value == "":
		return c, errors.New("it has no value")
	case !constraintValue.MatchString(c.value):
		return c, errors.New("its value may not have commas, quotes or other such signs; write one constraint for each item")
	}
	return c, nil
}

// labelKey gives the host label that node.labels.K or engine.labels.K stands for.
func labelKey(key string) (string, bool) {
	for prefix, kept := range map[string]string{nodeLabels: "", inventory.EngineLabels: inventory.EngineLabels} {
		if hasPrefixFold(key, prefix) && len(key) > len(prefix) {
			return kept + key[len(prefix):], true
		}
	}
	return "", false
}

// nodeFacts is which labels the hosts have, and with which values.
type nodeFacts map[string]map[string]bool

func (r *reader) gatherFacts() nodeFacts {
	facts := nodeFacts{}
	note := func(key, text string) {
		if facts[key] == nil && text != "" {
			facts[key] = map[string]bool{}
		}
		if text != "" {
			facts[key][text] = true
		}
	}
	for i := range r.Inventory.Hosts {
		host := &r.Inventory.Hosts[i]
		note(nodeHostname, host.Name)
		note("zone", host.Zone)
		note("arch", host.Arch)
		for key, text := range host.Labels {
			note(key, text)
		}
	}
	return facts
}

// nativeLabels are what a native inventory may say in place of Swarm's own attributes.
var nativeLabels = map[string]string{inventory.NodeRole: "role", inventory.NodeOS: "os", inventory.NodeArch: "arch"}

// constraintRule lowers a constraint. It reports false for one that cannot be checked.
func (r *reader) constraintRule(w *workload, c constraint, facts nodeFacts) (model.Rule, bool) {
	rule := model.Rule{ID: "constraint:" + w.name + ":" + strings.ReplaceAll(c.text, " ", ""), Kind: model.OnHosts, At: c.at,
		Text: w.name + " must run on a node with " + c.text}
	key, isLabel := labelKey(c.key)
	if !isLabel {
		key = strings.ToLower(c.key)
		if !slices.Contains(nodeKeys, key) {
			r.unknownConstraintKey(c)
			rule.Hosts = model.Selector{}
			return rule, true
		}
		if native := nativeLabels[key]; facts[key] == nil && facts[inventory.NodeID] == nil && facts[native] != nil {
			key = native
		}
	}
	hasHosts, negated := len(r.Inventory.Hosts) > 0, c.negated
	switch {
	case !isLabel && key == nodeHostname:
		rule.Hosts = model.Selector{{{Kind: model.Equal, Key: "host", Value: c.value, FoldValue: true}}}
	case !isLabel && key == inventory.NodeIP:
		if !hasHosts {
			return rule, false
		}
		rule.Hosts = r.hostsWhere(func(host *model.Host) bool { return hasAddress(host, c.value) })
	case !isLabel && hasHosts && facts[key] == nil && (key == inventory.NodeOS || key == inventory.NodeArch):
		r.Diags.Warnf(c.at, "unchecked-constraint", "no host has the label %s, so %s is not checked", key, c.text)
		return rule, false
	case strings.EqualFold(c.key, inventory.NodeRole) && strings.EqualFold(c.value, "worker"):
		// Every node that is no manager is a worker, so an inventory need name only its managers.
		rule.Hosts, negated = hostLabel(key, "manager", false), !negated
	default:
		rule.Hosts = hostLabel(key, c.value, false)
	}
	if negated {
		rule.Kind = model.OffHosts
	} else if hasHosts && !c.negated && !slices.ContainsFunc(r.Inventory.Hosts, func(host model.Host) bool { return selection.MatchesHost(&host, rule.Hosts) }) {
		r.matchesNoNode(c, key, facts)
	}
	return rule, true
}

func hasAddress(host *model.Host, wanted string) bool {
	address, err := netip.ParseAddr(host.Labels[inventory.NodeIP])
	if network, notNetwork := netip.ParsePrefix(wanted); notNetwork == nil {
		return network.Contains(address)
	}
	exact, _ := netip.ParseAddr(wanted)
	return err == nil && exact == address
}

func (r *reader) unknownConstraintKey(c constraint) {
	meant := nearest(c.key, nodeKeys, 2)
	if short := "node." + strings.ToLower(c.key); slices.Contains(nodeKeys, short) {
		meant = short
	} else if meant == "" {
		name := c.key
		for _, prefix := range []string{"node.", "labels.", "label."} {
			name = strings.TrimPrefix(name, prefix)
		}
		meant = nodeLabels + name
	}
	r.Diags.Warnf(c.at, "never-matches", "Swarm knows no key %s, so this constraint matches no node, under == or !=; write %s", c.key, meant)
}

func (r *reader) matchesNoNode(c constraint, key string, facts nodeFacts) {
	advice := "; the nodes have " + phrase.List(slices.Sorted(maps.Keys(facts[key])), 4)
	if facts[key] == nil {
		advice = "; no node has the label " + key + r.Diags.Hint(key, slices.Sorted(maps.Keys(facts)))
	}
	r.Diags.Warnf(c.at, "never-matches", "%s matches no node%s", c.text, advice)
}
