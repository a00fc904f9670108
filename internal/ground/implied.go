package ground

import (
	"fmt"
	"maps"
	"slices"

	"github.com/berth-planner/berth/internal/roster"
	"github.com/berth-planner/berth/model"
)

func (b *builder) toConstraint(app *model.Application) int32 {
	at := app.ToAt
	if at.File == "" {
		at = app.To[0].At
	}
	return b.constraint(Constraint{ID: "to:" + app.Name, Origin: FromTo, At: at, Application: app})
}

func (b *builder) firstUnit(group int) *roster.Unit {
	return &b.roster.Units[b.RosterUnits[b.Groups[group].First]]
}

// addPlacements turns `to` items into rules.
func (b *builder) addPlacements() {
	b.firstMachine = int32(len(b.Groups))
	for i := range b.Groups {
		listed, app := b.firstUnit(i), b.Groups[i].Application
		switch to := b.roster.Placement(listed); {
		case listed.Link != None:
			b.emit(newRule(model.Together, b.set([]int32{int32(i), b.groupOf[listed.Link]}), b.toConstraint(app)))
		case listed.Declared != None:
			b.emit(newRule(model.Together, b.set([]int32{int32(i), b.firstMachine + listed.Declared}), b.toConstraint(app)))
		case app.Global:
			// Its items chose its hosts.
		case to.Kind == model.OnHost, to.Kind == model.InZone:
			term := model.Term{Kind: model.Equal, Key: "zone", Value: to.Target}
			if to.Kind == model.OnHost {
				term.Key = "host"
			}
			rule := newRule(model.OnHosts, b.set([]int32{int32(i)}), b.toConstraint(app))
			rule.Hosts = b.selectHosts(model.Selector{{term}})
			b.emit(rule)
		}
	}
}

// addMachines adds a group for each machine that no unit stands for, and keeps
// all machines apart.
func (b *builder) addMachines() {
	var machines []int32
	for i := range b.Groups {
		if b.roster.Placement(b.firstUnit(i)).NewMachine {
			machines = append(machines, int32(i))
		}
	}
	add := func(name string, fixed []int32) int32 {
		machines = append(machines, int32(len(b.Groups)))
		b.Groups = append(b.Groups, Group{Name: name, First: b.Units, Count: 1, Needs: make([]int64, len(b.Resources)), Fixed: fixed, Free: true, Pool: None})
		b.Units++
		return machines[len(machines)-1]
	}
	for _, machine := range b.source.Machines {
		group := add("machine "+machine.ID, nil)
		for i := range machine.Filters {
			filter := &machine.Filters[i]
			rule := newRule(filter.Kind, b.set([]int32{group}), b.ruleConstraint(filter))
			rule.Hosts = b.selectHosts(filter.Hosts)
			b.emit(rule)
		}
	}
	for _, name := range b.roster.Reserved {
		if host, ok := b.hostIndex[name]; ok {
			add("the running machine on "+name, []int32{host})
		}
	}
	if len(machines) > 0 {
		b.addExclusive(b.set(machines), Constraint{ID: "machines", Origin: FromMachines, At: b.source.MachinesAt})
	}
}

func (b *builder) addExclusive(set int32, constraint Constraint) {
	if b.Size(set) > 1 {
		rule := newRule(model.Apart, set, b.constraint(constraint))
		rule.Limit = 1
		b.emit(rule)
	}
}

// portUse is the groups that bind one port on the metal or in one container.
type portUse struct {
	port      model.Port
	byAddress map[string][]int32
}

// addPorts keeps apart the units that would bind one port on one machine. Units
// in one container are on one host, so for them the rule cannot hold.
func (b *builder) addPorts() {
	type socket struct {
		number    int
		protocol  string
		container int32
	}
	var uses []*portUse
	known := map[socket]*portUse{}
	for i := range int(b.firstMachine) {
		listed := b.firstUnit(i)
		if listed.Container != None && !listed.Singular {
			continue // each unit has a container to itself
		}
		for _, port := range b.Groups[i].Application.Ports {
			key := socket{port.Number, port.Protocol, listed.Container}
			if known[key] == nil {
				known[key] = &portUse{port, map[string][]int32{}}
				uses = append(uses, known[key])
			}
			known[key].byAddress[port.Address] = append(known[key].byAddress[port.Address], int32(i))
		}
	}
	// The ports of a range all say the same, so the first speaks for them.
	said := map[int32]bool{}
	for _, use := range uses {
		for _, address := range slices.Sorted(maps.Keys(use.byAddress)) {
			set := b.set(slices.Concat(use.byAddress[""], use.byAddress[address]))
			if !said[set] && (address != "" || len(use.byAddress) == 1) {
				said[set] = true
				b.addExclusive(set, Constraint{ID: fmt.Sprintf("port:%d/%s", use.port.Number, use.port.Protocol), Origin: FromPort, At: use.port.At})
			}
		}
	}
}
