package selection

import (
	"index/suffixarray"
	"slices"
	"sort"
	"strings"
)

// names finds the names that a pattern could match, through a suffix array of them all.
type names struct {
	index  *suffixarray.Index
	starts []int // by name: where its text starts
}

// boundary stands before and after each name, so that a pattern's ends can be looked up too.
const boundary = "\x00"

func indexNames(count int, name func(i int) string) *names {
	x := &names{starts: make([]int, count)}
	var text []byte
	for i := range count {
		x.starts[i], text = len(text), append(append(text, boundary...), name(i)...)
	}
	x.index = suffixarray.New(append(text, boundary...))
	return x
}

// candidates lists, in rising order, the names that hold the rarest text between a pattern's stars.
// It reports false if the pattern has no text.
func (x *names) candidates(pattern string) (list []int32, narrowed bool) {
	parts := slices.DeleteFunc(strings.Split(boundary+pattern+boundary, "*"), func(part string) bool { return strings.Trim(part, boundary) == "" })
	// A common part must not cost more than the rare one beside it.
	for most := 16; len(parts) > 0; most *= 8 {
		for _, part := range parts {
			offsets := x.index.Lookup([]byte(part), most)
			if len(offsets) == most {
				continue
			}
			for _, offset := range offsets {
				list = append(list, int32(sort.SearchInts(x.starts, offset+1)-1))
			}
			slices.Sort(list)
			return slices.Compact(list), true
		}
	}
	return nil, false
}
