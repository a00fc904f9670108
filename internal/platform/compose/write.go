package compose

import (
	"bytes"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/berth-planner/berth/internal/diag"
	"github.com/berth-planner/berth/internal/platform"
	"github.com/berth-planner/berth/internal/report"
	"github.com/berth-planner/berth/model"
)

const (
	scriptName   = "label-hosts.sh"
	planName     = "berth-plan.json"
	anyStackName = "any-stack"
)

// writer is the state of one -o compose.
type writer struct {
	*cluster
	*layout
	diags    *diag.List
	previous map[string]map[string]int
	keys     map[string]bool              // of the labels that pins have taken
	labels   map[string]map[string]string // to set on each host
	holders  map[string][]string          // the hosts that have each label of ours already
	folded   map[string]int               // the number of hosts with each name in lower case
	pinned   int
}

// pin is where one application must run.
type pin struct {
	application string
	hosts       []string
	most        int // units on one of them
}

var folderName = regexp.MustCompile(`^[^/\\\x00-\x1f]+$`)

func (c *cluster) write(problem *model.Problem, plan *model.Plan, diags *diag.List) []platform.File {
	if len(problem.Hosts) == 0 {
		diags.Errorf(model.Position{}, "usage", "-o compose pins services to hosts, so it needs an inventory")
		return nil
	}
	w := &writer{cluster: c, layout: newLayout(problem, plan), diags: diags, previous: countUnits(problem.Previous), keys: map[string]bool{},
		labels: map[string]map[string]string{}, holders: map[string][]string{}}
	w.checkPlan()
	for _, host := range problem.Hosts {
		for key, text := range host.Labels {
			if strings.HasPrefix(key, labelPrefix) && text == "true" {
				w.holders[key] = append(w.holders[key], host.Name)
			}
		}
	}
	hasAnchorForm := c.PerHost && c.onRancher
	var files []platform.File
	for _, s := range c.stacks {
		if !folderName.MatchString(s.name) || strings.Trim(s.name, ".") == "" || s.name == scriptName || s.name == planName || hasAnchorForm && strings.EqualFold(s.name, anyStackName) {
			diags.Errorf(model.Position{}, "usage", "-o compose cannot write a folder for a stack called %q; choose another name with --stack", s.name)
			return nil
		}
		files = append(files, w.writeStack(s)...)
	}
	if hasAnchorForm {
		files = append(files, w.writeAnchorForm()...)
	} else if c.PerHost {
		diags.Warnf(model.Position{}, "no-anchor-form", "Swarm has no affinity between services, so only these pins keep the stacks whole and apart; plan each new stack with --previous")
	}
	if w.pinned > 0 {
		diags.Warnf(model.Position{}, "no-failover", "a pin costs failover: when a host dies, its containers cannot restart on a host outside their pin until you plan again with --down and --previous")
	}
	if diags.HasErrors() {
		return nil
	}
	return append(files, platform.File{Name: planName, Data: w.record()}, platform.File{Name: scriptName, Data: w.script(), Executable: true})
}

// record gives the plan that the files deploy, which may not be the one that -o json gives.
func (w *writer) record() []byte {
	outcome := &model.Outcome{Status: model.Feasible, Plan: &model.Plan{Units: w.plan.Units, Pending: w.plan.Pending, Next: w.plan.Next}}
	if len(w.plan.Pending) > 0 {
		outcome.Status = model.Partial
	}
	var text bytes.Buffer
	if err := report.Write(&text, w.problem, outcome, report.Options{Format: "json"}); err != nil {
		w.diags.Errorf(model.Position{}, "unwritable", "cannot write the plan: %v", err)
	}
	return text.Bytes()
}

// checkPlan refuses a plan that the platform would not carry out, whatever the files say.
func (w *writer) checkPlan() {
	limitation := "Swarm has one max_replicas_per_node for all nodes"
	if w.onRancher {
		limitation = "Rancher can keep replicas on one host or one to a host, but cannot count them"
	}
	for _, in := range w.unforced(w.layout) {
		w.diags.Errorf(in.body.KeyPos(), "inexact-pin", "no pin can force %s to have %s: %s. berth found no plan that pins can force; change its number of replicas, add a host, or make it several services",
			in.name, w.shares(in.name), limitation)
	}
	w.checkNeighbours()
	w.checkOmittedStacks()
	if len(w.problem.Overcommit) == 0 {
		return
	}
	w.measure()
	for i := range w.problem.Hosts {
		if host := &w.problem.Hosts[i]; w.fits(w.loads[i], host, nil) == 0 {
			w.refuse(host.At, "this plan reserves more than %s has, and the platform starts no container whose reservation does not fit; drop --overcommit, or lower the reservations", host.Name)
			return
		}
	}
}

func (w *writer) writeStack(s *stack) []platform.File {
	d := w.edit(s.project)
	if w.onRancher {
		w.pinRancher(d, s)
	} else {
		w.pinSwarm(d, s)
	}
	return w.encode(d, s.name, w.deployNotes(s)...)
}

// pinOf reports false for an application with no units, and for a global one
// that its own rules already put where the plan has it.
func (w *writer) pinOf(s *stack, wl *workload) (pin, bool) {
	p := pin{application: s.application(wl)}
	counts := w.counts[p.application]
	if wl.template.Global {
		filters := s.hostRules(wl)
		if !slices.ContainsFunc(w.problem.Hosts, func(host model.Host) bool { return counts[host.Name] == 0 && allows(filters, &host) }) {
			return p, false
		}
	} else if len(counts) == 0 {
		return p, false
	}
	w.pinned++
	p.hosts = slices.Sorted(maps.Keys(counts))
	if sizes := slices.Collect(maps.Values(counts)); len(sizes) > 0 {
		p.most = slices.Max(sizes)
	}
	return p, true
}

const labelPrefix = "berth."

var notInKey = regexp.MustCompile(`[^a-z0-9_.-]`)

func labelStem(s *stack, wl *workload) string {
	return labelPrefix + notInKey.ReplaceAllString(strings.ToLower(s.name+"."+wl.name), "-")
}

// labelHosts gives a pin's hosts on Rancher a label of its own, and takes it from any other.
func (w *writer) labelHosts(s *stack, wl *workload, p pin) (key string) {
	key = labelStem(s, wl)
	for n := 2; w.keys[key]; n++ {
		key = labelStem(s, wl) + "-" + strconv.Itoa(n)
	}
	w.keys[key] = true
	w.setLabel(slices.AppendSeq(slices.Clip(w.holders[key]), maps.Keys(w.previous[p.application])), key, "false")
	w.setLabel(p.hosts, key, "true")
	return key
}

func (w *writer) setLabel(hosts []string, key, text string) {
	for _, host := range hosts {
		// The platform may have forgotten a host that the inventory lacks.
		if _, known := w.index[host]; !known {
			continue
		}
		if w.labels[host] == nil {
			w.labels[host] = map[string]string{}
		}
		w.labels[host][key] = text
	}
}
