// Package planfile reads a plan back from berth's JSON output, or from any file
// that has its `version` and `units.*.host`.
package planfile

import (
	"encoding/json"
	"errors"
	"io"
	"strconv"
	"strings"

	"github.com/berth-planner/berth/internal/diag"
	"github.com/berth-planner/berth/internal/limit"
	"github.com/berth-planner/berth/internal/platform"
	"github.com/berth-planner/berth/internal/yamlnode"
	"github.com/berth-planner/berth/model"
)

// Version is that of the JSON output, and the latest that Read understands.
const Version = 1

// Recognise reports whether a file is berth's JSON output or a plan like it.
func Recognise(source *platform.Source) bool {
	root := source.Root()
	if root.Has("berth", "services") {
		return false
	}
	return root.Get("version").Exists() && (root.Get("units").IsMap() || root.Get("status").IsScalar())
}

// Read reads a file that was given as a plan, whether or not Recognise accepts
// it. It returns nil, with an error in diags, where there is no plan at all.
func Read(source *platform.Source, diags *diag.List) *model.Plan {
	if !isWhole(source, diags) || !hasKnownVersion(source.Root(), diags) || !hasUnits(source.Root(), diags) {
		return nil
	}
	r := reader{diags: diags, plan: &model.Plan{Next: map[string]int{}}, slots: map[slot]string{}}
	r.units(source.Root().Get("units"))
	r.pending(source.Root().Get("pending"), source.Root().Get("applications"))
	r.applications(source.Root().Get("applications"))
	return r.plan
}

func isWhole(source *platform.Source, diags *diag.List) bool {
	text := strings.TrimSpace(source.Text)
	start := model.Position{File: source.Name, Line: 1}
	switch {
	case source.Syntax != nil && isCutShort(text):
		end := model.Position{File: source.Name, Line: strings.Count(text, "\n") + 1}
		diags.Errorf(end, "truncated-plan", "the plan is truncated: its JSON ends before it is complete")
	case source.Syntax != nil:
		diags.Add(*source.Syntax)
	case len(source.Docs) == 0:
		diags.Errorf(start, "truncated-plan", "the plan is empty; a shell's `> FILE` empties FILE before berth reads it, so use --out")
	case !source.Root().IsMap() || len(source.Docs) > 1:
		diags.Errorf(start, "not-a-plan", "this is not a plan; write one with `berth solve -o json`")
	default:
		return true
	}
	return false
}

func isCutShort(text string) bool {
	var whole json.RawMessage
	return errors.Is(json.NewDecoder(strings.NewReader(text)).Decode(&whole), io.ErrUnexpectedEOF)
}

func hasKnownVersion(root yamlnode.Node, diags *diag.List) bool {
	node := root.Get("version")
	switch version, ok := node.Int(); {
	case !node.Exists() || !ok && !root.Get("units").Exists():
		diags.Errorf(root.Pos(), "not-a-plan", "this is not a plan, which has `version` and `units`; write one with `berth solve -o json`")
	case !ok || version < 1:
		diags.Errorf(node.Pos(), "bad-value", "a plan's version must be %d, not %s", Version, node.Describe())
	case version > Version:
		diags.Errorf(node.Pos(), "later-plan", "the plan has version %d, from a later berth; this one reads version %d", version, Version)
	default:
		return true
	}
	return false
}

func hasUnits(root yamlnode.Node, diags *diag.List) bool {
	switch units, status := root.Get("units"), root.Get("status"); {
	case units.IsMap():
		return true
	case units.Exists():
		diags.Errorf(units.Pos(), "wrong-type", "a plan's `units` must be a map from each unit's name to its host, not %s", units.Describe())
	case status.IsScalar():
		diags.Errorf(status.Pos(), "not-a-plan", "this answer holds no plan: its status is %s and it has no `units`", status.Describe())
	default:
		diags.Errorf(root.Pos(), "not-a-plan", "this is not a plan: it has no `units`")
	}
	return false
}

type slot struct {
	application string
	number      int
}

type reader struct {
	diags *diag.List
	plan  *model.Plan
	slots map[slot]string // the unit that holds each
}

func (r *reader) units(node yamlnode.Node) {
	pairs, repeats := node.PairsAndRepeats()
	if len(pairs) > limit.Units {
		r.diags.Errorf(node.Pos(), limit.Code, "the plan has more than %d units", limit.Units)
		return
	}
	for _, pair := range repeats {
		r.diags.Errorf(pair.Key.Pos(), "duplicate-key", "the plan lists %s twice", pair.Name())
	}
	r.plan.Units = make([]model.Unit, 0, len(pairs))
	for _, pair := range pairs {
		r.unit(pair)
	}
}

func (r *reader) unit(pair yamlnode.Pair) {
	name, at := pair.Name(), pair.Key.Pos()
	unit, named := r.named(name, at)
	host := pair.Value.Get("host")
	switch {
	case !named:
		return
	case !pair.Value.IsMap():
		r.diags.Errorf(at, "wrong-type", `%s must be a map such as {"host": "node-1"}, not %s`, name, pair.Value.Describe())
		return
	case host.Text() == "":
		r.diags.Errorf(at, "not-a-plan", "%s has no `host`; a plan comes from `berth solve` with an inventory", name)
		return
	}
	unit.Host, unit.Machine = host.Text(), pair.Value.Get("machine").Text()
	unit.Flavor = pair.Value.Get("flavor").Text()
	unit.Found, _ = pair.Value.Get("found").Bool()
	if node := pair.Value.Get("slot"); !node.IsNull() {
		unit.Slot = r.slot(&unit, node)
	}
	r.useKey(&unit, unit.Key == unit.Host)
	r.plan.Units = append(r.plan.Units, unit)
}

