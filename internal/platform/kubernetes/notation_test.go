package kubernetes

import (
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/labels"
	"pgregory.net/rapid"

	"github.com/berth-planner/berth/internal/limit"
	"github.com/berth-planner/berth/internal/platform"
	"github.com/berth-planner/berth/internal/quantity"
)

// degenerate has no digit before its suffix, which the API takes for 0; or an exponent that it needs minutes for.
var degenerate = regexp.MustCompile(`^[-+]?\.?([^\d.]|$)|[eE][-+]?\d{3}|^\s|\s$`)

func agreeOnQuantity(t interface{ Fatalf(string, ...any) }, text string) {
	got, err := parseQuantity(text)
	if degenerate.MatchString(text) {
		return
	}
	switch want, refusal := resource.ParseQuantity(text); {
	case refusal != nil || want.Sign() < 0:
		if err == nil {
			t.Fatalf("%q is %d thousandths, but the API refuses it: %v", text, got, refusal)
		}
	case want.Cmp(*resource.NewMilliQuantity(int64(limit.Quantity), resource.DecimalSI)) > 0:
		if !errors.Is(err, quantity.ErrTooLarge) {
			t.Fatalf("%q is past the limit, but gives %d, %v", text, got, err)
		}
	case err != nil || int64(got) != want.MilliValue():
		t.Fatalf("%q gives %d, %v, but the API has %d thousandths", text, got, err, want.MilliValue())
	}
}

func TestQuantitiesAgreeWithTheAPI(t *testing.T) {
	texts := rapid.StringMatching(`[-+]?[0-9]{0,7}(\.[0-9]{0,12})?(|[numkKMGTPE]|[kKMGTPE]i|[eE][-+]?[0-9]|GB| M|e3M)`)
	for seed := range 5000 {
		agreeOnQuantity(t, texts.Example(seed))
	}
}

func TestAmountsAreSpeltAsInAManifest(t *testing.T) {
	for _, text := range []string{"16Gi", "1.5Gi", "30G", "129M", "500Mi", "8589934720", "32583556Ki", "0"} {
		amount, _ := parseQuantity(text)
		for _, resource := range []string{"memory", "ephemeral-storage"} {
			if got := spell(amounts{resource: amount}.resources()[resource], resource); got != text {
				t.Errorf("%s of %s is spelt %s", text, resource, got)
			}
		}
	}
}

func FuzzQuantity(f *testing.F) {
	for _, text := range []string{"129M", "1.5Gi", "100m", "1e3", "+.5", "1E", "12345678901234567890n", "-0"} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) { agreeOnQuantity(t, text) })
}

func TestSelectorsAgreeWithTheAPI(t *testing.T) {
	key, value := rapid.SampledFrom([]string{"app", "tier", "example.com/role"}), rapid.SampledFrom([]string{"a", "b", "true"})
	sets := rapid.MapOfN(key, value, 0, 3)
	expressions := rapid.SliceOfN(rapid.Custom(func(t *rapid.T) map[string]any {
		operator := rapid.SampledFrom([]string{"In", "NotIn", "Exists", "DoesNotExist"}).Draw(t, "operator")
		expression := map[string]any{"key": key.Draw(t, "key"), "operator": operator}
		if operator == "In" || operator == "NotIn" {
			expression["values"] = rapid.SliceOfN(value, 1, 3).Draw(t, "values")
		}
		return expression
	}), 0, 2)
	spellings := map[any]string{"In": "%s in (%s)", "NotIn": "%s notin (%s)", "Exists": "%s%s", "DoesNotExist": "!%s%s"}
	for seed := range 2000 {
		equal, others, set := rapid.MapOfN(key, value, 0, 1).Example(seed), expressions.Example(seed), labels.Set(sets.Example(-seed))
		want := labels.SelectorFromSet(equal)
		for _, expression := range others {
			values, _ := expression["values"].([]string)
			more, err := labels.ParseToRequirements(fmt.Sprintf(spellings[expression["operator"]], expression["key"], strings.Join(values, ",")))
			if want = want.Add(more...); err != nil {
				t.Fatal(err)
			}
		}
		text, _ := json.Marshal(map[string]any{"matchLabels": equal, "matchExpressions": others})
		got := readSelector(tree{Node: platform.NewSource("s.json", text).Root()})
		// What a message prints of it must mean the same to kubectl.
		spelt, err := labels.Parse(got.String())
		if err != nil || got.matches(set) != want.Matches(set) || spelt.Matches(set) != want.Matches(set) {
			t.Fatalf("that %s picks %v is %v; spelt %s: %v", text, set, got.matches(set), got, err)
		}
	}
}
