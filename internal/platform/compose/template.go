package compose

import (
	"bytes"
	"errors"
	"fmt"
	"regexp"
	"sort"
	"strconv"
	"strings"
	"text/template"
	"text/template/parse"

	"github.com/berth-planner/berth/internal/limit"
	"github.com/berth-planner/berth/internal/platform"
	"github.com/berth-planner/berth/model"
)

const (
	// maxSteps is the most actions and turns of a loop that a template may take.
	maxSteps = 200_000
	// callSteps is what a call of a named template counts for, which keeps recursion shallow.
	callSteps = 50
)

var (
	errTooLong = fmt.Errorf("this template takes more than %d steps", maxSteps)
	errTooBig  = fmt.Errorf("this template makes more than %d MiB of text", maxExpansion>>20)

	noTemplating  = regexp.MustCompile(`\A\s*# ?notemplating`)
	templateError = regexp.MustCompile(`(?s)^template: [^:]*:(\d+):(?:\d+:)? (?:executing "[^"]*" )?(.*)`)
	// steering is the start of an action that does more than print.
	steering = regexp.MustCompile(`^\{-?\s*(?:if|else|range|with|template|\$\w*\s*:?=)`)
	valueUse = regexp.MustCompile(`\.Values\.(\w+)|\.Values "(\w+)"`)
)

func isTemplate(text string) bool {
	return strings.Contains(text, "{{") && !noTemplating.MatchString(text)
}

// templateData is what a Rancher template may ask for.
type templateData struct {
	Values      map[string]string
	Environment struct{ Name string }
	Release     map[string]string
	stackName   string
	usesStack   *bool
}

// Stack notes that the text depends on the stack.
func (t templateData) Stack() map[string]string {
	*t.usesStack = true
	return map[string]string{"Name": t.stackName}
}

// rendering receives a template's output. It knows each piece of literal text by
// its address, and so can tell which line of the source each line came from.
type rendering struct {
	newlines []int         // offsets in the source
	starts   map[*byte]int // of literal text and of marks, by line
	marks    map[*byte]int // the steps that each stands for
	out      bytes.Buffer
	lines    []int
	line     int
	steps    int
	work     int
}

func (r *reader) render(source *platform.Source) (text string, lines []int, ok bool) {
	g := &rendering{starts: map[*byte]int{}, marks: map[*byte]int{}, lines: []int{1}, line: 1}
	for offset := range len(source.Text) {
		if source.Text[offset] == '\n' {
			g.newlines = append(g.newlines, offset)
		}
	}
	parsed, err := template.New("file").Option("missingkey=zero").Funcs(g.functions()).Parse(source.Text)
	if err == nil {
		for _, t := range parsed.Templates() {
			g.mark(t.Root)
		}
		data := templateData{Values: r.vars.values, stackName: strings.ToLower(r.stackName), usesStack: &r.usesStack}
		data.Environment.Name = "Default"
		err = parsed.Execute(g, data)
	}
	if err != nil {
		r.templateFailed(model.Position{File: source.Name, Line: g.line}, err)
		return "", nil, false
	}
	for _, match := range valueUse.FindAllStringSubmatchIndex(source.Text, -1) {
		name := source.Text[max(match[2], match[4]):max(match[3], match[5])]
		r.used[name] = true
		if _, isSet := r.vars.values[name]; !isSet {
			r.templateLacks(name, model.Position{File: source.Name, Line: g.lineAt(match[0])}, source.Text[:match[0]])
		}
	}
	return g.out.String(), g.lines, true
}

func (r *reader) templateFailed(at model.Position, err error) {
	for _, refusal := range []error{errTooLong, errTooBig} {
		if errors.Is(err, refusal) {
			r.Diags.Errorf(at, limit.Code, "%v", refusal)
			return
		}
	}
	text := err.Error()
	if match := templateError.FindStringSubmatch(text); match != nil {
		at.Line, _ = strconv.Atoi(match[1])
		text = match[2]
	}
	r.Diags.Errorf(at, "template", "Rancher runs every file as a Go template, and berth cannot run this one: %s; if it is none, make its first line # notemplating", text)
}

func (g *rendering) lineAt(offset int) int { return 1 + sort.SearchInts(g.newlines, offset) }

// mark puts a piece of text that Write swallows before each action and at the
// start of each list, so that a loop which prints nothing is still counted.
func (g *rendering) mark(list *parse.ListNode) {
	if list == nil {
		return
	}
	newMark := func(at parse.Pos, steps int) parse.Node {
		text := make([]byte, 1)
		g.marks[&text[0]], g.starts[&text[0]] = steps, g.lineAt(int(at))
		return &parse.TextNode{NodeType: parse.NodeText, Pos: at, Text: text}
	}
	nodes := []parse.Node{newMark(list.Pos, 1)}
	for _, node := range list.Nodes {
		var branch parse.BranchNode
		steps := 1
		switch node := node.(type) {
		case *parse.TextNode:
			if len(node.Text) > 0 {
				g.starts[&node.Text[0]] = g.lineAt(int(node.Pos))
				nodes = append(nodes, node)
			}
			continue
		case *parse.TemplateNode:
			steps = callSteps
		case *parse.IfNode:
			branch = node.BranchNode
		case *parse.RangeNode:
			branch = node.BranchNode
		case *parse.WithNode:
			branch = node.BranchNode
		}
		g.mark(branch.List)
		g.mark(branch.ElseList)
		nodes = append(nodes, newMark(node.Position(), steps), node)
	}
	list.Nodes = nodes
}

func (g *rendering) Write(text []byte) (int, error) {
	if len(text) == 0 {
		return 0, nil
	}
	start, isLiteral := g.starts[&text[0]]
	if isLiteral {
		g.line = start
	}
	if steps := g.marks[&text[0]]; steps > 0 {
		if g.steps += steps; g.steps > maxSteps {
			return 0, errTooLong
		}
		return len(text), nil
	}
	if err := g.spend(len(text)); err != nil {
		return 0, err
	}
	if g.out.Len() == 0 || g.out.Bytes()[g.out.Len()-1] == '\n' {
		g.lines[len(g.lines)-1] = g.line
	}
	for range bytes.Count(text, []byte("\n")) {
		if isLiteral {
			g.line++
		}
		g.lines = append(g.lines, g.line)
	}
	return g.out.Write(text)
}

func (g *rendering) spend(size int) error {
	if size > maxExpansion-g.work {
		return errTooBig
	}
	g.work += size
	return nil
}
