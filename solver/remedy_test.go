package solver_test

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/berth-planner/berth/internal/diag"
	"github.com/berth-planner/berth/internal/roster"
	"github.com/berth-planner/berth/internal/seeded"
	"github.com/berth-planner/berth/internal/selection"
	"github.com/berth-planner/berth/internal/verify/verifytest"
	"github.com/berth-planner/berth/model"
	"github.com/berth-planner/berth/solver"
)

// follow edits a problem as a reader of the remedy would, and gives its first word if it knew how.
func follow(problem model.Problem, remedy string) (*model.Problem, string) {
	match := func(pattern string) []string {
		return regexp.MustCompile("^" + pattern + "$").FindStringSubmatch(remedy)
	}
	number := func(text string) int { n, _ := strconv.Atoi(text); return n }
	problem.Hosts, problem.Applications, problem.Rules = slices.Clone(problem.Hosts), slices.Clone(problem.Applications), slices.Clone(problem.Rules)
	if m := match(`run (\d+) units? of (\w+)`); m != nil {
		problem.Applications[number(m[2][1:])].Units = number(m[1])
	} else if m := match(`add (\d) hosts? like h(\d) in (az\d)`); m != nil && number(m[1]) <= 2 {
		for i := range number(m[1]) {
			host := problem.Hosts[number(m[2])]
			host.Name, host.Zone, host.State, host.Draining = fmt.Sprint("new", i), m[3], model.Ready, false
			problem.Hosts = append(problem.Hosts, host)
		}
	} else if m := match(`make the rule at site.yaml:(\d+) soft .*`); m != nil {
		problem.Rules[slices.IndexFunc(problem.Rules, func(rule model.Rule) bool { return rule.At.Line == number(m[1]) })].Weight = 1
	} else if m := match(`overcommit cpu \(--overcommit cpu=(\d)\.(\d)\)`); m != nil {
		problem.Overcommit = model.Resources{"cpu": model.Quantity(number(m[1])*1000 + number(m[2])*100)}
	} else if m := match(`replace .* \(--retire (.*)\)`); m != nil {
		problem.Retired = strings.Split(m[1], ",")
	} else if m := match(`do not drain h(\d)`); m != nil {
		problem.Hosts[number(m[1])].State, problem.Hosts[number(m[1])].Draining = model.Ready, false
	} else {
		return nil, ""
	}
	return &problem, strings.Fields(remedy)[0]
}

func TestEveryRemedyGivesAPlan(outer *testing.T) {
	followed := map[string]int{}
	for _, kind := range slices.Sorted(maps.Keys(draws)) {
		seeded.Check(outer, 100, func(t *rapid.T) {
			_, problem := drawProblem(outer, t, kind)
			outcome := solver.Solve(t.Context(), problem, solver.Options{})
			if outcome.Conflict == nil {
				return
			}
			for _, remedy := range outcome.Conflict.Remedies {
				changed, word := follow(*problem, remedy.Text)
				if changed == nil {
					continue
				}
				var diags diag.List
				if roster.Check(changed, &diags); diags.HasErrors() {
					t.Fatalf("%q leaves the files unsound: %v", remedy.Text, diags.Items)
				}
				if followed[word]++; solver.Solve(t.Context(), changed, solver.Options{Engine: solver.SAT}).Plan == nil {
					t.Fatalf("%q leaves no plan", remedy.Text)
				}
			}
		})
	}
	for _, word := range []string{"run", "add", "make", "overcommit", "replace", "do"} {
		if followed[word] == 0 {
			outer.Errorf("no remedy that starts with %q was followed: %v", word, followed)
		}
	}
}

func TestADetailNamesTheHostsThatItsRuleAllows(outer *testing.T) {
	hostName, details := regexp.MustCompile(`\bh\d\b`), map[model.RuleKind]int{}
	seeded.Check(outer, 500, func(t *rapid.T) {
		_, problem := drawProblem(outer, t, "what runs")
		conflict := solver.Validate(t.Context(), problem, solver.Options{}).Conflict
		if conflict == nil {
			return
		}
		for _, member := range conflict.Members {
			i := slices.IndexFunc(problem.Rules, func(rule model.Rule) bool { return rule.ID == member.ID && rule.Hosts != nil })
			if i < 0 {
				continue
			}
			rule := problem.Rules[i]
			var usable, down []string
			for _, host := range problem.Hosts {
				switch {
				case selection.MatchesHost(&host, rule.Hosts) != (rule.Kind == model.OnHosts):
				case host.State == model.Down:
					down = append(down, host.Name)
				default:
					usable = append(usable, host.Name)
				}
			}
			if usable == nil {
				usable = down
			}
			if details[rule.Kind]++; !slices.Equal(hostName.FindAllString(member.Detail, -1), usable) {
				t.Fatalf("%s allows %v, but its detail is %q", member.ID, usable, member.Detail)
			}
		}
	})
	if details[model.OnHosts] < 5 || details[model.OffHosts] < 5 {
		outer.Errorf("too few details were seen: %v", details)
	}
}

func TestTheOrderOfHostsChangesNoRemedyThatAddsOne(outer *testing.T) {
	adding := func(conflict *model.Conflict) []string {
		return slices.DeleteFunc(wording(conflict), func(line string) bool { return !strings.HasPrefix(line, "- add") })
	}
	compared := 0
	seeded.Check(outer, 150, func(t *rapid.T) {
		_, problem := drawProblem(outer, t, "first plans and replans")
		first := solver.Solve(t.Context(), problem, solver.Options{}).Conflict
		slices.Reverse(problem.Hosts)
		if second := solver.Solve(t.Context(), problem, solver.Options{}).Conflict; first != nil && slices.Equal(idsOf(first), idsOf(second)) {
			if compared += len(adding(first)); !slices.Equal(adding(first), adding(second)) {
				t.Fatalf("%q became %q", adding(first), adding(second))
			}
		}
	})
	if compared < 10 {
		outer.Errorf("only %d remedies were compared", compared)
	}
}

