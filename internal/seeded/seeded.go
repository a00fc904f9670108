// Package seeded makes property tests repeatable.
package seeded

import (
	"flag"
	"strconv"
	"testing"

	"pgregory.net/rapid"
)

// Check tries a property on the same cases in every run, unless -rapid.seed or
// -rapid.checks asks for others.
func Check(t *testing.T, cases int, property func(*rapid.T)) {
	t.Helper()
	for name, value := range map[string]string{"seed": "1", "checks": strconv.Itoa(cases), "nofailfile": "true"} {
		setting := flag.Lookup("rapid." + name)
		if setting.Value.String() == setting.DefValue {
			_ = setting.Value.Set(value)
			t.Cleanup(func() { _ = setting.Value.Set(setting.DefValue) })
		}
	}
	rapid.Check(t, property)
}
