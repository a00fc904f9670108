// Package parallel runs work side by side. Each piece of work has its own state and
// a counted budget, so results do not depend on how many cores there are.
package parallel

import (
	"runtime"

	"golang.org/x/sync/errgroup"
)

// Each calls work for every number below n, as many at once as there are cores.
func Each(n int, work func(i int)) {
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i := range n {
		group.Go(func() error {
			work(i)
			return nil
		})
	}
	_ = group.Wait() // no work returns an error
}

// Both runs two functions and waits for them.
func Both(first, second func()) {
	Each(2, func(i int) { [...]func(){first, second}[i]() })
}
