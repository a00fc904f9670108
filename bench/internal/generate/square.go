package generate

import "fmt"

const (
	largestSquare = 100
	mixedSquare   = 20
	holes         = 0.42 // about where completing a square is hardest
)

func (d *draft) squareAlone()       { d.addSquare(d.Size) }
func (d *draft) squareAmongOthers() { d.addSquare(min(d.Size, mixedSquare)) }

// addSquare poses a Latin square with holes. Its symbols are new hosts and its
// cells are applications; no row or column has two cells on one host.
func (d *draft) addSquare(order int) {
	symbols := make([]*host, order)
	for i := range symbols {
		symbols[i] = d.addHost(size{2 * order, 8 * order})
		symbols[i].pool = "square"
	}
	for row, cells := range d.latinSquare(order) {
		for column, symbol := range cells {
			app := d.addApp(fmt.Sprintf("cell-%d-%d", row, column), symbols[symbol:symbol+1],
				", labels: {row: r%d, column: c%d}, needs: {%s}", row, column, size{1, 4})
			if !d.chance(holes) {
				app.fields += fmt.Sprintf(`, to: ["host:%s"]`, symbols[symbol].name)
			}
		}
	}
	d.addRule("affinity: cell-*, hosts: pool=square")
	d.addRule("anti-affinity: cell-*, each: row")
	d.addRule("anti-affinity: cell-*, each: column")
}

// latinSquare starts from the cyclic square and exchanges symbols between two rows
// along a cycle, again and again, with columns and symbols taking turns as rows.
func (d *draft) latinSquare(order int) [][]int {
	square := grid(order)
	for row := range order {
		for column := range order {
			square[row][column] = (row + column) % order
		}
	}
	for range 30 {
		for range order {
			exchangeCycle(pick(d, square), pick(d, square), d.random.IntN(order))
		}
		turned := grid(order)
		for row, cells := range square {
			for column, symbol := range cells {
				turned[column][symbol] = row
			}
		}
		square = turned
		shuffle(d, square)
	}
	return square
}

func exchangeCycle(one, other []int, start int) {
	columnOf := make([]int, len(one))
	for column, symbol := range one {
		columnOf[symbol] = column
	}
	for column := start; ; {
		one[column], other[column] = other[column], one[column]
		if column = columnOf[one[column]]; column == start {
			return
		}
	}
}

func grid(order int) [][]int {
	rows := make([][]int, order)
	for i := range rows {
		rows[i] = make([]int, order)
	}
	return rows
}
