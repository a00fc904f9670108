package compose

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/berth-planner/berth/internal/diag"
	"github.com/berth-planner/berth/internal/phrase"
	"github.com/berth-planner/berth/internal/yamlnode"
	"github.com/berth-planner/berth/model"
)

// mount is one item of a service's volumes.
type mount struct {
	source, target string
	isNamed        bool // and not a path on the host, nor a volume with no name
}

var (
	volumeName = regexp.MustCompile(`^[a-zA-Z0-9][a-zA-Z0-9_.-]+$|^\w$|\{\{`)
	// windowsPath starts with a drive, whose colon parts nothing.
	windowsPath = regexp.MustCompile(`^[a-zA-Z]:(?:\\|/.*:(?:/|[a-zA-Z]:))`)
	// remoteMount finds a file server among the options of the local driver.
	remoteMount = regexp.MustCompile(`(?i)^(?:nfs|cifs|smb|ceph|gluster|lustre|9p|davfs|sshfs|fuse\.)`)
)

func parseMount(item yamlnode.Tree) mount {
	if item.IsMap() {
		source := item.Get("source").Word()
		return mount{source, item.Get("target").Word(), cmp.Or(item.Get("type").Word(), "volume") == "volume" && volumeName.MatchString(source)}
	}
	source, rest, hasSource := strings.Cut(item.Word(), ":")
	if !hasSource || windowsPath.MatchString(item.Word()) {
		return mount{target: item.Word()}
	}
	target, _, _ := strings.Cut(rest, ":")
	return mount{source, target, volumeName.MatchString(source)}
}

// readVolumes notes the named volumes of a service that lie on its host's own disk.
// An external one may, for all that the files say.
func (r *reader) readVolumes(w *workload, s *service) {
	for _, item := range s.body.Get("volumes").Items() {
		m := parseMount(item)
		if r.Previous != nil && m.source == "" && strings.HasPrefix(item.Word(), ":") {
			r.bears(item)
		}
		// A variable that is not set may well stand for the start of a path.
		volume, u := r.sections.Get("volumes", m.source), r.uses[item.Node.Pos()]
		if !m.isNamed || !volume.Exists() && u != nil && u.unset != nil && strings.HasPrefix(item.Node.Text(), "$") {
			continue
		}
		kind := volume.Get("driver_opts", "type").Word()
		if cmp.Or(volume.Get("driver").Word(), s.body.Get("volume_driver").Word(), "local") == "local" &&
			kind != "tmpfs" && !remoteMount.MatchString(kind) && !volume.Get("x-cluster-spec").Exists() {
			w.localVolumes = append(w.localVolumes, item)
		}
	}
}

// lowerVolumes keeps running units with their data. A global service's units never move.
func (c *cluster) lowerVolumes(rules *ruleSet) {
	if c.Allows("moving-data") {
		return
	}
	for _, s := range c.stacks {
		for _, w := range s.workloads {
			if w.localVolumes == nil || w.template.Global {
				continue
			}
			var names []string
			for _, item := range w.localVolumes {
				names = append(names, parseMount(item).source)
			}
			names = slices.Compact(slices.Sorted(slices.Values(names)))
			application, data := s.application(w), phrase.Agree(len(names) > 1, "the volume ", "the volumes ")+phrase.List(names, 3)
			rules.rules = append(rules.rules, model.Rule{ID: "stay:" + application, Kind: model.Stay, Units: model.Names(application), Data: data,
				At: w.localVolumes[0].Pos(), Text: application + " must stay on the host that holds " + data})
		}
	}
}

// sharedVolume is a volume that lies on one host, with the workloads that must all reach it there.
type sharedVolume struct {
	yamlnode.Tree
	users []*workload
}

// sharingWeight puts a shared volume before the files' own preferences. It is no hard rule,
// since a project may be meant to have a copy of the volume on each host.
const sharingWeight = 100

// sharedVolumes gives the volumes that several containers mount. Swarm makes a copy on each node, and so has none.
func (s *stack) sharedVolumes() (shared []sharedVolume) {
	users, units := map[string][]*workload{}, map[string]int{}
	for _, w := range s.workloads {
		var items []yamlnode.Tree
		if s.dialect == current {
			items = w.localVolumes
		}
		for _, member := range w.members {
			items = append(items, member.body.Get("volumes").Items()...)
		}
		for _, item := range items {
			if name := parseMount(item).source; !w.template.Global && !slices.Contains(users[name], w) {
				users[name], units[name] = append(users[name], w), units[name]+w.template.Units
			}
		}
	}
	for _, volume := range s.sections.Get("volumes").Entries() {
		isSingleHost := slices.Contains([]string{"", "local", "rancher-ebs"}, volume.Get("driver").Word())
		isPerContainer := volume.Get("per_container").Word() == "true" || strings.Contains(volume.Get("name").Text(), "{{")
		if isSingleHost && !isPerContainer && units[volume.Name()] > 1 {
			shared = append(shared, sharedVolume{volume, users[volume.Name()]})
		}
	}
	return shared
}

func (s *stack) applications(workloads []*workload) (names []string) {
	for _, w := range workloads {
		names = append(names, s.application(w))
	}
	return names
}

// lowerSharedVolumes draws the containers that share a volume to one host.
func (c *cluster) lowerSharedVolumes(rules *ruleSet) {
	for _, s := range c.stacks {
		for _, volume := range s.sharedVolumes() {
			users := s.applications(volume.users)
			rules.addWhole(model.Rule{ID: "volume:" + s.prefix + volume.Name(), Kind: model.Together, Units: model.Names(users...), Weight: sharingWeight, At: volume.KeyPos(),
				Text: "the containers of " + phrase.List(users, 3) + " should run on one host, since they share the volume " + volume.Name()})
		}
	}
}

// reviewVolumes reports the shared volumes whose users a plan parts.
func (c *cluster) reviewVolumes(l *layout, s *stack, diags *diag.List) {
	for _, volume := range s.sharedVolumes() {
		users, hosts := s.applications(volume.users), map[string]int{}
		for _, user := range users {
			maps.Copy(hosts, l.counts[user])
		}
		switch report := c.refuseOrWarn(diags); {
		case len(hosts) < 2:
		case c.onRancher:
			report(volume.KeyPos(), "shared-volume", "Rancher ties every container that mounts %s (%s) to one host, and this plan uses several; make room on one, or set per_container: true",
				volume.Name(), phrase.List(users, 3))
		default:
			report(volume.KeyPos(), "shared-volume", "the containers of %s share %s under Compose, and on this plan's hosts each would get a volume of its own; make room on one host, "+
				"put it on a file server, or if that is meant give it a name with {{.Node.ID}}", phrase.List(users, 3), volume.Name())
		}
	}
}
