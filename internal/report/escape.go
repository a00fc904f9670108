package report

import (
	"fmt"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// isUnsafeControl reports whether a character could steer a terminal or reorder a line.
func isUnsafeControl(char rune) bool {
	if char >= ' ' && char <= '~' {
		return false
	}
	return unicode.IsControl(char) || unicode.In(char, unicode.Bidi_Control, unicode.Zl, unicode.Zp)
}

func escape(text string, spell func(rune) string) string {
	if !strings.ContainsFunc(text, isUnsafeControl) && utf8.ValidString(text) {
		return text
	}
	var out strings.Builder
	for _, char := range text {
		if isUnsafeControl(char) {
			out.WriteString(spell(char))
		} else {
			out.WriteRune(char)
		}
	}
	return out.String()
}

// Printable spells out the characters that must not reach a terminal raw: \x1b, \n.
func Printable(text string) string {
	return escape(text, func(char rune) string { return strings.Trim(strconv.QuoteRuneToASCII(char), "'") })
}

// printableJSON escapes those that encoding/json leaves raw in one line of JSON.
func printableJSON(line string) string {
	return escape(line, func(char rune) string { return fmt.Sprintf(`\u%04x`, char) })
}

// sentence ends a text with a full stop, unless it is a question.
func sentence(text string) string {
	if strings.HasSuffix(text, "?") {
		return text
	}
	return strings.TrimSuffix(text, ".") + "."
}
