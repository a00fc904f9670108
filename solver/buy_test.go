package solver_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/berth-planner/berth/internal/seeded"
	"github.com/berth-planner/berth/internal/verify/verifytest"
	"github.com/berth-planner/berth/model"
	"github.com/berth-planner/berth/solver"
)

// offers reads hosts as types, of which there is any number.
func offers(t testing.TB, hosts string) (types []model.HostType) {
	for _, host := range verifytest.Problem(t, hosts).Hosts {
		types = append(types, model.HostType{Host: host, Stock: model.AnyNumber})
	}
	return types
}

func withBought(problem *model.Problem, types []model.HostType, counts []int) (bought *model.Problem, price int64) {
	copied := *problem
	copied.Hosts = slices.Clone(problem.Hosts)
	for t, count := range counts {
		for i := range count {
			host := types[t].Host
			host.Name = fmt.Sprint(host.Name, "-", i)
			copied.Hosts, price = append(copied.Hosts, host), price+host.Cost
		}
	}
	return &copied, price
}

// cheapest tries every plan on every purchase within the stock, and gives -1 if none holds.
func cheapest(problem *model.Problem, types []model.HostType, counts []int, least int64) int64 {
	if len(counts) == len(types) {
		if bought, price := withBought(problem, types, counts); (least < 0 || price < least) && len(bought.Hosts) > 0 && hasSoundPlan(bought) {
			return price
		}
		return least
	}
	for count := range types[len(counts)].Stock + 1 {
		least = cheapest(problem, types, append(slices.Clip(counts), count), least)
	}
	return least
}

func holdPurchase(t *rapid.T, problem *model.Problem, types []model.HostType, engine solver.Engine) model.Status {
	truth, outcome := cheapest(problem, types, nil, -1), solver.Buy(t.Context(), problem, types, solver.Options{Engine: engine})
	purchase, counts := outcome.Purchase, make([]int, len(types))
	if purchase == nil {
		if truth >= 0 || outcome.Status == model.Invalid || problem.Survive == "" && outcome.Status != model.Infeasible {
			t.Fatalf("%s, but the least price is %d: %v", outcome.Status, truth, outcome.Diagnostics)
		}
		return outcome.Status
	}
	for _, item := range purchase.Items {
		at := slices.IndexFunc(types, func(offer model.HostType) bool { return offer.Name == item.Type.Name })
		if counts[at] = len(item.Hosts); counts[at] > types[at].Stock {
			t.Fatalf("%v is more than the stock", item.Hosts)
		}
	}
	switch bought, price := withBought(problem, types, counts); {
	case price != purchase.Price || !isSound(bought, outcome.Plan):
		t.Fatalf("%s is no plan on %v at %d", verifytest.Words(outcome.Plan), counts, purchase.Price)
	case purchase.Bound > truth || (outcome.Status == model.Optimal) != (price == purchase.Bound), problem.Survive == "" && outcome.Status != model.Optimal:
		t.Fatalf("%s at %d with a bound of %d, but the least price is %d", outcome.Status, price, purchase.Bound, truth)
	}
	return outcome.Status
}

func (s *site) catalogue(t testing.TB, stock int) (types []model.HostType) {
	text := "hosts:\n"
	for i := range s.number(2, 3) {
		text += fmt.Sprintf("  t%d: {zone: az%d, labels: {rack: %s, disk: %s}, cost: %d, resources: {cpu: %d}}\n", i,
			s.number(1, 3), s.pick("r1", "r2", "r3"), s.pick("ssd", "hdd"), s.number(0, 9), s.number(2, 8))
	}
	types = offers(t, text)
	for i := range types {
		types[i].Stock = max(1, s.number(1, stock-(len(types)-1-i)))
		stock -= types[i].Stock
		text += fmt.Sprint(" ", types[i].Stock)
	}
	s.t.Log(text)
	return types
}

func TestBuyAgreesWithTryingEveryPurchase(outer *testing.T) {
	for _, kind := range []string{"first plans and replans", "what runs"} {
		outer.Run(kind, func(outer *testing.T) {
			statuses := map[model.Status]int{}
			seeded.Check(outer, 45, func(t *rapid.T) {
				s, problem := drawProblem(outer, t, kind)
				problem.Hosts = problem.Hosts[:s.number(1, 2)]
				types := s.catalogue(outer, 5-len(problem.Hosts))
				if s.number(0, 2) == 0 {
					problem.Applications = append(problem.Applications, model.Application{Name: "agent", Global: true, Stack: "s1", Needs: model.Resources{"cpu": model.Quantity(s.number(1, 3)) * model.One}})
				}
				if all, _ := withBought(problem, types, []int{types[0].Stock, types[1].Stock}); countPlans(all) > 1500 {
					return
				}
				t.Log(len(problem.Hosts), "hosts;", problem.Applications[len(problem.Applications)-1])
				statuses[holdPurchase(t, problem, types, engines[s.number(0, 1)])]++
			})
			if statuses[model.Optimal] < 5 || statuses[model.Infeasible] < 5 {
				outer.Errorf("the answers are lopsided: %v", statuses)
			}
		})
	}
}

