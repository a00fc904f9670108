package verify

import (
	"slices"
	"strconv"
	"strings"

	"github.com/berth-planner/berth/model"
)

// filter says which hosts a host rule allows.
type filter struct {
	selector model.Selector
	wanted   bool // false allows the hosts that do not match
	// A long list of plain names is looked up, and only the other alternatives are tried.
	names  map[string]bool
	others model.Selector
}

func (c *checker) filter(selector model.Selector, wanted bool) *filter {
	key := strconv.FormatBool(wanted) + fingerprint(selector)
	if known := c.filters[key]; known != nil {
		return known
	}
	f := &filter{selector: selector, wanted: wanted, names: map[string]bool{}}
	for _, terms := range selector {
		if len(terms) == 1 && terms[0].Kind == model.Named && !strings.Contains(terms[0].Value, "*") {
			f.names[terms[0].Value] = true
		} else {
			f.others = append(f.others, terms)
		}
	}
	c.filters[key] = f
	return f
}

func (c *checker) filterOfRule(rule *model.Rule) *filter {
	return c.filter(rule.Hosts, rule.Kind == model.OnHosts)
}

// filterOfItem is nil unless an item of `to` names a host or a zone.
func (c *checker) filterOfItem(item *model.Placement) *filter {
	switch {
	case item != nil && item.Kind == model.OnHost:
		return c.filter(model.Selector{{{Kind: model.Equal, Key: "host", Value: item.Target}}}, true)
	case item != nil && item.Kind == model.InZone:
		return c.filter(model.Selector{{{Kind: model.Equal, Key: "zone", Value: item.Target}}}, true)
	}
	return nil
}

func (f *filter) allows(h *model.Host) bool {
	matches := f.names[h.Name] || slices.ContainsFunc(f.others, func(terms []model.Term) bool { return hostMatches(h, terms) })
	return matches == f.wanted
}

func allAllow(filters []*filter, h *model.Host) bool {
	return !slices.ContainsFunc(filters, func(f *filter) bool { return !f.allows(h) })
}

// candidateHosts holds every host that all the filters allow, some perhaps twice.
func (c *checker) candidateHosts(filters []*filter) []int32 {
	best := c.hostIndex.everything()
	for _, f := range filters {
		if !f.wanted {
			continue
		}
		var lists [][]int32
		size := 0
		for _, terms := range f.selector {
			lists = append(lists, c.hostIndex.candidates(terms))
			size += len(lists[len(lists)-1])
		}
		if size < len(best) {
			best = slices.Concat(lists...)
		}
	}
	return best
}

func isHostRule(rule *model.Rule) bool {
	return rule.Kind == model.OnHosts || rule.Kind == model.OffHosts
}
