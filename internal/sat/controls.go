package sat

import (
	"reflect"

	"github.com/irifrance/gini"
	"github.com/irifrance/gini/z"
)

// controls reaches the few things inside gini v1.0.1 that its API hides.
//
// The API stops a search by the clock alone, so no two runs would agree, and
// its one repeatable budget, Try(1ns), is too short ever to assign more than
// 20,000 variables. But after each tick of propagations gini reads one value
// from a channel and stops if it is true, so a filled channel is an exact budget.
type controls struct {
	stop                    *chan bool
	propagations, conflicts *int64
	// phased is the highest variable whose first guess gini has chosen. When it
	// lags behind, gini forgets every value that it saved.
	phased *z.Var
	order  guesser
}

// tick is the number of propagations between two looks at the channel.
const tick = 20_000

type guesser interface {
	Push(z.Lit)      // sets the value to try first
	Bump(z.Lit) bool // brings the variable's turn forward
}

func controlsOf(g *gini.Gini) controls {
	field := func(path ...string) reflect.Value {
		value := reflect.ValueOf(g)
		for _, name := range path {
			value = value.Elem().FieldByName(name)
		}
		return reflect.NewAt(value.Type(), value.Addr().UnsafePointer())
	}
	return controls{
		stop:         as[*chan bool](field("xo", "control", "cStopOrPause")),
		propagations: as[*int64](field("xo", "Trail", "Props")),
		conflicts:    as[*int64](field("xo", "Driver", "Conflicts")),
		phased:       as[*z.Var](field("xo", "phases")),
		order:        as[guesser](field("xo", "Guess").Elem()),
	}
}

func as[T any](value reflect.Value) T {
	result, _ := reflect.TypeAssert[T](value.Convert(reflect.TypeFor[T]()))
	return result
}

// allow makes the next search stop after that many ticks.
func (c controls) allow(ticks int) {
	*c.stop = make(chan bool, ticks)
	for i := range ticks {
		*c.stop <- i == ticks-1
	}
}
