package compose

import (
	"slices"
	"strings"

	"github.com/berth-planner/berth/internal/yamlnode"
)

// checkSharing checks volumes_from and container networks, which Rancher allows
// only inside a unit and never uses to place anything.
func (r *reader) checkSharing(w *workload) {
	members, after := map[string]*container{}, map[*container][]*container{}
	for _, c := range w.members {
		members[c.name] = c
	}
	for _, c := range w.members {
		needs := func(v yamlnode.Tree, name string) {
			if other := members[name]; other != nil {
				after[c] = append(after[c], other)
			} else {
				r.Diags.Errorf(v.Pos(), "sidekick", "%s shares with %s, which Rancher allows only between a primary and its sidekicks; add it to %s on %s", c.name, name, sidekicksLabel, w.name)
			}
		}
		for _, item := range c.body.Get("volumes_from").Items() {
			name, _, _ := strings.Cut(strings.TrimPrefix(item.Word(), "service:"), ":")
			needs(item, name)
		}
		for _, key := range []string{"net", "network_mode"} {
			mode := c.body.Get(key)
			if name, ok := strings.CutPrefix(mode.Word(), "container:"); ok {
				needs(mode, name)
			} else if name, ok := strings.CutPrefix(mode.Word(), "service:"); ok {
				r.Diags.Warnf(mode.Pos(), "not-understood", "Rancher does not translate service:%s; write container:%[1]s and make the two one unit with %s", name, sidekicksLabel)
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
		r.Diags.Errorf(w.members[at].body.KeyPos(), "cycle", "the volumes_from and container networks of %s go round in a circle", w.members[at].name)
	}
}
