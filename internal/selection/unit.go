package selection

import (
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/berth-planner/berth/model"
)

// Applications finds the applications that selectors pick, without trying each.
type Applications struct {
	all     []model.Application
	byName  map[string]int32
	byLabel map[[2]string][]int32 // by key and value in lower case
	sorted  []int32               // by name
	names   func() *names         // of sorted
}

// Pick is some or all of an application's units.
type Pick struct {
	App int32
	// Only are Named terms that the key must match, and PlacedBy terms. With
	// none, every unit is picked.
	Only []model.Term
}

// Has reports whether the pick holds the unit with that key and item of `to`.
func (p Pick) Has(key string, item int) bool {
	return !slices.ContainsFunc(p.Only, func(term model.Term) bool {
		if term.Kind == model.PlacedBy {
			return term.Item != item
		}
		return !Glob(term.Value, key)
	})
}

// Index indexes applications.
func Index(all []model.Application) *Applications {
	index := &Applications{all: all, byName: make(map[string]int32, len(all)), byLabel: map[[2]string][]int32{}}
	for i := range all {
		app := int32(i)
		index.byName[all[i].Name] = app
		index.sorted = append(index.sorted, app)
		add := func(key, value string) {
			label := [2]string{strings.ToLower(key), strings.ToLower(value)}
			if apps := index.byLabel[label]; len(apps) == 0 || apps[len(apps)-1] != app {
				index.byLabel[label] = append(apps, app)
			}
		}
		if all[i].Stack != "" {
			add("stack", all[i].Stack)
		}
		for key, value := range all[i].Labels {
			add(key, value)
		}
	}
	slices.SortFunc(index.sorted, func(a, b int32) int { return strings.Compare(all[a].Name, all[b].Name) })
	index.names = sync.OnceValue(func() *names {
		return indexNames(len(all), func(i int) string { return all[index.sorted[i]].Name })
	})
	return index
}

// Find gives the index of the application with that name.
func (x *Applications) Find(name string) (int32, bool) {
	app, ok := x.byName[name]
	return app, ok
}

// FindUnit splits a unit's name, if its application exists.
func (x *Applications) FindUnit(name string) (app int32, key string, ok bool) {
	slash := strings.LastIndexByte(name, '/')
	if slash < 0 {
		return 0, "", false
	}
	app, ok = x.byName[name[:slash]]
	return app, name[slash+1:], ok
}

// Select gives what a selector picks. An application may come more than once.
func (x *Applications) Select(selector model.Selector) []Pick {
	var picks []Pick
	for _, terms := range selector {
		for _, app := range x.candidates(terms) {
			if pick, ok := x.match(app, terms); ok {
				picks = append(picks, pick)
			}
		}
	}
	return picks
}

// Any reports whether a selector picks anything.
func (x *Applications) Any(selector model.Selector) bool {
	return slices.ContainsFunc(selector, func(terms []model.Term) bool {
		return slices.ContainsFunc(x.candidates(terms), func(app int32) bool {
			_, ok := x.match(app, terms)
			return ok
		})
	})
}

// candidates is the shortest list that some term confines the applications to.
func (x *Applications) candidates(terms []model.Term) []int32 {
	shortest := x.sorted
	for _, term := range terms {
		apps := x.sorted
		switch {
		case term.Kind == model.Named && strings.Contains(term.Value, "*"):
			apps = x.matching(term.Value)
		case term.Kind == model.Named, term.Kind == model.PlacedBy,
			term.Kind == model.Equal && term.Key == "application" && !term.FoldValue:
			apps = x.named(term.Value)
		case term.Kind == model.Equal && term.Key != "application":
			apps = x.byLabel[[2]string{strings.ToLower(term.Key), strings.ToLower(term.Value)}]
		}
		if len(apps) < len(shortest) {
			shortest = apps
		}
	}
	return shortest
}

func (x *Applications) named(name string) []int32 {
	if app, ok := x.byName[name]; ok {
		return []int32{app}
	}
	if app, _, ok := x.FindUnit(name); ok {
		return []int32{app}
	}
	return nil
}

// matching lists the applications that a pattern could match, or its part before the key could.
func (x *Applications) matching(pattern string) []int32 {
	if slash := strings.LastIndexByte(pattern, '/'); slash >= 0 {
		pattern = pattern[:slash] + "*"
	}
	if strings.Trim(pattern, "*") == "" {
		return x.sorted
	}
	apps, narrowed := x.names().candidates(pattern)
	if !narrowed {
		return x.sorted
	}
	for i, rank := range apps {
		apps[i] = x.sorted[rank]
	}
	return apps
}

func (x *Applications) match(app int32, terms []model.Term) (Pick, bool) {
	pick, application := Pick{App: app}, &x.all[app]
	for _, term := range terms {
		switch term.Kind {
		case model.Named:
			if Glob(term.Value, application.Name) {
				continue
			}
			slash := strings.LastIndexByte(term.Value, '/')
			if slash < 0 || !Glob(term.Value[:slash], application.Name) {
				return pick, false
			}
			if key := term.Value[slash+1:]; key != "*" {
				pick.Only = append(pick.Only, model.Term{Kind: model.Named, Value: key})
			}
		case model.PlacedBy:
			if term.Value != application.Name {
				return pick, false
			}
			pick.Only = append(pick.Only, term)
		case model.AtLeast, model.OneOf, model.Present, model.Absent, model.Greater, model.Less: // for hosts
			return pick, false
		case model.Equal, model.NotEqual:
			if applicationEquals(application, term) != (term.Kind == model.Equal) {
				return pick, false
			}
		}
	}
	return pick, true
}

func applicationEquals(app *model.Application, term model.Term) bool {
	if term.Key == "application" || term.Key == "stack" && app.Stack != "" {
		value, _ := Value(app, term.Key)
		return sameValue(term, value)
	}
	return hasLabel(app.Labels, term)
}

// Value is an application's value for the key of a rule's `each`.
func Value(app *model.Application, key string) (string, bool) {
	if key == "application" {
		return app.Name, true
	}
	if key == "stack" && app.Stack != "" {
		return app.Stack, true
	}
	value, ok := app.Labels[key]
	return value, ok
}

// Fingerprint is equal for equal selectors, to cache what they pick.
func Fingerprint(selector model.Selector) string {
	text := make([]byte, 0, 64)
	for _, terms := range selector {
		for _, term := range terms {
			text = append(text, byte(term.Kind))
			text = append(append(text, term.Key...), 0)
			text = append(append(text, term.Value...), 0)
			text = strconv.AppendInt(text, int64(term.Amount)+int64(term.Item), 36)
			text = strconv.AppendBool(strconv.AppendBool(text, term.FoldKey), term.FoldValue)
		}
		text = append(text, '\n')
	}
	return string(text)
}
