// Package selection evaluates selectors for the solver and the readers. The
// checker has an evaluator of its own.
package selection

import (
	"slices"
	"strconv"
	"strings"

	"github.com/berth-planner/berth/model"
)

// MatchesHost reports whether a selector picks a host.
func MatchesHost(host *model.Host, selector model.Selector) bool {
	return slices.ContainsFunc(selector, func(terms []model.Term) bool {
		return !slices.ContainsFunc(terms, func(term model.Term) bool { return !HostHas(host, term) })
	})
}

// HostHas reports whether one term holds for a host.
func HostHas(host *model.Host, term model.Term) bool {
	switch term.Kind {
	case model.Named:
		return Glob(term.Value, host.Name)
	case model.AtLeast:
		return host.Resources[term.Key] >= term.Amount
	case model.Equal, model.NotEqual:
		return hostEquals(host, term) == (term.Kind == model.Equal)
	case model.OneOf:
		for value := range strings.SplitSeq(term.Value, ",") {
			if hostEquals(host, model.Term{Key: term.Key, Value: value}) {
				return true
			}
		}
	case model.Present, model.Absent:
		return hostHasKey(host, term.Key) == (term.Kind == model.Present)
	case model.Greater:
		return isBelow(term.Value, host.Labels[term.Key])
	case model.Less:
		return isBelow(host.Labels[term.Key], term.Value)
	case model.PlacedBy: // for units
	}
	return false
}

func hostHasKey(host *model.Host, key string) bool {
	_, labelled := host.Labels[key]
	return labelled || key == "host" || key == "zone" && host.Zone != "" || key == "arch" && host.Arch != "" ||
		key == "tag" && len(host.Tags) > 0 || key == "space" && len(host.Spaces) > 0
}

// isBelow reports whether both texts are whole numbers, and the first the lower.
func isBelow(low, high string) bool {
	a, errA := strconv.ParseInt(low, 10, 64)
	b, errB := strconv.ParseInt(high, 10, 64)
	return errA == nil && errB == nil && a < b
}

func hostEquals(host *model.Host, term model.Term) bool {
	is := func(value string) bool { return sameValue(term, value) }
	switch term.Key {
	case "host":
		return is(host.Name)
	case "zone":
		if host.Zone != "" {
			return is(host.Zone)
		}
	case "arch":
		if host.Arch != "" {
			return is(host.Arch)
		}
	case "tag":
		if slices.ContainsFunc(host.Tags, is) {
			return true
		}
	case "space":
		if slices.ContainsFunc(host.Spaces, is) {
			return true
		}
	}
	return hasLabel(host.Labels, term)
}

func sameValue(term model.Term, value string) bool {
	return value == term.Value || term.FoldValue && strings.EqualFold(value, term.Value)
}

func hasLabel(labels map[string]string, term model.Term) bool {
	if !term.FoldKey {
		value, ok := labels[term.Key]
		return ok && sameValue(term, value)
	}
	for key, value := range labels {
		if strings.EqualFold(key, term.Key) && sameValue(term, value) {
			return true
		}
	}
	return false
}

// Glob matches a name against a pattern in which * is any text. path.Match will
// not do: names hold slashes and brackets that mean nothing.
func Glob(pattern, name string) bool {
	head, rest, wild := strings.Cut(pattern, "*")
	if !wild {
		return pattern == name
	}
	name, ok := strings.CutPrefix(name, head)
	for ok {
		var part string
		if part, rest, wild = strings.Cut(rest, "*"); !wild {
			return strings.HasSuffix(name, part)
		}
		_, name, ok = strings.Cut(name, part)
	}
	return false
}
