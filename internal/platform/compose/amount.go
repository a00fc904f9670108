package compose

import (
	"errors"
	"regexp"
	"strconv"
	"strings"

	"github.com/berth-planner/berth/internal/limit"
	"github.com/berth-planner/berth/internal/quantity"
	"github.com/berth-planner/berth/internal/yamlnode"
	"github.com/berth-planner/berth/model"
)

// count reads a whole number of 0 or more. It reports false for one that is absent or wrong.
func (r *reader) count(t yamlnode.Tree) (int, bool) {
	if t.IsNull() {
		return 0, false
	}
	number, err := strconv.Atoi(t.Word())
	switch {
	case err != nil || number < 0:
		r.Diags.Errorf(t.Pos(), "bad-value", "%s must be a whole number of 0 or more, not %s", t.Name(), describe(t))
		return 0, false
	case r.dialect == swarm && t.Node.IsQuoted() && t.Text() == t.Node.Text():
		r.Diags.Errorf(t.Pos(), "dialect", "docker stack rejects a number in quotes here; write %s: %d%s", t.Name(), number, r.orElse())
	}
	return number, true
}

// describe quotes a value for a message, with what it was before interpolation.
func describe(t yamlnode.Tree) string {
	if t.IsScalar() && t.Text() != t.Node.Text() {
		return strconv.Quote(t.Text()) + " (from " + t.Node.Text() + ")"
	}
	return t.Node.Describe()
}

var byteSuffix = regexp.MustCompile(`^ ?(?:([kmgtp])i?)?b?$`)

// size reads bytes, or a size in powers of 1024. One that is absent, empty or wrong is 0.
func (r *reader) size(t yamlnode.Tree) model.Quantity {
	number, suffix, err := quantity.Cut(t.Word())
	if match := byteSuffix.FindStringSubmatch(strings.ToLower(suffix)); match == nil {
		err = quantity.ErrSyntax
	} else if match[1] != "" {
		number = number.Pow1024(1 + strings.Index("kmgtp", match[1]))
	}
	return r.amount(t, number.Floor().Pow1024(-1), err, "a number of bytes or a size such as 512M")
}

// number reads an amount in units of a power of ten: 0 for whole ones, -3 for thousandths.
func (r *reader) number(t yamlnode.Tree, power int) model.Quantity {
	number, err := quantity.Parse(t.Word())
	return r.amount(t, number.Pow10(power), err, "a number of 0 or more")
}

func (r *reader) amount(t yamlnode.Tree, number quantity.Decimal, err error, want string) (amount model.Quantity) {
	if t.IsNull() || t.IsScalar() && t.Word() == "" {
		return 0
	}
	if err == nil {
		amount, err = number.In(model.One, quantity.Up)
	}
	if errors.Is(err, quantity.ErrTooLarge) {
		r.Diags.Errorf(t.Pos(), limit.Code, "%s %v", t.Word(), err)
	} else if err != nil {
		r.Diags.Errorf(t.Pos(), "bad-value", "%s must be %s, not %s", t.Name(), want, describe(t))
	}
	return amount
}

// reserve adds the amount that a value states to what each unit needs.
func (r *reader) reserve(app *model.Application, resource string, t yamlnode.Tree, amount model.Quantity) {
	switch {
	case amount+app.Needs[resource] > limit.Quantity:
		r.Diags.Errorf(t.Pos(), limit.Code, "%s %v", t.Word(), quantity.ErrTooLarge)
	case amount > 0 && app.Needs == nil:
		app.Needs, app.NeedsAt = model.Resources{resource: amount}, t.KeyPos()
	case amount > 0:
		app.Needs[resource] += amount
	}
}
