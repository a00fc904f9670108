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
	k := constraint{text: strings.TrimSpace(text)}
	key, value, found := strings.Cut(text, "==")
	if !found {
		key, value, k.negated = strings.Cut(text, "!=")
	}
	switch k.key, k.value = strings.TrimSpace(key), strings.TrimSpace(value); {
	case !found && !k.negated:
		return k, errors.New("write KEY == VALUE or KEY != VALUE, such as node.labels.disk == ssd")
	case !constraintKey.MatchString(k.key):
		return k, errors.New("its key may have only letters, digits, dots, dashes and underscores")
	case k.value == "":
		return k, errors.New("it has no value")
	case !constraintValue.MatchString(k.value):
		return k, errors.New("its value may not have commas, quotes or other such signs; write one constraint for each item")
	}
	return k, nil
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

func (c *cluster) gatherFacts() nodeFacts {
	facts := nodeFacts{}
	note := func(key, text string) {
		if facts[key] == nil && text != "" {
			facts[key] = map[string]bool{}
		}
		if text != "" {
			facts[key][text] = true
		}
	}
	for i := range c.Inventory.Hosts {
		host := &c.Inventory.Hosts[i]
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
func (c *cluster) constraintRule(w *workload, k constraint, facts nodeFacts) (model.Rule, bool) {
	rule := model.Rule{ID: "constraint:" + w.title + ":" + strings.ReplaceAll(k.text, " ", ""), Kind: model.OnHosts, At: k.at,
		Text: w.title + " must run on a node with " + k.text}
	key, isLabel := labelKey(k.key)
	if !isLabel {
		key = strings.ToLower(k.key)
		if !slices.Contains(nodeKeys, key) {
			c.unknownConstraintKey(k)
			rule.Hosts = model.Selector{}
			return rule, true
		}
		if native := nativeLabels[key]; facts[key] == nil && facts[inventory.NodeID] == nil && facts[native] != nil {
			key = native
		}
	}
	hasHosts, negated := len(c.Inventory.Hosts) > 0, k.negated
	switch {
	case !isLabel && key == nodeHostname:
		rule.Hosts = model.Selector{{{Kind: model.Equal, Key: "host", Value: k.value, FoldValue: true}}}
	case !isLabel && key == inventory.NodeIP:
		if !hasHosts {
			return rule, false
		}
		rule.Hosts = c.hostsWhere(func(host *model.Host) bool { return hasAddress(host, k.value) })
	case !isLabel && hasHosts && facts[key] == nil && (key == inventory.NodeOS || key == inventory.NodeArch):
		c.Diags.Warnf(k.at, "unchecked-constraint", "no host has the label %s, so %s is not checked", key, k.text)
		return rule, false
	case strings.EqualFold(k.key, inventory.NodeRole) && strings.EqualFold(k.value, "worker"):
		// Every node that is no manager is a worker, so an inventory need name only its managers.
		rule.Hosts, negated = hostLabel(key, "manager", false), !negated
	default:
		rule.Hosts = hostLabel(key, k.value, false)
	}
	if negated {
		rule.Kind = model.OffHosts
	} else if hasHosts && !k.negated && !slices.ContainsFunc(c.Inventory.Hosts, func(host model.Host) bool { return selection.MatchesHost(&host, rule.Hosts) }) {
		c.matchesNoNode(k, key, facts)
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

func (c *cluster) unknownConstraintKey(k constraint) {
	meant := nearest(k.key, nodeKeys, 2)
	if short := "node." + strings.ToLower(k.key); slices.Contains(nodeKeys, short) {
		meant = short
	} else if meant == "" {
		name := k.key
		for _, prefix := range []string{"node.", "labels.", "label."} {
			name = strings.TrimPrefix(name, prefix)
		}
		meant = nodeLabels + name
	}
	c.Diags.Warnf(k.at, "never-matches", "Swarm knows no key %s, so this constraint matches no node, under == or !=; write %s", k.key, meant)
}

func (c *cluster) matchesNoNode(k constraint, key string, facts nodeFacts) {
	advice := "; the nodes have " + phrase.List(slices.Sorted(maps.Keys(facts[key])), 4)
	if facts[key] == nil {
		advice = "; no node has the label " + key + c.Diags.Hint(key, slices.Sorted(maps.Keys(facts)))
	}
	c.Diags.Warnf(k.at, "never-matches", "%s matches no node%s", k.text, advice)
}
