package ground

import "github.com/berth-planner/berth/model"

// Traits are the properties of a kind of rule that the engines rely on. The
// checker does not use them.
type Traits struct {
	// HasOthers: it relates its subjects to a second set of units.
	HasOthers bool
	// Excludes: only units that share a domain can break it.
	Excludes bool
	// SurvivesRemoval: taking units out of a plan cannot break it.
	SurvivesRemoval bool
	// PicksHosts: it tells hosts apart by a selector, and has no scope.
	PicksHosts bool
	// ComparesDomains: its violations are no sum over domains.
	ComparesDomains bool
}

// TraitsOf is the table of traits.
func TraitsOf(kind model.RuleKind) Traits {
	switch kind {
	case model.OnHosts, model.OffHosts:
		return Traits{SurvivesRemoval: true, PicksHosts: true}
	case model.Beside:
		return Traits{HasOthers: true}
	case model.AwayFrom, model.Isolate:
		return Traits{HasOthers: true, Excludes: true, SurvivesRemoval: true}
	case model.Together:
		return Traits{SurvivesRemoval: true, ComparesDomains: true}
	case model.Apart:
		return Traits{Excludes: true, SurvivesRemoval: true}
	case model.Spread:
		return Traits{ComparesDomains: true}
	case model.Stay:
		return Traits{}
	}
	panic("ground: a rule of no known kind passed roster.Check")
}

// Plain reports whether a rule judges every unit and domain alike, as a native one does.
func (p *Problem) Plain(rule *Rule) bool {
	if rule.Kind == model.Spread {
		return !rule.OnArrival && rule.B == None && !rule.FromZero
	}
	return !rule.OnArrival && (rule.Hosts != None || !p.Scopes[rule.Scope].Outside)
}

// Ties reports whether a rule holds all its subjects on one host.
func (p *Problem) Ties(rule *Rule) bool {
	return rule.Kind == model.Together && rule.Hard() && rule.Scope == HostScope && p.Plain(rule)
}

// Filters reports whether a rule bars its subjects from some hosts outright.
func (r *Rule) Filters() bool { return r.Hard() && r.Hosts != None && !r.OnArrival }

// Bars reports whether an OnHosts or OffHosts rule objects to a host.
func (p *Problem) Bars(rule *Rule, host int32) bool {
	return p.HostSets[rule.Hosts].Has(host) != (rule.Kind == model.OnHosts)
}
