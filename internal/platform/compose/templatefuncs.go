package compose

import (
	"cmp"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"text/template"
	"unicode"
)

var printfWidth = regexp.MustCompile(`\d+|\*`)

// functions are the part of Sprig that catalogs use, Rancher's own function, and
// the builtins that make text. Each pays for what it makes before it makes it.
func (g *rendering) functions() template.FuncMap {
	return template.FuncMap{
		"print": g.metered(fmt.Sprint), "println": g.metered(fmt.Sprintln), "toString": g.metered(fmt.Sprint), "printf": g.printf,
		"html": g.metered(template.HTMLEscaper), "js": g.metered(template.JSEscaper), "urlquery": g.metered(template.URLQueryEscaper),
		"lower": g.textual(strings.ToLower), "upper": g.textual(strings.ToUpper), "trim": g.textual(strings.TrimSpace),
		"quote": g.textual(strconv.Quote), "squote": g.textual(func(text string) string { return "'" + text + "'" }),

		"contains":   func(part, text string) (bool, error) { return strings.Contains(text, part), g.spend(len(text)) },
		"hasPrefix":  func(part, text string) bool { return strings.HasPrefix(text, part) },
		"hasSuffix":  func(part, text string) bool { return strings.HasSuffix(text, part) },
		"trimPrefix": func(part, text string) string { return strings.TrimPrefix(text, part) },
		"trimSuffix": func(part, text string) string { return strings.TrimSuffix(text, part) },
		"replace":    g.replace,
		"splitList":  func(at, text string) ([]string, error) { return strings.Split(text, at), g.spend(len(text)) },

		"splitPreserveQuotes": func(text string) ([]string, error) { return splitOutsideQuotes(text), g.spend(len(text)) },

		"empty": isEmpty,
		"default": func(fallback, given any) any {
			if isEmpty(given) {
				return fallback
			}
			return given
		},

		"atoi": toInt, "int": toInt, "until": g.until,
		"add1": func(a any) int { return toInt(a) + 1 },
		"add":  func(a, b any) int { return toInt(a) + toInt(b) },
		"sub":  func(a, b any) int { return toInt(a) - toInt(b) },
		"mul":  func(a, b any) int { return toInt(a) * toInt(b) },
		"div":  func(a, b any) int { return toInt(a) / toInt(b) }, // text/template reports a division by zero
		"mod":  func(a, b any) int { return toInt(a) % toInt(b) },
	}
}

func isEmpty(v any) bool {
	truth, _ := template.IsTrue(v)
	return !truth
}

// toInt gives 0 for what is no number, as Sprig does.
func toInt(v any) int {
	if text, isText := v.(string); isText {
		v, _ = strconv.Atoi(text)
	}
	number, _ := v.(int)
	return number
}

func (g *rendering) spendOn(args []any, times int) error {
	for _, arg := range args {
		if err := g.spend(times * len(fmt.Sprint(arg))); err != nil {
			return err
		}
	}
	return nil
}

func (g *rendering) metered(print func(...any) string) func(...any) (string, error) {
	return func(args ...any) (string, error) {
		if err := g.spendOn(args, 1); err != nil {
			return "", err
		}
		return print(args...), nil
	}
}

func (g *rendering) textual(change func(string) string) func(...any) (string, error) {
	return g.metered(func(args ...any) string { return change(fmt.Sprint(args...)) })
}

func (g *rendering) printf(format string, args ...any) (string, error) {
	const widest = 1_000_000 // fmt's own limit
	size := len(format)
	for _, digits := range printfWidth.FindAllString(format, -1) {
		width, err := strconv.Atoi(digits)
		if err != nil {
			width = widest
		}
		size += min(width, widest)
	}
	// With %[1]s, every verb may print every argument.
	if err := cmp.Or(g.spend(size), g.spendOn(args, 1+strings.Count(format, "["))); err != nil {
		return "", err
	}
	return fmt.Sprintf(format, args...), nil
}

func (g *rendering) replace(old, with, text string) (string, error) {
	if err := g.spend(len(text) + strings.Count(text, old)*len(with)); err != nil {
		return "", err
	}
	return strings.ReplaceAll(text, old, with), nil
}

// until counts from 0 towards end.
func (g *rendering) until(end int) ([]int, error) {
	if end > maxSteps || end < -maxSteps {
		return nil, errTooLong
	}
	numbers := make([]int, max(end, -end))
	for i := range numbers {
		numbers[i] = i * cmp.Compare(end, 0)
	}
	return numbers, g.spend(len(numbers))
}

func splitOutsideQuotes(text string) []string {
	quoted := false
	return strings.FieldsFunc(text, func(char rune) bool {
		quoted = quoted != unicode.Is(unicode.Quotation_Mark, char)
		return !quoted && unicode.IsSpace(char)
	})
}
