package main

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

// limitHeap has the collector work harder as the heap nears the memory that the
// manual states, where it would otherwise let the heap double. The limit rises
// with what is really in use, so that a larger problem is not slowed by it.
func limitHeap() {
	const stated = 768 << 20
	if os.Getenv("GOMEMLIMIT") != "" {
		return
	}
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(live)
	debug.SetMemoryLimit(max(stated, int64(live[0].Value.Uint64()/4*5)))
	runtime.AddCleanup(new(*byte), func(struct{}) { limitHeap() }, struct{}{}) // after the next collection
}
