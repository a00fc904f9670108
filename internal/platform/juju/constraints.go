package juju

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/berth-planner/berth/internal/diag"
	"github.com/berth-planner/berth/internal/limit"
	"github.com/berth-planner/berth/internal/quantity"
	"github.com/berth-planner/berth/internal/yamlnode"
	"github.com/berth-planner/berth/model"
)

// constraint is one key=value of Juju's constraints.
type constraint struct {
	key, value string
	spelt      string         // the key as written, which may be cpu-cores
	amount     model.Quantity // of cores, mem and root-disk
}

type constraints []constraint

var (
	constraintKeys = []string{
		"allocate-public-ip", "arch", "container", "cores", "cpu-power", "image-id", "instance-role", "instance-type",
		"mem", "root-disk", "root-disk-source", "spaces", "tags", "virt-type", "zones",
	}
	// resourceOf gives the model's name for each constraint that is an amount.
	resourceOf = map[string]string{"cores": "cpu", "mem": "memory", "root-disk": "disk"}
	choices    = map[string][]string{
		"arch":      {"amd64", "arm64", "armhf", "i386", "ppc64el", "riscv64", "s390x"},
		"container": {"none", "lxd", "kvm"},
	}
	validSpace = regexp.MustCompile(`^[a-z0-9]+(-[a-z0-9]+)*$`)
)

// parseConstraints reads a `constraints` entry, leaving out those that Juju rejects.
func parseConstraints(field yamlnode.Tree, diags *diag.List) constraints {
	const escapedSpace = "\x00"
	var parsed constraints
	for word := range strings.SplitSeq(strings.ReplaceAll(strings.TrimSpace(field.Text()), `\ `, escapedSpace), " ") {
		word = strings.ReplaceAll(word, escapedSpace, " ")
		spelt, value, paired := strings.Cut(word, "=")
		c := constraint{key: spelt, spelt: spelt, value: value}
		if spelt == "cpu-cores" {
			c.key = "cores"
		}
		switch {
		case word == "":
		case strings.ContainsFunc(word, func(char rune) bool { return char != ' ' && unicode.IsSpace(char) }):
			diags.Errorf(field.At(), "bad-constraint", "%q has a tab, a line break or a no-break space; Juju divides constraints only at plain spaces", word)
		case !paired:
			diags.Errorf(field.At(), "bad-constraint", "the constraint %q must be key=value, with no spaces", word)
		case !slices.Contains(constraintKeys, c.key):
			diags.Errorf(field.At(), "bad-constraint", "Juju has no constraint %q%s", spelt, constraintHint(spelt, diags))
		case parsed.index(c.key) >= 0:
			diags.Errorf(field.At(), "bad-constraint", "the constraint %s is given twice", c.key)
		default:
			if err := c.parseValue(); errors.Is(err, quantity.ErrTooLarge) {
				diags.Errorf(field.At(), limit.Code, "%s %v", word, err)
			} else if err != nil {
				diags.Errorf(field.At(), "bad-constraint", "in %q, %s %v", word, spelt, err)
			} else {
				parsed = append(parsed, c)
			}
		}
	}
	return parsed
}

func constraintHint(key string, diags *diag.List) string {
	for juju, native := range resourceOf {
		if key == native {
			return fmt.Sprintf("; did you mean %q?", juju)
		}
	}
	return diags.Hint(key, constraintKeys)
}

func (c *constraint) parseValue() (err error) {
	if c.value == "" {
		return nil // cancels the model's default
	}
	switch c.key {
	case "cores", "cpu-power":
		number, err := strconv.ParseUint(c.value, 10, 63)
		if err != nil {
			return errors.New("must be a whole number of 0 or more")
		} else if number > uint64(limit.Quantity/model.One) {
			return quantity.ErrTooLarge
		}
		c.amount = model.Quantity(number) * model.One
	case "mem", "root-disk":
		c.amount, err = parseSize(c.value)
	case "arch", "container":
		if !slices.Contains(choices[c.key], c.value) {
			return errors.New("must be one of " + strings.Join(choices[c.key], ", "))
		}
	case "allocate-public-ip":
		if _, err := strconv.ParseBool(c.value); err != nil {
			return errors.New("must be true or false")
		}
	case "spaces":
		for space := range strings.SplitSeq(c.value, ",") {
			if !validSpace.MatchString(strings.TrimPrefix(space, "^")) {
				return errors.New("must be names of lower-case letters, digits and hyphens")
			}
		}
	}
	return err
}

