// Package clock tells long work when to stop.
package clock

import (
	"context"
	"time"
)

type pauseKey struct{}

// WithPause has [Expired] call pause first. WebAssembly has one thread, and
// hears of a cancellation only while its work pauses.
func WithPause(ctx context.Context, pause func()) context.Context {
	return context.WithValue(ctx, pauseKey{}, pause)
}

// Expired reports whether ctx is done or past its deadline. It reads the clock
// itself because timers do not fire while WebAssembly is busy.
func Expired(ctx context.Context) bool {
	if pause, ok := ctx.Value(pauseKey{}).(func()); ok {
		pause()
	}
	if ctx.Err() != nil {
		return true
	}
	deadline, ok := ctx.Deadline()
	return ok && !time.Now().Before(deadline)
}
