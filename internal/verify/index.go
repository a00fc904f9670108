package verify

import (
	"index/suffixarray"
	"slices"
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
	// names has each name after a line break, and owners the item of each of its bytes.
	names  *suffixarray.Index
	owners []int32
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
	if !strings.Contains(pattern, "*") {
		list := c.withValue(c.nameKey, pattern)
		for i, char := range pattern {
			if char == '/' {
				list = append(slices.Clip(list), c.withValue(c.nameKey, pattern[:i])...)
			}
		}
		return list
	}
	// What follows the last slash may be a unit's key, which is in no name here.
	if slash := strings.LastIndex(pattern, "/"); slash >= 0 {
		pattern = pattern[:slash]
	}
	var texts []string
	for text := range strings.SplitSeq("\n"+pattern, "*") {
		if text != "" && text != "\n" {
			texts = append(texts, text)
		}
	}
	for limit := 32; texts != nil && limit < 32*c.size; limit *= 32 {
		for _, text := range texts {
			if list, complete := c.containing(text, limit); complete {
				return list
			}
		}
	}
	return c.everything()
}

// containing lists the items whose names hold a text, unless it occurs limit times.
func (c *selectorIndex) containing(text string, limit int) (items []int32, complete bool) {
	if c.names == nil {
		var all []byte
		for _, item := range c.everything() {
			all = append(append(all, '\n'), c.values(item, c.nameKey)[0]...)
			for len(c.owners) < len(all) {
				c.owners = append(c.owners, item)
			}
		}
		c.names = suffixarray.New(all)
	}
	for _, at := range c.names.Lookup([]byte(text), limit) {
		items = append(items, c.owners[at])
	}
	complete = len(items) < limit
	slices.Sort(items)
	return slices.Compact(items), complete
}
