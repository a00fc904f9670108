package compose

import (
	"maps"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/berth-planner/berth/internal/diag"
	"github.com/berth-planner/berth/internal/phrase"
	"github.com/berth-planner/berth/internal/platform"
	"github.com/berth-planner/berth/model"
)

const (
	scriptName   = "label-hosts.sh"
	anyStackName = "any-stack"
)

// writer is the state of one -o compose.
type writer struct {
	*reader
	*layout
	diags    *diag.List
	previous map[string]map[string]int
	keys     map[string]bool              // of the labels that pins have taken
	labels   map[string]map[string]string // to set on each host
	holders  map[string][]string          // the hosts that have each label of ours already
	pinned   int
	// inexact and stuck hold the services that were warned of; one stack speaks for all.
	inexact, stuck map[string]bool
}

// pin is where one application must run.
type pin struct {
	application string
	hosts       []string
	least, most int // units on one of them
}

var folderName = regexp.MustCompile(`^[^/\\\x00-\x1f]+$`)

func (r *reader) write(problem *model.Problem, plan *model.Plan, diags *diag.List) []platform.File {
	if len(problem.Hosts) == 0 {
		diags.Errorf(model.Position{}, "usage", "-o compose pins services to hosts, so it needs an inventory")
		return nil
	}
	w := &writer{reader: r, layout: newLayout(problem, plan), diags: diags, previous: countUnits(problem.Previous), keys: map[string]bool{},
		labels: map[string]map[string]string{}, holders: map[string][]string{}, inexact: map[string]bool{}, stuck: map[string]bool{}}
	for _, host := range problem.Hosts {
		for key, text := range host.Labels {
			if strings.HasPrefix(key, labelPrefix) && text == "true" {
				w.holders[key] = append(w.holders[key], host.Name)
			}
		}
	}
	hasAnchorForm := r.PerHost && r.dialect == rancher
	var files []platform.File
	for _, s := range r.stacks {
		if !folderName.MatchString(s.name) || strings.Trim(s.name, ".") == "" || s.name == scriptName || hasAnchorForm && strings.EqualFold(s.name, anyStackName) {
			diags.Errorf(model.Position{}, "usage", "-o compose cannot write a folder for a stack called %q; choose another name with --stack", s.name)
			return nil
		}
		files = append(files, w.writeStack(s)...)
	}
	if hasAnchorForm {
		files = append(files, w.writeAnchorForm()...)
	} else if r.PerHost {
		diags.Warnf(model.Position{}, "no-anchor-form", "Swarm has no affinity between services, so only these pins keep the stacks whole and apart; plan each new stack with --previous")
	}
	if w.pinned > 0 {
		diags.Warnf(model.Position{}, "no-failover", "a pin costs failover: when a host dies, its containers cannot restart on a host outside their pin until you plan again with --down and --previous")
	}
	w.checkRelativePaths()
	return append(files, platform.File{Name: scriptName, Data: w.script(), Executable: true})
}

func (w *writer) writeStack(s *stack) []platform.File {
	d := newEditedProject(s.project)
	for _, wl := range s.workloads {
		p, needed := w.pinOf(s, wl)
		if w.dialect == rancher {
			w.pinRancher(d, s, wl, p, needed)
		} else if needed {
			w.pinSwarm(d, s, wl, p)
		}
	}
	return w.encode(d, s.name, "Pinned by berth for the stack "+s.name+". Run ../"+scriptName+" before you deploy it.",
		"A pinned service has no failover beyond its own hosts: when one dies, plan again.")
}

// pinOf reports false for an application with no units, and for a global one
// that its own rules already put where the plan has it.
func (w *writer) pinOf(s *stack, wl *workload) (pin, bool) {
	p := pin{application: s.application(wl)}
	counts := w.counts[p.application]
	if wl.template.Global {
		filters := slices.Clip(wl.filters)
		for _, c := range wl.members {
			for _, a := range c.affinities {
				if a.by == byHostLabel {
					filters = append(filters, a.hostRule(s, wl, c))
				}
			}
		}
		if !slices.ContainsFunc(w.problem.Hosts, func(host model.Host) bool { return counts[host.Name] == 0 && allows(filters, &host) }) {
			return p, false
		}
	} else if len(counts) == 0 {
		return p, false
	}
	w.pinned++
	p.hosts = slices.Sorted(maps.Keys(counts))
	if sizes := slices.Collect(maps.Values(counts)); len(sizes) > 0 {
		p.least, p.most = slices.Min(sizes), slices.Max(sizes)
	}
	return p, true
}

const labelPrefix = "berth."

var notInKey = regexp.MustCompile(`[^a-z0-9_.-]`)

// labelHosts gives a pin's hosts a label of its own, and takes it from any other.
func (w *writer) labelHosts(s *stack, wl *workload, p pin) (key string) {
	stem := labelPrefix + notInKey.ReplaceAllString(strings.ToLower(s.name+"."+wl.name), "-")
	key = stem
	for n := 2; w.keys[key]; n++ {
		key = stem + "-" + strconv.Itoa(n)
	}
	w.keys[key] = true
	set := func(hosts []string, text string) {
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
	set(slices.AppendSeq(slices.Clip(w.holders[key]), maps.Keys(w.previous[p.application])), "false")
	set(p.hosts, "true")
	return key
}

// warnInexact says what a platform may do in place of the plan.
func (w *writer) warnInexact(wl *workload, p pin, limitation string) {
	if w.inexact[wl.name] {
		return
	}
	w.inexact[wl.name] = true
	shares := make([]string, len(p.hosts))
	for i, host := range p.hosts {
		shares[i] = strconv.Itoa(w.counts[p.application][host]) + " on " + host
	}
	w.diags.Warnf(wl.body.keyAt, "inexact-pin", "the plan for %s (%s) cannot be pinned exactly: %s. It stays on these hosts, but their shares may differ; one service for each host would fix them, under new DNS names",
		p.application, phrase.List(shares, 4), limitation)
}

// checkRelativePaths warns once that files which the stack refers to stay behind.
func (w *writer) checkRelativePaths() {
	var places []model.Position
	for _, s := range w.stacks[0].services {
		for _, key := range []string{"env_file", "build"} {
			if v := s.body.get(key); v.isSet() {
				places = append(places, v.keyAt)
			}
		}
		for _, mount := range s.body.get("volumes").items() {
			if strings.HasPrefix(mount.word()+mount.get("source").word(), ".") {
				places = append(places, mount.at)
			}
		}
	}
	for _, d := range w.stacks[0].documents {
		for _, entry := range slices.Concat(d.root.Get("configs").Pairs(), d.root.Get("secrets").Pairs()) {
			if file := entry.Value.Get("file"); file.IsScalar() && !path.IsAbs(file.Text()) {
				places = append(places, d.locate(file.Pos()))
			}
		}
	}
	if len(places) > 0 {
		w.diags.Warnf(places[0], "relative-path", "berth does not copy the files that a stack refers to, as it does here; put them beside the written files before you deploy")
	}
}