func (r *reader) named(name string, at model.Position) (model.Unit, bool) {
	cut := strings.LastIndexByte(name, '/')
	if cut <= 0 || cut == len(name)-1 {
		r.diags.Errorf(at, "bad-value", "%q is not a unit's name, which reads APPLICATION/KEY", name)
		return model.Unit{}, false
	}
	return model.Unit{Application: name[:cut], Key: name[cut+1:], Slot: model.NoSlot, At: at}, true
}

// pending reads the units of a partial plan that wait. Their applications have their slots.
func (r *reader) pending(node, applications yamlnode.Node) {
	items := node.Items()
	switch {
	case node.IsNull():
		return
	case !node.IsList():
		r.diags.Errorf(node.Pos(), "wrong-type", "a plan's `pending` must be a list of units' names, not %s", node.Describe())
		return
	case len(r.plan.Units)+len(items) > limit.Units:
		r.diags.Errorf(node.Pos(), limit.Code, "the plan has more than %d units", limit.Units)
		return
	}
	listed, global, slots := map[string]bool{}, map[string]bool{}, map[string]yamlnode.Node{}
	for i := range r.plan.Units {
		listed[r.plan.Units[i].Name()] = true
	}
	for _, app := range applications.Pairs() {
		global[app.Name()], _ = app.Value.Get("global").Bool()
		for _, pair := range app.Value.Get("pending").Pairs() {
			slots[app.Name()+"/"+pair.Name()] = pair.Value
		}
	}
	for _, item := range items {
		unit, named := r.named(item.Text(), item.Pos())
		if named && listed[unit.Name()] {
			r.diags.Errorf(item.Pos(), "duplicate-key", "the plan lists %s twice", unit.Name())
		} else if named {
			if slot, known := slots[unit.Name()]; known {
				unit.Slot = r.slot(&unit, slot)
			}
			r.useKey(&unit, global[unit.Application])
			listed[unit.Name()], r.plan.Pending = true, append(r.plan.Pending, unit)
		}
	}
}

// useKey notes that a key is taken. Under `units: all` it is a host's name, which may be any number.
func (r *reader) useKey(unit *model.Unit, isHost bool) {
	switch key, err := strconv.Atoi(unit.Key); {
	case err != nil || key < 0:
	case key < largestKey:
		r.raiseNext(unit.Application, key+1)
	case !isHost:
		r.diags.Errorf(unit.At, limit.Code, "the key of %s is past the limit of %d", unit.Name(), largestKey)
	}
}

// largestKey leaves room to count on without overflow, in 32 bits too.
const largestKey = 1 << 30

func (r *reader) slot(unit *model.Unit, node yamlnode.Node) int {
	number, ok := r.wholeNumber(node, "slot", unit.Application)
	if !ok {
		return model.NoSlot
	}
	if holder, taken := r.slots[slot{unit.Application, number}]; taken {
		r.diags.Errorf(node.Pos(), "bad-value", "%s and %s/%s both have slot %d", unit.Name(), unit.Application, holder, number)
		return model.NoSlot
	}
	r.slots[slot{unit.Application, number}] = unit.Key
	return number
}

func (r *reader) applications(node yamlnode.Node) {
	if !node.IsNull() && !node.IsMap() {
		r.diags.Errorf(node.Pos(), "wrong-type", "a plan's `applications` must be a map, not %s", node.Describe())
	}
	for _, pair := range node.Pairs() {
		if next := pair.Value.Get("next"); !next.IsNull() {
			number, _ := r.wholeNumber(next, "next", pair.Name())
			r.raiseNext(pair.Name(), number)
		}
		retired := pair.Value.Get("retired")
		if !retired.IsNull() && !retired.IsList() {
			r.diags.Errorf(retired.Pos(), "wrong-type", "`retired` of %s must be a list of keys, not %s", pair.Name(), retired.Describe())
		}
		for _, key := range retired.Items() {
			if r.plan.Retired == nil {
				r.plan.Retired = map[string][]string{}
			}
			r.plan.Retired[pair.Name()] = append(r.plan.Retired[pair.Name()], key.Text())
		}
	}
}

func (r *reader) raiseNext(application string, next int) {
	r.plan.Next[application] = max(r.plan.Next[application], next)
}

func (r *reader) wholeNumber(node yamlnode.Node, key, application string) (int, bool) {
	number, ok := node.Int()
	if ok && number > largestKey {
		r.diags.Errorf(node.Pos(), limit.Code, "`%s` of %s is past the limit of %d", key, application, largestKey)
		return 0, false
	} else if !ok || number < 0 {
		r.diags.Errorf(node.Pos(), "bad-value", "`%s` of %s must be a whole number from 0 to %d, not %s", key, application, largestKey, node.Describe())
		return 0, false
	}
	return number, true
}
