package report

import (
	"bufio"
	"bytes"
	"encoding/json"
	"strings"
)

// jsonWriter streams JSON in the order given, with each entry of a large map or
// list on a line of its own, so that two plans can be compared with diff.
type jsonWriter struct {
	out     *bufio.Writer
	oneLine bool
	depth   int
	empty   bool // nothing is in the innermost map or list yet
	scratch bytes.Buffer
	encoder *json.Encoder
}

func newJSONWriter(out *bufio.Writer, oneLine bool) *jsonWriter {
	w := &jsonWriter{out: out, oneLine: oneLine}
	w.encoder = json.NewEncoder(&w.scratch)
	w.encoder.SetEscapeHTML(false)
	return w
}

func (w *jsonWriter) write(text string) { _, _ = w.out.WriteString(text) }

func (w *jsonWriter) value(value any) {
	w.scratch.Reset()
	_ = w.encoder.Encode(value) // only strings, numbers and structs of them
	w.write(printableJSON(string(bytes.TrimSuffix(w.scratch.Bytes(), []byte("\n")))))
}

func (w *jsonWriter) newline() {
	if !w.oneLine {
		w.write("\n")
		w.write(strings.Repeat("  ", w.depth))
	}
}

// next starts an entry of the innermost map or list.
func (w *jsonWriter) next() {
	if !w.empty {
		w.write(",")
	}
	w.empty = false
	w.newline()
}

func (w *jsonWriter) key(name string) {
	w.next()
	w.value(name)
	w.write(": ")
}

func (w *jsonWriter) field(name string, value any) {
	w.key(name)
	w.value(value)
}

// nest writes a map or list, between the two characters of brackets.
func (w *jsonWriter) nest(brackets string, entries func()) {
	w.write(brackets[:1])
	w.depth++
	w.empty = true
	entries()
	w.depth--
	if !w.empty {
		w.newline()
	}
	w.empty = false
	w.write(brackets[1:])
}

// list writes a field of n items, unless there are none.
func (w *jsonWriter) list(name string, n int, item func(i int) any) {
	if n == 0 {
		return
	}
	w.key(name)
	w.nest("[]", func() {
		for i := range n {
			w.next()
			w.value(item(i))
		}
	})
}
