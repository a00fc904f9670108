package bench

import (
	"fmt"
	"testing"
	"time"
)

// reportTenfold reports the times at one size and at ten times that, and their ratio.
func reportTenfold(b *testing.B, size int, things string, timed func(size int) time.Duration) {
	var few, many time.Duration
	for b.Loop() {
		few += timed(size)
		many += timed(10 * size)
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(few.Seconds()*1000/float64(b.N), fmt.Sprintf("ms/%d-%s", size, things))
	b.ReportMetric(many.Seconds()*1000/float64(b.N), fmt.Sprintf("ms/%d-%s", 10*size, things))
	b.ReportMetric(float64(many)/float64(few), "ratio")
}
