package compose

import (
	"regexp"
	"slices"
	"strings"

	"github.com/berth-planner/berth/internal/yamlnode"
	"github.com/berth-planner/berth/model"
)

const (
	schedulerPrefix = "io.rancher.scheduler."
	affinityPrefix  = schedulerPrefix + "affinity:"
	globalLabel     = schedulerPrefix + "global"
	sidekicksLabel  = "io.rancher.sidekicks"
	serviceLabel    = "io.rancher.stack_service.name"
)

// What an affinity looks at.
const (
	byHostLabel      = "host_label"
	byContainerLabel = "container_label"
	byContainerName  = "container"
)

// affinity is one item of a scheduling label, or one rule in the environment.
type affinity struct {
	by            string
	negated, soft bool
	item          string // as written, with its macros
	at            model.Position
	label         yamlnode.Tree // absent for a rule in the environment
	variable      string        // the whole of a rule in the environment
	// meant is item with the stack in front of a service's bare name.
	meant string
	// mayDeadlock marks a hard affinity whose partner may be waiting too, and
	// local one that a service of the same stack satisfies.
	mayDeadlock, local bool
}

// suffix is the end of the label's key, such as host_label_soft_ne.
func (a *affinity) suffix() string {
	suffix := a.by
	if a.soft {
		suffix += "_soft"
	}
	if a.negated {
		suffix += "_ne"
	}
	return suffix
}

var (
	affinityKey     = regexp.MustCompile(`^(host_label|container_label|container)(_soft)?(_ne)?$`)
	environmentRule = regexp.MustCompile(`^(constraint|affinity):([^=!]*)(==|!=)(~?)(.*)$`)

	schedulingLabels = func() []string {
		keys := []string{globalLabel, sidekicksLabel}
		for _, by := range []string{byHostLabel, byContainerLabel, byContainerName} {
			for _, form := range []string{"", "_ne", "_soft", "_soft_ne"} {
				keys = append(keys, affinityPrefix+by+form)
			}
		}
		return keys
	}()
)

func (r *reader) readLabels(c *container) {
	c.labels = map[string]string{}
	for _, label := range pairsOf(c.body.Get("labels")) {
		if hasPrefixFold(label.Name(), schedulerPrefix) || label.Name() == sidekicksLabel {
			r.bears(label)
		}
		text := label.Text()
		if truth, ok := label.Node.Bool(); ok && !label.Node.IsQuoted() {
			// YAML 1.1 reads yes and off as booleans, which Rancher then prints.
			text = map[bool]string{true: "true", false: "false"}[truth]
		}
		suffix, isAffinity := strings.CutPrefix(strings.ToLower(label.Name()), affinityPrefix)
		switch form := affinityKey.FindStringSubmatch(suffix); {
		case isAffinity && form != nil:
			r.readAffinities(c, affinity{by: form[1], soft: form[2] != "", negated: form[3] != "", at: label.KeyPos(), label: label})
			continue
		case label.Name() == sidekicksLabel:
			c.sidekicks = label
		case label.Name() == globalLabel:
			if c.global = strings.EqualFold(text, "true"); !c.global && !strings.EqualFold(text, "false") {
				r.Diags.Warnf(label.KeyPos(), "ignored-label", "Rancher makes a service global only for 'true', not for %q", text)
			}
		default:
			r.checkLabel(c, label)
		}
		c.labels[label.Name()] = text
	}
	r.readEnvironment(c)
}

func (r *reader) readAffinities(c *container, form affinity) {
	for item := range strings.SplitSeq(form.label.Text(), ",") {
		if strings.TrimSpace(item) == "" {
			continue
		}
		a := form
		a.item = item
		key, text, hasValue := strings.Cut(item, "=")
		switch {
		case strings.TrimSpace(key) != key || strings.TrimSpace(text) != text:
			r.Diags.Warnf(a.at, "never-matches", "Rancher keeps the spaces in %q, so it matches nothing; remove them", item)
		case a.by == byContainerName:
		case !hasValue:
			r.Diags.Warnf(a.at, "never-matches", "%s: %s has no value, so it matches nothing; write %[2]s=VALUE", a.suffix(), item)
		case strings.Trim(text, "=") == "":
			r.Diags.Errorf(a.at, "bad-value", "Rancher fails on %s: %s, which has nothing after its =", a.suffix(), item)
			continue
		case strings.HasPrefix(text, "=") || strings.HasSuffix(key, "!"):
			r.Diags.Warnf(a.at, "never-matches", "a Rancher label has no == or !=, so %q matches nothing; write KEY=VALUE, under %s_ne to avoid it", item, a.by)
		case strings.Contains(text, "="):
			r.Diags.Warnf(a.at, "ignored-label", "Rancher drops what follows the second = of %q; put commas between rules", item)
		}
		c.affinities = append(c.affinities, &a)
	}
}

