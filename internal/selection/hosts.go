package selection

import (
	"iter"
	"slices"

	"github.com/berth-planner/berth/model"
)

// Hosts finds the hosts for which a term holds, without trying each where the term names some.
type Hosts struct {
	count   int
	at      func(i int) *model.Host
	names   *names                        // made on demand
	byValue map[string]map[string][]int32 // by key and value, made on demand
}

// IndexHosts indexes that many hosts.
func IndexHosts(count int, at func(i int) *model.Host) *Hosts {
	return &Hosts{count: count, at: at, byValue: map[string]map[string][]int32{}}
}

// With yields the hosts for which a term holds, in rising order.
func (x *Hosts) With(term model.Term) iter.Seq[int32] {
	return func(yield func(int32) bool) {
		list, narrowed := x.candidates(term)
		count := x.count
		if narrowed {
			count = len(list)
		}
		for i := range int32(count) {
			if narrowed {
				i = list[i]
			}
			if HostHas(x.at(int(i)), term) && !yield(i) {
				return
			}
		}
	}
}

func (x *Hosts) candidates(term model.Term) (list []int32, narrowed bool) {
	switch {
	case term.Kind == model.Named:
		if x.names == nil {
			x.names = indexNames(x.count, func(i int) string { return x.at(i).Name })
		}
		return x.names.candidates(term.Value)
	case term.Kind != model.Equal, term.FoldKey, term.FoldValue, slices.Contains([]string{"host", "zone", "arch", "tag", "space"}, term.Key):
		return nil, false
	}
	if x.byValue[term.Key] == nil {
		hosts := map[string][]int32{}
		for i := range x.count {
			if value, ok := x.at(i).Labels[term.Key]; ok {
				hosts[value] = append(hosts[value], int32(i))
			}
		}
		x.byValue[term.Key] = hosts
	}
	return x.byValue[term.Key][term.Value], true
}
