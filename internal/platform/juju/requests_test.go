package juju_test

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/berth-planner/berth"
)

// planExample plans examples on hosts.yaml with each engine, and holds the written bundle to Juju.
func planExample(t *testing.T, check func(*testing.T, *berth.Result), names ...string) {
	given := files{"hosts.yaml": example(t, "hosts.yaml")}
	for _, name := range names {
		given[name] = example(t, name)
	}
	for _, engine := range []string{"auto", "sat"} {
		t.Run(engine, func(t *testing.T) {
			result := given.run(berth.Request{Engine: engine, Output: "juju"})
			if result.Plan == nil {
				t.Fatal(machines(result))
			}
			check(t, result)
			holdToJuju(t, result, given["hosts.yaml"])
		})
	}
}

func perZone(result *berth.Result, application string) []int {
	counts := map[string]int{}
	for _, unit := range unitsOf(result, application) {
		counts[zoneOf(result, unit)]++
	}
	return slices.Collect(maps.Values(counts))
}

func TestServiceInGuestOnMetal(t *testing.T) {
	planExample(t, func(t *testing.T, result *berth.Result) {
		for i, hostMachines := range unitsOf(result, "metal") {
			if guest, service := unitsOf(result, "guest")[i], unitsOf(result, "rabbitmq")[i]; guest.Machine != hostMachines.Machine+"/kvm/0" || service.Machine != guest.Machine {
				t.Errorf("slot %d: %s", i, machines(result))
			}
		}
	}, "nested.yaml")
}

func TestThreeUnitsInEveryZone(t *testing.T) {
	planExample(t, func(t *testing.T, result *berth.Result) {
		if osd, mon := perZone(result, "ceph-osd"), perZone(result, "ceph-mon"); !slices.Equal(osd, []int{3, 3, 3}) || !slices.Equal(mon, []int{1, 1, 1}) {
			t.Errorf("per zone: %v and %v", osd, mon)
		}
		if result.Cost.Hosts != 9 {
			t.Errorf("the monitors should share the nine storage hosts: %s", machines(result))
		}
	}, "zones.yaml")
}

func TestZoneOnAMachine(t *testing.T) {
	hosts := example(t, "hosts.yaml")
	result := files{"b.yaml": "{machines: {0: {zone: az2}}, applications: {a: {charm: x, num_units: 1, to: [0]}}}", "h.yaml": hosts}.solve(t, "juju")
	if zone := zoneOf(result, result.Plan.Units[0]); zone != "az2" {
		t.Errorf("the machine is in %s", zone)
	}
	holdToJuju(t, result, hosts)
}

func TestContainerOnAnyHostThatFits(t *testing.T) {
	const hosts = `hosts:
  fit-a: {count: 2, zone: az1, spaces: [oam], resources: {memory: 8G}}
  fit-b: {count: 2, zone: az2, spaces: [oam], resources: {memory: 8G}}
  small: {zone: az3, spaces: [oam], resources: {memory: 2G}}
  apart: {zone: az1, spaces: [dmz], resources: {memory: 8G}}`
	result := files{"b.yaml": `applications: {a: {charm: x, num_units: 4, constraints: mem=6G, bindings: {"": oam}, to: ["lxd:any"]}}`, "h.yaml": hosts}.solve(t, "juju")
	if got := slices.Sorted(strings.FieldsSeq(hostsOf(result, "a"))); strings.Join(got, " ") != "fit-a-0 fit-a-1 fit-b-0 fit-b-1" {
		t.Errorf("the containers are on %v", got)
	}
	holdToJuju(t, result, hosts)
}

func TestBesideOneApplicationAndAwayFromAnother(t *testing.T) {
	planExample(t, func(t *testing.T, result *berth.Result) {
		for _, cache := range unitsOf(result, "redis") {
			if !strings.Contains(hostsOf(result, "postgresql"), cache.Host) || strings.Contains(hostsOf(result, "kafka"), cache.Host) {
				t.Errorf("%s: %s", cache.Name(), machines(result))
			}
		}
		if spread := perZone(result, "redis"); len(spread) != 2 {
			t.Errorf("lxd:any should spread over zones: %v", spread)
		}
	}, "any.yaml", "any-rules.yaml")
}
