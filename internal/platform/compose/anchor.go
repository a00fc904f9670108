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
	if w.usesStack {
		quiet := w.quietly()
		if p = quiet.readProject(someStack); p == nil || quiet.Diags.HasErrors() {
			w.diags.Warnf(model.Position{File: w.Sources[0].Name}, "no-anchor-form", "these templates work only for certain stack names, so berth writes no %s", anyStackName)
			return nil
		}
		quiet.stacks = []*stack{{project: p, name: someStack}}
		quiet.lowerRancher(&ruleSet{}) // to learn which affinities are local
	}
	followers := slices.DeleteFunc(slices.Clone(p.workloads), func(load *workload) bool { return load.template.Global })
	if len(followers) == 0 {
		return nil
	}
	d := newDraft(p)
	anchor := w.chooseAnchor(d, followers)
	// Being on the anchor's host meets every affinity within the stack, in any order of starting.
	isAffinity := func(a *affinity) bool { return a.local && !a.soft }
	for _, load := range followers {
		if load != anchor {
			w.rewriteLabels(d, load, map[string][]string{byContainerLabel: {serviceLabel + "=${stack_name}/" + anchor.name}}, isAffinity)
		}
	}
	demands := hostDemands(followers)
	demands[byContainerLabel+"_ne"] = []string{takenLabel + "=true"}
	w.rewriteLabels(d, anchor, demands, isAffinity)
	d.setLabel(anchor.service, takenLabel, "true")
	w.checkAnchor(anchor, followers)

	files := w.encode(d, anyStackName, "Written by berth: deploy this under any stack name, with no new host labels.",
		anchor.name+" takes a host that has no other stack, and the other services follow it.")
	if w.usesStack {
		for i := range files {
			text := bytes.ReplaceAll(bytes.TrimPrefix(files[i].Data, []byte("# notemplating\n")), []byte("{{"), []byte("{{`{{`}}"))
			files[i].Data = bytes.ReplaceAll(text, []byte(someStack), []byte("{{ .Stack.Name }}"))
		}
	}
	return files
}

// chooseAnchor picks a lasting service of one container that waits for no other, or adds one.
func (w *writer) chooseAnchor(d *draft, candidates []*workload) *workload {
	waits := func(c *container) bool { return c.body.get("links").isSet() || c.body.get("depends_on").isSet() }
	for _, load := range candidates {
		if load.template.Units == 1 && !slices.ContainsFunc(load.members, waits) && load.section != "containers" &&
			!strings.EqualFold(load.members[0].labels["io.rancher.container.start_once"], "true") {
			return load
		}
	}
	s := &service{name: "anchor", home: d.documents[0], body: candidates[0].body}
	for slices.ContainsFunc(d.services, func(other *service) bool { return strings.EqualFold(other.name, s.name) }) {
		s.name = "berth-" + s.name
	}
	if at := slices.IndexFunc(d.documents, func(doc *document) bool {
		return slices.ContainsFunc(doc.services, func(s *service) bool { return s.body.get("image") != nil })
	}); at >= 0 {
		s.home = d.documents[at]
	}
	if !s.home.version1 {
		s.section = "services"
	}
	body := yamlnode.NewMap().Add("image", yamlnode.String("busybox:1.36")).Add("command", yamlnode.String("tail -f /dev/null"))
	d.section(s.home, s.section).Add(s.name, body)
	d.bodies[s.home][s.name] = body
	w.diags.Warnf(s.body.keyAt, "anchor-added", "no service has one lasting container that starts first, so %s gains an idle busybox service, %s, to take the host", anyStackName, s.name)
	return &workload{service: s, members: []*container{{service: s, path: s.name}}}
}

// hostDemands gathers the hard host labels of a whole stack, for its anchor to choose by.
func hostDemands(workloads []*workload) map[string][]string {
	demands := map[string][]string{}
	for _, load := range workloads {
		for _, c := range load.members {
			for _, a := range c.affinities {
				if a.by == byHostLabel && !a.soft {
					demands[a.suffix()] = append(demands[a.suffix()], strings.ReplaceAll(a.item, "${service_name}", c.path))
				}
			}
		}
	}
	return demands
}

// checkAnchor says what an anchor cannot know when it picks a host.
func (w *writer) checkAnchor(anchor *workload, followers []*workload) {
	if at := slices.IndexFunc(followers, func(load *workload) bool {
		return load != anchor && len(load.template.Needs)+len(load.template.Ports) > 0
	}); at >= 0 {
		w.diags.Warnf(followers[at].body.keyAt, "anchor-blind", "in %s, %s picks a host without knowing the reservations and ports of %s; every host that its labels allow must have room for a whole stack",
			anyStackName, anchor.name, followers[at].name)
	}
	if at := slices.IndexFunc(w.problem.Rules, func(rule model.Rule) bool { return rule.Text == "" && rule.Weight == 0 }); at >= 0 {
		w.diags.Warnf(w.problem.Rules[at].At, "anchor-blind", "%s knows only Rancher's labels, so a stack deployed from it may break this rule", anyStackName)
	}
}
