package verify

import (
	"cmp"
	"slices"
	"sort"
	"strings"
	"unicode"

	"github.com/berth-planner/berth/model"
)

// selectorIndex narrows down the hosts or applications that a selector could match,
// so that thousands of rules do not each look at all of them. It only ever gives
// too many: the terms themselves decide.
type selectorIndex struct {
	size    int
	nameKey string
	values  func(item int32, key string) []string

	all     []int32
	byValue map[string]map[string][]int32 // by key, then folded value
	names   []string
	byName  []int32
}

// candidates is the shortest list that any one of the terms allows.
func (c *selectorIndex) candidates(terms []model.Term) []int32 {
	best := c.everything()
	for i := range terms {
		list := best
		switch term := &terms[i]; {
		case term.Kind == model.Equal && !term.FoldKey:
			list = c.withValue(term.Key, term.Value)
		case term.Kind == model.Named || term.Kind == model.PlacedBy:
			list = c.named(term.Value)
		}
		if len(list) < len(best) {
			best = list
		}
	}
	return best
}

func (c *selectorIndex) everything() []int32 {
	for len(c.all) < c.size {
		c.all = append(c.all, int32(len(c.all)))
	}
	return c.all
}

// fold is equal for texts that strings.EqualFold holds equal.
func fold(text string) string {
	return strings.Map(func(char rune) rune { return unicode.ToLower(unicode.ToUpper(char)) }, text)
}

func (c *selectorIndex) withValue(key, value string) []int32 {
	index := c.byValue[key]
	if index == nil {
		index = map[string][]int32{}
		for _, item := range c.everything() {
			for _, own := range c.values(item, key) {
				own = fold(own)
				index[own] = append(index[own], item)
			}
		}
		if c.byValue == nil {
			c.byValue = map[string]map[string][]int32{}
		}
		c.byValue[key] = index
	}
	return index[fold(value)]
}

// named also gives each application that could own a unit of that name.
func (c *selectorIndex) named(pattern string) []int32 {
	head, _, wild := strings.Cut(pattern, "*")
	list := c.withValue(c.nameKey, head)
	if wild {
		list = c.startingWith(head)
	}
	for i, char := range head {
		if char == '/' {
			list = append(slices.Clip(list), c.withValue(c.nameKey, head[:i])...)
		}
	}
	return list
}

func (c *selectorIndex) startingWith(prefix string) []int32 {
	if prefix == "" {
		return c.everything()
	}
	if c.names == nil {
		for _, item := range c.everything() {
			c.names = append(c.names, c.values(item, c.nameKey)[0])
		}
		c.byName = slices.SortedFunc(slices.Values(c.all), func(a, b int32) int { return cmp.Compare(c.names[a], c.names[b]) })
	}
	rest := c.byName[sort.Search(c.size, func(i int) bool { return c.names[c.byName[i]] >= prefix }):]
	return rest[:sort.Search(len(rest), func(i int) bool { return !strings.HasPrefix(c.names[rest[i]], prefix) })]
}
