package verify

import (
	"slices"
	"strconv"
	"strings"

	"github.com/berth-planner/berth/model"
)

// matchesGlob matches a name against a pattern in which * stands for any text.
func matchesGlob(pattern, name string) bool {
	head, rest, wild := strings.Cut(pattern, "*")
	if !wild {
		return pattern == name
	}
	name, found := strings.CutPrefix(name, head)
	for found {
		if head, rest, wild = strings.Cut(rest, "*"); !wild {
			return strings.HasSuffix(name, head)
		}
		_, name, found = strings.Cut(name, head)
	}
	return false
}

func sameValue(term *model.Term, value string) bool {
	return value == term.Value || term.FoldValue && strings.EqualFold(value, term.Value)
}

func hasFoldedLabel(labels map[string]string, term *model.Term) bool {
	if term.FoldKey {
		for key, value := range labels {
			if strings.EqualFold(key, term.Key) && sameValue(term, value) {
				return true
			}
		}
	}
	return false
}

func hostValues(h *model.Host, key string) []string {
	switch {
	case key == "host":
		return []string{h.Name}
	case key == "zone" && h.Zone != "":
		return []string{h.Zone}
	case key == "arch" && h.Arch != "":
		return []string{h.Arch}
	case key == "tag" && len(h.Tags) > 0:
		return h.Tags
	case key == "space" && len(h.Spaces) > 0:
		return h.Spaces
	}
	if value, has := h.Labels[key]; has {
		return []string{value}
	}
	return nil
}

func hostMatchesTerm(h *model.Host, term *model.Term) bool {
	switch term.Kind {
	case model.Named:
		return matchesGlob(term.Value, h.Name)
	case model.AtLeast:
		return h.Resources[term.Key] >= term.Amount
	case model.Equal, model.NotEqual:
		equal := slices.ContainsFunc(hostValues(h, term.Key), func(value string) bool { return sameValue(term, value) })
		return (equal || hasFoldedLabel(h.Labels, term)) == (term.Kind == model.Equal)
	case model.OneOf:
		listed := strings.Split(term.Value, ",")
		return slices.ContainsFunc(hostValues(h, term.Key), func(value string) bool { return slices.Contains(listed, value) })
	case model.Present, model.Absent:
		return (hostValues(h, term.Key) != nil) == (term.Kind == model.Present)
	case model.Greater, model.Less:
		bound, badBound := strconv.ParseInt(term.Value, 10, 64)
		value, badValue := strconv.ParseInt(h.Labels[term.Key], 10, 64)
		return badBound == nil && badValue == nil && value != bound && (value > bound) == (term.Kind == model.Greater)
	case model.PlacedBy:
	}
	return false
}

func hostMatches(h *model.Host, terms []model.Term) bool {
	for i := range terms {
		if !hostMatchesTerm(h, &terms[i]) {
			return false
		}
	}
	return true
}

func unitValue(app *model.Application, key string) (value string, has bool) {
	switch {
	case key == "application":
		return app.Name, true
	case key == "stack" && app.Stack != "":
		return app.Stack, true
	}
	value, has = app.Labels[key]
	return value, has
}

func unitMatchesTerm(u *unit, term *model.Term) bool {
	switch term.Kind {
	case model.Named:
		// Without a slash a pattern is about applications: `*1` must not pick web/1.
		return matchesGlob(term.Value, u.app.Name) || strings.Contains(term.Value, "/") && matchesGlob(term.Value, u.Name())
	case model.PlacedBy:
		return u.app.Name == term.Value && u.item == term.Item
	case model.Equal, model.NotEqual:
		value, has := unitValue(u.app.Application, term.Key)
		return (has && sameValue(term, value) || hasFoldedLabel(u.app.Labels, term)) == (term.Kind == model.Equal)
	case model.AtLeast, model.OneOf, model.Present, model.Absent, model.Greater, model.Less: // for hosts
	}
	return false
}

func unitMatches(u *unit, terms []model.Term) bool {
	for i := range terms {
		if !unitMatchesTerm(u, &terms[i]) {
			return false
		}
	}
	return true
}

// fingerprint is equal for equal selectors and for no others.
func fingerprint(selector model.Selector) string {
	key := make([]byte, 0, 128)
	for _, terms := range selector {
		for _, term := range terms {
			for _, number := range [...]int64{int64(term.Kind), int64(term.Amount), int64(term.Item), int64(len(term.Key)), int64(len(term.Value))} {
				key = append(strconv.AppendInt(key, number, 36), ' ')
			}
			key = strconv.AppendBool(strconv.AppendBool(key, term.FoldKey), term.FoldValue)
			key = append(append(key, term.Key...), term.Value...)
		}
		key = append(key, '|')
	}
	return string(key)
}
