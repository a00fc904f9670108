// Package instrument records where a run spends its time and effort, and lets
// tests and benchmarks switch subsolvers off or on. A [Recorder] travels in the
// context, so that none of this is in the public packages' signatures.
package instrument

import (
	"context"
	"fmt"
	"io"
	"slices"
	"sync"
	"text/tabwriter"
	"time"
)

// Recorder gathers the statistics of a run. Its methods do nothing on nil, and
// are safe for concurrent use.
type Recorder struct {
	// Off names subsolvers that never run, and Forced those that run whenever they can.
	Off, Forced []string

	mutex      sync.Mutex
	phases     []phase
	subsolvers []Subsolver
}

type phase struct {
	name string
	took time.Duration
}

// Subsolver is what one subsolver did.
type Subsolver struct {
	Name   string
	Tasks  int
	Effort int64
	// Plans counts better plans, Bounds higher bounds and refutations, and Repairs
	// assignments with fewer violations.
	Plans, Bounds, Repairs int
}

type key struct{}

// With has the recorder hear of all work under the context.
func With(ctx context.Context, r *Recorder) context.Context { return context.WithValue(ctx, key{}, r) }

// From gives the context's recorder, or nil.
func From(ctx context.Context) *Recorder {
	r, _ := ctx.Value(key{}).(*Recorder)
	return r
}

// Phase starts timing a phase, and gives the function that ends it. Phases of one name add up.
func Phase(ctx context.Context, name string) (end func()) {
	r := From(ctx)
	if r == nil {
		return func() {}
	}
	start := time.Now()
	return func() {
		r.mutex.Lock()
		defer r.mutex.Unlock()
		i := slices.IndexFunc(r.phases, func(p phase) bool { return p.name == name })
		if i < 0 {
			i, r.phases = len(r.phases), append(r.phases, phase{name: name})
		}
		r.phases[i].took += time.Since(start)
	}
}

// Took is the time of the phases of a name, once the work has ended.
func (r *Recorder) Took(name string) time.Duration {
	if i := slices.IndexFunc(r.phases, func(p phase) bool { return p.name == name }); i >= 0 {
		return r.phases[i].took
	}
	return 0
}

// IsOff reports whether a subsolver must not run.
func (r *Recorder) IsOff(name string) bool { return r != nil && slices.Contains(r.Off, name) }

// IsForced reports whether a subsolver must run whenever it can.
func (r *Recorder) IsForced(name string) bool { return r != nil && slices.Contains(r.Forced, name) }

// Add adds to a subsolver's statistics.
func (r *Recorder) Add(more Subsolver) {
	if r == nil {
		return
	}
	r.mutex.Lock()
	defer r.mutex.Unlock()
	i := slices.IndexFunc(r.subsolvers, func(s Subsolver) bool { return s.Name == more.Name })
	if i < 0 {
		i, r.subsolvers = len(r.subsolvers), append(r.subsolvers, Subsolver{Name: more.Name})
	}
	s := &r.subsolvers[i]
	s.Tasks, s.Effort = s.Tasks+more.Tasks, s.Effort+more.Effort
	s.Plans, s.Bounds, s.Repairs = s.Plans+more.Plans, s.Bounds+more.Bounds, s.Repairs+more.Repairs
}

// Subsolvers lists those that ran, once the work has ended.
func (r *Recorder) Subsolvers() []Subsolver { return r.subsolvers }

// Write prints the statistics as two tables, once the work has ended.
func (r *Recorder) Write(w io.Writer) error {
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "phase\tseconds")
	for _, p := range r.phases {
		fmt.Fprintf(table, "%s\t%.3f\n", p.name, p.took.Seconds())
	}
	if len(r.subsolvers) > 0 {
		fmt.Fprintln(table, "\nsubsolver\ttasks\twork\tplans\tbounds\trepairs")
	}
	for _, s := range r.subsolvers {
		fmt.Fprintf(table, "%s\t%d\t%d\t%d\t%d\t%d\n", s.Name, s.Tasks, s.Effort, s.Plans, s.Bounds, s.Repairs)
	}
	return table.Flush()
}
