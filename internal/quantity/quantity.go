// Package quantity does exact decimal arithmetic on the amounts that files state,
// and rounds them to a model.Quantity. Each platform keeps its own suffixes.
//
// Floats would turn 0.07 cpu into 0.071, and math/big weighs on the browser's module.
package quantity

import (
	"cmp"
	"errors"
	"strconv"
	"strings"

	"github.com/berth-planner/berth/internal/limit"
	"github.com/berth-planner/berth/model"
)

// Why a text gives no amount.
var (
	ErrSyntax   = errors.New("is not a number")
	ErrNegative = errors.New("cannot be negative")
	ErrInexact  = errors.New("has more decimals than berth can count")
	// ErrTooLarge is reported under [limit.Code].
	ErrTooLarge = errors.New("is more than berth can count")
)

// Decimal is an exact number of 0 or more. The zero value is 0, and equal numbers are ==.
type Decimal struct {
	digits   string // with no zero at either end
	exponent int    // of ten
}

func newDecimal(digits string, exponent int) Decimal {
	digits = strings.TrimLeft(digits, "0")
	trimmed := strings.TrimRight(digits, "0")
	if trimmed == "" {
		return Decimal{}
	}
	return Decimal{trimmed, exponent + len(digits) - len(trimmed)}
}

// Parse reads a number such as 12, +0.5, .5, 5. or 1.2e-3, with nothing around it.
func Parse(text string) (Decimal, error) {
	number, suffix, err := Cut(text)
	if err == nil && suffix != "" {
		return Decimal{}, ErrSyntax
	}
	return number, err
}

// Cut reads the number that text starts with, and gives the rest as it is. An E
// starts an exponent only before digits, so 2E and 2Ei have suffixes.
func Cut(text string) (number Decimal, suffix string, err error) {
	// Both are far beyond any amount, and keep the arithmetic short.
	const mostDigits, mostExponent = 200, 1000
	sign, rest := cutSign(text)
	whole, rest := cutDigits(rest)
	decimals := ""
	if after, ok := strings.CutPrefix(rest, "."); ok {
		decimals, rest = cutDigits(after)
	}
	if length := len(whole) + len(decimals); length == 0 || length > mostDigits {
		return Decimal{}, "", ErrSyntax
	}
	exponent := 0
	if rest != "" && (rest[0] == 'e' || rest[0] == 'E') {
		exponentSign, after := cutSign(rest[1:])
		if digits, after := cutDigits(after); digits != "" {
			exponent, _ = strconv.Atoi(digits) // the largest int if out of range
			exponent, rest = exponentSign*min(exponent, mostExponent), after
		}
	}
	if number = newDecimal(whole+decimals, exponent-len(decimals)); sign < 0 && !number.IsZero() {
		return Decimal{}, "", ErrNegative
	}
	return number, rest, nil
}

func cutSign(text string) (sign int, rest string) {
	if rest, ok := strings.CutPrefix(text, "-"); ok {
		return -1, rest
	}
	return 1, strings.TrimPrefix(text, "+")
}

func cutDigits(text string) (digits, rest string) {
	end := 0
	for end < len(text) && '0' <= text[end] && text[end] <= '9' {
		end++
	}
	return text[:end], text[end:]
}

// IsZero reports whether d is 0.
func (d Decimal) IsZero() bool { return d.digits == "" }

// Compare gives -1, 0 or 1 as d is less than, equal to or more than other.
func (d Decimal) Compare(other Decimal) int {
	if d.IsZero() || other.IsZero() {
		return cmp.Compare(len(d.digits), len(other.digits))
	}
	return cmp.Or(cmp.Compare(d.wholeDigits(), other.wholeDigits()), cmp.Compare(d.digits, other.digits))
}

// wholeDigits counts the digits before the point. It is negative where zeros follow the point.
func (d Decimal) wholeDigits() int { return len(d.digits) + d.exponent }

// Pow10 gives d × 10^power: 3 for a kilo, -3 for a milli.
func (d Decimal) Pow10(power int) Decimal { return newDecimal(d.digits, d.exponent+power) }

// Pow1024 gives d × 1024^power: 1 for a kibi, -1 to turn bytes into KiB.
func (d Decimal) Pow1024(power int) Decimal {
	const tenthPowerOf5 = 9765625
	for ; power > 0; power-- {
		d = d.times(1024)
	}
	for ; power < 0; power++ {
		d = d.times(tenthPowerOf5).Pow10(-10)
	}
	return d
}

// times multiplies by a factor of at most 18 digits.
func (d Decimal) times(factor uint64) Decimal {
	const factorDigits = 18
	product := make([]byte, len(d.digits)+factorDigits)
	carry := uint64(0)
	for i := len(product) - 1; i >= 0; i-- {
		if i >= factorDigits {
			carry += uint64(d.digits[i-factorDigits]-'0') * factor
		}
		product[i], carry = '0'+byte(carry%10), carry/10
	}
	return newDecimal(string(product), d.exponent)
}

// Plus gives d + other.
func (d Decimal) Plus(other Decimal) Decimal {
	low, high := min(d.exponent, other.exponent), max(d.wholeDigits(), other.wholeDigits())
	sum := make([]byte, high-low+1)
	carry := byte(0)
	for place := low; place <= high; place++ {
		carry += d.digitAt(place) + other.digitAt(place)
		sum[high-place], carry = '0'+carry%10, carry/10
	}
	return newDecimal(string(sum), low)
}

// digitAt gives the digit that stands for 10^place.
func (d Decimal) digitAt(place int) byte {
	if i := d.wholeDigits() - 1 - place; 0 <= i && i < len(d.digits) {
		return d.digits[i] - '0'
	}
	return 0
}

// Floor rounds down to a whole number.
func (d Decimal) Floor() Decimal {
	if d.exponent >= 0 {
		return d
	}
	return newDecimal(d.digits[:max(0, d.wholeDigits())], 0)
}

// Ceil rounds up to a whole number.
func (d Decimal) Ceil() Decimal {
	if d.exponent >= 0 {
		return d
	}
	return d.Floor().Plus(Decimal{digits: "1"})
}

// Rounding says what becomes of a part too small for a model.Quantity.
type Rounding int

// What a unit needs is rounded Up and what a host offers Down, so that a plan never overfills.
const (
	Exact Rounding = iota // refuse it, with [ErrInexact]
	Up
	Down
)

// In gives d of a unit, such as model.One or model.MiB. For bytes, use d.Pow1024(-1).In(model.KiB, …).
func (d Decimal) In(unit model.Quantity, rounding Rounding) (model.Quantity, error) {
	amount := d.times(uint64(unit))
	switch rounding {
	case Up:
		amount = amount.Ceil()
	case Down:
		amount = amount.Floor()
	case Exact:
		if amount.exponent < 0 {
			return 0, ErrInexact
		}
	}
	const mostDigits = 18 // that always fit an int64
	if amount.wholeDigits() > mostDigits {
		return 0, ErrTooLarge
	}
	var result model.Quantity
	for place := amount.wholeDigits() - 1; place >= 0; place-- {
		result = result*10 + model.Quantity(amount.digitAt(place))
	}
	if result > limit.Quantity {
		return 0, ErrTooLarge
	}
	return result, nil
}
