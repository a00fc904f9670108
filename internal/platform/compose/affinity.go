package compose

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/berth-planner/berth/internal/phrase"
	"github.com/berth-planner/berth/model"
)

var macro = regexp.MustCompile(`\$\{(?:stack|service|project)_name\}`)

// application is a workload in one stack.
type application struct {
	*workload
	stack *stack
	name  string
	waits []startDependency
}

// matchingApps are the applications whose containers have one label or name.
type matchingApps struct {
	selector model.Selector
	all      []*application
	byStack  map[*stack][]*application
	waiting  bool // some of them have a hard affinity
}

// affinityLowering turns the affinities of every stack into rules. Rancher
// searches the containers of all stacks, so berth does too.
type affinityLowering struct {
	*cluster
	rules        *ruleSet
	applications []*application
	byLabel      map[string]*matchingApps // by key=value in lower case
	byName       map[string]*application  // by a container's name less its number, in lower case
	spelling     map[string]string        // of those names
	together     map[[3]string]bool
	unmatched    map[*affinity]bool
}

func (c *cluster) lowerRancher(rules *ruleSet) {
	l := &affinityLowering{cluster: c, rules: rules, byLabel: map[string]*matchingApps{}, byName: map[string]*application{},
		spelling: map[string]string{}, together: map[[3]string]bool{}, unmatched: map[*affinity]bool{}}
	for _, s := range c.stacks {
		for _, w := range s.workloads {
			l.index(&application{workload: w, stack: s, name: s.application(w)})
		}
	}
	for _, in := range l.applications {
		for _, c := range in.members {
			for _, a := range c.affinities {
				l.lower(in, c, a)
			}
		}
	}
	l.lowerPorts()
	l.lowerRequireAny()
	l.checkStartOrder()
}

func (l *affinityLowering) index(in *application) {
	l.applications = append(l.applications, in)
	for _, c := range in.members {
		name := strings.ToLower(in.stack.name) + "-" + strings.ReplaceAll(c.path, "/", "-")
		l.byName[strings.ToLower(name)], l.spelling[strings.ToLower(name)] = in, name
		for _, labels := range []map[string]string{c.labels, c.automaticLabels(in.stack)} {
			for key, text := range labels {
				label := strings.ToLower(key + "=" + text)
				if l.byLabel[label] == nil {
					l.byLabel[label] = &matchingApps{byStack: map[*stack][]*application{}}
				}
				l.byLabel[label].add(in, in.name)
			}
		}
	}
}

func (c *matchingApps) add(in *application, name string) {
	if n := len(c.all); n == 0 || c.all[n-1] != in {
		c.all, c.byStack[in.stack] = append(c.all, in), append(c.byStack[in.stack], in)
		c.selector = append(c.selector, model.Names(name)...)
	}
}

// target is an affinity's item as Rancher compares it.
func (a *affinity) target(s *stack, w *workload, c *container) string {
	item := strings.ToLower(a.meant)
	if !w.template.Global {
		item = macro.ReplaceAllStringFunc(item, func(name string) string {
			if name == "${service_name}" {
				return strings.ToLower(c.path)
			}
			return strings.ToLower(s.name)
		})
	}
	if parts := strings.SplitN(item, "=", 3); len(parts) == 3 && a.by != byContainerName {
		return parts[0] + "=" + parts[1]
	}
	return item
}

// rule starts the rule for an affinity, in its user's words.
func (a *affinity) rule(c *container, soft bool) model.Rule {
	rule := model.Rule{ID: a.suffix() + ":" + c.title + ":" + a.item, At: a.at}
	verb := "must"
	if soft {
		verb, rule.Weight = "should", 1
	}
	if a.negated {
		verb += " not"
	}
	where := map[string]string{byHostLabel: "on a host with", byContainerLabel: "beside a container with", byContainerName: "beside the container"}[a.by]
	rule.Text = fmt.Sprintf("%s %s run %s %s (%s)", c.title, verb, where, a.item, a.suffix())
	return rule
}

// hasCapitals reports whether a macro brings capitals into a host_label, which
// Rancher has put in lower case by then, as it has the hosts' labels.
func (a *affinity) hasCapitals(c *container) bool {
	return strings.Contains(a.item, "${service_name}") && c.path != strings.ToLower(c.path)
}

// hostRule lowers a host_label. For a global service Rancher holds a soft one as hard.
func (a *affinity) hostRule(s *stack, w *workload, c *container) model.Rule {
	rule := a.rule(c, a.soft && !w.template.Global)
	rule.Kind, rule.Hosts = model.OnHosts, model.Selector{}
	if a.negated {
		rule.Kind = model.OffHosts
	}
	if key, text, hasValue := strings.Cut(a.target(s, w, c), "="); hasValue && !a.hasCapitals(c) {
		rule.Hosts = hostLabel(key, text, true)
	}
	return rule
}

