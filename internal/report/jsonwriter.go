package report

import (
	"bufio"
	"bytes"
	"encoding/json"
	"strconv"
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

// text writes the string that its parts make. Most names need no escape, and a
// large plan has too many to send each through the encoder.
func (w *jsonWriter) text(parts ...string) {
	for _, part := range parts {
		for i := range len(part) {
			if char := part[i]; char < ' ' || char > '~' || char == '"' || char == '\\' {
				w.value(strings.Join(parts, ""))
				return
			}
		}
	}
	w.write(`"`)
	for _, part := range parts {
		w.write(part)
	}
	w.write(`"`)
}

func (w *jsonWriter) number(n int) {
	_, _ = w.out.Write(strconv.AppendInt(w.out.AvailableBuffer(), int64(n), 10))
}

func (w *jsonWriter) newline() {
	if !w.oneLine {
		w.write("\n")
		w.write(strings.Repeat(" ", 2*w.depth))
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

func (w *jsonWriter) key(name ...string) {
	w.next()
	w.text(name...)
	if w.write(":"); !w.oneLine {
		w.write(" ")
	}
}

// textField writes a field unless it is empty.
func (w *jsonWriter) textField(name, value string) {
	if value != "" {
		w.key(name)
		w.text(value)
	}
}

// record writes a map on one line.
func (w *jsonWriter) record(entries func()) {
	outer := w.oneLine
	w.oneLine = true
	w.nest("{}", entries)
	w.oneLine = outer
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
	w.items(n, item)
}

// items writes a list of n items, each on a line.
func (w *jsonWriter) items(n int, item func(i int) any) {
	w.nest("[]", func() {
		for i := range n {
			w.next()
			w.value(item(i))
		}
	})
}
