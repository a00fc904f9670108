package compose

import (
	"regexp"
	"slices"
	"strings"

	"github.com/berth-planner/berth/internal/limit"
	"github.com/berth-planner/berth/model"
)

// maxExpansion is the most bytes that variables may add to the files, and that a
// template may make or work through.
const maxExpansion = 16 << 20

// macros are what Rancher itself expands in the value of a scheduling label.
var macros = []string{"stack_name", "service_name", "project_name"}

// variables are the values of --set and of a catalog's questions.
type variables struct {
	values map[string]string
	used   map[string]bool
	warned map[string]bool
	added  int
}

// unset says once for each variable that it has no value.
func (r *reader) unset(name string, at model.Position) {
	if r.vars.warned[name] {
		return
	}
	if r.vars.warned == nil {
		r.vars.warned = map[string]bool{}
	}
	r.vars.warned[name] = true
	r.Diags.Warnf(at, "unset-variable", "%s is not set, so it is empty; berth reads no environment, so give it with --set %[1]s=VALUE", name)
}

var (
	bareVariable   = regexp.MustCompile(`^[_a-zA-Z][_a-zA-Z0-9]*`)
	bracedVariable = regexp.MustCompile(`^\{([_a-zA-Z][_a-zA-Z0-9]*)(\}|:?[-?+])`)
)

// interpolation is the work on one scalar.
type interpolation struct {
	*reader
	at     model.Position
	isRule bool // the value of a Rancher scheduling label
	failed bool
}

func (r *reader) interpolate(text string, at model.Position, isRule bool) string {
	if !strings.Contains(text, "$") {
		return text
	}
	return (&interpolation{reader: r, at: at, isRule: isRule}).expand(text, 0)
}

func (p *interpolation) fail(code, format string, args ...any) {
	if !p.failed {
		p.Diags.Errorf(p.at, code, format, args...)
	}
	p.failed = true
}

func (p *interpolation) expand(text string, depth int) string {
	if depth > limit.Nesting {
		p.fail(limit.Code, "defaults are nested more than %d levels deep", limit.Nesting)
	}
	var out strings.Builder
	for !p.failed {
		before, after, found := strings.Cut(text, "$")
		if out.WriteString(before); !found {
			break
		}
		var piece string
		piece, text = p.reference(after, depth)
		out.WriteString(piece)
	}
	return out.String()
}

// reference expands what follows a dollar sign, and gives the text after it.
func (p *interpolation) reference(text string, depth int) (piece, rest string) {
	if rest, escaped := strings.CutPrefix(text, "$"); escaped {
		return "$", rest
	}
	if name := bareVariable.FindString(text); name != "" {
		return p.plain(name), text[len(name):]
	}
	match := bracedVariable.FindStringSubmatch(text)
	switch {
	case match == nil && p.dialect == current && !strings.HasPrefix(text, "{"):
		return "$", text
	case match == nil:
		p.fail("interpolation", "this $ starts no variable; write $NAME or ${NAME}, or $$ for a dollar sign")
		return "", ""
	}
	name, operator, rest := match[1], match[2], text[len(match[0]):]
	if operator == "}" {
		return p.plain(name), rest
	}
	switch end := p.closingBrace(rest); {
	case p.dialect == rancher:
		p.fail("interpolation", "Rancher 1.6 knows only $%s and ${%[1]s}, not ${%[1]s%s…}; give the default in a catalog question or with --set", name, operator)
	case p.dialect == swarm && strings.HasSuffix(operator, "+"):
		p.fail("interpolation", "docker stack does not know ${%s%s…}; it has :-, -, :? and ?", name, operator)
	case end < 0:
		p.fail("interpolation", "${%s has no closing brace", name)
	default:
		return p.conditional(name, operator, rest[:end], depth), rest[end+1:]
	}
	return "", ""
}

// closingBrace finds the end of a default. Only current Compose counts nested braces.
func (p *interpolation) closingBrace(text string) int {
	open := 0
	for i := range len(text) {
		switch {
		case text[i] == '{' && p.dialect == current:
			open++
		case text[i] == '}' && open == 0:
			return i
		case text[i] == '}':
			open--
		}
	}
	return -1
}

func (p *interpolation) lookUp(name string) (string, bool) {
	p.vars.used[name] = true
	text, isSet := p.vars.values[name]
	if p.vars.added > maxExpansion {
		p.failed = true // and said so already
	} else if p.vars.added += len(text); p.vars.added > maxExpansion {
		p.fail(limit.Code, "variables add more than %d MiB to the files", maxExpansion>>20)
	}
	return text, isSet
}

func (p *interpolation) plain(name string) string {
	text, isSet := p.lookUp(name)
	switch {
	case isSet:
	case p.isRule && slices.Contains(macros, name):
		p.Diags.Warnf(p.at, "single-dollar", "Rancher blanks ${%s} as an unset variable before it expands macros; write $${%[1]s}, which is how berth reads it", name)
		return "${" + name + "}"
	default:
		p.unset(name, p.at)
	}
	return text
}

func (p *interpolation) conditional(name, operator, argument string, depth int) string {
	text, isSet := p.lookUp(name)
	present := isSet && (text != "" || operator[0] != ':')
	switch sign := operator[len(operator)-1]; {
	case present != (sign == '+'):
		return text
	case sign == '?':
		p.fail("unset-variable", "%s is required%s; give it with --set %[1]s=VALUE", name, strings.TrimSuffix(": "+argument, ": "))
		return ""
	case p.dialect == current:
		return p.expand(argument, depth+1)
	}
	return argument
}