func (l *affinityLowering) lower(in *application, c *container, a *affinity) {
	target := a.target(in.stack, in.workload, c)
	switch global := in.template.Global; {
	case a.by != byHostLabel && global:
		l.Diags.Warnf(a.at, "global-service", "Rancher ignores %s on a global service such as %s, and so does berth; only a host_label keeps it off a host", a.suffix(), in.workload.name)
		return
	case a.by != byHostLabel:
		l.lowerContainerRule(in, c, a, target)
		return
	case global && macro.MatchString(a.item):
		l.Diags.Warnf(a.at, "unexpanded-macro", "Rancher expands no macro for a global service, so %s matches no host; write the name out", a.item)
	case a.hasCapitals(c):
		l.Diags.Warnf(a.at, "never-matches", "Rancher expands %s with the capitals of %s, and then no host label matches; write the name out in lower case", a.item, c.path)
	case strings.Contains(a.item, "${stack_name}") && in.stack.name != strings.ToLower(in.stack.name):
		l.Diags.Warnf(a.at, "never-matches", "%s matches no host if the stack's name has capitals; create it in lower case, as rancher-compose does and berth assumes", a.item)
	case global && a.soft:
		l.Diags.Warnf(a.at, "global-service", "Rancher holds %s as a hard rule for a global service such as %s, and so does berth; remove it to run on every host", a.suffix(), in.workload.name)
	}
	l.rules.add(a.hostRule(in.stack, in.workload, c), in.name, target)
}

func (l *affinityLowering) lowerContainerRule(in *application, c *container, a *affinity, target string) {
	found := l.byLabel[target]
	if a.by == byContainerName {
		found = l.containerCalled(a, target)
	}
	rule := a.rule(c, a.soft)
	switch {
	case found == nil:
		if !l.matchesNothing(in, a, target) {
			return
		}
		rule.Kind, rule.Others = model.Beside, model.Selector{}
	case a.negated:
		rule.Kind, rule.Others = model.AwayFrom, found.selector
	default:
		own := found.byStack[in.stack]
		satisfiesItself := slices.Contains(own, in)
		a.local = slices.ContainsFunc(own, func(other *application) bool { return !other.template.Global })
		if !a.soft {
			in.waits = append(in.waits, startDependency{a, found, satisfiesItself})
		}
		if satisfiesItself {
			l.keepTogether(rule, in.stack, own, target)
			return
		}
		rule.Kind, rule.Others = model.Beside, found.selector
	}
	l.rules.add(rule, in.name, target)
}

// keepTogether lowers an affinity that its own service satisfies.
func (l *affinityLowering) keepTogether(rule model.Rule, s *stack, members []*application, target string) {
	key := [3]string{s.name, target, strconv.FormatInt(rule.Weight, 10)}
	if l.together[key] {
		return
	}
	l.together[key], rule.Kind = true, model.Together
	for _, member := range members {
		if !member.template.Global {
			rule.Units = append(rule.Units, model.Names(member.name)...)
		}
	}
	l.rules.addWhole(rule)
}

// containerCalled finds the unit that Rancher names STACK-SERVICE-N.
func (l *affinityLowering) containerCalled(a *affinity, name string) *matchingApps {
	dash := max(strings.LastIndexByte(name, '-'), 0)
	in := l.byName[name[:dash]]
	number, err := strconv.Atoi(strings.TrimPrefix(name[dash:], "-"))
	if in == nil || err != nil || number < 1 || number > in.template.Units {
		return nil
	}
	if spelt := l.spelling[name[:dash]]; a.negated && spelt != name[:dash] {
		l.unmatched[a] = true
		l.Diags.Warnf(a.at, "never-matches", "%s never matches a name with capitals, such as %s-%d; use container_label_ne with %s", a.suffix(), spelt, number, serviceLabel)
		return nil
	}
	key := strconv.Itoa(number - 1)
	if l.Previous != nil {
		if at := slices.IndexFunc(l.Previous.Units, func(u model.Unit) bool { return u.Application == in.name && u.Slot == number-1 }); at >= 0 {
			key = l.Previous.Units[at].Key
		}
	}
	found := &matchingApps{byStack: map[*stack][]*application{}}
	found.add(in, in.name+"/"+key)
	return found
}

// matchesNothing warns of an affinity to no known container, and reports whether
// it stands in the way of a plan. Without hosts, one that another stack could
// satisfy does not.
func (l *affinityLowering) matchesNothing(in *application, a *affinity, target string) (blocks bool) {
	service, isOwn := strings.CutPrefix(target, serviceLabel+"="+strings.ToLower(in.stack.name)+"/")
	blocks = !a.negated && !a.soft && (isOwn || len(l.Inventory.Hosts) > 0)
	if l.unmatched[a] {
		return blocks
	}
	l.unmatched[a] = true
	advice := "; berth cannot see the containers of stacks that it does not plan, so name their hosts with a host_label"
	if isOwn {
		names := namesOf(in.stack.services)
		if advice = l.Diags.Hint(service, names); advice == "" {
			advice = "; the stack has " + phrase.List(names, 5)
		}
	}
	if a.negated || a.soft {
		l.Diags.Warnf(a.at, "never-matches", "no container in these files matches %s, so the rule has no effect on the plan%s", a.item, advice)
	} else {
		l.Diags.Warnf(a.at, "never-starts", "no container in these files matches %s, so %s can never start%s", a.item, in.workload.name, advice)
	}
	return blocks
}
