// Package diag collects diagnostics and suggests what a misspelt word meant.
package diag

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"

	"github.com/berth-planner/berth/internal/limit"
	"github.com/berth-planner/berth/model"
)

// suggestionBudget caps the comparisons spent on one List, so that thousands of
// misspelt names among thousands of valid ones stay cheap.
const suggestionBudget = 300_000

// List gathers diagnostics, each once. The zero value is ready.
type List struct {
	Items []model.Diagnostic
	// Allowed are the codes whose warnings are dropped.
	Allowed  []string
	seen     map[model.Diagnostic]bool
	counts   map[class]int
	compared int
}

type class struct {
	severity model.Severity
	code     string
}

func (l *List) wants(c class) bool {
	return l.counts[c] < limit.Diagnostics && (c.severity == model.Error || !slices.Contains(l.Allowed, c.code))
}

// Add records diagnostics that are not yet in the list.
func (l *List) Add(items ...model.Diagnostic) {
	for _, item := range items {
		if l.seen == nil {
			l.seen, l.counts = map[model.Diagnostic]bool{}, map[class]int{}
		}
		if c := (class{item.Severity, item.Code}); l.wants(c) && !l.seen[item] {
			l.seen[item], l.Items = true, append(l.Items, item)
			l.counts[c]++
		}
	}
}

// Errorf records a mistake that stops the work.
func (l *List) Errorf(at model.Position, code, format string, args ...any) {
	if l.wants(class{model.Error, code}) {
		l.Add(model.Diagnostic{Severity: model.Error, Code: code, At: at, Text: fmt.Sprintf(format, args...), Kind: format})
	}
}

// Warnf records a surprise that does not.
func (l *List) Warnf(at model.Position, code, format string, args ...any) {
	if l.wants(class{model.Warning, code}) {
		l.Add(model.Diagnostic{Severity: model.Warning, Code: code, At: at, Text: fmt.Sprintf(format, args...), Kind: format})
	}
}

// CheckAllowed warns of a code in Allowed that misses what was said: by a slip in
// its spelling, or because that is an error. Refusals are the codes that act without a warning.
func (l *List) CheckAllowed(refusals ...string) {
	const mostSlips = 2
	said := slices.Clone(refusals)
	for c := range l.counts {
		said = append(said, c.code)
	}
	for _, code := range l.Allowed {
		if l.counts[class{model.Error, code}] > 0 {
			l.Warnf(model.Position{}, "unused-flag", "--allow %s drops only warnings, and here that is an error", code)
		} else if meant := l.Nearest(code, said); meant != "" && meant != code && levenshtein.ComputeDistance(strings.ToLower(code), meant) <= mostSlips {
			l.Warnf(model.Position{}, "unused-flag", "--allow %s has no effect; did you mean %q?", code, meant)
		}
	}
}

// HasErrors reports whether any diagnostic is an error.
func (l *List) HasErrors() bool {
	return slices.ContainsFunc(l.Items, func(d model.Diagnostic) bool { return d.Severity == model.Error })
}

// Sort puts diagnostics in the order of their places, but a refusal for a limit
// first, since whatever else is said is of input that was read only in part.
func Sort(items []model.Diagnostic) {
	rank := func(d model.Diagnostic) int {
		if IsLimit(d) {
			return 0
		}
		return 1
	}
	slices.SortStableFunc(items, func(a, b model.Diagnostic) int {
		return cmp.Or(rank(a)-rank(b), cmp.Compare(a.At.File, b.At.File), a.At.Line-b.At.Line, a.At.Column-b.At.Column)
	})
}

// IsLimit reports whether a diagnostic refuses input that is past a limit.
func IsLimit(d model.Diagnostic) bool { return d.Code == limit.Code }

// Hint gives `; did you mean "x"?` for the valid word nearest to word, or "".
func (l *List) Hint(word string, valid []string) string {
	if nearest := l.Nearest(word, valid); nearest != "" {
		return fmt.Sprintf("; did you mean %q?", nearest)
	}
	return ""
}

// Nearest gives the valid word that word probably meant, or "".
func (l *List) Nearest(word string, valid []string) string {
	const longestWord, shortList = 100, 64
	if len(valid) > shortList {
		l.compared += len(valid) * (1 + len(word)*len(word)/200) // a long word costs as several
		if l.compared > suggestionBudget {
			return ""
		}
	}
	if len(word) > longestWord {
		return ""
	}
	word = strings.ToLower(word)
	best, distance := "", max(2, len(word)/3)+1
	for _, candidate := range valid {
		if max(len(candidate)-len(word), len(word)-len(candidate)) > distance {
			continue
		}
		d := levenshtein.ComputeDistance(word, strings.ToLower(candidate))
		if d < len(word) && (d < distance || d == distance && best != "" && candidate < best) {
			best, distance = candidate, d
		}
	}
	return best
}
