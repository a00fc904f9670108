// Package phrase words the model for people: rules as sentences, selectors as a
// native file spells them, and lists and counts.
package phrase

import (
	"strconv"
	"strings"
)

// List joins names as "a, b and c". Past most names it ends "and 4 more".
func List(names []string, most int) string { return join(names, most, "and") }

// Either is [List] with "or".
func Either(names []string, most int) string { return join(names, most, "or") }

func join(names []string, most int, conjunction string) string {
	switch most = max(most, 1); {
	case len(names) == 0:
		return ""
	case len(names) == 1:
		return names[0]
	case len(names) > most:
		return strings.Join(names[:most], ", ") + " " + conjunction + " " + strconv.Itoa(len(names)-most) + " more"
	}
	last := len(names) - 1
	return strings.Join(names[:last], ", ") + " " + conjunction + " " + names[last]
}

// Count gives "1 host" or "3 hosts".
func Count(n int, noun string) string {
	if n != 1 {
		noun = Plural(noun)
	}
	return strconv.Itoa(n) + " " + noun
}

// Agree picks the words that suit one thing or many.
func Agree(many bool, singular, plural string) string {
	if many {
		return plural
	}
	return singular
}

// Plural gives the plural of a regular noun. A scope's name may be any word.
func Plural(noun string) string {
	for _, ending := range []string{"ss", "x", "ch", "sh"} {
		if strings.HasSuffix(noun, ending) {
			return noun + "es"
		}
	}
	if strings.HasSuffix(noun, "s") {
		return noun
	}
	if stem, ok := strings.CutSuffix(noun, "y"); ok && strings.TrimRight(stem, "aeiou") == stem {
		return stem + "ies"
	}
	return noun + "s"
}

// indefinite gives "a rack" or "an aisle".
func indefinite(noun string) string {
	if strings.IndexAny(noun, "aeio") == 0 {
		return "an " + noun
	}
	return "a " + noun
}
