package compose

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/berth-planner/berth/internal/platform/inventory"
	"github.com/berth-planner/berth/model"
)

// These rules hold though Swarm's scheduler knows nothing of them: a task that breaks
// one is sent to the node, and fails there.

// requireCores keeps a task off nodes with fewer cores than its cpu limit, which the daemon refuses.
func (c *cluster) requireCores(w *workload) {
	if w.cpuLimit == 0 || !slices.ContainsFunc(c.Inventory.Hosts, func(host model.Host) bool { cores := host.Resources["cpu"]; return cores > 0 && cores < w.cpuLimit }) {
		return
	}
	cores := w.cpuLimit.Format("cpu")
	w.unsaid = append(w.unsaid, model.Rule{ID: "limits.cpus:" + w.title, Kind: model.OnHosts, At: w.cpuLimitAt,
		Hosts: model.Selector{{{Kind: model.AtLeast, Key: "cpu", Amount: w.cpuLimit}}},
		Text:  fmt.Sprintf("%s must run on a node with at least %s cores, since Docker refuses a cpu limit above a node's cores", w.title, cores)})
}

// architectures gives the name in an image's platform for what a kernel or an inventory says.
var architectures = map[string]string{"x86_64": "amd64", "x86-64": "amd64", "aarch64": "arm64", "armv6l": "arm", "armv7l": "arm", "armhf": "arm", "armel": "arm",
	"i386": "386", "i686": "386", "ppc64el": "ppc64le"}

func platformWord(text string) string {
	word, _, _ := strings.Cut(strings.ToLower(text), "/")
	return cmp.Or(architectures[word], word)
}

// requirePlatform keeps a service off the hosts that state another system or architecture.
func (c *cluster) requirePlatform(w *workload, facts nodeFacts) {
	stated := w.body.Get("platform")
	system, architecture, isWhole := strings.Cut(stated.Word(), "/")
	if !isWhole && !slices.Contains([]string{"linux", "windows"}, platformWord(system)) {
		system, architecture = "", system
	}
	rule := model.Rule{ID: "platform:" + w.title, Kind: model.OffHosts, At: stated.Pos(), Text: fmt.Sprintf("%s must run on a host with the platform %s", w.title, stated.Word())}
	for _, part := range [][2]string{{inventory.NodeOS, system}, {inventory.NodeArch, architecture}} {
		key, wanted := part[0], platformWord(part[1])
		if facts[key] == nil {
			key = nativeLabels[key]
		}
		for _, text := range slices.Sorted(maps.Keys(facts[key])) {
			if wanted != "" && platformWord(text) != wanted {
				rule.Hosts = append(rule.Hosts, []model.Term{{Kind: model.Equal, Key: key, Value: text}})
			}
		}
	}
	if rule.Hosts != nil {
		w.unsaid = append(w.unsaid, rule)
	}
}
