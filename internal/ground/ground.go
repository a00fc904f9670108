// Package ground is a problem as the engines see it: selectors resolved, `each`
// expanded, `to`, ports and machines turned into rules, and everything numbered.
package ground

import "github.com/berth-planner/berth/model"

// None stands for an absent index.
const None = -1

// HostScope is the index in Problem.Scopes whose domains are the hosts themselves.
const HostScope = 0

// Problem is never changed once built; derived problems share its slices.
type Problem struct {
	Hosts     []Host // without those that are down
	Resources []Resource
	Scopes    []Scope
	Groups    []Group
	Units     int32 // in all groups
	// RosterUnits gives each unit's roster unit in the roster. Machines come last and have none.
	RosterUnits []int32
	// Sets are sorted lists of groups, shared between rules. One may hold nearly
	// every group and serve thousands of rules, so work per set, not per rule.
	Sets     [][]int32
	HostSets []HostSet
	// HostSelectors are what chose each of HostSets.
	HostSelectors []model.Selector
	Rules         []Rule
	Pools         []Pool
	// MaxMoves caps Cost.Moves unless MaxMovesBy is None.
	MaxMoves    int64
	MaxMovesBy  int32
	Constraints []Constraint
	// PreferTaken breaks ties towards hosts in use and not towards even load.
	PreferTaken bool
}

// Host is a ready or cordoned host.
type Host struct {
	Source *model.Host
	// Capacity is per resource, in its Step, rounded down and never negative.
	Capacity []int64
	Cost     int64
	// Cordoned hosts take only fixed units, machines, and as many units of a
	// pool as the pool has at home there.
	Cordoned bool
	// Overflow marks the one host that stands for being pending. It is like any other, but
	// a search should try it for every unit, as a sample would seldom hold it.
	Overflow bool
}

// Resource is one that some host lists and some unit needs. The sum of all
// needs fits an int64 with room to spare; the sum of all capacities may not.
type Resource struct {
	Name       string
	Step       model.Quantity // what 1 stands for: the greatest divisor of all needs
	Constraint int32
}

// Scope divides the hosts into domains.
type Scope struct {
	Name     string
	DomainOf []int32  // by host
	Domains  []string // their names
	// Outside makes the last domain that of the hosts which lie in none. Rules
	// neither count nor judge the units there, and no Spread compares it.
	Outside bool
}

// Exempt is the domain that rules pass over, or None.
func (s *Scope) Exempt() int32 {
	if s.Outside {
		return int32(len(s.Domains) - 1)
	}
	return None
}

// Group is a run of units that nothing in the problem tells apart.
type Group struct {
	// Application is nil for a machine, which is placed but is not a unit.
	Application *model.Application
	// Name is for messages: "db" for a whole application, else "db/0",
	// "db/1, db/2" or "machine 3".
	Name         string
	First, Count int32   // its units are First … First+Count-1; Count is positive
	Needs        []int64 // per unit and resource
	// Fixed, unless nil, holds each unit's host, as a fact and not a rule.
	Fixed []int32
	// Stays says that fixed units were on those hosts before, and so do not arrive.
	// Renewed units arrive even where their pool is at home.
	Stays, Renewed bool
	// Free units do not make their host count towards Cost.Hosts.
	Free bool
	Pool int32 // or None
}

// IsMachine reports whether the group stands for a machine and not for units.
func (g *Group) IsMachine() bool { return g.Application == nil }

// Pool is groups whose units may take each other's names. Its moves are Remain
// less the sum over Homes of min(Count, the pool's units on that host).
type Pool struct {
	Groups []int32
	Homes  []Home // by rising host
	// Remain is how many previous units go on existing, those of lost hosts too.
	Remain int32
	// Lost is how many previous units were on hosts that are dead, and so may move under a Stay.
	Lost int32
}

// MustStay is how many of the pool's units a Stay wants at home.
func (p *Pool) MustStay() int32 { return max(0, p.Remain-p.Lost) }

// Home is a host that held Count units of a pool.
type Home struct{ Host, Count int32 }

// Rule is a model rule for one value of its `each`, or part of what a `to`
// list, a port or the machines imply.
type Rule struct {
	Kind model.RuleKind
	// A is the subject, never empty. B is the others of Beside, AwayFrom and
	// Isolate, or the units that a Spread counts if those are not A. It may be empty.
	// Both is A ∩ B. Otherwise they are None.
	A, B, Both int32
	Hosts      int32 // in HostSets, for OnHosts and OffHosts; otherwise None
	Scope      int32
	Limit      int32
	Weight     int64 // 0 is hard
	// Domains are those that a Spread compares, sorted. Units elsewhere are not counted.
	Domains []int32
	// Pools are those of a Stay. Its violations are their MustStay less their units at home.
	Pools      []int32
	Constraint int32
	// OnArrival judges only the domains in which a unit arrives; see [model.Rule].
	// The rule is hard, and its sets hold each pool whole or not at all.
	OnArrival bool
	// FromZero makes a Spread's emptiest domain count as 0.
	FromZero bool
}

// Hard reports whether the rule must hold.
func (r *Rule) Hard() bool { return r.Weight == 0 }

// Counted is the set whose units a Spread counts.
func (r *Rule) Counted() int32 {
	if r.B != None {
		return r.B
	}
	return r.A
}

// Origin says what kind of line a Constraint came from.
type Origin int

// The origins of a constraint.
const (
	FromRule     Origin = iota // model rules or machine filters with one ID
	FromCapacity               // capacity:RESOURCE
	FromPort                   // port:80/tcp
	FromTo                     // to:APPLICATION
	FromMachines               // machines: each takes a whole host
	FromMaxMoves               // max-moves
)

// Constraint is what a user can drop: one possible member of a conflict.
type Constraint struct {
	ID     string
	Origin Origin
	At     model.Position
	// Rule is the first with this ID, for FromRule.
	Rule *model.Rule
	// Application owns the list, for FromTo.
	Application *model.Application
}

// Assignment gives each unit's host.
type Assignment []int32

// Hosts gives the part of an assignment that belongs to a group.
func (a Assignment) Hosts(g *Group) []int32 { return a[g.First : g.First+g.Count] }

// Size is the number of units in a set.
func (p *Problem) Size(set int32) int {
	size := 0
	for _, group := range p.Sets[set] {
		size += int(p.Groups[group].Count)
	}
	return size
}
