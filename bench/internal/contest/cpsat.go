package contest

import (
	_ "embed"
	"errors"
	"slices"

	"github.com/berth-planner/berth/internal/ground"
	"github.com/berth-planner/berth/model"
)

// PythonVariable is the environment variable that names a Python with OR-Tools.
const PythonVariable = "ORTOOLS_PYTHON"

//go:embed cpsat.py
var cpsatModel string

// plainProblem is what cpsat.py needs of a ground problem.
type plainProblem struct {
	Hosts    []plainHost
	Groups   []plainGroup
	Rules    []plainRule
	Pools    []ground.Pool
	MaxMoves int64 // negative for no cap
	Sets     [][]int32
	HostSets [][]int32
	DomainOf [][]int32 // by scope and host
}

type plainHost struct {
	Capacity []int64
	Cost     int64
	Cordoned bool
}

type plainGroup struct {
	Count int32
	Needs []int64
	Fixed []int32
	Free  bool
}

type plainRule struct {
	ground.Rule
	Kind string
}

var ruleKinds = map[model.RuleKind]string{
	model.OnHosts: "on", model.OffHosts: "off", model.Beside: "beside", model.AwayFrom: "away",
	model.Together: "together", model.Apart: "apart", model.Spread: "spread", model.Isolate: "isolate", model.Stay: "stay",
}

func plain(problem *model.Problem) (*plainProblem, error) {
	g, _ := ground.Build(problem)
	p := &plainProblem{Sets: g.Sets, Pools: g.Pools, MaxMoves: -1}
	if g.MaxMovesBy != ground.None {
		p.MaxMoves = g.MaxMoves
	}
	for _, host := range g.Hosts {
		p.Hosts = append(p.Hosts, plainHost{host.Capacity, host.Cost, host.Cordoned})
	}
	for _, group := range g.Groups {
		p.Groups = append(p.Groups, plainGroup{group.Count, group.Needs, group.Fixed, group.Free})
	}
	for _, rule := range g.Rules {
		if !g.Plain(&rule) {
			return nil, errors.ErrUnsupported
		}
		p.Rules = append(p.Rules, plainRule{rule, ruleKinds[rule.Kind]})
	}
	for _, set := range g.HostSets {
		p.HostSets = append(p.HostSets, slices.Collect(set.All()))
	}
	for _, scope := range g.Scopes {
		p.DomainOf = append(p.DomainOf, scope.DomainOf)
	}
	return p, nil
}
