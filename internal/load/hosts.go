package load

import (
	"maps"
	"slices"
	"strings"

	"github.com/berth-planner/berth/internal/diag"
	"github.com/berth-planner/berth/internal/limit"
	"github.com/berth-planner/berth/internal/native"
	"github.com/berth-planner/berth/internal/phrase"
	"github.com/berth-planner/berth/internal/platform"
	"github.com/berth-planner/berth/internal/selection"
	"github.com/berth-planner/berth/model"
)

// readInventories merges the platforms' own listings, which native files then override.
func (l *loader) readInventories(in *platform.Input) *platform.HostSet {
	hosts, ours := &platform.HostSet{}, hostsOf(in.Previous)
	for _, format := range formats() {
		if format.ReadInventory == nil || len(l.byFormat[format]) == 0 {
			continue
		}
		found := format.ReadInventory(platform.ByName(l.byFormat[format]), l.diags)
		for i := range found.InModel {
			ours[found.InModel[i].Name] = true
		}
		reclaimed := map[string]bool{}
		for _, name := range found.Claimed {
			if reclaimed[name] = ours[name]; !ours[name] {
				in.Inventory.Claimed = append(in.Inventory.Claimed, name)
			}
		}
		for _, host := range found.Hosts {
			if reclaimed[host.Name] {
				host.State = "" // ready, unless a juju status says that it is down
			}
			hosts.Merge(host)
		}
		hosts.Aliases = platform.MergeMaps(hosts.Aliases, found.Aliases)
		l.assumeOvercommit(found.Overcommit, in)
		in.Inventory.InModel = append(in.Inventory.InModel, found.InModel...)
		in.Inventory.Flavors = append(in.Inventory.Flavors, found.Flavors...)
	}
	return hosts
}

// assumeOvercommit takes a platform's own factors where --overcommit gives none.
func (l *loader) assumeOvercommit(defaults model.Resources, in *platform.Input) {
	for _, resource := range slices.Sorted(maps.Keys(defaults)) {
		if _, stated := in.Overcommit[resource]; !stated {
			l.diags.Warnf(model.Position{}, "assumed-ratio",
				"the hypervisor listing does not show the cloud's %[1]s allocation ratio, so berth assumed the default of %[2]s; state yours with --overcommit %[1]s=%[2]s",
				resource, defaults[resource].Format(""))
		}
	}
	in.Overcommit = platform.MergeMaps(defaults, in.Overcommit)
}

// finalHosts gives the hosts in their final states.
func (l *loader) finalHosts(hosts *platform.HostSet, in *platform.Input) []model.Host {
	if len(hosts.Hosts) == 0 && l.runningListsHosts() {
		for _, host := range l.running.format.ReadInventory([]*platform.Source{l.running.source}, l.diags).Hosts {
			hosts.Merge(host)
		}
	}
	if len(hosts.Hosts) > limit.Hosts {
		l.diags.Errorf(hosts.Hosts[limit.Hosts].At, limit.Code, "the inventories have more hosts than the limit of %d", limit.Hosts)
		return nil
	}
	if hosts.Copied > limit.MergedValues {
		l.diags.Errorf(hosts.Hosts[0].At, limit.Code, "merging the inventories copies more labels, resources, tags and spaces than the limit of %d", limit.MergedValues)
		return nil
	}
	if !l.incomplete {
		in.TakenDown = l.takeDown(hosts, hostsOf(in.Previous))
		l.checkLiveHosts(hosts, in)
		l.checkOvercommit(hosts.Hosts, l.Reader.Overcommit)
	}
	return hosts.Hosts
}

// runningListsHosts reports whether the running state can serve as an inventory too.
func (l *loader) runningListsHosts() bool {
	return l.running != nil && l.running.format.ReadInventory != nil
}

// checkLiveHosts warns where inventories leave out hosts on which a live model runs
// units, since a file that was meant to add to the model's hosts would empty them.
func (l *loader) checkLiveHosts(hosts *platform.HostSet, in *platform.Input) {
	if !l.runningListsHosts() || len(hosts.Hosts) == 0 {
		return
	}
	missing, down := map[string]bool{}, namesIn(l.Down, hosts)
	for _, unit := range in.Previous.Units {
		if hosts.Find(unit.Host) == nil && !down[unit.Host] {
			missing[unit.Host] = true
		}
	}
	if len(missing) == 0 {
		return
	}
	const shown = 3
	source, advice := l.running.source, "if they are, name them after --down"
	if len(l.running.format.ReadInventory([]*platform.Source{source}, new(diag.List)).Hosts) > 0 {
		advice = "to keep its hosts, name " + source.Name + " among the files too"
	}
	l.diags.Warnf(model.Position{File: source.Name}, "unlisted-host", "this file has units on %s, which no inventory lists, so berth counts them as lost; %s",
		phrase.List(slices.Sorted(maps.Keys(missing)), shown), advice)
}

