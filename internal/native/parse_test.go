package native

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/berth-planner/berth/internal/limit"
	"github.com/berth-planner/berth/internal/phrase"
	"github.com/berth-planner/berth/model"
)

func TestQuantities(t *testing.T) {
	for want, spellings := range map[model.Quantity][]string{
		4 * model.GiB:    {"memory 4G", "memory 4 GiB", "memory 4gi", "disk 4GB", "memory 4096", "memory 4194304k", "memory +4.0G"},
		1536 * model.MiB: {"memory 1.5G", "memory 1.536e3"},
		model.GiB << 20:  {"disk 1P", "disk 1024 T"},
		model.One / 2:    {"cpu 500m", "cpu .5", "gpu 0.500"},
	} {
		for _, spelling := range spellings {
			resource, text, _ := strings.Cut(spelling, " ")
			if got, err := ParseQuantity(resource, text); got != want || err != nil {
				t.Errorf("%s is %d (%v), want %d", spelling, got, err, want)
			}
		}
	}
	for spelling, want := range map[string]string{
		"memory 4 potatoes": "such as 4G", "memory 4B": "such as 4G", "memory 1,5G": "with a point", "cpu -1": "negative",
		"cpu 500M": "cores", "gpu 2G": "plain number", "gpu 0.0001": "decimals", "disk 99999P": "more than berth can count", "cpu ": "cores",
	} {
		resource, text, _ := strings.Cut(spelling, " ")
		if _, err := ParseQuantity(resource, text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gives %v, want an error with %q", spelling, err, want)
		}
	}
}

func FuzzQuantity(f *testing.F) {
	f.Add("memory", "1.5 GiB")
	f.Add("cpu", "250m")
	f.Add("gpu", "1e3")
	f.Fuzz(func(t *testing.T, resource, text string) {
		amount, err := ParseQuantity(resource, text)
		if err != nil {
			return
		}
		if again, err := ParseQuantity(resource, amount.Format(resource)); again != amount || amount < 0 || amount > limit.Quantity {
			t.Fatalf("%q is %d, spelt %s, which is %d (%v)", text, amount, amount.Format(resource), again, err)
		}
	})
}

func TestSelectors(t *testing.T) {
	got, err := ParseSelector(" web* , tier = front,rack ! = r1, Memory >= 4G,flag=")
	want := []model.Term{
		{Kind: model.Named, Value: "web*"}, {Kind: model.Equal, Key: "tier", Value: "front"}, {Kind: model.NotEqual, Key: "rack", Value: "r1"},
		{Kind: model.AtLeast, Key: "memory", Amount: 4 * model.GiB}, {Kind: model.Equal, Key: "flag"},
	}
	if diff := cmp.Diff(want, got); diff != "" || err != nil {
		t.Errorf("%v (-want +got):\n%s", err, diff)
	}
	for _, text := range []string{"", "web,", "=x", "disk==ssd", "cpu>4", "cpu<=4", "cpu>=many"} {
		if terms, err := ParseSelector(text); err == nil {
			t.Errorf("%q is accepted as %v", text, terms)
		}
	}
}

func FuzzSelector(f *testing.F) {
	f.Add("web/0, tier!=a,memory>=1G")
	f.Fuzz(func(t *testing.T, text string) {
		terms, err := ParseSelector(text)
		if err != nil {
			return
		}
		spelt := phrase.Selector(model.Selector{terms})
		if again, err := ParseSelector(spelt); !cmp.Equal(terms, again) {
			t.Fatalf("%q is %+v, spelt %q, which is %+v (%v)", text, terms, spelt, again, err)
		}
	})
}

func isStacked(name string) bool { return name == "shop/web" }

func TestPlacements(t *testing.T) {
	for text, want := range map[string]model.Placement{
		"Any":           {},
		"LXD: any":      {Container: "lxd"},
		"host:a:b":      {Kind: model.OnHost, Target: "a:b"},
		"kvm:zone: az1": {Kind: model.InZone, Target: "az1", Container: "kvm"},
		"db":            {Kind: model.InTurn, Target: "db"},
		"db = 2":        {Kind: model.OnSlot, Target: "db", Slot: 2},
		"shop/web":      {Kind: model.InTurn, Target: "shop/web"},
		"shop/web/3":    {Kind: model.OnUnit, Target: "shop/web", Key: "3"},
	} {
		want.Text = text
		if got, err := parsePlacement(text, isStacked); err != nil || !cmp.Equal(got, want) {
			t.Errorf("%q is %+v (%v), want %+v", text, got, err, want)
		}
	}
	for _, text := range []string{"", "lxd:", "lxd:kvm:any", "rack:r1", "db=-1", "db=x", "db/", "/0", "host:"} {
		if got, err := parsePlacement(text, isStacked); err == nil {
			t.Errorf("%q is accepted as %+v", text, got)
		}
	}
}

func FuzzPlacement(f *testing.F) {
	for _, seed := range []string{"lxd:db=1", "zone:az1", "shop/web/0"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		item, err := parsePlacement(text, isStacked)
		if err != nil {
			return
		}
		item.Text = phrase.Placement(&item)
		if again, err := parsePlacement(item.Text, isStacked); err != nil || !cmp.Equal(item, again) {
			t.Fatalf("%q is %+v, which reads back as %+v (%v)", text, item, again, err)
		}
	})
}

func TestPorts(t *testing.T) {
	for text, want := range map[string]model.Port{
		"80": {Number: 80, Protocol: "tcp"}, "53 / UDP": {Number: 53, Protocol: "udp"}, "0.0.0.0:80": {Number: 80, Protocol: "tcp"},
		"[::1]:80/sctp": {Number: 80, Protocol: "sctp", Address: "::1"},
	} {
		if got, err := parsePort(text); got != want || err != nil {
			t.Errorf("%q is %+v (%v), want %+v", text, got, err, want)
		}
	}
	for _, text := range []string{"0", "65536", "http", "80/icmp", "8080:80", "80-90"} {
		if got, err := parsePort(text); err == nil {
			t.Errorf("%q is accepted as %+v", text, got)
		}
	}
}
