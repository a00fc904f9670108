// Package clock tells long work when to stop.
package clock

import (
	"context"
	"time"
)

// Expired reports whether ctx is done or past its deadline. It reads the clock
// itself because timers do not fire while WebAssembly is busy.
func Expired(ctx context.Context) bool {
	if ctx.Err() != nil {
		return true
	}
	deadline, ok := ctx.Deadline()
	return ok && !time.Now().Before(deadline)
}
