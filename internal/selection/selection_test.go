package selection_test

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/berth-planner/berth/internal/native"
	"github.com/berth-planner/berth/internal/selection"
	"github.com/berth-planner/berth/internal/verify/verifytest"
	"github.com/berth-planner/berth/model"
)

const site = `
hosts:
  a-1: {zone: az1, labels: {disk: SSD}, tags: [x, y], arch: arm64, spaces: [oam], resources: {cpu: 8}}
  a-2: {zone: az2, tags: [x], resources: {cpu: 4}}
  b:
applications:
  web: {labels: {tier: front}}
  web-db: {labels: {tier: back}}
  shop/web: {stack: shop, labels: {tier: front}}
`

// selector reads alternatives that are set apart by spaces.
func selector(t *testing.T, text string) (selector model.Selector) {
	t.Helper()
	for alternative := range strings.FieldsSeq(text) {
		terms, err := native.ParseSelector(alternative)
		if err != nil {
			t.Fatal(err)
		}
		selector = append(selector, terms)
	}
	return selector
}

func TestHosts(t *testing.T) {
	hosts := verifytest.Problem(t, site).Hosts
	for text, want := range map[string]string{
		"b": "b", "a-*": "a-1 a-2", "a": "", "host=b zone=az2": "a-2 b", "zone!=az1": "a-2 b", "tag=x,tag!=y": "a-2",
		"disk=SSD": "a-1", "disk=ssd": "", "disk!=SSD": "a-2 b", "arch=arm64,space=oam": "a-1", "cpu>=4": "a-1 a-2", "cpu>=4.001": "a-1",
	} {
		var got []string
		for i := range hosts {
			if selection.MatchesHost(&hosts[i], selector(t, text)) {
				got = append(got, hosts[i].Name)
			}
		}
		if strings.Join(got, " ") != want {
			t.Errorf("%s picks %q, want %q", text, got, want)
		}
	}
	if !selection.HostHas(&hosts[0], model.Term{Kind: model.Equal, Key: "Disk", Value: "ssd", FoldKey: true, FoldValue: true}) {
		t.Error("a term that ignores case does not")
	}
}

func TestUnits(t *testing.T) {
	apps := verifytest.Problem(t, site).Applications
	index := selection.Index(apps)
	for text, want := range map[string]string{
		"web": "web/0 web/1", "web/1": "web/1", "shop/web": "shop/web/0 shop/web/1", "shop/web/0 web/0": "shop/web/0 web/0",
		"web*": "web-db/0 web-db/1 web/0 web/1", "*/1,tier=front": "shop/web/1 web/1", "stack=shop": "shop/web/0 shop/web/1",
		"stack!=shop,application!=web": "web-db/0 web-db/1", "tier=none": "", "nothing": "",
	} {
		var got []string
		for _, pick := range index.Select(selector(t, text)) {
			for _, key := range []string{"0", "1"} {
				if pick.Has(key, 0) {
					got = append(got, apps[pick.App].Name+"/"+key)
				}
			}
		}
		if slices.Sort(got); strings.Join(got, " ") != want || index.Any(selector(t, text)) != (want != "") {
			t.Errorf("%s picks %q, want %q", text, got, want)
		}
	}
}

func TestFingerprintsTellSelectorsApart(t *testing.T) {
	seen := map[string]string{}
	for _, text := range []string{"a", "a,b", "a b", "ab", "a=b", "a!=b", "ab=", "a>=1", "a>=2"} {
		fingerprint := selection.Fingerprint(selector(t, text))
		if other, taken := seen[fingerprint]; taken {
			t.Errorf("%q and %q have one fingerprint", text, other)
		}
		seen[fingerprint] = text
	}
}

func FuzzGlob(f *testing.F) {
	for _, seed := range [][2]string{{"a*a", "a"}, {"*b*b", "abab"}, {"[a]/*", "[a]/0"}, {"**", ""}} {
		f.Add(seed[0], seed[1])
	}
	f.Fuzz(func(t *testing.T, pattern, name string) {
		parts := strings.Split(pattern, "*")
		for i := range parts {
			parts[i] = regexp.QuoteMeta(parts[i])
		}
		peer, err := regexp.Compile(`(?s)^` + strings.Join(parts, ".*") + `$`)
		if name = strings.ToValidUTF8(name, ""); err == nil && peer.MatchString(name) != selection.Glob(pattern, name) {
			t.Fatalf("%q on %q differs from %s", pattern, name, peer)
		}
	})
}
