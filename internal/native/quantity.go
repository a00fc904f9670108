package native

import (
	"errors"
	"fmt"
	"strings"

	"github.com/berth-planner/berth/internal/limit"
	"github.com/berth-planner/berth/internal/quantity"
	"github.com/berth-planner/berth/model"
)

// ParseQuantity reads an amount of a resource: 4G or 1.5 GiB of memory or disk,
// 500m or 0.5 of cpu, a plain number of anything else.
func ParseQuantity(resource, text string) (model.Quantity, error) {
	number, suffix, err := quantity.Cut(strings.TrimSpace(text))
	unit, isUnit := unitOf(resource, strings.TrimSpace(suffix))
	if err != nil || !isUnit {
		return 0, notAnAmount(resource, text)
	}
	amount, err := number.In(unit, quantity.Exact)
	if errors.Is(err, quantity.ErrInexact) {
		return 0, fmt.Errorf("%q has too many decimals for %s; berth counts in thousandths", text, resource)
	} else if err != nil {
		return 0, fmt.Errorf("%q of %s %w", text, resource, err)
	}
	return amount, nil
}

// codeOf gives the diagnostic code for a value that could not be read.
func codeOf(err error) (code string) {
	if code = "bad-value"; errors.Is(err, quantity.ErrTooLarge) {
		code = limit.Code
	}
	return code
}

func unitOf(resource, suffix string) (model.Quantity, bool) {
	if !model.IsSize(resource) {
		if resource == "cpu" && suffix == "m" {
			return model.One / 1000, true
		}
		return model.One, suffix == ""
	}
	if suffix == "" {
		return model.MiB, true
	}
	letter := strings.TrimSuffix(strings.TrimSuffix(strings.ToUpper(suffix), "B"), "I")
	power := strings.Index("KMGTP", letter)
	if len(letter) != 1 || power < 0 {
		return 0, false
	}
	return model.KiB << (10 * power), true
}

func notAnAmount(resource, text string) error {
	advice := "write a plain number; only memory and disk take K, M, G, T or P"
	switch {
	case strings.HasPrefix(strings.TrimSpace(text), "-"):
		advice = "it cannot be negative"
	case strings.Contains(text, ","):
		advice = "write decimals with a point, and thousands with no separator"
	case model.IsSize(resource):
		advice = "write a number with K, M, G, T or P, such as 4G"
	case resource == "cpu":
		advice = "write a number of cores, such as 2, 0.5 or 500m"
	}
	return fmt.Errorf("%q is not an amount of %s; %s", text, resource, advice)
}

// ResourceName spells the three built-in resources in lower case, however they were typed.
func ResourceName(name string) string {
	if lower := strings.ToLower(name); lower == "cpu" || model.IsSize(lower) {
		return lower
	}
	return name
}
