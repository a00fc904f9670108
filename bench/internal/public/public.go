// Package public turns the instances of public benchmark sets into native files. The sets
// are not in this repository; docs/benchmarks.md says where each comes from.
package public

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/berth-planner/berth/model"
)

// Instance is one problem of a set.
type Instance struct {
	Name      string
	YAML      []byte
	Objective model.Objective
	// Previous, unless nil, is the plan that runs.
	Previous *model.Plan
}

// A reader is given a file's name, since some formats come as two files.
type reader func(name string, text []byte) ([]Instance, error)

var readers = map[string]reader{
	"roadef": readReassignment, "dimacs": readGraph, "vbp": readVectorPacking, "cloudbalance": readCloudBalance, "tianchi": readTianchi,
}

// Formats lists the formats that Read takes.
func Formats() []string { return slices.Sorted(maps.Keys(readers)) }

// Read gives the instances of one file.
func Read(format, name string) ([]Instance, error) {
	read, known := readers[format]
	if !known {
		return nil, fmt.Errorf("there is no format %q; they are %s", format, strings.Join(Formats(), ", "))
	}
	text, err := os.ReadFile(name)
	if err != nil {
		return nil, err
	}
	instances, err := read(name, text)
	if err != nil {
		return nil, fmt.Errorf("%s is not in the format %s: %w", name, format, err)
	}
	return instances, nil
}

// site is a native file being written.
type site struct{ hosts, applications, rules []byte }

func addLine(section *[]byte, format string, args ...any) {
	*section = fmt.Appendf(*section, "  "+format+"\n", args...)
}

func (s *site) instance(file string, objective model.Objective) Instance {
	text := fmt.Appendf(nil, "berth: 1\nhosts:\n%sapplications:\n%s", s.hosts, s.applications)
	if s.rules != nil {
		text = fmt.Appendf(text, "rules:\n%s", s.rules)
	}
	return Instance{Name: strings.TrimSuffix(filepath.Base(file), filepath.Ext(file)), YAML: text, Objective: objective}
}

// amounts names the resources r0, r1 and so on.
func amounts(values []int) string {
	parts := make([]string, len(values))
	for r, value := range values {
		parts[r] = fmt.Sprintf("r%d: %d", r, value)
	}
	return "{" + strings.Join(parts, ", ") + "}"
}

// numbers reads whole numbers in turn, and keeps its first error.
type numbers struct {
	words []string
	err   error
}

func newNumbers(text []byte) *numbers { return &numbers{words: strings.Fields(string(text))} }

func (n *numbers) next() (value int) {
	if n.err != nil {
		return 0
	} else if len(n.words) == 0 {
		n.err = errors.New("it ends too soon")
	} else if value, n.err = strconv.Atoi(n.words[0]); n.err == nil && value < 0 {
		n.err = fmt.Errorf("%d is negative", value)
	} else {
		n.words = n.words[1:]
	}
	return max(0, value)
}

// count reads how many things follow, which cannot be more than the numbers left.
func (n *numbers) count() int {
	count := n.next()
	if count > len(n.words) {
		n.err = cmp.Or(n.err, fmt.Errorf("it ends before its %d entries", count))
		return 0
	}
	return count
}

func (n *numbers) take(count int) (values []int) {
	for ; count > 0 && n.err == nil; count-- {
		values = append(values, n.next())
	}
	return values
}
