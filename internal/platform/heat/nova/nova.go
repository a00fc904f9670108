// Package nova lowers a stack's servers to the model by the rules of Nova's
// scheduler: flavors, availability zones, server groups and hints.
package nova

import (
	"cmp"

	"github.com/berth-planner/berth/internal/diag"
	"github.com/berth-planner/berth/internal/phrase"
	"github.com/berth-planner/berth/internal/platform"
	"github.com/berth-planner/berth/internal/platform/heat/hot"
	"github.com/berth-planner/berth/internal/platform/heat/value"
	"github.com/berth-planner/berth/model"
)

// Prefix is what stands before the names of a stack that --stack named.
func Prefix(stack string) string {
	if stack == "" {
		return ""
	}
	return stack + "/"
}

type lowering struct {
	tree    *hot.Tree
	in      *platform.Input
	diags   *diag.List
	stack   string
	problem model.Problem
	servers []*hot.Resource
	planned map[*hot.Resource]bool
	index   map[string]int // of each application, by its name in the template
	// placing says that servers get hosts, so all that bears on those must be known.
	placing bool
}

// Lower gives the applications and rules of one stack, whose name may be empty.
func Lower(tree *hot.Tree, in *platform.Input, stack string) model.Problem {
	l := &lowering{
		tree: tree, in: in, diags: in.Diags, stack: stack, index: map[string]int{}, planned: map[*hot.Resource]bool{},
		placing: len(in.Inventory.Hosts) > 0 && in.Pin != platform.PinNone,
	}
	l.addApplications()
	l.addNeeds()
	l.addZones()
	l.addHints()
	return l.problem
}

func (l *lowering) addApplications() {
	units := map[string]*hot.Resource{}
	for _, r := range l.tree.Resources {
		if r.Type != hot.Server {
			continue
		}
		if other := units[r.Unit()]; other != nil {
			l.diags.Errorf(r.At, "duplicate-key", "this server and the one at %s would both be called %s; rename one", other.At, r.Unit())
			continue
		}
		units[r.Unit()], l.planned[r], l.servers = r, true, append(l.servers, r)
		app := l.application(r)
		app.Members = append(app.Members, model.Member{Key: cmp.Or(r.Key, "0")})
	}
	// Rule files may name a group that is scaled to nothing.
	for _, r := range l.tree.InEmptyGroups {
		if r.Type == hot.Server {
			l.application(r)
		}
	}
}

// application gives a server's application, adding it if it is new.
func (l *lowering) application(server *hot.Resource) *model.Application {
	i, ok := l.index[server.Application]
	if !ok {
		i = len(l.problem.Applications)
		l.index[server.Application] = i
		l.problem.Applications = append(l.problem.Applications, model.Application{
			Name: l.named(server.Application), Stack: l.stack, Members: []model.Member{}, At: server.At,
		})
	}
	return &l.problem.Applications[i]
}

func (l *lowering) named(name string) string { return Prefix(l.stack) + name }

// names gives distinct servers by their applications' names where they are all of one.
func (l *lowering) names(servers []*hot.Resource) []string {
	count := map[string]int{}
	for _, server := range servers {
		count[server.Application]++
	}
	var names []string
	for _, server := range servers {
		switch app := l.application(server); count[server.Application] {
		case len(app.Members):
			names, count[server.Application] = append(names, app.Name), 0
		case 0:
		default:
			names = append(names, l.named(server.Unit()))
		}
	}
	return names
}

// addRule completes a rule about some servers, and puts their names before its text.
func (l *lowering) addRule(servers []*hot.Resource, rule model.Rule) {
	names := l.names(servers)
	rule.Units, rule.Scope, rule.Text = model.Names(names...), "host", list(names)+" "+rule.Text
	l.problem.Rules = append(l.problem.Rules, rule)
}

func list(names []string) string { return phrase.List(names, mostNamed) }

// mostNamed is how many names a sentence spells out.
const mostNamed = 4

// need reports a value that placement lacks. With nothing to place, only a mistake counts.
func (l *lowering) need(r *hot.Resource, property string, unknown *value.Unknown) {
	if l.placing || unknown.Cause == value.Mistake {
		l.tree.Need(r, property, unknown)
	}
}

// text reads a property that must be text if it is there at all.
func (l *lowering) text(r *hot.Resource, name string) (text string, known bool) {
	property := r.Property(name)
	switch v := property.Value().(type) {
	case *value.Unknown, *value.List, *value.Map:
		l.need(r, name, property.Wrong(name+" must be text"))
		return "", false
	default:
		return value.Text(v), true
	}
}

// serversBy gathers the servers that have something in common, in the order first seen.
type serversBy[K comparable] struct {
	keys    []K
	servers map[K][]*hot.Resource
}

func (c *serversBy[K]) add(key K, server *hot.Resource) {
	if c.servers == nil {
		c.servers = map[K][]*hot.Resource{}
	}
	if c.servers[key] == nil {
		c.keys = append(c.keys, key)
	}
	c.servers[key] = append(c.servers[key], server)
}

// ruleID names a rule about servers of one application, by the first unless it is about all.
func (l *lowering) ruleID(kind string, servers []*hot.Resource) string {
	return kind + ":" + l.names(servers)[0]
}
