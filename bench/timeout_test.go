package bench

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/berth-planner/berth"
	"github.com/berth-planner/berth/model"
)

// BenchmarkTimeoutInAConflict sets the time taken against a --timeout that ends while
// a conflict of thousands of rules, all of them needed, is explained among 10,000 hosts.
func BenchmarkTimeoutInAConflict(b *testing.B) {
	const timeout = 3 * time.Second
	for _, shape := range []struct {
		name string
		apps int
		rule func(app int) string
		ends string
	}{
		{"chain", 20_000, func(app int) string { return fmt.Sprintf("affinity: [a%d, a%d]", app, min(app+1, 19_999)) },
			"- {affinity: a0, hosts: small-0}\n- {affinity: a19999, hosts: small-1}\n"},
		{"filters", 6401, func(app int) string { return fmt.Sprintf("affinity: a%d, hosts: [pool=small, x%[1]d]", app) }, ""},
	} {
		var text strings.Builder
		text.WriteString("berth: 1\nhosts:\n  small: {count: 100, labels: {pool: small}, resources: {cpu: 64}}\n  rest: {count: 9900, resources: {cpu: 64}}\napplications:\n")
		for app := range shape.apps {
			fmt.Fprintf(&text, "  a%d: {needs: {cpu: %d}}\n", app, 6401/shape.apps)
		}
		text.WriteString("rules:\n" + shape.ends)
		for app := range shape.apps {
			fmt.Fprintf(&text, "- {%s}\n", shape.rule(app))
		}
		b.Run(shape.name, func(b *testing.B) {
			var taken float64
			for b.Loop() {
				taken += timed(func() {
					if result := toJSON(b, []byte(text.String()), berth.Request{Timeout: timeout}); result.Status != model.Infeasible {
						b.Fatalf("%s: %v", result.Status, result.Diagnostics)
					}
				})
			}
			reportRatio(b, "sec", taken, timeout.Seconds()*float64(b.N))
		})
	}
}
