package compose

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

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

// splitVolume is one of Rancher's volumes that only one host can mount, with its users.
type splitVolume struct {
	yamlnode.Tree
	users []string
}

// splitVolumes finds the volumes of a Rancher stack whose users a plan puts on several hosts.
func (l *layout) splitVolumes(s *stack) (split []splitVolume) {
	users, hosts := map[string][]string{}, map[string]map[string]bool{}
	for _, w := range s.workloads {
		for _, member := range w.members {
			for _, item := range member.body.Get("volumes").Items() {
				name := parseMount(item).source
				if w.template.Global || slices.Contains(users[name], w.name) {
					continue
				}
				if users[name] = append(users[name], w.name); hosts[name] == nil {
					hosts[name] = map[string]bool{}
				}
				for host := range l.counts[s.application(w)] {
					hosts[name][host] = true
				}
			}
		}
	}
	for _, volume := range s.sections.Get("volumes").Entries() {
		isSingleHost := slices.Contains([]string{"", "local", "rancher-ebs"}, volume.Get("driver").Word())
		if isSingleHost && volume.Get("per_container").Word() != "true" && len(hosts[volume.Name()]) > 1 {
			split = append(split, splitVolume{volume, users[volume.Name()]})
		}
	}
	return split
}
