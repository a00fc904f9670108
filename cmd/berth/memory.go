package main

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

// limitHeap trades the collector's time for memory as the heap grows. A small heap
// doubles between collections, as in any Go program. A large one grows by half, and
// one near the memory that the manual states by a quarter.
func limitHeap() {
	const small, stated = 320 << 20, 768 << 20
	if os.Getenv("GOMEMLIMIT") != "" {
		return
	}
	sample := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(sample)
	live := int64(sample[0].Value.Uint64())
	debug.SetMemoryLimit(max(small, min(live/2*3, stated), live/4*5))
	runtime.AddCleanup(new(*byte), func(struct{}) { limitHeap() }, struct{}{}) // after the next collection
}
