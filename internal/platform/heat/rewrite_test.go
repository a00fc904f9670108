package heat_test

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/rogpeppe/go-internal/txtar"

	"github.com/berth-planner/berth/internal/platform"
	"github.com/berth-planner/berth/internal/selection"
	"github.com/berth-planner/berth/model"
)

// rewriteCase is a file of testdata/rewrite. Above its files, lines start with:
//
//	mends CODE...        the warnings that the original draws, and the written files do not
//	retire UNIT...       what the second step removes
//	original STATUS      what Heat makes of the files as they are
//	before PATH KEY JSON a property that Heat gives a resource, or "outputs"; after, once the units are retired
type rewriteCase struct {
	name  string
	files folder
	lines map[string][][]string
}

func (c rewriteCase) words(key string) []string { return slices.Concat(c.lines[key]...) }

func rewriteCases(t testing.TB) []rewriteCase {
	names, _ := filepath.Glob("testdata/rewrite/*.txtar")
	var cases []rewriteCase
	for _, name := range names {
		archive, err := txtar.ParseFile(name)
		if err != nil {
			t.Fatal(err)
		}
		c := rewriteCase{strings.TrimSuffix(filepath.Base(name), ".txtar"), unpack(archive), map[string][][]string{}}
		for line := range strings.Lines(string(archive.Comment)) {
			if words := strings.Fields(line); len(words) > 1 {
				c.lines[words[0]] = append(c.lines[words[0]], words[1:])
			}
		}
		cases = append(cases, c)
	}
	if len(cases) == 0 {
		t.Fatal("no cases")
	}
	return cases
}

// zoneRules gives the availability zone or host that the rules hold each unit to.
func zoneRules(problem *model.Problem) map[string]string {
	held, index := map[string]string{}, selection.Index(problem.Applications)
	for _, rule := range problem.Rules {
		for _, pick := range index.Select(rule.Units) {
			app := problem.Applications[pick.App]
			for _, member := range app.Members {
				if rule.Kind == model.OnHosts && pick.Has(member.Key, 0) {
					held[app.Name+"/"+member.Key] = rule.Hosts[0][0].Value
				}
			}
		}
	}
	return held
}

var comment = regexp.MustCompile(`# .*`)

func TestWrittenTemplatesReadBackAsPlanned(t *testing.T) {
	for _, c := range rewriteCases(t) {
		for _, pin := range []string{"none", "zone", "host"} {
			t.Run(c.name+"/"+pin, func(t *testing.T) {
				checkRoundTrip(t, c, platform.Input{Pin: platform.Pin(pin)})
				checkRoundTrip(t, c, platform.Input{Pin: platform.Pin(pin), Retire: c.words("retire")})
			})
		}
	}
}

func checkRoundTrip(t *testing.T, c rewriteCase, flags platform.Input) {
	written, first := c.files.write(t, flags)
	drawn := slices.DeleteFunc(first.codes(), func(code string) bool { return strings.HasPrefix(code, "pin-") || code == "disabled-filter" })
	want := c.words("mends")

	if !slices.Equal(drawn, slices.Sorted(slices.Values(want))) {
		t.Fatalf("want %v, but berth said:\n%s", want, first.said())
	}

	second := written.read(platform.Input{})
	if left := slices.DeleteFunc(second.codes(), func(code string) bool { return code == "disabled-filter" }); len(left) > 0 {
		t.Errorf("the written files draw:\n%s%v", second.said(), written)
	}
	if diff := cmp.Diff(first.units(), second.units()); diff != "" {
		t.Errorf("other units:\n%s", diff)
	}
	zones := zoneRules(first.Problem)
	for _, unit := range first.units() {
		if flags.Pin != "none" {
			zones[unit] = map[string]string{"zone": "z", "host": hostOf(unit)}[string(flags.Pin)]
		}
	}
	if diff := cmp.Diff(zones, zoneRules(second.Problem)); diff != "" {
		t.Errorf("other pins:\n%s", diff)
	}

	var all strings.Builder
	for _, text := range written {
		all.WriteString(text)
	}
	for _, text := range c.files {
		for _, remark := range comment.FindAllString(text, -1) {
			if !strings.Contains(all.String(), remark) {
				t.Errorf("lost the comment %q", remark)
			}
		}
	}
	if again, _ := written.write(t, platform.Input{Pin: flags.Pin}); !cmp.Equal(written, again) {
		t.Errorf("writing again changes the files:\n%s", cmp.Diff(written, again))
	}
}

func TestRetiringFromWrittenTemplatesIsAsFromTheOriginals(t *testing.T) {
	for _, c := range rewriteCases(t) {
		retire := platform.Input{Pin: platform.PinNone, Retire: c.words("retire")}
		mended, _ := c.files.write(t, platform.Input{Pin: platform.PinNone})
		want, _ := c.files.write(t, retire)
		got, _ := mended.write(t, retire)
		for name, text := range want {
			if strings.Count(got[name], "resource_list") != strings.Count(text, "resource_list") {
				t.Errorf("%s: %s", c.name, cmp.Diff(text, got[name]))
			}
		}
	}
}

func TestTheWrittenFolderStandsAlone(t *testing.T) {
	files := folder{
		"stack.yaml": head + "resources:\n  a: {type: 'https://example.org/t/node.yaml'}\n  b: {type: My::Node}\n",
		"env.yaml":   "resource_registry: {base_url: 'https://example.org', My::Node: node.yaml, My::Spare: spare.yaml}\n",
		"node.yaml":  head + "resources:\n  vm: {type: OS::Nova::Server, properties: {flavor: small, user_data: {get_file: init/boot.sh}}}\n",
		"spare.yaml": head, "init/boot.sh": "#!/bin/sh\r\n\techo: [\xff\n", "unrelated.yaml": head,
	}
	written, r := files.write(t, platform.Input{})
	if len(written) != 5 || written["init/boot.sh"] != files["init/boot.sh"] || written["spare.yaml"] != head {
		t.Fatalf("wrote %v and said %s", written, r.said())
	}
	if strings.Contains(written["stack.yaml"]+written["env.yaml"], "https") {
		t.Errorf("Heat would fetch the unpinned template: %v", written)
	}
}

func TestEachStackGetsAFolder(t *testing.T) {
	files := folder{"stack.yaml": head + "resources:\n" + group("rg", 2, server(""))}
	written, r := files.write(t, platform.Input{Stacks: []string{"a", "b"}, Retire: []string{"b/rg/0"}})
	if got := strings.Join(r.units(), " "); got != "a/rg/0 a/rg/1 b/rg/1 b/rg/2" {
		t.Errorf("units: %s\n%s", got, r.said())
	}
	if !strings.Contains(written["a/stack.yaml"], "z:h-a-rg-0") || !strings.Contains(written["b/stack.yaml"], "z:h-b-rg-2") {
		t.Errorf("wrote %v", written)
	}
}

func TestARemovalThatWouldHitOtherGroupsIsRefused(t *testing.T) {
	files := folder{"stack.yaml": head + "resources:\n" + group("racks", 2, "{type: rack.yaml}"), "rack.yaml": head + "resources:\n" + group("rg", 2, server(""))}
	written, r := files.write(t, platform.Input{Retire: []string{"racks.rg/1.0"}})
	if len(written) > 0 || !strings.Contains(r.said(), "error cannot-rewrite rack.yaml:3 --retire") {
		t.Errorf("wrote %v and said %s", written, r.said())
	}
}
