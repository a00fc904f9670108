package compose

import (
	"regexp"
	"slices"
	"strings"

	"github.com/berth-planner/berth/internal/diag"
	"github.com/berth-planner/berth/internal/limit"
	"github.com/berth-planner/berth/internal/yamlnode"
	"github.com/berth-planner/berth/model"
)

// maxExpansion is the most bytes that variables may add to the files, and that a
// template may make or work through.
const maxExpansion = 16 << 20

// macros are what Rancher itself expands in the value of a scheduling label.
var macros = []string{"stack_name", "service_name", "project_name"}

var (
	bareVariable   = regexp.MustCompile(`^[_a-zA-Z][_a-zA-Z0-9]*`)
	bracedVariable = regexp.MustCompile(`^\{([_a-zA-Z][_a-zA-Z0-9]*)(\}|:?[-?+])`)
)

// interpolation is the work on one scalar.
type interpolation struct {
	use
	*origin
	diags  *diag.List
	at     model.Position
	isRule bool // the value of a Rancher scheduling label
	// spell, if set, makes the result a text for docker stack to interpolate. It words a variable.
	spell func(name string) string

	added  int
	failed bool
}

// interpolate gives a scalar's text, and records what it uses.
func (r *reader) interpolate(scalar yamlnode.Tree, vars *variables, isRule bool) string {
	if !strings.Contains(scalar.Text(), "$") {
		return scalar.Text()
	}
	p := &interpolation{use: use{vars: vars}, origin: r.origin, diags: r.Diags, at: scalar.Pos(), isRule: isRule, added: r.expanded}
	p.text = p.expand(scalar.Text(), 0)
	r.uses[scalar.Node.Pos()], r.expanded = &p.use, p.added
	for _, name := range p.names {
		r.used[name] = true
	}
	return p.text
}

// expandWith interpolates a text in silence.
func (from *origin) expandWith(vars *variables, text string) string {
	return (&interpolation{use: use{vars: vars}, origin: from, diags: &diag.List{}}).expand(text, 0)
}

// respell words a text of current Compose's for docker stack, which knows less syntax.
func (from *origin) respell(vars *variables, text string, spell func(name string) string) string {
	return (&interpolation{use: use{vars: vars}, origin: from, diags: &diag.List{}, spell: spell}).expand(text, 0)
}

func (p *interpolation) fail(code, format string, args ...any) {
	if !p.failed {
		p.diags.Errorf(p.at, code, format, args...)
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

func (p *interpolation) dollar() string {
	if p.spell != nil {
		return "$$"
	}
	return "$"
}

// reference expands what follows a dollar sign, and gives the text after it.
func (p *interpolation) reference(text string, depth int) (piece, rest string) {
	if rest, escaped := strings.CutPrefix(text, "$"); escaped {
		return p.dollar(), rest
	}
	if name := bareVariable.FindString(text); name != "" {
		return p.plain(name), text[len(name):]
	}
	match := bracedVariable.FindStringSubmatch(text)
	switch {
	case match == nil && p.dialect == current && !strings.HasPrefix(text, "{"):
		return p.dollar(), text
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
		p.fail("interpolation", "docker stack does not know ${%s%s…}; it has :-, -, :? and ?%s", name, operator, p.orElse())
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
	p.names = append(p.names, name)
	if lacking := p.vars.lacks[name]; lacking != "" {
		p.unset = append(p.unset, lacking)
	}
	text, isSet := p.vars.values[name]
	if p.added > maxExpansion {
		p.failed = true // and said so already
	} else if p.added += len(text); p.added > maxExpansion {
		p.fail(limit.Code, "variables add more than %d MiB to the files", maxExpansion>>20)
	}
	return text, isSet
}

func (p *interpolation) plain(name string) string {
	text, isSet := p.lookUp(name)
	switch {
	case p.spell != nil:
		return p.spell(name)
	case isSet:
	case p.isRule && slices.Contains(macros, name):
		p.diags.Warnf(p.at, "single-dollar", "Rancher blanks ${%s} as an unset variable before it expands macros; write $${%[1]s}, which is how berth reads it", name)
		return "${" + name + "}"
	default:
		p.unset = append(p.unset, name)
	}
	return text
}

func (p *interpolation) conditional(name, operator, argument string, depth int) string {
	text, isSet := p.lookUp(name)
	present, sign := isSet && (text != "" || operator[0] != ':'), operator[len(operator)-1]
	if p.spell != nil && !p.vars.isImplicit(name) {
		if sign != '+' && !strings.ContainsAny(argument, "${}") {
			return "${" + name + operator + argument + "}"
		} else if sign == '?' {
			return "${" + name + operator + "}"
		}
	}
	switch {
	case sign == '+' && !present:
		return ""
	case sign != '+' && present && p.spell != nil:
		return p.spell(name)
	case sign != '+' && present:
		return text
	case sign == '?':
		p.required = name + " is required" + strings.TrimSuffix(": "+argument, ": ") + "; give it with --set " + name + "=VALUE"
		return ""
	case p.dialect == current:
		return p.expand(argument, depth+1)
	}
	return argument
}

// isImplicit reports whether current Compose knows a variable that docker stack would not.
func (v *variables) isImplicit(name string) bool {
	return v.files[name] != "" || name == projectNameVariable
}