func TestRemediesInWords(t *testing.T) {
	const unequal = "hosts: {big: {resources: {cpu: 64}}, mid: {resources: {cpu: 8}}, tiny: {resources: {cpu: 2}}}\n"
	stay := func(problem *model.Problem) {
		problem.Previous = verifytest.Plan("db/0#0=a db/1#1=c")
		problem.Rules = append(problem.Rules, model.Rule{ID: "stay:db", Kind: model.Stay, Units: model.Names("db"), Data: "the volume pg", Text: "db must stay with its volume"})
	}
	for name, test := range map[string]struct {
		text string
		edit func(*model.Problem)
		want []string
	}{
		"the smallest host that would do": {unequal + "applications: {db: {units: 4}, app: {needs: {cpu: 4}, units: 3}}\nrules: [{anti-affinity: db}, {affinity: app, hosts: big}]", nil, []string{
			"no two db units may share a host; db has 4 units", "= 4 units must keep apart, and can use 3 hosts",
			"- add 1 host like tiny", "- run 3 units of db", "- make the rule at site.yaml:4 soft (1 violation)"}},
		"the smallest is too small": {unequal + "applications: {db: {units: 3, needs: {cpu: 4}}}\nrules: [{anti-affinity: db}]", nil, []string{
			"units must fit in their host's cpu; db needs 3 × 4, the largest host has 64", "no two db units may share a host; db has 3 units",
			"= 3 units must keep apart, and can use 2 hosts: big and mid", "- add 1 host like mid", "- run 2 units of db",
			"- make the rule at site.yaml:4 soft (1 violation)", "- overcommit cpu (--overcommit cpu=2)"}},
		"a drain against a volume": {threeHosts + "applications: {db: {units: 2}}", func(problem *model.Problem) {
			stay(problem)
			problem.Hosts[2].State, problem.Hosts[2].Draining = model.Down, true
		}, []string{"db must stay with its volume; db/1 is on c (draining) and db/0 is on a", "= 1 unit would have to move",
			"- replace db/1 with a new unit (--retire db/1)", "- let units move, and leave the volume pg behind (--allow moving-data)",
			"- run 1 unit of db", "- do not drain c"}},
		"a platform that cannot overcommit": {threeHosts + "applications: {agent: {units: all, needs: {cpu: 1.5}}, db: {needs: {cpu: 7}}}",
			func(problem *model.Problem) { problem.NoOvercommit = true }, []string{
				"units must fit in their host's cpu", "= db needs 7 cpu on one host, and the most on offer is 6.5 on a, after 1.5 for agent",
				"- add 1 host like a in z1, but with 8.5 cpu", "- lower what each unit of db needs to 6.5 cpu"}},
		"an anti-affinity that binds on arrival": {threeHosts + "applications: {db: {units: 5}}\nrules: [{anti-affinity: db}]",
			func(problem *model.Problem) {
				problem.Previous, problem.Rules[0].OnArrival = verifytest.Plan("db/0#0=a db/1#1=a"), true
			}, []string{
				"no two db units may share a host; db has 5 units; it binds only those that arrive, and 2 already run",
				"= 5 units must keep apart, and can use 3 hosts, with room for 4 if those that already share one stay",
				"- add 1 host like a in z1", "- run 4 units of db", "- make the rule at site.yaml:5 soft (2 violations)"}},
		"a host rule that binds on arrival": {threeHosts + "applications: {db: {units: 3}}\nrules: [{anti-affinity: db}, {affinity: db, hosts: a}]",
			func(problem *model.Problem) {
				problem.Previous, problem.Rules[1].OnArrival = verifytest.Plan("db/0#0=b"), true
			}, []string{
				"no two db units may share a host; db has 3 units", "db must run on a; 1 host matches: a; 1 unit that runs elsewhere may stay there",
				"= 3 units must keep apart, and can use 2 hosts: a and b", "- run 2 units of db", `- make "db must run on a" soft (2 violations)`,
				`- make "no two db units may share a host" soft (1 violation)`}},
		"a rule that leaves a host out": {threeHosts + "applications: {db: {units: 3}}\nrules: [{anti-affinity: db}, {anti-affinity: db, hosts: c}]",
			func(problem *model.Problem) { problem.Rules[0].Within = model.Names("a", "b") }, []string{
				"no two db units may share a host; db has 3 units; it does not hold on c", "db must not run on c; that leaves 2 hosts: a and b",
				"= 3 units must keep apart, and can use 2 hosts", "- add 1 host like a in z1", "- run 2 units of db",
				`- make "db must not run on c" soft (1 violation)`, `- make "no two db units may share a host" soft (1 violation)`}},

		"a spread that wants more zones": {threeHosts + "applications: {db: {units: 3}}\nrules: [{spread: db}]",
			func(problem *model.Problem) { problem.Rules[0].MinDomains = 3 }, []string{
				"db units must spread evenly over zones; 3 units over 2 zones: z1 and z2; with fewer than 3 zones, the emptiest counts as 0",
				"= 3 units must keep apart, and can use 2 zones", "- add 1 host like a in a new zone", "- run 2 units of db",
				"- make the rule at site.yaml:5 soft (1 violation)"}},
	} {
		t.Run(name, func(t *testing.T) {
			problem := verifytest.Problem(t, test.text)
			if test.edit != nil {
				test.edit(problem)
			}
			if diff := cmp.Diff(test.want, wording(solver.Solve(t.Context(), problem, solver.Options{}).Conflict)); diff != "" {
				t.Error(diff)
			}
		})
	}
}
