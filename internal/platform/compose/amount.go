package compose

import (
	"math"
	"regexp"
	"strconv"
	"strings"

	"github.com/berth-planner/berth/internal/limit"
	"github.com/berth-planner/berth/model"
)

// count reads a whole number of 0 or more. It reports false for one that is absent or wrong.
func (r *reader) count(v *value) (int, bool) {
	if !v.isSet() {
		return 0, false
	}
	number, err := strconv.Atoi(v.word())
	switch {
	case err != nil || number < 0:
		r.Diags.Errorf(v.at, "bad-value", "%s must be a whole number of 0 or more, not %s", v.name, v.describe())
		return 0, false
	case r.dialect == swarm && v.node.IsQuoted() && v.text == v.node.Text():
		r.Diags.Errorf(v.at, "dialect", "docker stack rejects a number in quotes here; write %s: %d", v.name, number)
	}
	return number, true
}

// describe quotes a value for a message, with what it was before interpolation.
func (v *value) describe() string {
	if v.isScalar() && v.text != v.node.Text() {
		return strconv.Quote(v.text) + " (from " + v.node.Text() + ")"
	}
	return v.node.Describe()
}

var byteSize = regexp.MustCompile(`(?i)^(\d+(?:\.\d*)?|\.\d+) ?(?:([kmgtp])i?)?b?$`)

// reserveMemory adds bytes, or a size in powers of 1024, to what each unit needs.
func (r *reader) reserveMemory(app *model.Application, v *value) {
	if !v.isSet() || v.isScalar() && v.word() == "" {
		return
	}
	match := byteSize.FindStringSubmatch(v.word())
	if match == nil {
		r.Diags.Errorf(v.at, "bad-value", "%s must be a number of bytes or a size such as 512M, not %s", v.name, v.describe())
		return
	}
	size, _ := strconv.ParseFloat(match[1], 64)
	if match[2] != "" {
		size = math.Ldexp(size, 10*(1+strings.Index("kmgtp", strings.ToLower(match[2]))))
	}
	r.reserve(app, "memory", v, math.Floor(size)/1024*float64(model.KiB))
}

// reserveNumber adds a number of some fraction of a resource: 1 for whole ones,
// 1000 for thousandths.
func (r *reader) reserveNumber(app *model.Application, resource string, v *value, parts float64) {
	if !v.isSet() || v.isScalar() && v.word() == "" {
		return
	}
	number, err := strconv.ParseFloat(v.word(), 64)
	if err != nil || math.IsNaN(number) || number < 0 {
		r.Diags.Errorf(v.at, "bad-value", "%s must be a number of 0 or more, not %s", v.name, v.describe())
		return
	}
	const nano = 1e6 // in a thousandth; rounding there keeps 0.07 from becoming 0.071
	r.reserve(app, resource, v, math.Round(number/parts*float64(model.One)*nano)/nano)
}

func (r *reader) reserve(app *model.Application, resource string, v *value, amount float64) {
	if amount+float64(app.Needs[resource]) > limit.Quantity {
		r.Diags.Errorf(v.at, limit.Code, "%s is more %s than berth can count", v.word(), resource)
		return
	}
	if amount == 0 {
		return
	}
	if app.Needs == nil {
		app.Needs, app.NeedsAt = model.Resources{}, v.keyAt
	}
	app.Needs[resource] += model.Quantity(math.Ceil(amount))
}
