package model

import "strconv"

// Position is a place in a file. Lines and columns count from 1; 0 is unknown.
type Position struct {
	File         string
	Line, Column int
}

// String gives file:line:column, without the parts that are unknown.
func (p Position) String() string {
	text := p.File
	if p.Line > 0 {
		text += ":" + strconv.Itoa(p.Line)
		if p.Column > 0 {
			text += ":" + strconv.Itoa(p.Column)
		}
	}
	return text
}

// Severity says whether a [Diagnostic] stops the work.
type Severity string

// The severities.
const (
	Error   Severity = "error"
	Warning Severity = "warning"
)

// Diagnostic is a mistake or a surprise in the input.
type Diagnostic struct {
	Severity Severity
	Code     string
	At       Position
	Text     string
	// Kind is equal for diagnostics of one code that say the same of different things.
	Kind string
}
