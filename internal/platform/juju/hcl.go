package juju

import (
	"fmt"
	"regexp"
	"strings"
	"unicode"
)

// block is a block or an object of Terraform's language, laid out as `terraform fmt` does.
type block struct {
	parts []part
}

// part is an attribute or, with no name, a nested block.
type part struct{ name, text string }

// set adds an attribute whose value is an expression, unless that is empty.
func (b *block) set(name, expression string) *block {
	if expression != "" {
		b.parts = append(b.parts, part{name, expression})
	}
	return b
}

// setText adds an attribute whose value is text, unless that is empty.
func (b *block) setText(name, text string) *block {
	if text == "" {
		return b
	}
	return b.set(name, hclText(text))
}

func (b *block) nest(header string, inner *block) *block {
	b.parts = append(b.parts, part{text: header + " " + inner.braced()})
	return b
}

// object is the block as a value; empty if it has nothing.
func (b *block) object() string {
	if len(b.parts) == 0 {
		return ""
	}
	return b.braced()
}

func (b *block) braced() string {
	if len(b.parts) == 0 {
		return "{}"
	}
	return "{\n" + indent(b.String()) + "}"
}

// String lines up the = of neighbouring attributes that take one line each.
func (b *block) String() string {
	var out strings.Builder
	isShort := func(p part) bool { return p.name != "" && !strings.Contains(p.text, "\n") }
	width := 0
	for i, p := range b.parts {
		if !isShort(p) {
			width = 0
		} else if width == 0 {
			for j := i; j < len(b.parts) && isShort(b.parts[j]); j++ {
				width = max(width, len([]rune(b.parts[j].name)))
			}
		}
		if i > 0 && (p.name == "" || b.parts[i-1].name == "") {
			out.WriteString("\n")
		}
		if p.name != "" {
			fmt.Fprintf(&out, "%-*s = ", width, p.name)
		}
		out.WriteString(p.text + "\n")
	}
	return out.String()
}

func indent(lines string) string {
	var out strings.Builder
	for line := range strings.Lines(lines) {
		if line != "\n" {
			out.WriteString("  ")
		}
		out.WriteString(line)
	}
	return out.String()
}

func hclList(items []string) string {
	if len(items) == 0 {
		return ""
	}
	return "[\n" + indent(strings.Join(items, ",\n")+",\n") + "]"
}

func hclTexts(texts []string) string {
	items := make([]string, len(texts))
	for i, text := range texts {
		items[i] = hclText(text)
	}
	return hclList(items)
}

var hclEscapes = strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`, "\r", `\r`, "\t", `\t`,
	"$${", `\u0024\u0024{`, "%%{", `\u0025\u0025{`, "${", "$${", "%{", "%%{")

// hclText quotes text so that Terraform evaluates none of it.
func hclText(text string) string { return `"` + hclEscapes.Replace(text) + `"` }

var notInIdentifier = regexp.MustCompile(`[^A-Za-z0-9_-]+`)

// identifier spells a name as that of a resource.
func identifier(name string) string {
	name = notInIdentifier.ReplaceAllString(name, "_")
	if name == "" || !unicode.IsLetter(rune(name[0])) {
		return "_" + name
	}
	return name
}
