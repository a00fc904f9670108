package compose

import (
	"strings"

	"github.com/berth-planner/berth/internal/yamlnode"
	"github.com/berth-planner/berth/model"
)

// variables are the values of --set, of a catalog's questions and of .env files.
type variables struct {
	values map[string]string
	files  map[string]string // the .env file that gave each of some
	// lacks gives an unset variable that such a file builds a value from.
	lacks map[string]string
}

// use is a value that has a dollar sign.
type use struct {
	text string // interpolated
	vars *variables
	// names are its variables, and unset those that had no value and no default.
	names, unset []string
	// required is the message of a ${X:?m} that failed.
	required string
	// bears says that the plan depends on it.
	bears bool
}

// unsetVariables holds back warnings until it is known what bears on placement, since a
// password that is not set is none of berth's business.
type unsetVariables struct {
	warned map[string]bool
	// rivalVars are those that the other of docker stack and docker compose would have, if they differ.
	rivalVars *variables
	// printed are the unset values that a template only prints, and lines those that bear.
	printed []printedValue
	lines   map[model.Position]bool
}

type printedValue struct {
	name string
	at   model.Position
}

// bears notes that the plan depends on some values, and warns of the variables that they lack.
func (r *reader) bears(values ...yamlnode.Tree) {
	for _, t := range values {
		r.bears(t.Children()...)
		if r.printed != nil && t.Exists() {
			r.lines[model.Position{File: t.Pos().File, Line: t.Pos().Line}] = true
		}
		u := r.uses[t.Node.Pos()]
		if u == nil || !t.IsScalar() {
			continue
		}
		u.bears = true
		if r.rivalVars != nil && r.expandWith(r.rivalVars, t.Node.Text()) != r.expandWith(u.vars, t.Node.Text()) {
			r.dotenvMatters(t)
		} else {
			for _, name := range u.unset {
				r.warnUnset(name, t.Pos())
			}
		}
		if u.required != "" {
			r.Diags.Errorf(t.Pos(), "unset-variable", "%s", u.required)
		}
	}
}

func (r *reader) dotenvMatters(t yamlnode.Tree) {
	if r.dialect == swarm {
		r.Diags.Warnf(t.Pos(), "dialect", ".env would change %s, but docker stack reads no .env, and berth follows it; give the value with --set, or say --dialect compose or --dialect swarm", t.Node.Text())
	} else {
		r.Diags.Warnf(t.Pos(), "dialect", "berth takes %s from .env, as docker compose does and docker stack does not; say which with --dialect compose or --dialect swarm", t.Node.Text())
	}
}

// warnUnset says once for each variable that it has no value.
func (r *reader) warnUnset(name string, at model.Position) {
	if r.warned[name] {
		return
	}
	if r.warned == nil {
		r.warned = map[string]bool{}
	}
	r.warned[name] = true
	r.Diags.Warnf(at, "unset-variable", "%s is not set, so it is empty; berth reads no environment, so give it with --set %s%[1]s=VALUE", name, r.qualifier)
}

// templateLacks notes an unset value of a template, after the text that comes before it.
// One that steers the template may bear on anything.
func (r *reader) templateLacks(name string, at model.Position, before string) {
	if action := before[strings.LastIndex(before, "{{")+1:]; steering.MatchString(action) {
		r.warnUnset(name, at)
		return
	}
	if r.printed = append(r.printed, printedValue{name, at}); r.lines == nil {
		r.lines = map[model.Position]bool{}
	}
}

func (r *reader) checkTemplateValues() {
	for _, value := range r.printed {
		if r.lines[value.at] {
			r.warnUnset(value.name, value.at)
		}
	}
}
