package compose

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/berth-planner/berth/internal/diag"
	"github.com/berth-planner/berth/internal/platform"
	"github.com/berth-planner/berth/internal/platform/inventory"
	"github.com/berth-planner/berth/internal/yamlnode"
	"github.com/berth-planner/berth/model"
)

func isTask(row yamlnode.Node) bool {
	return row.Has("DesiredState") && row.Has("Name") && row.Has("Node")
}

// isTasks reports whether a file is the output of `docker stack ps`, `docker service ps`
// or `docker node ps` with --format json.
func isTasks(source *platform.Source) bool {
	return slices.ContainsFunc(inventory.Rows(source), isTask)
}

// slot is the latest that a listing says of one replica, or of a global service on one node.
type slot struct {
	name string // SERVICE.SLOT, or SERVICE.NODE-ID
	node string
	rank taskRank
	at   model.Position
}

// taskRank says how well a task shows where its slot is.
type taskRank int

const (
	stopped  taskRank = iota // it ran there once
	assigned                 // it is to run there, or it is a job that did
	running
)

var dockerID = regexp.MustCompile(`^[0-9a-z]{25}$`)

// readSlots keeps one task for each slot. Docker lists the newest first, and the slot's history after it.
func readSlots(source *platform.Source, diags *diag.List) (slots []slot) {
	index := map[string]int{}
	for _, row := range inventory.Rows(source) {
		name := strings.TrimLeft(row.Get("Name").Text(), ` \_`)
		if !isTask(row) || strings.LastIndexByte(name, '.') <= 0 {
			diags.Errorf(row.Pos(), "bad-value", "this is no task as docker stack ps --format json prints one, with a Name such as shop_web.1, a Node and a DesiredState")
			continue
		}
		if service, _ := splitTask(name); dockerID.MatchString(service) {
			diags.Errorf(row.Pos(), "bad-value", "this task's service goes by its id, so berth cannot tell which it is; list the tasks without --no-resolve")
			break
		}
		s := slot{name: name, node: strings.TrimSpace(row.Get("Node").Text()), at: row.Pos()}
		if desired := strings.ToLower(row.Get("DesiredState").Text()); desired == "remove" || s.node == "" {
			continue
		} else if slices.Contains([]string{"running", "ready", "accepted", "complete"}, desired) {
			if s.rank = assigned; hasPrefixFold(row.Get("CurrentState").Text(), "running") {
				s.rank = running
			}
		}
		if at, known := index[name]; !known {
			index[name], slots = len(slots), append(slots, s)
		} else if s.rank > slots[at].rank {
			slots[at] = s
		}
	}
	return slots
}

// unit gives a slot as a unit of its service, under Docker's name for that. Slots count from
// 1 and keys from 0. A task with no slot goes by its node, as a global service's units do.
func (s slot) unit() model.Unit {
	service, suffix := splitTask(s.name)
	unit := model.Unit{Application: service, Key: s.node, Slot: model.NoSlot, Host: s.node, Machine: s.node, Alias: s.name, At: s.at}
	if number, err := strconv.Atoi(suffix); err == nil && number > 0 {
		unit.Key = strconv.Itoa(number - 1)
	}
	return unit
}

func splitTask(name string) (service, suffix string) {
	dot := strings.LastIndexByte(name, '.')
	return name[:max(dot, 0)], name[dot+1:]
}

// readTasks says where tasks run. It takes a stack's name to end at the first underscore,
// which is all that a native deployment can go by. [cluster.readRunning] knows better.
func readTasks(source *platform.Source, in *platform.Input) *model.Plan {
	plan, stacks := &model.Plan{}, map[string]bool{}
	for _, s := range readSlots(source, in.Diags) {
		if s.rank != stopped {
			plan.Units = append(plan.Units, s.unit())
			stack, _, _ := strings.Cut(s.name, "_")
			stacks[stack] = true
		}
	}
	for i := range plan.Units {
		unit := &plan.Units[i]
		stack, service, inStack := strings.Cut(unit.Application, "_")
		if len(stacks) == 1 && len(in.Stacks) == 1 {
			stack = in.Stacks[0]
		}
		if inStack && len(stacks) == 1 && len(in.Stacks) == 0 {
			unit.Application = service
		} else if inStack {
			unit.Application = stack + "/" + service
		}
	}
	return plan
}
