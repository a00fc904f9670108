package nova

import (
	"github.com/berth-planner/berth/internal/phrase"
	"github.com/berth-planner/berth/internal/platform"
	"github.com/berth-planner/berth/internal/platform/heat/hot"
	"github.com/berth-planner/berth/internal/platform/heat/value"
	"github.com/berth-planner/berth/model"
)

const (
	hintsProperty = "scheduler_hints"
	groupHint     = "group"
	sameHost      = "same_host"
	differentHost = "different_host"
)

// hostHint is a same_host or different_host that servers of one application share.
type hostHint struct {
	application, name string
	servers           any
}

func (s *Stack) addHints() {
	var groups serversBy[*hot.Resource]
	var hostHints serversBy[hostHint]
	for _, server := range s.servers {
		hints := server.Property(hintsProperty)
		if hints.Keys() == nil && value.Truthy(hints.Value()) {
			s.unknownHint(server, hints, hints.Wrong(hintsProperty+" must be a map"))
		}
		for _, name := range hints.Keys() {
			hint := hints.Get(name)
			switch unknown := value.FirstUnknown(hint.Value()); {
			case !value.Truthy(hint.Value()):
			case name != groupHint && name != sameHost && name != differentHost:
				s.leaveToNova([]*hot.Resource{server}, hint.At, "unknown-hint", "berth does not apply the scheduler hint %q%s", name, s.diags.Hint(name, []string{groupHint, sameHost, differentHost}))
			case unknown != nil:
				s.unknownHint(server, hint, unknown)
			case name != groupHint:
				hostHints.add(hostHint{server.Application, name, hint.Value()}, server)
			default:
				if group := s.serverGroup(server, hint); group != nil {
					groups.add(group, server)
				}
			}
		}
	}
	for _, group := range groups.keys {
		s.addServerGroup(group, groups.servers[group])
	}
	s.checkGroupQuota()
	for _, hint := range hostHints.keys {
		s.addHostHint(hint, hostHints.servers[hint])
	}
}

// unknownHint only warns of what no --set could supply.
func (s *Stack) unknownHint(server *hot.Resource, hint *hot.Expr, unknown *value.Unknown) {
	if unknown.Cause == value.Deferred {
		s.leaveToNova([]*hot.Resource{server}, hint.At, "unknown-hint", "this hint of %s depends on what only the running stack knows, so the plan ignores it", server.Application)
	} else {
		s.need(server, hintsProperty, unknown)
	}
}

func (s *Stack) addHostHint(hint hostHint, servers []*hot.Resource) {
	at := servers[0].Property(hintsProperty).Get(hint.name).At
	rule := model.Rule{ID: s.ruleID(hint.name, servers), At: at}
	filter := "DifferentHostFilter"
	if hint.name == sameHost {
		filter = "SameHostFilter"
	}
	if s.in.Pin != platform.PinHost { // pins keep the hint without the filter
		s.diags.Warnf(at, "disabled-filter", "Nova ignores %s unless the cloud enables %s, which is off by default; berth plans as if it were on", hint.name, filter)
	}

	others, complete := s.hinted(hint)
	if !complete {
		s.leaveToNova(servers, at, "unknown-hint", "%s of %s lists something that is no server of this stack, so berth cannot plan for it", hint.name, hint.application)
	}
	// same_host is met by any one server, so one that berth cannot see may meet it.
	if len(others) == 0 || !complete && hint.name == sameHost {
		return
	}
	names := s.names(others)
	rule.Others = model.Names(names...)
	if hint.name == sameHost {
		rule.Kind, rule.Text = model.Beside, "must share a host with "+phrase.Either(names, mostNamed)+" (same_host)"
	} else {
		rule.Kind, rule.Text = model.AwayFrom, "may not share a host with "+phrase.Either(names, mostNamed)+" (different_host)"
	}
	s.addRule(servers, rule)
}

// hinted gives the stack's servers that a hint lists, and whether it lists no other.
func (s *Stack) hinted(hint hostHint) (servers []*hot.Resource, complete bool) {
	ids := []any{hint.servers}
	if listed, ok := hint.servers.(*value.List); ok {
		ids = listed.Items
	}
	complete = true
	seen := map[*hot.Resource]bool{}
	for _, id := range ids {
		server := s.tree.ByID(id)
		if server != nil && server.Type != hot.Server {
			server = server.LoneServer() // as meant; package misuse says why Nova would not see it so
		}
		if server == nil || !s.planned[server] {
			complete = false
		} else if !seen[server] {
			seen[server], servers = true, append(servers, server)
		}
	}
	return servers, complete
}
