package compose

import (
	"bytes"
	"slices"
	"strings"

	"github.com/berth-planner/berth/internal/platform"
	"github.com/berth-planner/berth/internal/yamlnode"
	"github.com/berth-planner/berth/model"
)

const (
	// takenLabel is on a container of every stack that has a host to itself.
	takenLabel = labelPrefix + "host-taken"
	// someStack stands in for the stack's name while a template is rendered for any stack.
	someStack = "berthanystack"
)

// writeAnchorForm writes files that need no plan. One container, the anchor,
// takes a host that has no other stack, and every other service follows it.
func (w *writer) writeAnchorForm() []platform.File {
	p := w.stacks[0].project
	if len(w.Folders) > 1 {
		w.noAnchorForm(model.Position{}, "these stacks are no copies of one")
		return nil
	}
	if p.usesStack || len(w.projects()) > 1 {
		quiet := &cluster{Input: quietly(w.Input), onRancher: true}
		common, _ := splitSet(w.Set)
		if p = readProject(quiet.Input, p.origin, someStack, "", common); p == nil || quiet.Diags.HasErrors() {
			w.noAnchorForm(model.Position{File: w.Sources[0].Name}, "these files work only with the name or the values of certain stacks")
			return nil
		}
		quiet.stacks = []*stack{{project: p, name: someStack}}
		quiet.lowerRancher(&ruleSet{}) // to learn which affinities are local
	}
	followers := slices.DeleteFunc(slices.Clone(p.workloads), func(wl *workload) bool { return wl.template.Global })
	if len(followers) == 0 || !w.anyHostWillDo(&stack{project: p, name: someStack}, followers) {
		return nil
	}
	d := w.edit(p)
	anchor := w.chooseAnchor(d, followers)
	// Being on the anchor's host meets every affinity within the stack, in any order of starting.
	isAffinity := func(a *affinity) bool { return a.local && !a.soft }
	for _, wl := range followers {
		if wl != anchor {
			w.rewriteLabels(d, wl, map[string][]string{byContainerLabel: {serviceLabel + "=${stack_name}/" + anchor.name}}, isAffinity)
		}
	}
	demands := hostDemands(followers)
	demands[byContainerLabel+"_ne"] = []string{takenLabel + "=true"}
	w.rewriteLabels(d, anchor, demands, isAffinity)
	d.setLabel(anchor.service, takenLabel, "true")

	files := w.encode(d, anyStackName, "Written by berth: deploy this under any stack name, with no new host labels.",
		anchor.name+" takes a host that has no other stack, and the other services follow it.")
	if p.usesStack {
		for i := range files {
			text := bytes.ReplaceAll(bytes.TrimPrefix(files[i].Data, []byte("# notemplating\n")), []byte("{{"), []byte("{{`{{`}}"))
			files[i].Data = bytes.ReplaceAll(text, []byte(someStack), []byte("{{ .Stack.Name }}"))
		}
	}
	return files
}

// chooseAnchor picks a lasting service of one container that waits for no other, or adds one.
func (w *writer) chooseAnchor(d *editedProject, candidates []*workload) *workload {
	waits := func(c *container) bool { return !c.body.Get("links").IsNull() || !c.body.Get("depends_on").IsNull() }
	for _, wl := range candidates {
		if wl.template.Units == 1 && !slices.ContainsFunc(wl.members, waits) && wl.section != "containers" &&
			!strings.EqualFold(wl.members[0].labels["io.rancher.container.start_once"], "true") {
			return wl
		}
	}
	s := &service{name: "anchor", editIn: d.documents[0], body: candidates[0].body}
	for slices.ContainsFunc(d.services, func(other *service) bool { return strings.EqualFold(other.name, s.name) }) {
		s.name = "berth-" + s.name
	}
	if at := slices.IndexFunc(d.documents, func(doc *document) bool {
		return slices.ContainsFunc(doc.services, func(s *service) bool { return s.body.Get("image").Exists() })
	}); at >= 0 {
		s.editIn = d.documents[at]
	}
	if !s.editIn.version1 {
		s.section = "services"
	}
	body := yamlnode.NewMap().Add("image", yamlnode.String("busybox:1.36")).Add("command", yamlnode.String("tail -f /dev/null"))
	d.section(s.editIn, s.section).Add(s.name, body)
	d.bodies[s.editIn][s.name] = body
	w.diags.Warnf(s.body.KeyPos(), "anchor-added", "no service has one lasting container that starts first, so %s gains an idle busybox service, %s, to take the host", anyStackName, s.name)
	return &workload{service: s, members: []*container{{service: s, path: s.name}}}
}

// hostDemands gathers the hard host labels of a whole stack, for its anchor to choose by.
func hostDemands(workloads []*workload) map[string][]string {
	demands := map[string][]string{}
	for _, wl := range workloads {
		for _, c := range wl.members {
			for _, a := range c.affinities {
				if a.by == byHostLabel && !a.soft {
					demands[a.suffix()] = append(demands[a.suffix()], strings.ReplaceAll(a.item, "${service_name}", c.path))
				}
			}
		}
	}
	return demands
}

func (w *writer) noAnchorForm(at model.Position, cause string) {
	w.diags.Warnf(at, "no-anchor-form", "berth writes no %s: %s. Plan each new stack with --previous", anyStackName, cause)
}

// anyHostWillDo reports whether a copy is sound on every host that its anchor may pick. That
// knows only the stack's host labels: not the others' reservations, nor any rule file.
func (w *writer) anyHostWillDo(s *stack, followers []*workload) bool {
	var labels, unknown []model.Rule
	needs := model.Resources{}
	for _, wl := range followers {
		labels = append(labels, s.hostRules(wl)...)
		for resource, need := range wl.template.Needs {
			needs[resource] += need * model.Quantity(wl.template.Units)
		}
	}
	for _, rule := range w.problem.Rules {
		switch {
		case rule.Text != "" || rule.Weight > 0 || rule.Kind == model.Stay:
		case rule.Hosts != nil:
			unknown = append(unknown, rule)
		case rule.Scope != "host":
			w.noAnchorForm(rule.At, "Rancher's labels cannot say this rule, so a copy could break it")
			return false
		}
	}
	for i := range w.problem.Hosts {
		host := &w.problem.Hosts[i]
		if !allows(labels, host) {
			continue
		}
		if at := slices.IndexFunc(unknown, func(rule model.Rule) bool { return !passes([]model.Rule{rule}, host) }); at >= 0 {
			w.noAnchorForm(unknown[at].At, "a copy could pick "+host.Name+", which only this rule shuts out; say it with a host_label")
			return false
		}
		if w.fits(needs, host, globalLoad(s, host)) == 0 {
			w.noAnchorForm(host.At, "a copy could pick "+host.Name+", which has no room for a whole stack; keep it off with a host_label")
			return false
		}
	}
	return true
}

// globalLoad is what a stack's global services reserve on a host.
func globalLoad(s *stack, host *model.Host) model.Resources {
	load := model.Resources{}
	for _, wl := range s.workloads {
		for resource, need := range wl.template.Needs {
			if wl.template.Global && passes(s.hostRules(wl), host) {
				load[resource] += need
			}
		}
	}
	return load
}
