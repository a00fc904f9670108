package compose

import (
	"bytes"
	"cmp"
	"slices"
	"strings"

	"github.com/berth-planner/berth/internal/yamlnode"
	"github.com/berth-planner/berth/model"
)

// Some keys are accepted by both programs and mean another thing to docker stack. This
// file respells them for it, or refuses. docker stack config shows none of these.

// withRestartPolicy keeps Swarm from running again, for ever, a container that Compose runs once.
func withRestartPolicy(body yamlnode.Tree, isAwaited bool) yamlnode.Tree {
	restart := body.Get("restart").Word()
	if body.Get("deploy", "restart_policy").Exists() || restart != "no" && (restart != "" || !isAwaited) {
		return body
	}
	return withDefault(body.Without("restart"), []string{"deploy", "restart_policy", "condition"}, yamlnode.Tree{Node: yamlnode.String("none")})
}

// awaited names the services that another waits to see finish.
func (p *project) awaited() map[string]bool {
	names := map[string]bool{}
	for _, w := range p.workloads {
		for _, needed := range w.body.Get("depends_on").Entries() {
			names[needed.Name()] = names[needed.Name()] || needed.Get("condition").Word() == "service_completed_successfully"
		}
	}
	return names
}

// withAlias lets other containers find a service by its container_name, which Swarm ignores.
func withAlias(s *service, body yamlnode.Tree) yamlnode.Tree {
	name := body.Get("container_name")
	if name.Word() == "" || name.Word() == s.name {
		return body
	}
	name.Key = yamlnode.Node{}
	networks := asMap(body.Field("networks"))
	entries := networks.Entries()
	if len(entries) == 0 {
		entries = []yamlnode.Tree{networks.Field("default")}
	}
	for i, network := range entries {
		aliases := network.Field("aliases")
		entries[i] = network.With(aliases.WithItems(append(aliases.Items(), name)))
	}
	return body.Without("container_name").With(networks.WithEntries(entries))
}

// checkDifferences refuses what docker stack would drop from a service without failing.
func (w *writer) checkDifferences(p *project, s *service) {
	if tmpfs := s.body.Get("tmpfs"); len(oneOrMore(tmpfs)) > 0 {
		w.refuse(tmpfs.KeyPos(), "docker stack ignores tmpfs, so %s would write there to disk; list each under volumes as {type: tmpfs, target: PATH}", s.name)
	}
	for _, link := range slices.Concat(s.body.Get("links").Items(), s.body.Get("external_links").Items()) {
		if name, alias, _ := strings.Cut(link.Word(), ":"); alias != "" && alias != name {
			w.refuse(link.Pos(), "docker stack ignores links, so %s would not find %s; put that name under the aliases of a network of %s", s.name, alias, name)
		}
	}
	for _, network := range s.body.Get("networks").Entries() {
		for _, key := range []string{"ipv4_address", "ipv6_address"} {
			if address := network.Get(key); address.Exists() {
				w.refuse(address.KeyPos(), "Swarm gives no container a fixed address, so %s would not have %s; remove it, and use the service's name", s.name, address.Word())
			}
		}
	}
	for _, item := range oneOrMore(s.body.Get("env_file")) {
		if !item.IsMap() {
			w.checkEnvFile(p, s, item)
		} else if item.Get("format").Word() != "raw" {
			w.checkEnvFile(p, s, item.Get("path"))
		}
	}
}

// checkEnvFile refuses a file whose values docker stack would read otherwise: it takes all
// that follows the equals sign. One that is not here may be on the machine that deploys.
func (w *writer) checkEnvFile(p *project, s *service, file yamlnode.Tree) {
	name := resolve(p.dirs[file.Node.Pos().File], file.Word())
	data, err := w.ReadFile(name, maxDotenv)
	if err != nil {
		return
	}
	meant, _ := parseDotenv(quietly(w.Input), name, func(name string) (string, bool) {
		text, isSet := s.editIn.vars.values[name]
		return text, isSet
	})
	lines := strings.Split(string(bytes.TrimPrefix(data, []byte("\ufeff"))), "\n")
	seen := map[string]bool{}
	for i, line := range slices.Backward(lines) {
		key, text, hasValue := strings.Cut(strings.TrimLeft(strings.TrimSuffix(line, "\r"), " \t"), "=")
		if strings.HasPrefix(key, "#") || seen[key] || !hasValue && !strings.ContainsAny(key, " \t:") {
			continue
		}
		seen[key] = true
		if got, isSet := meant[key]; !isSet || got != text {
			w.refuse(model.Position{File: name, Line: i + 1}, "docker stack takes a line of an env_file as it stands, with any quotes, comment, export or variable, so %s would get another value than under Compose; write it as plain NAME=VALUE", s.name)
		}
	}
}

// stackNetworks gives a project's networks the driver that spans a swarm.
func (w *writer) stackNetworks(networks yamlnode.Tree) yamlnode.Tree {
	return networks.MapChildren(func(network yamlnode.Tree) yamlnode.Tree {
		switch driver := network.Get("driver"); driver.Word() {
		case "bridge":
			return network.With(withNode(driver, yamlnode.String("overlay")))
		case "macvlan", "ipvlan", "host", "none":
			w.refuse(driver.Pos(), "docker stack cannot make a %s network for services; create it on the swarm, and mark it external", driver.Word())
		}
		return network
	})
}

// checkReferences refuses a name that the files never declare, which docker stack finds only while it deploys.
func (w *writer) checkReferences(s *stack, wl *workload) {
	check := func(section, name string, item yamlnode.Tree) {
		if !s.sections.Get(section, name).Exists() && !strings.Contains(item.Node.Text()+item.Get("source").Node.Text(), "$") {
			w.refuse(item.At(), "docker stack would reject %s, since no file declares %s; add it under %s at the top", wl.name, name, section)
		}
	}
	for _, network := range wl.body.Get("networks").Children() {
		if name := cmp.Or(network.Name(), network.Word()); name != "default" {
			check("networks", name, network)
		}
	}
	for _, item := range wl.body.Get("volumes").Items() {
		if m := parseMount(item); m.isNamed {
			check("volumes", m.source, item)
		}
	}
	for _, section := range []string{"secrets", "configs"} {
		for _, item := range wl.body.Get(section).Items() {
			check(section, cmp.Or(item.Get("source").Word(), item.Word()), item)
		}
	}
}
