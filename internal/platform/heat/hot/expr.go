package hot

import (
	"strings"

	"github.com/berth-planner/berth/internal/platform/heat/value"
	"github.com/berth-planner/berth/internal/yamlnode"
	"github.com/berth-planner/berth/model"
)

// Expr is a value in a template, worked out when first asked for.
type Expr struct {
	// Node is absent if the value is missing, or is part of a function's result.
	Node yamlnode.Node
	At   model.Position
	// Stack is where its functions are evaluated; nil if it is plain data.
	Stack *Stack

	// A member's Expr is the group's shared one, seen under the member's name.
	shared  *Expr
	binding *binding

	result     any
	done, busy bool
	written    *writtenMap
	uses       map[string]tokenUse
}

// writtenMap is an Expr's entries, where it is a map and no function.
type writtenMap struct {
	keys    []string
	entries map[string]*Expr
}

var notWritten = &writtenMap{}

// binding is a member's name, which stands for its group's index variable.
type binding struct {
	token, name string
	outer       *binding // that of the enclosing group, which is replaced first
}

// tokenUse says what a shared Expr does with an index variable.
type tokenUse struct{ looksUp, carries bool }

// Constant makes an Expr of a known value.
func Constant(v any, at model.Position) *Expr { return &Expr{At: at, result: v, done: true} }

func literal(node yamlnode.Node) *Expr { return &Expr{Node: node, At: node.Pos()} }

// Expr makes an Expr of a node whose functions refer to this stack.
func (s *Stack) Expr(node yamlnode.Node) *Expr { return &Expr{Node: node, At: node.Pos(), Stack: s} }

// under gives e as a member sees it. The binding includes any that e has.
func (e *Expr) under(b *binding) *Expr {
	if b == nil {
		return e
	}
	shared := e
	if e.shared != nil {
		shared = e.shared
	}
	return &Expr{Node: e.Node, At: e.At, Stack: e.Stack, shared: shared, binding: b}
}

// Function gives the function that e calls and its arguments, or "".
func (e *Expr) Function() (name string, args []*Expr) {
	if e.Stack == nil {
		return "", nil
	}
	name, node := e.Stack.Template.Function(e.Node)
	if name == "" {
		return "", nil
	}
	items := node.Items()
	if !node.IsList() {
		items = []yamlnode.Node{node}
	}
	for _, item := range items {
		args = append(args, e.Stack.Expr(item).under(e.binding))
	}
	return name, args
}

// IsWrittenMap reports whether e is a map that stands in the file entry by entry.
func (e *Expr) IsWrittenMap() bool { return e.writtenMap() != notWritten }

func (e *Expr) writtenMap() *writtenMap {
	if e.shared != nil {
		return e.shared.writtenMap()
	}
	if e.written != nil {
		return e.written
	}
	e.written = notWritten
	if name, _ := e.Function(); name == "" && e.Node.IsMap() {
		e.written = &writtenMap{entries: map[string]*Expr{}}
		for _, pair := range e.Node.Pairs() {
			e.written.keys = append(e.written.keys, pair.Name())
			e.written.entries[pair.Name()] = &Expr{Node: pair.Value, At: pair.Key.Pos(), Stack: e.Stack}
		}
	}
	return e.written
}

func (e *Expr) eachWritten(visit func(key string, entry *Expr)) {
	written := e.writtenMap()
	for _, key := range written.keys {
		visit(key, written.entries[key])
	}
}

// Keys are the keys of a map.
func (e *Expr) Keys() []string {
	if e.IsWrittenMap() {
		return e.writtenMap().keys
	}
	if entries, ok := e.Value().(*value.Map); ok {
		return entries.Keys
	}
	return nil
}

// Get gives an entry of a map, without evaluating the others where it can.
func (e *Expr) Get(key string) *Expr {
	if !e.IsWrittenMap() {
		entry, _ := value.Select(e.Value(), key)
		return Constant(entry, e.At)
	}
	if entry := e.writtenMap().entries[key]; entry != nil {
		return entry.under(e.binding)
	}
	return Constant(nil, e.At)
}

// Value evaluates e, once.
func (e *Expr) Value() any {
	switch {
	case e.done:
		return e.result
	case e.busy:
		return &value.Unknown{Cause: value.Mistake, Code: "cycle", Text: "this value depends on itself", At: e.At}
	}
	e.busy = true
	switch {
	case e.shared != nil:
		e.result = e.memberValue()
	case e.Stack != nil:
		e.result = scope{stack: e.Stack}.value(e.Node)
	default:
		e.result = value.FromNode(e.Node)
	}
	e.done, e.busy = true, false
	return e.result
}

// Text is the value if that is text, or "".
func (e *Expr) Text() string {
	text, _ := e.Value().(string)
	return text
}

// memberValue shares the group's one evaluation, as Heat does, unless that
// looks something up by the index: then it gives what the author meant.
func (e *Expr) memberValue() any {
	var use tokenUse
	for b := e.binding; b != nil; b = b.outer {
		own := e.shared.use(b.token)
		use = tokenUse{use.looksUp || own.looksUp, use.carries || own.carries}
	}
	switch {
	case use.looksUp:
		return e.Stack.tree.bound(scope{e.Stack, e.binding}.value(e.Node), e.binding)
	case use.carries && e.Stack != nil:
		return e.Stack.tree.bound(e.shared.Value(), e.binding)
	case use.carries:
		return e.binding.apply(e.shared.Value())
	}
	return e.shared.Value()
}

func (e *Expr) use(token string) tokenUse {
	use, ok := e.uses[token]
	if !ok {
		use.looksUp = e.Stack != nil && len(e.Stack.Template.Lookups(e.Node, token)) > 0
		use.carries = use.looksUp || value.Mentions(e.Value(), token)
		if e.uses == nil {
			e.uses = map[string]tokenUse{}
		}
		e.uses[token] = use
	}
	return use
}

func (b *binding) apply(v any) any {
	if b == nil {
		return v
	}
	return value.Rewrite(b.outer.apply(v), false, func(text string) string { return strings.ReplaceAll(text, b.token, b.name) })
}

// Source is where e takes its value from: the taken branch of an if, or what
// was given for a parameter. It is nil if the value is made here.
func (e *Expr) Source() *Expr {
	name, args := e.Function()
	switch {
	case name == "if" && len(args) > 1:
		if taken := e.Stack.condition(args[0].Node); taken == true {
			return args[1]
		} else if taken == false && len(args) > 2 {
			return args[2]
		}
	case name == "get_param":
		return e.Stack.Given(args)
	}
	return nil
}

// Origin follows Source to the end.
func (e *Expr) Origin() *Expr {
	for source := e.Source(); source != nil; source = e.Source() {
		e = source
	}
	return e
}

// Misses reports whether e's value is the "" that get_param gives for a path that leads nowhere.
func (e *Expr) Misses() bool {
	name, args := e.Function()
	if name != "get_param" || len(args) < 2 || e.Value() != "" {
		return false
	}
	_, found := e.Stack.parameterAt(args[0].Text(), values(args[1:]), e.At)
	return !found
}

func values(exprs []*Expr) []any {
	all := make([]any, len(exprs))
	for i, e := range exprs {
		all[i] = e.Value()
	}
	return all
}
