package compose

import (
	"fmt"
	"slices"
	"strings"

	"github.com/berth-planner/berth/model"
)

// Host labels that Rancher's scheduler reads.
const (
	requireAnyLabel = schedulerPrefix + "require_any"
	addressesLabel  = schedulerPrefix + "ips"
)

func commaList(text string) []string {
	return strings.FieldsFunc(strings.ToLower(text), func(char rune) bool { return char == ',' })
}

// lowerRequireAny keeps from a dedicated host every unit that has none of its labels.
func (l *affinityLowering) lowerRequireAny() {
	rules := map[string]*model.Rule{}
	var demands []string
	for i := range l.Inventory.Hosts {
		host := &l.Inventory.Hosts[i]
		demand := strings.TrimSpace(host.Labels[requireAnyLabel])
		if demand == "" {
			continue
		}
		if rules[demand] == nil {
			demands = append(demands, demand)
			rules[demand] = &model.Rule{ID: "require_any:" + demand, Kind: model.OffHosts, At: host.At,
				Text: fmt.Sprintf("a host with %s: %s takes only containers with such a label", requireAnyLabel, demand)}
		}
		rules[demand].Hosts = append(rules[demand].Hosts, []model.Term{{Kind: model.Equal, Key: "host", Value: host.Name}})
	}
	for _, demand := range demands {
		rule, admitted := rules[demand], l.admitted(demand)
		for _, in := range l.applications {
			if !in.template.Global && !admitted[in] {
				rule.Units = append(rule.Units, model.Names(in.name)...)
			}
		}
		if rule.Units != nil {
			l.rules.addWhole(*rule)
		}
	}
}

// admitted gives the applications that match a list of KEY=VALUE, KEY or KEY=.
func (l *affinityLowering) admitted(demand string) map[*application]bool {
	wanted := map[string]string{}
	for _, item := range commaList(demand) {
		key, text, _ := strings.Cut(item, "=")
		wanted[strings.TrimSpace(key)] = strings.TrimSpace(text)
	}
	admitted := map[*application]bool{}
	for label, found := range l.byLabel {
		key, text, _ := strings.Cut(label, "=")
		if want, listed := wanted[key]; listed && (want == "" || want == text) {
			for _, in := range found.all {
				admitted[in] = true
			}
		}
	}
	return admitted
}

// lowerPorts adds what ports ask beyond being exclusive.
func (l *affinityLowering) lowerPorts() {
	hostsWith := map[string]model.Selector{}
	several := slices.IndexFunc(l.Inventory.Hosts, func(host model.Host) bool { return len(commaList(host.Labels[addressesLabel])) > 1 })
	for _, in := range l.applications {
		name := in.title
		if at := slices.IndexFunc(in.members, func(c *container) bool { return c.randomPort.Exists() }); at >= 0 && (in.template.Units > 1 || in.name == l.Grows) {
			port := in.members[at].randomPort
			l.rules.addWhole(model.Rule{ID: "random-port:" + name, Kind: model.Apart, Units: model.Names(in.name), Limit: 1, At: port.Pos(),
				Text: fmt.Sprintf("no two %s units may share a host: Rancher gives them all one random host port for %s", name, port.Word())})
		}
		if in.template.Global || len(l.Inventory.Hosts) == 0 {
			continue
		}
		for _, port := range in.template.Ports {
			if port.Address == "" {
				if several >= 0 {
					host := &l.Inventory.Hosts[several]
					l.Diags.Warnf(host.At, "not-understood", "Rancher can publish a port once for each address in %s of %s; berth plans it once a host, unless the port names its address", addressesLabel, host.Name)
				}
				continue
			}
			if hostsWith[port.Address] == nil {
				hostsWith[port.Address] = l.hostsWhere(func(host *model.Host) bool {
					return slices.Contains(commaList(strings.ReplaceAll(host.Labels[addressesLabel], " ", "")), port.Address)
				})
			}
			l.rules.add(model.Rule{ID: "address:" + name + ":" + port.Address, Kind: model.OnHosts, Hosts: hostsWith[port.Address], At: port.At,
				Text: fmt.Sprintf("%s binds %s, so it must run on a host whose label %s lists that address", name, port.Address, addressesLabel)}, in.name, "")
		}
	}
}
