package compose

import (
	"slices"
	"strings"

	"github.com/berth-planner/berth/internal/phrase"
)

// checkSharing checks volumes_from and container networks, which Rancher allows
// only inside a unit and never uses to place anything.
func (r *reader) checkSharing(w *workload) {
	members, after := map[string]*container{}, map[*container][]*container{}
	for _, c := range w.members {
		members[c.name] = c
	}
	for _, c := range w.members {
		needs := func(v *value, name string) {
			if other := members[name]; other != nil {
				after[c] = append(after[c], other)
			} else {
				r.Diags.Errorf(v.at, "sidekick", "%s shares with %s, which Rancher allows only between a primary and its sidekicks; add it to %s on %s", c.name, name, sidekicksLabel, w.name)
			}
		}
		for _, item := range c.body.get("volumes_from").items() {
			name, _, _ := strings.Cut(strings.TrimPrefix(item.word(), "service:"), ":")
			needs(item, name)
		}
		for _, key := range []string{"net", "network_mode"} {
			mode := c.body.get(key)
			if name, ok := strings.CutPrefix(mode.word(), "container:"); ok {
				needs(mode, name)
			} else if name, ok := strings.CutPrefix(mode.word(), "service:"); ok {
				r.Diags.Warnf(mode.at, "not-understood", "Rancher does not translate service:%s; write container:%[1]s and make the two one unit with %s", name, sidekicksLabel)
			}
		}
	}
	done := map[*container]bool{} // false while a container is being visited
	var loops func(*container) bool
	loops = func(c *container) bool {
		if finished, seen := done[c]; seen {
			return !finished
		}
		done[c] = false
		done[c] = !slices.ContainsFunc(after[c], loops)
		return !done[c]
	}
	if at := slices.IndexFunc(w.members, loops); at >= 0 {
		r.Diags.Errorf(w.members[at].body.keyAt, "cycle", "the volumes_from and container networks of %s go round in a circle", w.members[at].name)
	}
}

// checkVolumes warns of volumes that may tie several units to one host.
func (r *reader) checkVolumes(p *project) {
	users, units := map[string][]string{}, map[string]int{}
	for _, w := range p.workloads {
		for _, c := range w.members {
			for _, mount := range c.body.get("volumes").items() {
				name, _, _ := strings.Cut(mount.word(), ":")
				if known := users[name]; len(known) == 0 || known[len(known)-1] != w.name {
					users[name] = append(known, w.name)
					units[name] += w.template.Units
				}
			}
		}
	}
	said := map[string]bool{} // volumes with the same users tie them only once
	for _, volume := range p.volumes.entries() {
		who := phrase.List(users[volume.name], 3)
		singleHost := slices.Contains([]string{"", "local", "rancher-ebs"}, volume.get("driver").word())
		if singleHost && volume.get("per_container").word() != "true" && units[volume.name] > 1 && !said[who] {
			said[who] = true
			r.Diags.Warnf(volume.keyAt, "not-understood", "Rancher may tie every container that mounts %s (%s) to one host, which berth does not plan; say so with an affinity rule, or set per_container: true",
				volume.name, who)
		}
	}
}
