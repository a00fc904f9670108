package native

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/berth-planner/berth/internal/limit"
	"github.com/berth-planner/berth/internal/quantity"
	"github.com/berth-planner/berth/model"
)

// column is what a heading such as "Memory (GB)" means.
type column struct {
	title    string // as written
	label    string // in lower case
	name     string // and without its unit
	unit     string
	field    string // one of [sheetFields]' values, or empty
	resource string // if it holds amounts
}

var (
	sheetFields = map[string]string{
		"hostname": "hostname", "host name": "hostname", "name": "name", "host": "host",
		"zone": "zone", "state": "state", "cost": "cost", "count": "count", "arch": "arch", "tags": "tags",
		"cpu": "cpu", "cpus": "cpu", "vcpu": "cpu", "vcpus": "cpu", "cores": "cpu", "cpu cores": "cpu",
		"memory": "memory", "ram": "memory", "disk": "disk",
	}
	cpuUnits = map[string]string{"": "", "cores": "", "count": "", "threads": "", "vcpu": "", "vcpus": "", "m": "m", "millicores": "m"}

	headingUnit = regexp.MustCompile(`^(.+?) ?[(\[（] ?(.*?) ?[)\]）]$|^(memory|ram|disk)(?:[ _/-]|, ?| / )(?:in )?([kmgtp]i?b|bytes)$`)
)

func parseHeading(cell string) column {
	c := column{title: strings.Join(strings.Fields(plainCell(cell)), " ")}
	c.label = strings.ToLower(c.title)
	c.name = strings.TrimSpace(strings.TrimSuffix(c.label, ":"))
	if match := headingUnit.FindStringSubmatch(c.name); match != nil {
		c.name, c.unit = match[1]+match[3], match[2]+match[4]
	}
	// "CPU (GHz)" and "Disk (type)" are labels.
	switch c.field = sheetFields[c.name]; c.field {
	case "cpu":
		if _, isUnit := cpuUnits[c.unit]; !isUnit {
			c.field = ""
		}
	case "memory", "disk":
		if _, isUnit := unitOf(c.field, c.unit); !isUnit && !isBytes(c.unit) {
			c.field = ""
		}
	}
	return c
}

func isBytes(unit string) bool {
	return strings.EqualFold(unit, "b") || strings.EqualFold(unit, "bytes")
}

// nameColumn finds the hosts' names, or gives -1. Beside a hostname, a name is
// a description; beside a name, a host is where a virtual machine runs.
func nameColumn(cells []string) int {
	for _, field := range []string{"hostname", "name", "host"} {
		if i := slices.IndexFunc(cells, func(cell string) bool { return parseHeading(cell).field == field }); i >= 0 {
			return i
		}
	}
	return -1
}

func headingsOf(resources []string) map[string]string {
	byHeading := map[string]string{}
	for _, resource := range resources {
		byHeading[strings.ToLower(resource)] = resource
	}
	return byHeading
}

// readColumns reports whether the header is sound.
func (s *sheet) readColumns(needed []string) bool {
	byHeading, taken := headingsOf(needed), map[string]string{}
	s.names = nameColumn(s.cells)
	for i, cell := range s.cells {
		c := parseHeading(cell)
		switch c.field {
		case "cpu", "memory", "disk":
			c.resource = c.field
		case "hostname", "name", "host":
			if i != s.names {
				c.field = ""
			}
		case "":
			if resource := byHeading[c.name]; resource != "cpu" && !model.IsSize(resource) {
				c.resource = resource
			}
		}
		meaning := cmp.Or(c.resource, c.field, c.label)
		if other, twice := taken[meaning]; twice && meaning != "" {
			s.diags.Errorf(model.Position{File: s.file, Line: s.line}, "duplicate-key", "the columns %q and %q both give %s; rename or delete one", other, c.title, meaning)
			return false
		}
		taken[meaning], s.columns = c.title, append(s.columns, c)
	}
	return true
}

// sheetStates has berth's words, and those of NetBox's Status.
var sheetStates = map[string]model.HostState{
	"ready": model.Ready, "active": model.Ready, "online": model.Ready, "up": model.Ready,
	"cordoned": model.Cordoned, "decommissioning": model.Cordoned,
	"down": model.Down, "offline": model.Down, "failed": model.Down, "planned": model.Down, "staged": model.Down, "inventory": model.Down,
}