// parseSize reads a number of MiB, or of M, G, T or P, and rounds it up to a whole MiB.
func parseSize(text string) (model.Quantity, error) {
	number, suffix, err := quantity.Cut(text)
	power := slices.Index([]string{"M", "G", "T", "P"}, cmp.Or(suffix, "M"))
	if err != nil || power < 0 {
		return 0, errors.New("must be a number, alone or with a capital M, G, T or P, such as 4G")
	}
	return number.Pow1024(power).Ceil().In(model.MiB, quantity.Up)
}

// amountConstraint asks for an amount, rounded down to what Juju can spell.
func amountConstraint(key string, amount model.Quantity) constraint {
	step, suffix := model.MiB, "M"
	if key == "cores" {
		step, suffix = model.One, ""
	} else if amount%model.GiB == 0 {
		step, suffix = model.GiB, "G"
	}
	steps := amount / step
	return constraint{key: key, spelt: key, value: fmt.Sprint(int64(steps), suffix), amount: steps * step}
}

func listConstraint(key string, names ...string) constraint {
	return constraint{key: key, spelt: key, value: strings.Join(names, ",")}
}

// list gives the names in tags, spaces or zones.
func (c constraint) list() []string {
	return strings.FieldsFunc(c.value, func(char rune) bool { return char == ',' })
}

func (c constraint) String() string { return c.spelt + "=" + strings.ReplaceAll(c.value, " ", `\ `) }

// filtersHost reports whether the constraint binds the host of a container too.
func (c constraint) filtersHost() bool {
	return c.key == "tags" || c.key == "zones" || c.key == "arch" || c.key == "spaces"
}

func (cs constraints) index(key string) int {
	return slices.IndexFunc(cs, func(c constraint) bool { return c.key == key })
}

func (cs constraints) get(key string) constraint {
	if i := cs.index(key); i >= 0 {
		return cs[i]
	}
	return constraint{}
}

func (cs constraints) value(key string) string { return cs.get(key).value }

func (cs constraints) without(key string) constraints {
	return slices.DeleteFunc(slices.Clone(cs), func(c constraint) bool { return c.key == key })
}

func (cs constraints) String() string {
	words := make([]string, len(cs))
	for i, c := range cs {
		words[i] = c.String()
	}
	return strings.Join(words, " ")
}

// needs are the limits that the constraints put on a container.
func (cs constraints) needs() model.Resources {
	needs := model.Resources{}
	for _, c := range cs {
		if resource := resourceOf[c.key]; resource != "" && c.amount > 0 {
			needs[resource] = c.amount
		}
	}
	return needs
}

// imply reports whether every host that meets cs meets c.
func (cs constraints) imply(c constraint) bool {
	have := cs.get(c.key)
	switch {
	case c.value == "":
		return true
	case c.key == "tags" || c.key == "spaces":
		return len(missing(c.list(), have.list())) == 0
	case c.key == "zones":
		return have.value != "" && len(missing(have.list(), c.list())) == 0
	case resourceOf[c.key] != "" || c.key == "cpu-power":
		return have.amount >= c.amount
	}
	return have.value == c.value
}

// and gives constraints that ask for c too. Where they cannot, the old value stays.
func (cs constraints) and(c constraint) constraints {
	if cs.imply(c) {
		return cs
	}
	i := cs.index(c.key)
	if i < 0 {
		return append(slices.Clip(cs), c)
	}
	cs = slices.Clone(cs)
	switch have := &cs[i]; {
	case c.key == "tags" || c.key == "spaces":
		have.value = strings.Join(append(have.list(), missing(c.list(), have.list())...), ",")
	case have.value == "" || c.amount > have.amount:
		have.value, have.amount = c.value, c.amount
	case c.key == "zones":
		if common := missing(c.list(), missing(c.list(), have.list())); len(common) > 0 {
			have.value = strings.Join(common, ",")
		}
	}
	return cs
}

// missing gives the names that are not among those held.
func missing(names, held []string) []string {
	set := make(map[string]bool, len(held))
	for _, name := range held {
		set[name] = true
	}
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool { return set[name] })
}
