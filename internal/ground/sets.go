package ground

import (
	"encoding/binary"
	"slices"
	"strings"

	"github.com/berth-planner/berth/internal/selection"
	"github.com/berth-planner/berth/model"
)

// set interns a list of groups, which it may sort and keep.
func (b *builder) set(groups []int32) int32 {
	slices.Sort(groups)
	groups = slices.Compact(groups)
	key := make([]byte, 0, 4*len(groups))
	for _, group := range groups {
		key = binary.LittleEndian.AppendUint32(key, uint32(group))
	}
	id, ok := b.sets[string(key)]
	if !ok {
		id = int32(len(b.Sets))
		b.sets[string(key)] = id
		b.Sets = append(b.Sets, groups)
	}
	return id
}

// wholeApplication recognises the commonest selector, one application's name.
func (b *builder) wholeApplication(selector model.Selector) (int32, bool) {
	if len(selector) != 1 || len(selector[0]) != 1 || selector[0][0].Kind != model.Named {
		return None, false
	}
	return b.roster.Index.Find(selector[0][0].Value)
}

func (b *builder) picks(selector model.Selector) []selection.Pick {
	key := selection.Fingerprint(selector)
	if _, ok := b.picked[key]; !ok {
		b.picked[key] = b.roster.Index.Select(selector)
	}
	return b.picked[key]
}

func (b *builder) selectUnits(selector model.Selector) int32 {
	if app, whole := b.wholeApplication(selector); whole {
		if b.appSets[app] == None {
			b.appSets[app] = b.set(b.appGroups[app])
		}
		return b.appSets[app]
	}
	key := selection.Fingerprint(selector)
	if _, ok := b.selected[key]; !ok {
		var groups []int32
		for _, pick := range b.picks(selector) {
			if pick.Only == nil {
				groups = append(groups, b.appGroups[pick.App]...)
				continue
			}
			for _, listed := range b.roster.Picked(pick) {
				groups = append(groups, b.groupOf[listed])
			}
		}
		b.selected[key] = b.set(groups)
	}
	return b.selected[key]
}

// outsiders is the default `from` of Isolate.
func (b *builder) outsiders() int32 {
	const key = "outsiders"
	if _, ok := b.selected[key]; !ok {
		var groups []int32
		for i := range b.Groups {
			if app := b.Groups[i].Application; app != nil && !app.Global {
				groups = append(groups, int32(i))
			}
		}
		b.selected[key] = b.set(groups)
	}
	return b.selected[key]
}

func (b *builder) intersect(x, y int32) int32 {
	if x == y {
		return x
	}
	small, large := b.Sets[x], b.Sets[y]
	if len(small) > len(large) {
		small, large = large, small
	}
	var both []int32
	for _, group := range small {
		if _, ok := slices.BinarySearch(large, group); ok {
			both = append(both, group)
		}
	}
	return b.set(both)
}

type cut struct {
	set int32
	key string
}

// cutBy divides a set by its applications' values for a key.
func (b *builder) cutBy(set int32, key string) map[string]int32 {
	if parts, ok := b.cuts[cut{set, key}]; ok {
		return parts
	}
	var values []string
	groups := map[string][]int32{}
	for _, group := range b.Sets[set] {
		if value, ok := selection.Value(b.Groups[group].Application, key); ok {
			if groups[value] == nil {
				values = append(values, value)
			}
			groups[value] = append(groups[value], group)
		}
	}
	parts := make(map[string]int32, len(values))
	for _, value := range values {
		parts[value] = b.set(groups[value])
	}
	b.cuts[cut{set, key}] = parts
	return parts
}

func (b *builder) selectHosts(selector model.Selector) int32 {
	key := selection.Fingerprint(selector)
	if id, ok := b.hostSets[key]; ok {
		return id
	}
	set := NewHostSet(len(b.Hosts))
	for _, terms := range selector {
		if host, ok := b.namedHost(terms); ok {
			if host != None && selection.MatchesHost(b.Hosts[host].Source, model.Selector{terms}) {
				set.Add(host)
			}
			continue
		}
		matching := AllHosts(len(b.Hosts))
		for _, term := range terms {
			matching.Keep(b.hostsWith(term))
		}
		set.Join(matching)
	}
	b.hostSets[key] = int32(len(b.HostSets))
	b.HostSets, b.HostSelectors = append(b.HostSets, set), append(b.HostSelectors, selector)
	return b.hostSets[key]
}

// namedHost finds the one host that some term names, to spare a scan of them all.
func (b *builder) namedHost(terms []model.Term) (int32, bool) {
	for _, term := range terms {
		if term.Kind == model.Named && !strings.Contains(term.Value, "*") || term.Kind == model.Equal && term.Key == "host" && !term.FoldValue {
			if host, ok := b.hostIndex[term.Value]; ok {
				return host, true
			}
			return None, true
		}
	}
	return None, false
}

func (b *builder) hostsWith(term model.Term) HostSet {
	if b.termSets[term] == nil {
		set := NewHostSet(len(b.Hosts))
		for host := range b.hostTerms.With(term) {
			set.Add(host)
		}
		b.termSets[term] = set
	}
	return b.termSets[term]
}