// set reads a cell that is not empty into a host.
func (s *sheet) set(entry *HostEntry, i int, cell string) {
	var err error
	switch c := &s.columns[i]; {
	case c.resource != "":
		if entry.Resources == nil {
			entry.Resources = model.Resources{}
		}
		entry.Resources[c.resource], err = s.amount(c, cell)
	case isUnknown(cell) && slices.Contains([]string{"", "zone", "arch", "tags"}, c.field):
	case c.field == "zone":
		entry.Zone = cell
	case c.field == "arch":
		entry.Arch = cell
	case c.field == "tags":
		entry.Tags = splitTags(cell)
	case c.field == "cost":
		entry.Cost, err = wholeCell(strings.TrimFunc(cell, func(r rune) bool { return unicode.Is(unicode.Sc, r) || unicode.IsSpace(r) }), limit.HostCost)
		entry.HasCost = true
	case c.field == "count":
		var count int64
		count, err = wholeCell(cell, limit.Hosts)
		entry.Count, entry.HasCount = int(count), true
	case c.field == "state":
		if entry.State = sheetStates[strings.ToLower(cell)]; entry.State == "" {
			err = fmt.Errorf("%q is not ready, cordoned or down%s", cell, s.diags.Hint(cell, hostStates))
		}
	case c.field == "" && c.label != "":
		if entry.Labels == nil {
			entry.Labels = map[string]string{}
		}
		entry.Labels[c.label] = cell
		if c.label == "status" && cmp.Or(sheetStates[strings.ToLower(cell)], model.Ready) != model.Ready && !slices.ContainsFunc(s.columns, func(c column) bool { return c.field == "state" }) {
			s.diags.Warnf(s.at(i), "status-column", "%s is %s, but the column %s is only a label, so it takes units; head that column State to keep units off", entry.Name, cell, c.title)
		}
	}
	if err != nil {
		s.diags.Errorf(s.at(i), codeOf(err), "in the column %s, %v", s.columns[i].title, err)
	}
}

// splitTags parts tags at commas or semicolons or, where there is none, at spaces.
func splitTags(cell string) (tags []string) {
	if !strings.ContainsAny(cell, ",;\n") {
		return strings.Fields(cell)
	}
	for tag := range strings.FieldsFuncSeq(cell, func(r rune) bool { return strings.ContainsRune(",;\n", r) }) {
		if tag = strings.TrimSpace(tag); tag != "" {
			tags = append(tags, tag)
		}
	}
	return tags
}

var (
	cellUnit = regexp.MustCompile(`^(.*[\d.,])[\s\pZ]*(\pL[\pL/]*)?$`)
	// groupedNumber has thousands set apart, and perhaps decimals: 65,536 or 1.234,5 or 1 024.
	groupedNumber = regexp.MustCompile(`^[1-9]\d{0,2}(?:(?:(,)\d{3})+(?:\.\d*)?|(?:(\.)\d{3})+(?:,\d*)?|(?:(['’\pZ])\d{3})+(?:[.,]\d*)?)$`)
	// eitherNumber is a thousand times larger in one country than in the next.
	eitherNumber = regexp.MustCompile(`^[1-9]\d{0,2}[.,]\d{3}$`)
)

// plainNumber spells a number with a decimal point and nothing between thousands.
func plainNumber(number string) string {
	if match := groupedNumber.FindStringSubmatch(number); match != nil {
		number = strings.ReplaceAll(number, match[1]+match[2]+match[3], "")
	}
	return strings.Replace(number, ",", ".", 1)
}

func wholeCell(cell string, most int64) (int64, error) {
	number, err := quantity.Parse(plainNumber(cell))
	if err != nil || number != number.Floor() {
		return 0, fmt.Errorf("%q is not a whole number of 0 or more", cell)
	}
	whole, err := number.In(1, quantity.Exact)
	if err != nil || int64(whole) > most {
		return 0, fmt.Errorf("%s %w: the limit is %d", cell, quantity.ErrTooLarge, most)
	}
	return int64(whole), nil
}

// amount reads a resource's cell, in its own unit or else the heading's.
func (s *sheet) amount(c *column, cell string) (model.Quantity, error) {
	match := cellUnit.FindStringSubmatch(cell)
	if match == nil {
		return 0, notAnAmount(c.resource, cell)
	}
	digits, suffix := match[1], cmp.Or(match[2], c.unit)
	// Where commas part the cells, a point is a decimal point.
	if !eitherNumber.MatchString(digits) {
		digits = plainNumber(digits)
	} else if s.separator != ',' || strings.Contains(digits, ",") {
		return 0, fmt.Errorf("%q could be %s or %s; format the column with no separator between thousands, and not with three decimals",
			cell, plainNumber(digits), strings.Replace(digits, ",", ".", 1))
	}
	number, err := quantity.Parse(digits)
	unit, isUnit := model.One, true
	switch {
	case c.resource == "cpu":
		suffix, isUnit = cpuUnits[strings.ToLower(suffix)]
		unit, _ = unitOf(c.resource, suffix)
	case !model.IsSize(c.resource):
		isUnit = strings.EqualFold(suffix, c.unit)
	case isBytes(suffix):
		number, unit = number.Pow1024(-1), model.KiB
	case suffix == "" && !number.IsZero():
		return 0, fmt.Errorf("%s has no unit, and could be MiB or GiB; write one in the cell, or head the column %s", cell, strconv.Quote(c.title+" (GB)"))
	default:
		unit, isUnit = unitOf(c.resource, suffix)
	}
	if err != nil || !isUnit {
		return 0, notAnAmount(c.resource, cell)
	}
	amount, err := number.In(unit, quantity.Down) // a formula may leave any number of decimals
	if errors.Is(err, quantity.ErrTooLarge) {
		err = fmt.Errorf("%s %w", cell, err)
	}
	return amount, err
}
