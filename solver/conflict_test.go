package solver_test

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/berth-planner/berth/internal/verify/verifytest"
	"github.com/berth-planner/berth/model"
	"github.com/berth-planner/berth/solver"
)

const threeHosts = `hosts: {
  a: {zone: z1, tags: [big], resources: {cpu: 8}}, b: {zone: z1, resources: {cpu: 8}}, c: {zone: z2, resources: {cpu: 8}}}
`

// wording gives a line for each member of a conflict, its summary, and each remedy.
func wording(conflict *model.Conflict) (lines []string) {
	if conflict == nil {
		return nil
	}
	for _, member := range conflict.Members {
		lines = append(lines, strings.TrimSuffix(member.Text+"; "+member.Detail, "; "))
	}
	if conflict.Summary != "" {
		lines = append(lines, "= "+conflict.Summary)
	}
	for _, remedy := range conflict.Remedies {
		lines = append(lines, "- "+remedy.Text)
	}
	return lines
}

func takeDown(problem *model.Problem, names string) {
	for i := range problem.Hosts {
		if strings.Contains(" "+names+" ", " "+problem.Hosts[i].Name+" ") {
			problem.Hosts[i].State = model.Down
		}
	}
}

func TestConflictsInWords(t *testing.T) {
	for name, test := range map[string]struct {
		apps, rules, down string
		want              []string
	}{
		"too few zones": {"db: {units: 3}", "{anti-affinity: db, scope: zone}", "", []string{
			"no two db units may share a zone; db has 3 units", "= 3 units must keep apart, and can use 2 zones",
			"- add 1 host like a in a new zone", "- run 2 units of db", "- make the rule at site.yaml:5 soft (1 violation)"}},
		"only the host that is wanted is repaired": {`db: {to: ["host:c"]}`, "", "a c", []string{
			"db must go to host:c; only c matches, and it is down", "= No host is left for db (2 hosts are down)",
			"- drop the `to` list of db", "- make c ready (now down)"}},
		"a zone that no host has": {"db: {}", "{affinity: db, hosts: zone=z9}", "", []string{
			"db must run on hosts with zone=z9; no host matches; for zone they have z1 and z2", "= No host is left for db",
			"- add 1 host like a in z9", "- make the rule at site.yaml:5 soft (1 violation)"}},
		"two rules on one line, and a host that would meet both": {"db: {}", "{affinity: db, hosts: zone=z2}, {affinity: db, hosts: tag=big}", "", []string{
			"db must run on hosts with zone=z2; 1 host matches: c", "db must run on hosts with tag=big; 1 host matches: a", "= No host is left for db",
			"- add 1 host like a in z2", `- make "db must run on hosts with tag=big" soft (1 violation)`,
			`- make "db must run on hosts with zone=z2" soft (1 violation)`}},
		"a unit larger than any host": {"db: {needs: {cpu: 9}}", "", "", []string{
			"units must fit in their host's cpu", "= db needs 9 cpu on one host, and the most on offer is 8",
			"- add 1 host like a in z1, but with 9 cpu", "- overcommit cpu (--overcommit cpu=1.2)"}},
		"a spread says where a new host helps": {"db: {units: 4, needs: {cpu: 8}}", "{spread: db}", "", []string{
			"units must fit in their host's cpu", "= db needs 32 cpu in all, and a, b and c have 24",
			"- add 1 host like a in z2", "- run 3 units of db", "- overcommit cpu (--overcommit cpu=2)"}},
		"a unit is no partner for itself": {"db: {}", "{affinity: db, with: db}", "", []string{
			"db must share a host with db; db has 1 unit", "= 1 unit needs a partner, and no other unit can be one",
			"- make the rule at site.yaml:5 soft (1 violation)"}},
		"every host is down": {"db: {}", "", "a b c", []string{
			"= No host is ready (3 hosts are down)", "- add 1 host like a in z1", "- make a ready (now down)"}},
	} {
		t.Run(name, func(t *testing.T) {
			problem := verifytest.Problem(t, threeHosts+"applications: {"+test.apps+"}\nrules: ["+test.rules+"]")
			takeDown(problem, test.down)
			if diff := cmp.Diff(test.want, wording(solver.Solve(t.Context(), problem, solver.Options{}).Conflict)); diff != "" {
				t.Error(diff)
			}
		})
	}
}

func TestContradictionsNeedNoHosts(t *testing.T) {
	for _, test := range []struct{ apps, rules, want string }{
		{"db: {units: 2}", "{affinity: db}, {spread: db}, {anti-affinity: db}", "rule:1 rule:3"},
		{"db: {}", "{affinity: db, hosts: zone=a}, {affinity: db, hosts: zone=b}", "rule:1 rule:2"},
		{"db: {}", "{affinity: db, hosts: tag=a}, {affinity: db, hosts: tag=b}", ""},
		{`db: {units: 3, to: ["zone:a", "zone:b"]}`, "{anti-affinity: db, scope: zone}", "to:db rule:1"},
		{"db: {units: 2, ports: [80]}", "{affinity: db}", "port:80/tcp rule:1"},
		{"db: {units: 3}", "{affinity: db, scope: rack}, {anti-affinity: db, scope: zone}", ""},
		{"web: {units: 30}, db: {units: 20}", "{affinity: web, with: db}, {anti-affinity: web}", "rule:1 rule:2"},
		{"db: {}, agent: {units: all}", "{affinity: db, with: agent}", ""},
		{"db: {units: 2}", "{affinity: db}, {anti-affinity: db, soft: true}", ""},
	} {
		outcome := solver.Validate(t.Context(), verifytest.Problem(t, "applications: {"+test.apps+"}\nrules: ["+test.rules+"]"), solver.Options{})
		var ids []string
		if outcome.Status != model.Valid {
			for _, member := range outcome.Conflict.Members {
				ids = append(ids, member.ID)
			}
		}
		if got := strings.Join(ids, " "); got != test.want {
			t.Errorf("%s under %s: got %q, want %q", test.apps, test.rules, got, test.want)
		}
	}
}
