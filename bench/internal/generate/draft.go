package generate

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"

	"github.com/berth-planner/berth/model"
)

// size is an amount of the two resources that every host has.
type size struct{ cores, gib int }

func (s size) String() string { return fmt.Sprintf("cpu: %d, memory: %dG", s.cores, s.gib) }

func (s size) less(other size) size { return size{s.cores - other.cores, s.gib - other.gib} }

type host struct {
	name       string
	zone, rack int
	size       size
	ssd        bool
	pool       string
	gpus       int
	down       bool
}

type application struct {
	name string
	// homes has each unit's host in the hidden plan.
	homes []*host
	// fields are YAML, each after a comma.
	fields string
}

// draft is a problem being written.
type draft struct {
	Spec
	random *rand.Rand
	hosts  []*host
	apps   []*application
	rules  []string
	// services are the applications of plant that may be given more rules.
	services []*application
	// before, unless nil, gives the previous host of the units that the hidden plan has on one.
	before func(*host) *host
	answer Problem
	write  func(*bytes.Buffer)
}

const hostsPerRack = 16

func (d *draft) addHost(of size) *host {
	n := len(d.hosts)
	h := &host{name: fmt.Sprint("node-", n), zone: n % d.Zones, rack: n / d.Zones / hostsPerRack, size: of, ssd: d.chance(0.4)}
	d.hosts = append(d.hosts, h)
	return h
}

func (d *draft) addApp(name string, homes []*host, fields string, args ...any) *application {
	app := &application{name: name, homes: homes, fields: fmt.Sprintf(fields, args...)}
	d.apps = append(d.apps, app)
	return app
}

func (d *draft) addRule(fields string, args ...any) {
	d.rules = append(d.rules, fmt.Sprintf(fields, args...))
}

func (d *draft) chance(p float64) bool { return d.random.Float64() < p }

func pick[T any](d *draft, from []T) T { return from[d.random.IntN(len(from))] }

func shuffle[T any](d *draft, list []T) {
	d.random.Shuffle(len(list), func(i, j int) { list[i], list[j] = list[j], list[i] })
}

// finish shuffles applications and rules, whose order would hint at the hidden plan.
func (d *draft) finish() *Problem {
	shuffle(d, d.apps)
	shuffle(d, d.rules)
	var file bytes.Buffer
	d.write(&file)
	d.answer.YAML = file.Bytes()
	if slices.Sort(d.answer.Guilty); d.answer.Guilty == nil {
		d.answer.Hidden = d.plan(same)
	}
	if d.before != nil {
		d.answer.Previous = d.plan(d.before)
	}
	return &d.answer
}

func (d *draft) writeNative(file *bytes.Buffer) {
	file.WriteString("berth: 1\nhosts:\n")
	for _, h := range d.hosts {
		h.write(file)
	}
	file.WriteString("applications:\n")
	for _, app := range d.apps {
		fmt.Fprintf(file, "  %s: {units: %d%s}\n", app.name, len(app.homes), app.fields)
	}
	if len(d.rules) > 0 {
		file.WriteString("rules:\n")
	}
	for _, rule := range d.rules {
		fmt.Fprintf(file, "  - {%s}\n", rule)
	}
}

func (h *host) disk() string {
	if h.ssd {
		return "ssd"
	}
	return "hdd"
}

func (h *host) write(file *bytes.Buffer) {
	fmt.Fprintf(file, "  %s: {zone: az%d, labels: {rack: r%[2]d-%d, disk: %s", h.name, h.zone+1, h.rack, h.disk())
	if h.pool != "" {
		fmt.Fprintf(file, ", pool: %s", h.pool)
	}
	fmt.Fprintf(file, "}, resources: {%s", h.size)
	if h.gpus > 0 {
		fmt.Fprintf(file, ", gpu: %d", h.gpus)
	}
	if file.WriteString("}"); h.down {
		file.WriteString(", state: down")
	}
	file.WriteString("}\n")
}

func same(h *host) *host { return h }

func (d *draft) plan(hostFor func(home *host) *host) *model.Plan {
	plan := &model.Plan{}
	for _, app := range d.apps {
		for slot, home := range app.homes {
			plan.Units = append(plan.Units, model.Unit{Application: app.name, Key: strconv.Itoa(slot), Slot: slot, Host: hostFor(home).name})
		}
	}
	return plan
}
