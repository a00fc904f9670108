package compose

import (
	"maps"
	"slices"

	"github.com/berth-planner/berth/internal/yamlnode"
	"github.com/berth-planner/berth/model"
)

// Only a swarm can be pinned, and docker stack reads less than current Compose. So a
// project of that dialect is written as one stack file, with what Compose would merge.

var (
	// settledKeys have done their work once a plan is made, or serve only a developer's machine.
	settledKeys = []string{"profiles", "extends", "platform", "pull_policy", "develop", "attach"}
	// deployKeys gives where docker stack wants each of some keys, below deploy.
	deployKeys = map[string][]string{"scale": {"replicas"}, "mem_reservation": {"resources", "reservations", "memory"},
		"mem_limit": {"resources", "limits", "memory"}, "cpus": {"resources", "limits", "cpus"}, "pids_limit": {"resources", "limits", "pids"}}
)

// flatten gives a project of current Compose as one file of docker stack's.
func (w *writer) flatten(p *project) yamlnode.Tree {
	runs := map[string]bool{}
	for _, wl := range p.workloads {
		runs[wl.name] = true
	}
	var services []yamlnode.Tree
	awaited := p.awaited()
	for _, s := range p.services {
		if provider := s.body.Get("provider"); provider.Exists() && len(s.body.Get("profiles").Items()) == 0 {
			w.refuse(provider.KeyPos(), "docker stack has no provider, so nothing would supply %s; provide it by hand, and remove it from the files", s.name)
		} else if runs[s.name] {
			w.checkDifferences(p, s)
			services = append(services, withAlias(s, withRestartPolicy(w.stackService(s, runs), awaited[s.name])))
		}
	}
	root := p.documents[0].root
	dropped := []string{"name", "include", "version", "models"}
	if entries := root.Entries(); len(entries) > 0 && slices.Contains(dropped, entries[0].Name()) {
		root.Node = root.Node.WithComments(entries[0].Key) // what stands above it is the file's
	}
	sections := p.sections
	if networks := sections.Get("networks"); networks.IsMap() {
		sections = sections.With(w.stackNetworks(networks))
	}
	return root.Without(slices.Concat(dropped, otherSections)...).With(root.Field("services").WithEntries(services)).With(sections.Entries()...)
}

func (w *writer) stackService(s *service, runs map[string]bool) yamlnode.Tree {
	body := s.body.Without(settledKeys...)
	for _, key := range slices.Sorted(maps.Keys(deployKeys)) {
		if stated := body.Get(key); stated.Exists() {
			body = withDefault(body.Without(key), append([]string{"deploy"}, deployKeys[key]...), stated)
		}
	}
	return body.MapChildren(func(entry yamlnode.Tree) yamlnode.Tree {
		switch name := entry.Name(); {
		case slices.Contains(ignoredKeys, name) && !entry.IsNull() && entry.Word() != "false":
			w.refuse(entry.KeyPos(), "docker stack ignores %s, so %s would not run as it does under Compose; remove it to deploy on a swarm", name, s.name)
		case name == "ports":
			return w.stackPorts(entry)
		case name == "env_file":
			return w.stackEnvFiles(s, entry)
		case name == "environment":
			return passDotenv(entry, s.editIn.vars)
		case name == "depends_on": // Swarm starts services in no order, and knows only the names
			var names []yamlnode.Tree
			for _, needed := range asMap(entry).Entries() {
				if runs[needed.Name()] {
					names = append(names, yamlnode.Tree{Node: yamlnode.String(needed.Name())})
				}
			}
			return entry.WithItems(names)
		}
		return entry
	})
}

// withDefault sets a value at a path of keys, unless one is there.
func withDefault(t yamlnode.Tree, path []string, value yamlnode.Tree) yamlnode.Tree {
	entry := t.Field(path[0])
	if len(path) > 1 {
		entry = withDefault(entry, path[1:], value)
	} else if entry.IsNull() {
		value.Key = entry.Key
		entry = value
	}
	return t.With(entry)
}

// stackPorts makes each port the host's own, as it is under Compose and in the plan.
func (w *writer) stackPorts(ports yamlnode.Tree) yamlnode.Tree {
	var items []yamlnode.Tree
	seen := map[portSpec]bool{}
	for _, item := range ports.Items() {
		spec, _ := parsePortItem(item, current)
		switch {
		case spec.address != "":
			w.refuse(item.Pos(), "Swarm cannot bind a port to %s alone, and would publish it on every address; remove the address if that is meant, or else the port", spec.address)
		case spec.picksOne():
			w.refuse(item.Pos(), "Swarm cannot pick one host port out of a range; name one, or none")
		}
		for offset := range spec.target.last - spec.target.first + 1 {
			one := portSpec{protocol: spec.protocol, target: portRange{first: spec.target.first + offset}}
			port := yamlnode.NewMap().Flow().Add("target", yamlnode.Int(one.target.first))
			if spec.published.first > 0 {
				one.published.first = spec.published.first + offset
				port.Add("published", yamlnode.Int(one.published.first))
			}
			if port.Add("protocol", yamlnode.String(spec.protocol)).Add("mode", yamlnode.String("host")); !seen[one] {
				seen[one], items = true, append(items, yamlnode.Tree{Node: port.WithComments(item.Node)})
				item.Node = yamlnode.Node{}
			}
		}
	}
	return ports.WithItems(items)
}

// stackEnvFiles gives the short form, less the optional files that are missing.
func (w *writer) stackEnvFiles(s *service, files yamlnode.Tree) yamlnode.Tree {
	if !files.IsList() {
		return files
	}
	return files.MapChildren(func(item yamlnode.Tree) yamlnode.Tree {
		if !item.IsMap() {
			return item
		}
		file := item.Get("path")
		if item.Get("required").Word() == "false" && !exists(w.Input, resolve(s.editIn.dir, file.Word())) {
			return yamlnode.Tree{}
		}
		file.Key = yamlnode.Node{}
		return file
	})
}

// passDotenv names the variable in each entry that has no value and takes one from an .env file.
func passDotenv(environment yamlnode.Tree, vars *variables) yamlnode.Tree {
	return environment.MapChildren(func(entry yamlnode.Tree) yamlnode.Tree {
		if name := entry.Name(); environment.IsMap() && entry.IsNull() && vars.files[name] != "" {
			return withNode(entry, yamlnode.String(demand(name)))
		} else if name := entry.Text(); environment.IsList() && vars.files[name] != "" {
			return withNode(entry, yamlnode.String(name+"="+demand(name)))
		}
		return entry
	})
}

// checkStack refuses what docker stack would.
func (w *writer) checkStack(root yamlnode.Tree) {
	for f := range stackFile.Check(root, "a stack file") {
		switch f.Verdict {
		case yamlnode.WrongType:
			w.refuse(f.Value.At(), "docker stack would reject the written file: %s", f)
		case yamlnode.UnknownKey:
			if !isExtension(f.Value.Name()) {
				w.refuse(f.Value.KeyPos(), "docker stack has no key %s in %s, and berth knows no other way to say it; remove it to deploy on a swarm", f.Value.Name(), f.Name)
			}
		case yamlnode.Accepted, yamlnode.RepeatedKey:
		}
	}
}

func (w *writer) refuse(at model.Position, format string, args ...any) {
	w.diags.Errorf(at, "not-deployable", format, args...)
}
