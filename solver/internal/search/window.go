package search

import (
	"slices"

	"github.com/berth-planner/berth/internal/ground"
)

// window is the range of counts that a Spread steers every domain into. The
// skew itself moves only with the last domain at either end, so guides nothing.
type window struct {
	low, skew int32
	domains   []int32
	all       bool    // every domain of the scope is compared
	holding   []int32 // how many domains hold each number of units
	least     int32
	// judged is as holding, for the domains that are held to the skew.
	judged   []int32
	fromZero bool
}

func newWindow(rule *ground.Rule, units, domains int) *window {
	w := &window{skew: rule.Limit, domains: rule.Domains, all: len(rule.Domains) == domains, holding: []int32{int32(len(rule.Domains))}}
	w.judged, w.fromZero = []int32{0}, rule.FromZero
	w.low = max(0, int32(units/max(1, len(rule.Domains)))-w.skew/2)
	return w
}

func (w *window) compares(domain int32) bool {
	if w.all {
		return true
	}
	_, ok := slices.BinarySearch(w.domains, domain)
	return ok
}

func (w *window) most() int32 { return int32(len(w.holding) - 1) }

func (w *window) distance(low, units int32) int32 { return max(0, low-units, units-low-w.skew) }

func (w *window) slope(domain, units, more int32) int32 {
	if !w.compares(domain) {
		return 0
	}
	return w.distance(w.low, units+more) - w.distance(w.low, units)
}

// floor is the count from which the skew is measured.
func (w *window) floor() int32 {
	if w.fromZero {
		return 0
	}
	return w.least
}

// levelSlope is slope where the counts need not come near their mean, as when units
// that stay are not judged. It fills the emptiest domains first.
func (w *window) levelSlope(domain, before, after int32, wasJudged, isJudged, broken bool) (slope float64) {
	if !w.compares(domain) {
		return 0
	}
	if isJudged {
		slope = float64(max(0, after-w.floor()-w.skew)) + float64(after-before)*(1-1/float64(1+max(0, before-w.least)))/4
	}
	if wasJudged && after == before {
		slope = 0
	}
	if broken && !w.fromZero && before <= w.least && after > before {
		slope -= 0.5
	}
	return slope
}

// shift records a domain's new count, and gives the rule's violations.
func (w *window) shift(domain, before, after int32, wasJudged, isJudged bool) int64 {
	if w.compares(domain) {
		if wasJudged {
			w.judged[before]--
		}
		if isJudged {
			for len(w.judged) <= int(after) {
				w.judged = append(w.judged, 0)
			}
			w.judged[after]++
		}
		for len(w.judged) > 1 && w.judged[len(w.judged)-1] == 0 {
			w.judged = w.judged[:len(w.judged)-1]
		}
		for w.most() < after {
			w.holding = append(w.holding, 0)
		}
		w.holding[before]--
		w.holding[after]++
		w.least = min(w.least, after)
		for w.holding[w.least] == 0 {
			w.least++
		}
		for w.holding[w.most()] == 0 {
			w.holding = w.holding[:w.most()]
		}
	}
	return int64(max(0, int32(len(w.judged)-1)-w.floor()-w.skew))
}

// slide moves the window by one if it suits the counts no worse and their mean
// stays inside it.
func (w *window) slide(by int32) {
	var change, units int64
	for count := w.least; count <= w.most(); count++ {
		change += int64(w.holding[count]) * int64(w.distance(w.low+by, count)-w.distance(w.low, count))
		units += int64(w.holding[count]) * int64(count)
	}
	low, n := int64(w.low+by), int64(len(w.domains))
	if change <= 0 && low >= 0 && (by < 0 || low*n <= units) && (by > 0 || units <= (low+int64(w.skew))*n) {
		w.low += by
	}
}
