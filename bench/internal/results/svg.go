package results

import (
	"bytes"
	"cmp"
	"fmt"
	"html"
	"io"
	"slices"
	"strconv"

	"github.com/berth-planner/berth/bench/internal/contest"
)

// figure is a grid of panels whose x axis is logarithmic.
type figure struct {
	title, x, y, key string
	logY, steps      bool
	panels           []panel
	svg              bytes.Buffer
}

type panel struct {
	title  string
	curves []curve // by contender
}

type curve struct{ marks []mark }

type mark struct {
	x, y   float64
	hollow bool
}

const (
	columns                 = 2
	legendHeight            = 36
	panelWidth, panelHeight = 420, 290
	left, top               = 70, 36 // of a panel's plotting area
	width, height           = 320, 200
)

// Dashes tell the contenders apart where colours do not.
var (
	colours = []string{"#0072b2", "#6b6b6b", "#00875f", "#d55e00"}
	dashes  = []string{"none", "2 3", "8 3 2 3", "7 4"}
)

func (f *figure) draw(format string, args ...any) { fmt.Fprintf(&f.svg, format+"\n", args...) }

func (f *figure) text(x, y float64, anchor, text string) {
	f.draw(`<text x="%.1f" y="%.1f" text-anchor="%s">%s</text>`, x, y, anchor, html.EscapeString(text))
}

func (f *figure) line(contender int, path string) {
	f.draw(`<path d="%s" fill="none" stroke="%s" stroke-width="2" stroke-dasharray="%s"/>`, path, colours[contender], dashes[contender])
}

func (f *figure) write(w io.Writer) error {
	rows := (len(f.panels) + columns - 1) / columns
	f.draw(`<svg xmlns="http://www.w3.org/2000/svg" width="%d" height="%d" viewBox="0 0 %[1]d %[2]d" font-family="sans-serif" font-size="12" role="img">`,
		columns*panelWidth, legendHeight+rows*panelHeight)
	f.draw(`<title>%s</title><rect width="100%%" height="100%%" fill="white"/>`, f.title)
	for i, name := range contest.Contenders {
		f.line(i, fmt.Sprintf("M%d 20h28", left+105*i))
		f.text(float64(left+105*i+34), 24, "start", name)
	}
	f.text(panelWidth+left+width, 24, "end", f.key)
	for i, p := range f.panels {
		f.draw(`<g transform="translate(%d %d)">`, i%columns*panelWidth+left, legendHeight+i/columns*panelHeight+top)
		f.drawPanel(p)
		f.draw(`</g>`)
	}
	f.draw(`</svg>`)
	_, err := f.svg.WriteTo(w)
	return err
}

func (f *figure) drawPanel(p panel) {
	var xs, ys []float64
	for _, c := range p.curves {
		for _, m := range c.marks {
			xs, ys = append(xs, m.x), append(ys, m.y)
		}
	}
	across, up := newAxis(xs, true), newAxis(ys, f.logY)
	f.draw(`<text y="-14" font-weight="bold">%s</text>`, html.EscapeString(p.title))
	f.drawGrid(across, up)
	for i, c := range p.curves {
		slices.SortStableFunc(c.marks, func(a, b mark) int { return cmp.Compare(a.x, b.x) })
		var path, dots []byte
		for j, m := range c.marks {
			x, y := width*across.at(m.x), height*(1-up.at(m.y))
			move, fill := "L%.1f %.1f", colours[i]
			if j == 0 {
				move = "M%.1f %.1f"
			} else if f.steps {
				move = "H%.1fV%.1f"
			}
			if m.hollow {
				fill = "white"
			}
			path = fmt.Appendf(path, move, x, y)
			if !f.steps || j == 0 || m.hollow {
				dots = fmt.Appendf(dots, `<circle cx="%.1f" cy="%.1f" r="3.5" fill="%s" stroke="%s" stroke-width="1.5"/>`, x, y, fill, colours[i])
			}
		}
		if path != nil {
			f.line(i, string(path))
			f.draw("%s", dots)
		}
	}
}

func (f *figure) drawGrid(across, up axis) {
	label := func(tick float64) string { return strconv.FormatFloat(tick, 'f', -1, 64) }
	for _, tick := range across.ticks {
		x := width * across.at(tick)
		f.draw(`<path d="M%.1f 0v%d" stroke="#ddd"/>`, x, height)
		f.text(x, height+18, "middle", label(tick))
	}
	for _, tick := range up.ticks {
		y := height * (1 - up.at(tick))
		f.draw(`<path d="M0 %.1fh%d" stroke="#ddd"/>`, y, width)
		f.text(-8, y+4, "end", label(tick))
	}
	f.text(width/2, height+36, "middle", f.x)
	f.draw(`<text transform="translate(-54 %d) rotate(-90)" text-anchor="middle">%s</text>`, height/2, f.y)
}
