package kubernetes

import (
	"errors"
	"strconv"
	"strings"

	"github.com/berth-planner/berth/internal/diag"
	"github.com/berth-planner/berth/internal/limit"
	"github.com/berth-planner/berth/internal/quantity"
	"github.com/berth-planner/berth/model"
)

// amounts are in thousandths of a core, a byte or a device, to which the API rounds up.
type amounts map[string]model.Quantity

// exactMemory is memory once more, with a thousandth for each byte. The model counts
// memory in steps of 1.024 bytes, so requests such as 129M are rounded down there, and
// this resource is added to keep their sums exact.
const exactMemory = "memory in kB"

var decimalSuffixes = map[string]int{"n": -9, "u": -6, "m": -3, "": 0, "k": 3, "M": 6, "G": 9, "T": 12, "P": 15, "E": 18}

// parseQuantity reads Kubernetes' notation, in thousandths.
func parseQuantity(text string) (model.Quantity, error) {
	number, suffix, err := quantity.Cut(strings.TrimSpace(text))
	if err != nil {
		return 0, err
	}
	if suffix != "" && strings.ContainsAny(strings.TrimSuffix(strings.TrimSpace(text), suffix), "eE") {
		return 0, quantity.ErrSyntax // an exponent is a suffix too
	}
	if power, ok := decimalSuffixes[suffix]; ok {
		return number.Pow10(power).In(model.One, quantity.Up)
	}
	if power := strings.IndexByte("KMGTPE", suffix[0]); power >= 0 && suffix[1:] == "i" {
		return number.Pow1024(power+1).In(model.One, quantity.Up)
	}
	return 0, quantity.ErrSyntax
}

// readAmounts reads a list of resources. What a node offers past the limit counts as the limit.
func readAmounts(list tree, offered bool, diags *diag.List) amounts {
	entries := list.Entries()
	if len(entries) == 0 {
		return nil
	}
	read := make(amounts, len(entries))
	for _, entry := range entries {
		amount, err := parseQuantity(entry.Text())
		switch {
		case entry.IsNull():
		case errors.Is(err, quantity.ErrTooLarge) && offered:
			amount = limit.Quantity
		case errors.Is(err, quantity.ErrTooLarge):
			diags.Errorf(entry.At(), limit.Code, "%s of %s %v", entry.Node.Describe(), entry.Name(), err)
		case errors.Is(err, quantity.ErrNegative):
			diags.Errorf(entry.At(), "bad-value", "%s %v", entry.Name(), err)
		case err != nil:
			diags.Errorf(entry.At(), "bad-value", "%s is not a quantity of %s; Kubernetes takes a number with no space and at most a suffix, as in 500m, 1G or 1Gi",
				entry.Node.Describe(), entry.Name())
		}
		read[entry.Name()] = amount
	}
	return read
}

func (a amounts) add(other amounts) {
	for name, amount := range other {
		a[name] = min(a[name]+amount, limit.Quantity)
	}
}

func raise[M ~map[string]model.Quantity](base, other M) {
	for name, amount := range other {
		base[name] = max(base[name], amount)
	}
}

// resources rounds up to millicores and whole things, as the scheduler does.
func (a amounts) resources() model.Resources {
	resources := make(model.Resources, len(a)+1)
	for name, amount := range a {
		whole := (amount + model.One - 1) / model.One
		switch name {
		case "cpu":
			resources[name] = amount
		case "memory":
			resources[name], resources[exactMemory] = whole*model.KiB/1024, whole
		default:
			resources[name] = whole * model.One
		}
	}
	return resources
}

// spell words an amount as a manifest would: 16Gi, 129M.
func spell(amount model.Quantity, resource string) string {
	bytes := amount / model.One
	if resource == "memory" {
		bytes = bytesOf(amount)
	} else if resource != "ephemeral-storage" && !strings.HasPrefix(resource, "hugepages-") {
		return amount.Format(resource)
	}
	// The shortest exact spelling, with one decimal at most.
	best := strconv.FormatInt(int64(bytes), 10)
	for _, base := range []model.Quantity{1024, 1000} {
		unit := model.Quantity(1)
		for _, suffix := range strings.Fields(map[model.Quantity]string{1024: "Ki Mi Gi Ti", 1000: "k M G T"}[base]) {
			if unit *= base; bytes >= unit && bytes%unit*10%unit == 0 {
				if text := (bytes/unit*model.One + bytes%unit*model.One/unit).Format("") + suffix; len(text) < len(best) {
					best = text
				}
			}
		}
	}
	return best
}

// isRounded reports whether the model's memory is less than the bytes that are needed.
func isRounded(needs model.Resources) bool { return needs[exactMemory]*model.KiB%1024 != 0 }

// bytesOf is the fewest whole bytes that the model's memory stands for.
func bytesOf(memory model.Quantity) model.Quantity {
	const step = model.KiB / 8 // the least that is whole in both measures: 128 bytes
	return memory/step*128 + (memory%step*128+step-1)/step
}
