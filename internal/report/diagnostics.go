package report

import (
	"bufio"
	"fmt"
	"io"

	"github.com/berth-planner/berth/model"
)

// Diagnostics writes each on one line that starts file:line:, as editors expect.
func Diagnostics(w io.Writer, diagnostics []model.Diagnostic, colour bool) error {
	out := bufio.NewWriter(w)
	for _, item := range diagnostics {
		at, severity := "berth", yellow
		if item.At.File != "" {
			at = item.At.String()
		}
		if item.Severity == model.Error {
			severity = red
		}
		_, _ = fmt.Fprintf(out, "%s %s %s %s\n", bold.paint(Printable(at)+":", colour),
			severity.paint(string(item.Severity)+":", colour), Printable(item.Text), faint.paint("["+item.Code+"]", colour))
	}
	return out.Flush()
}
