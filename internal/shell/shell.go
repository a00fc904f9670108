// Package shell writes users' text into POSIX shell scripts so that it stays text.
package shell

import (
	"regexp"
	"strings"
	"unicode"
)

var bare = regexp.MustCompile(`^[A-Za-z0-9_@%+=:,./-]+$`)

// Quote makes text one argument of a command, quoting it only if it needs that.
func Quote(text string) string {
	if bare.MatchString(text) {
		return text
	}
	return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
}

// Comment makes text one comment line, "# text", with no newline at its end.
// Control characters, newlines among them, become spaces.
func Comment(text string) string {
	return strings.TrimRight("# "+strings.Map(func(char rune) rune {
		if unicode.IsControl(char) {
			return ' '
		}
		return char
	}, text), " ")
}
