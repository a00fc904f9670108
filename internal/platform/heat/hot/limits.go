package hot

import (
	"fmt"
	"slices"

	"github.com/berth-planner/berth/internal/diag"
	"github.com/berth-planner/berth/internal/limit"
	"github.com/berth-planner/berth/internal/platform/heat/value"
	"github.com/berth-planner/berth/model"
)

// The limits of an expansion, each far above Heat's own defaults.
const (
	maxStacks    = 32        // stacks within stacks; a group is one
	maxResources = 250_000   // in all the stacks together
	maxValue     = 16 << 20  // bytes in one value
	maxWork      = 128 << 20 // bytes that all functions together may read and write
	maxChain     = 2000      // values that each need the next
)

// budget is what an expansion has used.
type budget struct {
	resources, work, chain int
	at                     model.Position // of the value being worked out
	// refusal is set once a limit is passed, and ends all further work.
	refusal *value.Unknown
}

func (t *Tree) refuse(at model.Position, format string, args ...any) *value.Unknown {
	if t.refusal == nil {
		t.refusal = &value.Unknown{Cause: value.Mistake, Code: limit.Code, At: at, Text: fmt.Sprintf(format, args...)}
		t.report(t.refusal)
	}
	return t.refusal
}

// reserveResources makes room for more resources.
func (t *Tree) reserveResources(count int64, at model.Position) bool {
	if count > int64(maxResources-t.resources) {
		t.refuse(at, "the stack expands to more than %d resources", maxResources)
		return false
	}
	t.resources += int(count)
	return t.refusal == nil
}

func (t *Tree) spend(size int) *value.Unknown { return t.spendEach(1, size) }

func (t *Tree) spendEach(count, size int) *value.Unknown {
	if size > 0 && count > (maxWork-t.work)/size {
		return t.refuse(t.at, "the stack's functions work through more than %d MiB", maxWork>>20)
	}
	t.work += count * size
	return t.refusal
}

// enter starts on a value that another needs. Unless it refuses, leave must follow.
func (t *Tree) enter(at model.Position) *value.Unknown {
	const step = 32
	t.at = at
	if t.chain >= maxChain {
		return t.refuse(at, "this value is the last of more than %d that each need the next", maxChain)
	}
	if refusal := t.spend(step); refusal != nil {
		return refusal
	}
	t.chain++
	return nil
}

func (t *Tree) leave() { t.chain-- }

// checked refuses a value that is too large, and places an unknown that has just arisen.
func (t *Tree) checked(v any, at model.Position) any {
	if value.Size(v) > maxValue {
		return t.refuse(at, "this value is larger than %d MiB", maxValue>>20)
	}
	if unknown, ok := v.(*value.Unknown); ok && unknown.At == (model.Position{}) {
		unknown.At = at
	}
	return v
}

// bound puts a member's name in place of its index variable.
func (t *Tree) bound(v any, b *binding) any {
	if b == nil {
		return v
	}
	if refusal := t.spend(value.Size(v)); refusal != nil {
		return refusal
	}
	return b.apply(v)
}

// CheckDepth warns of stacks nested deeper than Heat allows as it is shipped.
func (t *Tree) CheckDepth(diags *diag.List) {
	const deepest = 5
	if i := slices.IndexFunc(t.Resources, func(r *Resource) bool { return r.Depth > deepest }); i >= 0 {
		diags.Warnf(t.Resources[i].Outer().At, "heat-limit",
			"%s lies more than %d stacks deep, which Heat refuses unless max_nested_stack_depth is raised", t.Resources[i].Application, deepest)
	}
}
