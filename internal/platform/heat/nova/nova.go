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

// Stack is one stack's servers.
type Stack struct {
	// Problem has their applications and rules.
	Problem model.Problem

	name    string
	tree    *hot.Tree
	cloud   *Cloud
	in      *platform.Input
	diags   *diag.List
	servers []*hot.Resource
	planned map[*hot.Resource]bool
	index   map[string]int         // of each application, by its name in the template
	running map[string]*model.Unit // by its name in the template
	// placing says that servers get hosts, so all that bears on those must be known.
	placing bool
	// unforceable holds the warning for each server whose host only Nova can judge.
	unforceable map[*hot.Resource]model.Diagnostic
	drawn       []attachment // whose volume's zone is a preference
}

// Lower reads the servers of one stack, whose name may be empty.
func Lower(tree *hot.Tree, cloud *Cloud, in *platform.Input, name string) *Stack {
	s := &Stack{
		name: name, tree: tree, cloud: cloud, in: in, diags: in.Diags, placing: len(cloud.Hosts) > 0 && in.Pin != platform.PinNone,
		index: map[string]int{}, planned: map[*hot.Resource]bool{}, running: map[string]*model.Unit{}, unforceable: map[*hot.Resource]model.Diagnostic{},
	}
	s.indexRunning()
	s.addApplications()
	s.recordRemovals()
	flavors := s.indexFlavors()
	s.addNeeds(flavors)
	s.sizeRunning(flavors)
	s.addZones()
	s.addHints()
	s.addStays()
	return s
}

func (s *Stack) addApplications() {
	units := map[string]*hot.Resource{}
	for _, r := range s.tree.Resources {
		if r.Type != hot.Server {
			continue
		}
		if other := units[r.Unit()]; other != nil {
			s.diags.Errorf(r.At, "duplicate-key", "this server and the one at %s would both be called %s; rename one", other.At, r.Unit())
			continue
		}
		units[r.Unit()], s.planned[r], s.servers = r, true, append(s.servers, r)
		app := s.application(r)
		member := model.Member{Key: cmp.Or(r.Key, "0")}
		if was := s.running[r.Unit()]; was != nil && wasFound(was) {
			member.FoundOn = was.Host
		}
		app.Members = append(app.Members, member)
	}
	// Rule files may name a group that is scaled to nothing.
	for _, r := range s.tree.InEmptyGroups {
		if r.Type == hot.Server {
			s.application(r)
		}
	}
}

// application gives a server's application, adding it if it is new.
func (s *Stack) application(server *hot.Resource) *model.Application {
	i, ok := s.index[server.Application]
	if !ok {
		i = len(s.Problem.Applications)
		s.index[server.Application] = i
		s.Problem.Applications = append(s.Problem.Applications, model.Application{
			Name: s.named(server.Application), Stack: s.name, Members: []model.Member{}, At: server.At,
		})
	}
	return &s.Problem.Applications[i]
}

func (s *Stack) named(name string) string { return Prefix(s.name) + name }

// names gives distinct servers by their applications' names where they are all of one.
func (s *Stack) names(servers []*hot.Resource) []string {
	count := map[string]int{}
	for _, server := range servers {
		count[server.Application]++
	}
	var names []string
	for _, server := range servers {
		switch app := s.application(server); count[server.Application] {
		case len(app.Members):
			names, count[server.Application] = append(names, app.Name), 0
		case 0:
		default:
			names = append(names, s.named(server.Unit()))
		}
	}
	return names
}

// addRule completes a rule about some servers, and puts their names before its text.
func (s *Stack) addRule(servers []*hot.Resource, rule model.Rule) {
	names := s.names(servers)
	rule.Units, rule.Scope, rule.Text = model.Names(names...), "host", list(names)+" "+rule.Text
	s.Problem.Rules = append(s.Problem.Rules, rule)
}

func list(names []string) string { return phrase.List(names, mostNamed) }

// mostNamed is how many names a sentence spells out.
const mostNamed = 4

// need reports a value that placement lacks. With nothing to place, only a mistake counts.
func (s *Stack) need(r *hot.Resource, property string, unknown *value.Unknown) {
	if s.placing || unknown.Cause == value.Mistake {
		s.tree.Need(r, property, unknown)
	}
}

// text reads a property that must be text if it is there at all.
func (s *Stack) text(r *hot.Resource, name string) (text string, known bool) {
	property := r.Property(name)
	switch v := property.Value().(type) {
	case *value.Unknown, *value.List, *value.Map:
		s.need(r, name, property.Wrong(name+" must be text"))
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
func (s *Stack) ruleID(kind string, servers []*hot.Resource) string {
	return kind + ":" + s.names(servers)[0]
}
