package compose

import (
	"maps"
	"slices"
	"strings"

	"github.com/berth-planner/berth/internal/platform/inventory"
	"github.com/berth-planner/berth/internal/shell"
	"github.com/berth-planner/berth/model"
)

const swarmPreamble = `#!/bin/sh
# Labels the nodes for the stacks that berth pinned. Run it on a manager before
# you deploy them; it only adds labels, and so moves nothing. A service on one
# node is pinned by its hostname and needs no label.
set -eu
`

// Rancher's CLI cannot label a host, and its API replaces all of a host's labels at once.
const rancherPreamble = `#!/bin/sh
# Labels the hosts for the stacks that berth pinned. Run it before you deploy
# them; running it again is harmless. It needs curl, jq and an environment's API key.
set -eu
: "${RANCHER_URL:?set it to the endpoint of the environment, such as https://rancher.example/v2-beta/projects/1a5}"
: "${RANCHER_ACCESS_KEY:?set it to the access key}" "${RANCHER_SECRET_KEY:?set it to the secret key}"

# The key goes through standard input, where other users cannot read it.
api() {
  resource=$1
  shift
  printf 'user = "%s:%s"\n' "$RANCHER_ACCESS_KEY" "$RANCHER_SECRET_KEY" |
    curl --config - --fail --silent --show-error "$@" "${RANCHER_URL%/}/$resource"
}

hosts=$(api 'hosts?limit=-1')

# label HOST KEY=VALUE... adds labels to a host and keeps its others.
label() {
  name=$1
  shift
  id=$(printf '%s' "$hosts" | jq -r --arg name "$name" '
    [.data[] | select(.removed == null and (.hostname == $name or .name == $name or .id == $name))]
    | sort_by((.agentState // "active") != "active") | .[0].id // empty')
  if [ -z "$id" ]; then
    printf 'Rancher has no host called %s\n' "$name" >&2
    exit 1
  fi
  host=$(api "hosts/$id")
  body=$(printf '%s' "$host" | jq -c --arg new "$*" '
    {labels: ((.labels // {}) + ($new | split(" ") | map(split("=") | {(.[0]): .[1]}) | add))}')
  api "hosts/$id" --request PUT --header 'Content-Type: application/json' --data "$body" >/dev/null
}
`

// script labels the hosts. A label that one of Rancher's must lose is set to false, which
// works whether or not the host has it.
func (w *writer) script() []byte {
	var out strings.Builder
	hosts := slices.Sorted(maps.Keys(w.labels))
	if w.onRancher {
		out.WriteString(rancherPreamble + "\n")
		for _, name := range hosts {
			out.WriteString("label " + shell.Quote(name) + " " + strings.Join(append(w.labelsOf(name, "true"), w.labelsOf(name, "false")...), " ") + "\n")
		}
		return []byte(out.String())
	}
	out.WriteString(swarmPreamble + "\n")
	for _, name := range hosts {
		out.WriteString("docker node update --label-add " + strings.Join(w.labelsOf(name, "true"), " --label-add ") + " " + nodeArgument(w.host(name)) + "\n")
	}
	w.listHostnamePins(&out)
	return []byte(out.String())
}

// labelsOf gives a host's labels that are to have one value, as KEY=VALUE.
func (w *writer) labelsOf(host, text string) (labels []string) {
	for _, key := range slices.Sorted(maps.Keys(w.labels[host])) {
		if w.labels[host][key] == text {
			labels = append(labels, key+"="+text)
		}
	}
	return labels
}

// nodeArgument names a node by its id if that is known, since one that joined twice has its name twice.
func nodeArgument(host *model.Host) string {
	name, remark := host.Name, ""
	if id := host.Labels[inventory.NodeID]; id != "" {
		name, remark = id, " "+shell.Comment(host.Name)
	}
	if strings.HasPrefix(name, "-") {
		return "-- " + shell.Quote(name) + remark
	}
	return shell.Quote(name) + remark
}

func (w *writer) listHostnamePins(out *strings.Builder) {
	for _, s := range w.stacks {
		for _, wl := range s.workloads {
			if counts := w.counts[s.application(wl)]; len(counts) == 1 && !wl.template.Global {
				out.WriteString(shell.Comment(s.application(wl)+" runs on "+slices.Collect(maps.Keys(counts))[0]) + "\n")
			}
		}
	}
}