func TestBuyThatSurvivesAgreesWithDrillingEveryPlan(outer *testing.T) {
	statuses := map[model.Status]int{}
	seeded.Check(outer, 25, func(t *rapid.T) {
		s := site{t: t}
		text := s.sometimes(2, fmt.Sprintf("hosts: {h: {zone: az1, resources: {cpu: %d}}}\n", s.number(2, 6))) +
			fmt.Sprintf("applications:\n  a: {units: %d, needs: {cpu: %d}}\n", s.number(2, 3), s.number(1, 3)) + s.sometimes(3, "  b: {units: 2, needs: {cpu: 1}}\n") +
			"rules:\n" + s.sometimes(2, "  - {available: a, min: 1}\n") + s.sometimes(5, "  - {anti-affinity: a}\n") + s.sometimes(4, "  - {spread: a}\n")
		problem := verifytest.Problem(outer, text)
		problem.Survive, problem.MayDegrade = s.pick("host", "zone"), s.number(0, 4) == 0
		t.Log(text, problem.Survive, problem.MayDegrade)
		statuses[holdPurchase(t, problem, s.catalogue(outer, 4), solver.Auto)]++
	})
	if statuses[model.Optimal] < 6 || statuses[model.Infeasible] < 2 || statuses[model.Feasible]+statuses[model.Unknown] > 3 {
		outer.Errorf("the answers are lopsided: %v", statuses)
	}
}

func TestBuyWithNoLimitOfStock(t *testing.T) {
	const (
		sizes = "hosts: {small: {cost: 10, resources: {cpu: 8}}, big: {cost: 25, resources: {cpu: 24}}}"
		zones = "hosts: {a: {zone: z1, cost: 10, resources: {cpu: 8}}, b: {zone: z2, cost: 10, resources: {cpu: 8}}, c: {zone: z3, cost: 10, resources: {cpu: 8}}}"
	)
	for _, c := range []struct{ name, text, types, survive, want string }{
		{"from nothing", "applications: {web: {units: 800, needs: {cpu: 1}}}", sizes, "", "optimal 835: 1 small, 33 big"},
		{"every host runs an agent", "applications: {web: {units: 8, needs: {cpu: 1}}, agent: {units: all, needs: {cpu: 5}}}", sizes, "", "optimal 25: 1 big"},
		{"the agent is too big for one type", "applications: {web: {}, agent: {units: all, needs: {cpu: 9}}}", sizes, "", "optimal 25: 1 big"},
		{"replicas need hosts of their own", "applications: {web: {units: 500, needs: {cpu: 1}}}\nrules: [{anti-affinity: web}]", sizes, "", "optimal 5000: 500 small"},
		{"a resource that only the catalogue lists", "hosts: {old: {resources: {cpu: 8}}}\napplications: {ml: {needs: {gpu: 1}}}",
			"hosts: {gpu: {cost: 7, resources: {gpu: 1}}}", "", "optimal 7: 1 gpu"},
		{"a zone may fail", "applications: {web: {units: 48, needs: {cpu: 1}}}", zones, "zone", "optimal 90: 3 a, 3 b, 3 c"},
		{"equal prices spread as preferred", "applications: {web: {units: 48, needs: {cpu: 1}}}\nrules: [{spread: web, soft: 1}]", zones, "", "optimal 60: 2 a, 2 b, 2 c"},
		{"tenants keep to themselves", "applications: {a: {units: 9, needs: {cpu: 1}}, b: {needs: {cpu: 1}}, c: {needs: {cpu: 1}}}\n" +
			`rules: [{isolate: "*", each: application}]`, sizes, "", "optimal 40: 4 small"},
		{"one host is named", "applications: {web: {}}\nrules: [{affinity: web, hosts: small-2}]", sizes, "", "optimal 30: 3 small"},
		{"no type is big enough", "applications: {web: {units: 90000, needs: {cpu: 25}}}", sizes, "", "infeasible: capacity:cpu"},
		{"too few zones", "applications: {db: {units: 4}, web: {units: 5000, needs: {cpu: 1}}}\nrules: [{name: apart, anti-affinity: db, scope: zone}]", zones, "", "infeasible: apart"},
		{"a lone unit", "applications: {db: {}}", zones, "host", "infeasible: available:db"},
	} {
		problem := verifytest.Problem(t, c.text)
		problem.Survive = c.survive
		outcome := solver.Buy(t.Context(), problem, offers(t, c.types), solver.Options{})
		got, items := string(outcome.Status), []string{}
		if outcome.Purchase != nil {
			got += fmt.Sprint(" ", outcome.Purchase.Price)
			for _, item := range outcome.Purchase.Items {
				items = append(items, fmt.Sprint(len(item.Hosts), " ", item.Type.Name))
			}
		} else if outcome.Conflict != nil {
			items = idsOf(outcome.Conflict)
		}
		if got += ": " + strings.Join(items, ", "); got != c.want {
			t.Errorf("%s: got %s, want %s; %v", c.name, got, c.want, outcome.Diagnostics)
		}
	}
}
