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

// Left is the time until a context's deadline, or 0 if it has none.
func Left(ctx context.Context) time.Duration {
	if deadline, ok := ctx.Deadline(); ok {
		return max(0, time.Until(deadline))
	}
	return 0
}

// Sooner gives a context whose deadline, if it has one, leaves so much time for other work.
func Sooner(ctx context.Context, by time.Duration) (context.Context, context.CancelFunc) {
	if deadline, ok := ctx.Deadline(); ok {
		return context.WithDeadline(ctx, deadline.Add(-by))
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
