package report

import (
	"bufio"
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/width"
)

const (
	// pageWidth is that of a common terminal.
	pageWidth = 80
	indent    = "  "
)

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

// bullet writes one item of a list.
func (p *page) bullet(text string) {
	lead := indent + "- "
	for _, line := range wrap(Printable(text), pageWidth-len(lead)) {
		p.line(lead + line)
		lead = indent + "  "
	}
}

// omitted says that a list was cut short, and where the rest is.
func (p *page) omitted(shown, all int) {
	if all > shown {
		p.line(indent + faint.paint(fmt.Sprintf("... and %d more, which -o json lists", all-shown), p.colour))
	}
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
