// Package generate writes problems of any size from a seed. Each is built
// round a plan that the file does not show, so its answer is known.
package generate

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/berth-planner/berth/internal/limit"
	"github.com/berth-planner/berth/model"
)

// Spec says which problem to write. Equal specs give equal bytes.
type Spec struct {
	Kind string
	// Size counts hosts; for "stacks" it counts stacks, and for "chain" links.
	Size  int
	Zones int
	Fill  float64 // the share of cpu and of memory that units need
	Rules float64 // the share kept of the rules that suit the hidden plan
	Soft  float64 // the share of those that are preferences
	// Tenants is the share of hosts that an isolated stack has to itself.
	Tenants float64
	Seed    uint64
}

// Default is the spec of a kind and size with the usual mix.
func Default(kind string, size int) Spec {
	return Spec{Kind: kind, Size: size, Zones: 3, Fill: 0.7, Rules: 0.6, Soft: 0.3, Tenants: 0.02, Seed: 1}
}

// Problem is a file, native or of Kubernetes objects, and its answer.
type Problem struct {
	YAML []byte
	// Series is equal for problems that differ only in size.
	Series string
	// Objective is what is measured, and Then, unless empty, what counts after it.
	Objective, Then model.Objective
	// Previous, unless nil, is the plan that runs, and MaxMoves may cap the moves from it.
	Previous *model.Plan
	MaxMoves *int
	// Open says that the optimum is not known.
	Open bool
	// Hidden is a plan that costs Optimum; nil if there is none.
	Hidden  *model.Plan
	Optimum int64
	// Guilty are the sorted ids of the only minimal conflict, if there is no plan.
	Guilty []string
}

// Answer says what is known of the problem, and how to pose it.
func (p *Problem) Answer() string {
	flags := strings.TrimSuffix(fmt.Sprintf("--objective %s,%s", p.Objective, p.Then), ",")
	if p.Previous != nil {
		flags = "--previous and " + flags
	}
	if p.MaxMoves != nil {
		flags += fmt.Sprint(" --max-moves ", *p.MaxMoves)
	}
	switch {
	case p.Hidden == nil:
		return "No plan exists. The conflict is " + strings.Join(p.Guilty, ", ") + "."
	case p.Open:
		return "Solve it with " + flags + "."
	}
	return fmt.Sprintf("With %s the optimum is %d.", flags, p.Optimum)
}

type kind struct {
	steps []func(*draft)
	// filled kinds are those that Spec.Fill bears on.
	filled bool
}

func planted(more ...func(*draft)) kind {
	return kind{steps: append([]func(*draft){(*draft).plant}, more...), filled: true}
}

func filled(steps ...func(*draft)) kind { return kind{steps: steps, filled: true} }

var kinds = map[string]kind{
	"consolidate":       filled((*draft).consolidate),
	"budget":            filled((*draft).consolidate, (*draft).withinBudget),
	"pools":             filled((*draft).pools),
	"rebalance":         filled((*draft).rebalance, (*draft).withinBudget),
	"loss":              planted((*draft).tear, (*draft).lose),
	"teams":             filled((*draft).teams),
	"rack-stacks":       filled((*draft).rackStacks),
	"tenants":           filled((*draft).tenants),
	"services":          planted((*draft).depend),
	"scarce":            filled((*draft).scarce),
	"triples":           filled((*draft).triples),
	"wildcards":         {steps: []func(*draft){(*draft).wildcards}},
	"colouring":         {steps: []func(*draft){(*draft).colouring}},
	"conflict-stranded": {steps: []func(*draft){(*draft).stranded}},
	"planted":           planted(),
	"torn":              planted((*draft).tear),
	"mixed":             planted((*draft).squareAmongOthers),
	"conflict-replicas": planted((*draft).tooManyReplicas),
	"conflict-capacity": planted((*draft).tooFewGPUs),
	"conflict-triangle": planted((*draft).triangle),
	"conflict-zones":    planted((*draft).spreadYetTogether),
	"packing":           filled((*draft).pack),
	"kubernetes":        filled((*draft).plantDeployments),
	"interlocked":       {steps: []func(*draft){(*draft).squareAlone}},
	"huge":              {steps: []func(*draft){(*draft).hugeApplication}},
	"stacks":            {steps: []func(*draft){(*draft).isolatedStacks}},
	"chain":             {steps: []func(*draft){(*draft).chain}},
}

// Kinds lists the values of Spec.Kind.
func Kinds() []string { return slices.Sorted(maps.Keys(kinds)) }

// New writes the problem of a spec.
func New(spec Spec) (*Problem, error) {
	if err := spec.check(); err != nil {
		return nil, err
	}
	d := &draft{Spec: spec, random: rand.New(rand.NewPCG(spec.Seed, 0))}
	d.answer, d.write = Problem{Series: spec.Kind, Objective: model.Penalty}, d.writeNative
	if kinds[spec.Kind].filled {
		d.answer.Series += fmt.Sprintf("-%.4g%%", 100*spec.Fill)
	}
	for _, step := range kinds[spec.Kind].steps {
		step(d)
	}
	return d.finish(), nil
}

func (s Spec) check() error {
	_, known := kinds[s.Kind]
	isShare := func(x float64) bool { return x >= 0 && x <= 1 }
	switch {
	case !known:
		return fmt.Errorf("there is no kind %q; the kinds are %s", s.Kind, strings.Join(Kinds(), ", "))
	case s.Size < smallest || s.Size > limit.Hosts/2:
		return fmt.Errorf("size must be from %d to %d, not %d", smallest, limit.Hosts/2, s.Size)
	case (s.Kind == "interlocked" || s.Kind == "colouring") && s.Size > largestSquare:
		return fmt.Errorf("size must be at most %d for %s, which grows with its square", largestSquare, s.Kind)
	case s.Zones < 1 || s.Zones > s.Size:
		return fmt.Errorf("zones must be from 1 to the size, not %d", s.Zones)
	case s.Zones == 1 && (s.Kind == "conflict-zones" || s.Kind == "conflict-triangle"):
		return fmt.Errorf("%s needs two zones or more", s.Kind)
	case !isShare(s.Fill) || s.Fill < 0.1:
		return fmt.Errorf("fill must be from 0.1 to 1, not %g", s.Fill)
	case !isShare(s.Rules) || !isShare(s.Soft) || !isShare(s.Tenants):
		return fmt.Errorf("rules, soft and tenants must be from 0 to 1, not %g, %g and %g", s.Rules, s.Soft, s.Tenants)
	}
	return nil
}
