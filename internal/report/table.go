package report

import (
	"slices"
	"strings"
)

// cell is text in one style.
type cell struct {
	text  string
	style style
	right bool // aligned as a number is
}

type row []cell

func word(s style, text string) cell { return cell{text: text, style: s} }

func figure(s style, text string) cell { return cell{text: text, style: s, right: true} }

// table writes indented rows of equal length in columns, leaving out those that
// are empty. The last column wraps in the room that is left; where that is less
// than narrowest, it goes on lines of its own below the others.
func (p *page) table(rows []row, narrowest int) {
	if len(rows) == 0 {
		return
	}
	widths := columnWidths(rows)
	last := len(widths) - 1
	margin := spanned(widths[:last])
	below := pageWidth-margin < min(narrowest, widths[last])
	if below {
		margin = 3 * len(indent)
	}
	blank := strings.Repeat(" ", margin)
	for _, cells := range rows {
		lead := indent
		for i := range cells[:last] {
			lead += p.padded(cells[i], widths[i])
		}
		if below {
			if strings.TrimSpace(lead) != "" {
				p.line(lead)
			}
			if lead = blank; cells[last].text == "" {
				continue
			}
		}
		for _, line := range wrap(Printable(cells[last].text), pageWidth-margin) {
			p.line(lead + cells[last].style.paint(line, p.colour))
			lead = blank
		}
	}
}

func (p *page) padded(c cell, width int) string {
	if width == 0 {
		return ""
	}
	text := Printable(c.text)
	padding := strings.Repeat(" ", width-columns(text))
	if c.right {
		return padding + c.style.paint(text, p.colour) + indent
	}
	return c.style.paint(text, p.colour) + padding + indent
}

func columnWidths(rows []row) []int {
	widths := make([]int, len(rows[0]))
	for _, cells := range rows {
		for i := range cells {
			widths[i] = max(widths[i], columns(Printable(cells[i].text)))
		}
	}
	return widths
}

// spanned is where a column would start after the given ones.
func spanned(widths []int) int {
	total := len(indent)
	for _, width := range widths {
		if width > 0 {
			total += width + len(indent)
		}
	}
	return total
}

// titled puts a row of titles, aligned like their columns, above the columns that hold anything.
func titled(titles []string, rows []row) []row {
	if len(rows) == 0 {
		return nil
	}
	header := make(row, len(titles))
	for i, title := range titles {
		if slices.ContainsFunc(rows, func(cells row) bool { return cells[i].text != "" }) {
			header[i] = cell{title, faint, rows[0][i].right}
		}
	}
	return append([]row{header}, rows...)
}

// first gives at most n items.
func first[T any](items []T, n int) []T { return items[:min(n, len(items))] }
