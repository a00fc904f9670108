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
	followers := slices.DeleteFunc(slices.Clone(p.workloads), func(wl *workload) bool { return wl.template.Global })
	if len(followers) == 0 {
		return nil
	}
	d := newEditedProject(p)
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
func (w *writer) chooseAnchor(d *editedProject, candidates []*workload) *workload {
	waits := func(c *container) bool { return c.body.get("links").isSet() || c.body.get("depends_on").isSet() }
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
		return slices.ContainsFunc(doc.services, func(s *service) bool { return s.body.get("image") != nil })
	}); at >= 0 {
		s.editIn = d.documents[at]
	}
	if !s.editIn.version1 {
		s.section = "services"
	}
	body := yamlnode.NewMap().Add("image", yamlnode.String("busybox:1.36")).Add("command", yamlnode.String("tail -f /dev/null"))
	d.section(s.editIn, s.section).Add(s.name, body)
	d.bodies[s.editIn][s.name] = body
	w.diags.Warnf(s.body.keyAt, "anchor-added", "no service has one lasting container that starts first, so %s gains an idle busybox service, %s, to take the host", anyStackName, s.name)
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

// checkAnchor says what an anchor cannot know when it picks a host.
func (w *writer) checkAnchor(anchor *workload, followers []*workload) {
	if at := slices.IndexFunc(followers, func(wl *workload) bool {
		return wl != anchor && len(wl.template.Needs)+len(wl.template.Ports) > 0
	}); at >= 0 {
		w.diags.Warnf(followers[at].body.keyAt, "anchor-blind", "in %s, %s picks a host without knowing the reservations and ports of %s; every host that its labels allow must have room for a whole stack",
			anyStackName, anchor.name, followers[at].name)
	}
	if at := slices.IndexFunc(w.problem.Rules, func(rule model.Rule) bool { return rule.Text == "" && rule.Weight == 0 }); at >= 0 {
		w.diags.Warnf(w.problem.Rules[at].At, "anchor-blind", "%s knows only Rancher's labels, so a stack deployed from it may break this rule", anyStackName)
	}
}
