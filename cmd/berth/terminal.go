package main

import (
	"fmt"
	"io"
	"os"
	"sync"
	"time"

	"golang.org/x/term"

	"github.com/berth-planner/berth"
)

func isTerminal(w io.Writer) bool {
	file, ok := w.(*os.File)
	return ok && term.IsTerminal(int(file.Fd())) && os.Getenv("TERM") != "dumb" && takesEscapes(file)
}

func styleFor(w io.Writer, format string) berth.Style {
	return berth.Style{Format: format, Colour: isTerminal(w) && os.Getenv("NO_COLOR") == ""}
}

// progress keeps one line of a terminal up to date. Quick work never shows it.
type progress struct {
	terminal *os.File
	stop     func()

	mutex sync.Mutex
	state string
	shown bool
}

func startProgress(w *os.File) *progress {
	p := &progress{terminal: w, state: "working", stop: func() {}}
	if !isTerminal(w) {
		return p
	}
	start, ticker, quit := time.Now(), time.NewTicker(time.Second/2), make(chan struct{})
	go func() {
		for {
			select {
			case <-ticker.C:
				p.draw(time.Since(start))
			case <-quit:
				return
			}
		}
	}()
	p.stop = func() {
		ticker.Stop()
		quit <- struct{}{}
		p.erase()
	}
	return p
}

func (p *progress) draw(elapsed time.Duration) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	line := fmt.Sprintf("%ds: %s (Ctrl-C stops here)", int(elapsed.Seconds()), p.state)
	// A line that wraps cannot be drawn over.
	if width, _, err := term.GetSize(int(p.terminal.Fd())); err == nil && width > 0 {
		line = line[:min(len(line), width-1)]
	}
	_, _ = fmt.Fprint(p.terminal, "\r", line, "\x1b[K")
	p.shown = true
}

func (p *progress) erase() {
	if p.shown {
		_, _ = fmt.Fprint(p.terminal, "\r\x1b[K")
		p.shown = false
	}
}

// pause sets the state, and keeps the line out of the way while print runs.
func (p *progress) pause(state string, print func() error) error {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	p.erase()
	p.state = state
	return print()
}

func (p *progress) search(now berth.Progress) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	switch {
	case now.Fit != nil:
		p.state = fmt.Sprintf("%d units fit so far, and at most %d do", now.Fit.Units, now.Fit.Bound)
	case now.Purchase != nil:
		p.state = fmt.Sprintf("best so far: price %d, and the least is %d or more", now.Purchase.Price, now.Purchase.Bound)
	case now.Total > 0:
		p.state = fmt.Sprintf("%d of %d losses tried", now.Done, now.Total)
	case now.Cost != nil:
		p.state = fmt.Sprintf("best so far: moves %d, penalty %d, hosts %d", now.Cost.Moves, now.Cost.Penalty, now.Cost.Hosts)
	default:
		p.state = "no plan yet"
	}
}
