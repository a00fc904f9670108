package lp

// FillByTable is [Fill] by dynamic programming over every amount of every resource. It is exact
// however alike the items' rates are. It gives no mix if that would take more than so much work.
func FillByTable(items []Item, capacity []int64, classes int, work *int) (most float64, mix []float64) {
	steps, left := stepsOf(items, capacity)
	cells, strides := 1, make([]int, len(left))
	for r, amount := range left {
		if strides[r] = cells; amount/steps[r] >= int64(*work/cells) {
			return 0, nil
		}
		cells *= int(amount/steps[r]) + 1
	}
	// Lots of 1, 2, 4 and so on make up any count.
	type lot struct {
		*Item
		count  int64
		offset int
	}
	var lots []lot
	for i := range items {
		item, most, offset := &items[i], items[i].Most, 0
		for r, need := range item.Needs {
			if offset += int(min(need, left[r]+steps[r])/steps[r]) * strides[r]; need > 0 {
				most = min(most, left[r]/need)
			}
		}
		for count := int64(1); most > 0; most, count = most-count, 2*count {
			count = min(count, most)
			lots = append(lots, lot{item, count, offset * int(count)})
		}
	}
	if len(lots) > *work/cells {
		return 0, nil
	}
	*work -= len(lots) * cells
	best, taken, width := make([]float64, cells), make([]bool, len(lots)*cells), int(left[0]/steps[0])+1
	for i, l := range lots {
		value, first := float64(l.Value*float64(l.count)), int(l.Needs[0]/steps[0]*l.count)
		for row := cells - width; row >= 0; row -= width {
			fits := true
			for r := 1; r < len(left); r++ {
				fits = fits && int64(row/strides[r])%(left[r]/steps[r]+1) >= l.Needs[r]/steps[r]*l.count
			}
			for cell := row + width - 1; fits && cell >= row+first; cell-- {
				if with := best[cell-l.offset] + value; with > best[cell] {
					best[cell], taken[i*cells+cell] = with, true
				}
			}
		}
	}
	mix = make([]float64, classes)
	for i, cell := len(lots)-1, cells-1; i >= 0; i-- {
		if taken[i*cells+cell] {
			mix[lots[i].Class] += float64(lots[i].count)
			cell -= lots[i].offset
		}
	}
	return best[cells-1] * (1 + 2*slack), mix
}

// stepsOf gives the greatest divisor of each resource's needs, and the capacity that the items could use.
func stepsOf(items []Item, capacity []int64) (steps, usable []int64) {
	steps, usable = make([]int64, len(capacity)), make([]int64, len(capacity))
	for r, amount := range capacity {
		for _, item := range items {
			need := item.Needs[r]
			if need > 0 {
				usable[r] = min(amount, usable[r]+need*min(item.Most, amount/need))
			}
			for need != 0 {
				steps[r], need = need, steps[r]%need
			}
		}
		steps[r] = max(1, steps[r])
		usable[r] -= usable[r] % steps[r]
	}
	return steps, usable
}
