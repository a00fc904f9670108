package phrase

import (
	"slices"
	"strconv"
	"strings"

	"github.com/berth-planner/berth/model"
)

// mostAlternatives keeps a sentence about a long list readable.
const mostAlternatives = 6

// Selector spells a selector as a native file does, with "or" between alternatives.
func Selector(selector model.Selector) string {
	return Either(Alternatives(selector), len(selector))
}

// Alternatives spells each of a selector's alternatives: "web,tier=front".
func Alternatives(selector model.Selector) []string {
	alternatives := make([]string, len(selector))
	for i, terms := range selector {
		words := make([]string, len(terms))
		for j := range terms {
			words[j] = term(&terms[j])
		}
		if alternatives[i] = strings.Join(words, ","); len(terms) == 0 {
			alternatives[i] = "*"
		}
	}
	return alternatives
}

func term(t *model.Term) string {
	switch t.Kind {
	case model.Equal:
		return t.Key + "=" + t.Value
	case model.NotEqual:
		return t.Key + "!=" + t.Value
	case model.AtLeast:
		return t.Key + ">=" + t.Amount.Format(t.Key)
	case model.PlacedBy:
		return t.Value + " (to item " + strconv.Itoa(t.Item+1) + ")"
	case model.OneOf:
		return t.Key + " in (" + strings.ReplaceAll(t.Value, ",", ", ") + ")"
	case model.Present:
		return "a " + t.Key + " label"
	case model.Absent:
		return "no " + t.Key + " label"
	case model.Greater:
		return t.Key + ">" + t.Value
	case model.Less:
		return t.Key + "<" + t.Value
	case model.Named:
	}
	return t.Value
}

// Placement spells an item of a `to` list as a native file does.
func Placement(item *model.Placement) string {
	target := "any"
	switch item.Kind {
	case model.OnHost:
		target = "host:" + item.Target
	case model.InZone:
		target = "zone:" + item.Target
	case model.OnUnit:
		target = item.Target + "/" + item.Key
	case model.OnSlot:
		target = item.Target + "=" + strconv.Itoa(item.Slot)
	case model.InTurn, model.OnMachine:
		target = item.Target
	case model.Anywhere:
	}
	if item.Container != "" {
		return item.Container + ":" + target
	}
	return target
}

// Port spells a port as constraint ids do: 80/tcp.
func Port(port model.Port) string { return strconv.Itoa(port.Number) + "/" + port.Protocol }

// byName reports whether a selector is only a list of names.
func byName(selector model.Selector) bool {
	return !slices.ContainsFunc(selector, func(terms []model.Term) bool {
		return len(terms) != 1 || terms[0].Kind != model.Named && terms[0].Kind != model.PlacedBy
	})
}

func isEverything(selector model.Selector) bool {
	return len(selector) == 1 && Alternatives(selector)[0] == "*"
}

// subject words the units that a rule is about: "db and web", "units with tier=front".
func subject(selector model.Selector) string {
	switch {
	case isEverything(selector):
		return "every unit"
	case len(selector) > 0 && byName(selector):
		return List(Alternatives(selector), mostAlternatives)
	}
	return units(selector, "units")
}

// units qualifies a noun with a selector: "db units", "unit with tier=front".
func units(selector model.Selector, noun string) string {
	names := Either(Alternatives(selector), mostAlternatives)
	switch {
	case len(selector) == 0 || isEverything(selector):
		return noun
	case !byName(selector):
		return noun + " with " + names
	case len(selector) == 1:
		return names + " " + noun
	}
	return noun + " of " + names
}

// partner words the units that a rule's subject is to be near or far from.
func partner(selector model.Selector) string {
	switch {
	case len(selector) == 0 || isEverything(selector):
		return "another unit"
	case byName(selector):
		return Either(Alternatives(selector), mostAlternatives)
	}
	return "a " + units(selector, "unit")
}

func hosts(selector model.Selector) string {
	names := Either(Alternatives(selector), mostAlternatives)
	switch {
	case len(selector) == 0:
		return "a host from an empty list"
	case isEverything(selector):
		return "any host"
	case !byName(selector):
		return "hosts with " + names
	case strings.Contains(names, "*"):
		return "hosts named " + names
	}
	return names
}
