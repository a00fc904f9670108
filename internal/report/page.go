package report

import (
	"bufio"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/width"
)

// pageWidth is that of a common terminal.
const pageWidth = 80

// style is the parameter of a terminal's escape sequence for colours.
type style string

const (
	plain  style = ""
	bold   style = "1"
	faint  style = "2"
	red    style = "31"
	green  style = "32"
	yellow style = "33"
	cyan   style = "36"
)

func (s style) paint(text string, colour bool) string {
	if !colour || s == plain || text == "" {
		return text
	}
	return "\x1b[" + string(s) + "m" + text + "\x1b[0m"
}

// span is text in one style.
type span struct {
	text  string
	style style
}

// page lays text out. Everything passes through Printable on its way in.
type page struct {
	out     *bufio.Writer
	colour  bool
	started bool
}

func (p *page) line(text string) {
	p.started = true
	_, _ = p.out.WriteString(strings.TrimRight(text, " ") + "\n")
}

// gap separates what follows from whatever came before.
func (p *page) gap() {
	if p.started {
		p.line("")
	}
}

// heading starts a section with a wrapped paragraph.
func (p *page) heading(s style, text string) {
	p.gap()
	p.paragraph(s, text)
}

func (p *page) paragraph(s style, text string) {
	for _, line := range wrap(Printable(text), pageWidth) {
		p.line(s.paint(line, p.colour))
	}
}

// table writes indented rows in columns. The last column takes the room that is
// left, and wraps in it.
func (p *page) table(rows [][]span) {
	const indent, narrowestLast = "  ", 24
	widths := columnWidths(rows)
	for _, row := range rows {
		last := len(row) - 1
		lead, used := indent, len(indent)
		for i, cell := range row[:last] {
			if widths[i] > 0 {
				text := Printable(cell.text)
				lead += cell.style.paint(text, p.colour) + strings.Repeat(" ", widths[i]-columns(text)+2)
				used += widths[i] + 2
			}
		}
		text := Printable(row[last].text)
		if pageWidth-used < min(narrowestLast, columns(text)) {
			p.line(lead)
			used = 3 * len(indent)
			lead = strings.Repeat(" ", used)
		}
		for _, line := range wrap(text, pageWidth-used) {
			p.line(lead + row[last].style.paint(line, p.colour))
			lead = strings.Repeat(" ", used)
		}
	}
}

func columnWidths(rows [][]span) []int {
	var widths []int
	for _, row := range rows {
		for i, cell := range row {
			if i == len(widths) {
				widths = append(widths, 0)
			}
			widths[i] = max(widths[i], columns(Printable(cell.text)))
		}
	}
	return widths
}

// wrap breaks text at spaces. A word that is too long stays whole, for copying.
func wrap(text string, room int) []string {
	var lines []string
	line, used := "", 0
	for word := range strings.SplitSeq(text, " ") {
		size := columns(word)
		switch {
		case used == 0:
			line, used = word, size
		case used+1+size > room:
			lines, line, used = append(lines, line), word, size
		default:
			line, used = line+" "+word, used+1+size
		}
	}
	return append(lines, line)
}

// columns is the room that text takes on a terminal.
func columns(text string) int {
	total := 0
	for _, char := range text {
		if char < utf8.RuneSelf {
			total++
		} else if kind := width.LookupRune(char).Kind(); kind == width.EastAsianWide || kind == width.EastAsianFullwidth {
			total += 2
		} else if !unicode.In(char, unicode.Mn, unicode.Me, unicode.Cf) {
			total++
		}
	}
	return total
}
