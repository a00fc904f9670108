package native

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/berth-planner/berth/internal/limit"
	"github.com/berth-planner/berth/model"
)

var amount = regexp.MustCompile(`^\+?((?:\d{1,30}\.?\d{0,30}|\.\d{1,30})(?:[eE][+-]?\d{1,2})?)\s*([A-Za-z]*)$`)

// ParseQuantity reads an amount of a resource: 4G or 1.5 GiB of memory or disk,
// 500m or 0.5 of cpu, a plain number of anything else.
func ParseQuantity(resource, text string) (model.Quantity, error) {
	// A large inventory has a hundred thousand amounts, nearly all of them whole.
	digits := strings.TrimRight(text, "KMGT")
	if whole, err := strconv.ParseUint(digits, 10, 20); err == nil {
		if unit, isUnit := unitOf(resource, text[len(digits):]); isUnit && whole <= limit.Quantity/uint64(unit) {
			return model.Quantity(whole) * unit, nil
		}
	}
	match := amount.FindStringSubmatch(strings.TrimSpace(text))
	if match == nil {
		return 0, notAnAmount(resource, text)
	}
	unit, isUnit := unitOf(resource, match[2])
	if !isUnit {
		return 0, notAnAmount(resource, text)
	}
	digits, decimals := splitNumber(match[1])
	part, isExact := fractionOf(unit, decimals)
	if !isExact {
		return 0, fmt.Errorf("%q has too many decimals for %s; berth counts in thousandths", text, resource)
	}
	whole, err := strconv.ParseInt("0"+digits, 10, 64)
	if err != nil || model.Quantity(whole) > (limit.Quantity-part)/unit {
		return 0, fmt.Errorf("%q is more %s than berth can count", text, resource)
	}
	return model.Quantity(whole)*unit + part, nil
}

// splitNumber gives the digits before and after the point, once an exponent has moved it.
func splitNumber(number string) (whole, decimals string) {
	mantissa, exponent, _ := strings.Cut(strings.ToLower(number), "e")
	whole, decimals, _ = strings.Cut(mantissa, ".")
	shift, _ := strconv.Atoi(exponent)
	left, right := max(0, -shift), max(0, shift)
	digits := strings.Repeat("0", left) + whole + decimals + strings.Repeat("0", right)
	return digits[:len(whole)+right], digits[len(whole)+right:]
}

// fractionOf multiplies a unit by 0.decimals. math/big would too, but weighs on the browser's module.
func fractionOf(unit model.Quantity, decimals string) (part model.Quantity, isExact bool) {
	for i := len(decimals) - 1; i >= 0; i-- {
		if part += model.Quantity(decimals[i]-'0') * unit; part%10 != 0 {
			return 0, false
		}
		part /= 10
	}
	return part, true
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
