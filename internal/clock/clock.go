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

// Sooner gives a context whose deadline, if it has one, leaves so much time for other work, but at most a fifth of what is left.
func Sooner(ctx context.Context, by time.Duration) (context.Context, context.CancelFunc) {
	if deadline, ok := ctx.Deadline(); ok {
		return context.WithDeadline(ctx, deadline.Add(-min(by, max(0, time.Until(deadline)/5))))
	}
	return ctx, func() {}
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