// checkLabel warns of a label that looks as if it bore on placement.
func (r *reader) checkLabel(c *container, label yamlnode.Tree) {
	name, at := strings.ToLower(label.Name()), label.KeyPos()
	key, rest := cutLast(name)
	switch meant := nearest(name, schedulingLabels, 4); {
	case name == affinityPrefix+"volumes":
		if !slices.ContainsFunc(pairsOf(c.body.Get("labels")), func(other yamlnode.Tree) bool { return strings.EqualFold(other.Name(), affinityPrefix+byHostLabel) }) {
			r.Diags.Warnf(at, "not-understood", "berth does not know which host holds the volumes %q; add a host_label for that host", label.Text())
		}
	case slices.Contains(schedulingLabels, key):
		r.Diags.Warnf(at, "missing-space", "Rancher silently ignores this label, whose key runs into its value; write %s=%s in a list, or a space after the colon in a map",
			key, strings.TrimSuffix(rest+"="+label.Text(), "="))
	case name == affinityPrefix+"not_host_label":
		r.Diags.Warnf(at, "ignored-label", "Rancher silently ignores %s; write %shost_label_ne", label.Name(), affinityPrefix)
	case strings.HasSuffix(name, "_ne_soft") && strings.HasPrefix(name, affinityPrefix):
		r.Diags.Warnf(at, "ignored-label", "Rancher silently ignores %s; write %s_soft_ne", label.Name(), strings.TrimSuffix(name, "_ne_soft"))
	case meant != "":
		r.Diags.Warnf(at, "ignored-label", "Rancher silently ignores %s; write %s", label.Name(), meant)
	case name == schedulerPrefix+"require_any" || name == schedulerPrefix+"ips":
		r.Diags.Warnf(at, "ignored-label", "%s is a label for hosts; on a service, Rancher ignores it", label.Name())
	case strings.HasPrefix(name, affinityPrefix):
		r.Diags.Warnf(at, "ignored-label", "Rancher silently ignores %s; it knows host_label, container_label and container, each plain or with _ne, _soft or _soft_ne", label.Name())
	case strings.HasPrefix(name, schedulerPrefix) || name == "io.rancher.service.requested.host.id":
		r.Diags.Warnf(at, "not-understood", "berth does not know %s and plans without it; to choose hosts, use %shost_label", label.Name(), affinityPrefix)
	case macro.MatchString(label.Text()):
		r.Diags.Warnf(at, "unexpanded-macro", "Rancher expands macros only in scheduling labels, so %s keeps %q as it stands; every container has io.rancher.stack.name and %s already",
			label.Name(), label.Text(), serviceLabel)
	}
}

// noteMatchedLabels finds the labels that bear on placement because a rule looks for them.
func (r *reader) noteMatchedLabels(containers []*container) {
	matched := map[string]bool{}
	for _, c := range containers {
		for _, a := range c.affinities {
			if key, _, _ := strings.Cut(a.item, "="); a.by == byContainerLabel {
				matched[strings.ToLower(key)] = true
			}
		}
	}
	for _, c := range containers {
		for _, label := range pairsOf(c.body.Get("labels")) {
			if matched[strings.ToLower(label.Name())] {
				r.bears(label)
			}
		}
	}
}

func isEnvironmentRule(name string) bool {
	return strings.HasPrefix(name, "constraint:") || strings.HasPrefix(name, "affinity:")
}

// readEnvironment reads the rules that Rancher takes from the names of variables.
func (r *reader) readEnvironment(c *container) {
	environment := c.body.Get("environment")

	for _, entry := range environment.Children() {
		text, at := entry.Name(), entry.KeyPos()
		if environment.IsList() {
			text, at = entry.Text(), entry.Pos()
		}
		if isEnvironmentRule(text) {
			r.bears(entry)
		}
		match := environmentRule.FindStringSubmatch(text)
		if match == nil || match[5] == "" {
			if isEnvironmentRule(text) {
				r.Diags.Warnf(at, "not-understood", "%q is no rule to Rancher; write a scheduling label instead", text)
			}
			continue
		}
		a := &affinity{by: byContainerLabel, negated: match[3] == "!=", soft: match[4] != "", item: match[2] + "=" + match[5], at: at, variable: text}
		if match[1] == "constraint" {
			a.by = byHostLabel
		} else if match[2] == "container" {
			a.by, a.item = byContainerName, match[5]
		}
		c.affinities = append(c.affinities, a)
	}
}

// qualify gives each rule its meaning. Rancher puts the stack in front of a bare
// service name only where that is the label's whole value.
func qualify(c *container, isService map[string]bool) {
	for _, a := range c.affinities {
		a.meant = a.item
		name, isBare := strings.CutPrefix(strings.ToLower(a.item), serviceLabel+"=")
		if isBare && isService[name] && a.by == byContainerLabel && a.label.Exists() && a.label.Text() == a.item {
			a.meant = serviceLabel + "=${stack_name}/" + name
		}
	}
}
