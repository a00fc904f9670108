package berth

import (
	"runtime/debug"
	"sync"
)

// Version is the version of this module in the running program. For a build
// from a clone that is not at a tag, it ends in the commit.
func Version() string { return version() }

var version = sync.OnceValue(func() string {
	const path = "github.com/berth-planner/berth"
	if info, ok := debug.ReadBuildInfo(); ok {
		for _, module := range append(info.Deps, &info.Main) {
			if module.Path == path && module.Version != "" {
				return module.Version
			}
		}
	}
	return "(devel)"
})