// takeDown applies --down and --drain, and names the hosts that they pick.
func (l *loader) takeDown(hosts *platform.HostSet, previous map[string]bool) map[string]bool {
	picked := map[string]bool{}
	for _, host := range l.selectHosts(hosts, "--down", l.Down, previous) {
		host.State, host.Draining, picked[host.Name] = model.Down, false, true
	}
	named := namesIn(l.Drain, hosts)
	for _, host := range l.selectHosts(hosts, "--drain", l.Drain, nil) {
		if picked[host.Name] = true; host.State != model.Down {
			host.State, host.Draining = model.Down, true
		} else if !host.Draining && named[host.Name] { // a label or a pattern may sweep over a dead host
			l.diags.Errorf(host.At, "usage", "%s is both drained and down: use --drain if it still runs, and --down if it is dead", host.Name)
		}
	}
	return picked
}

// namesIn gives the hosts that a flag's values name one by one.
func namesIn(values []string, hosts *platform.HostSet) map[string]bool {
	names := map[string]bool{}
	for name := range strings.SplitSeq(strings.Join(values, ","), ",") {
		names[hosts.OwnName(strings.TrimSpace(name))] = true
	}
	return names
}

// chosenHosts names the hosts of --hosts.
func (l *loader) chosenHosts(hosts *platform.HostSet) (names []string) {
	for _, host := range l.selectHosts(hosts, "--hosts", l.Hosts, nil) {
		names = append(names, host.Name)
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// selectHosts finds the hosts that a flag's values pick. A name that is only in gone is no mistake.
func (l *loader) selectHosts(hosts *platform.HostSet, flag string, values []string, gone map[string]bool) (picked []*model.Host) {
	for _, text := range values {
		if host := hosts.Find(hosts.OwnName(text)); host != nil {
			picked = append(picked, host)
			continue
		}
		terms, err := native.ParseSelector(strings.Trim(text, ", "))
		if err != nil {
			l.diags.Errorf(model.Position{}, "usage", "%s: %v", flag, err)
			continue
		}
		if !isList(terms) {
			picked = append(picked, l.matchingHosts(hosts, flag, terms, text)...)
			continue
		}
		for _, term := range terms {
			if host := hosts.Find(hosts.OwnName(term.Value)); term.Kind == model.Named && host != nil {
				picked = append(picked, host)
			} else if term.Kind != model.Named || !gone[term.Value] {
				picked = append(picked, l.matchingHosts(hosts, flag, []model.Term{term}, term.Value)...)
			}
		}
	}
	return picked
}

// isList reports whether commas must mean "or": no host has two names or two zones.
func isList(terms []model.Term) bool {
	return !slices.ContainsFunc(terms, func(term model.Term) bool {
		return term.Kind != terms[0].Kind || term.Key != terms[0].Key || term.Kind == model.NotEqual || term.Key == "tag" || term.Key == "space"
	})
}

func (l *loader) matchingHosts(hosts *platform.HostSet, flag string, terms []model.Term, text string) (picked []*model.Host) {
	var others []string
	for i := range hosts.Hosts {
		if host := &hosts.Hosts[i]; selection.MatchesHost(host, model.Selector{terms}) {
			picked = append(picked, host)
		} else {
			others = append(others, host.Name)
		}
	}
	if picked != nil {
		return picked
	}
	advice := l.diags.Hint(text, others)
	if terms[0].Kind != model.Named {
		advice = ""
	} else if slices.ContainsFunc(hosts.Hosts, func(host model.Host) bool { return host.Zone == text }) {
		advice = "; for a whole zone, write " + flag + " zone=" + text
	}
	l.diags.Errorf(model.Position{}, "usage", "%s: no host matches %q%s", flag, phrase.Selector(model.Selector{terms}), advice)
	return nil
}

func (l *loader) checkOvercommit(hosts []model.Host, overcommit model.Resources) {
	if len(overcommit) == 0 || len(hosts) == 0 {
		return
	}
	listed := model.Resources{}
	for i := range hosts {
		maps.Copy(listed, hosts[i].Resources)
	}
	for _, resource := range slices.Sorted(maps.Keys(overcommit)) {
		if _, ok := listed[resource]; !ok {
			l.diags.Warnf(model.Position{}, "unused-flag", "--overcommit %s has no effect: no host lists that resource%s",
				resource, l.diags.Hint(resource, slices.Sorted(maps.Keys(listed))))
		}
	}
}
