package heat

import (
	"path"
	"slices"
	"strings"

	"github.com/berth-planner/berth/internal/platform"
	"github.com/berth-planner/berth/internal/platform/heat/value"
	"github.com/berth-planner/berth/internal/yamlnode"
)

// copyEndings mark a backup or a sample, which nobody deploys.
var copyEndings = []string{"~", ".bak", ".old", ".orig", ".rej", ".save", ".sample", ".example", ".dist", ".j2"}

// chooseInFolder adds a folder's environment files, whatever their extension,
// and drops other tools' files that merely have parameters too.
func chooseInFolder(found []*platform.Source, unread []string, in *platform.Input) []*platform.Source {
	declared, taken := map[string]bool{}, map[string]bool{}
	for _, source := range found {
		taken[source.Name] = true
		if !isLooseEnvironment(source) {
			for _, parameter := range parsed(source).Root().Get("parameters").Pairs() {
				declared[parameter.Name()] = true
			}
		}
	}
	hasTemplate := slices.ContainsFunc(found, func(source *platform.Source) bool { return !isLooseEnvironment(source) })
	isForeign := func(source *platform.Source) bool {
		given := source.Root().Get("parameters").Pairs()
		return hasTemplate && isLooseEnvironment(source) && len(source.Root().Pairs()) == 1 && len(given) > 0 &&
			!slices.ContainsFunc(given, func(pair yamlnode.Pair) bool { return declared[pair.Name()] })
	}
	chosen := slices.DeleteFunc(slices.Clone(found), isForeign)
	for _, name := range unread {
		isCopy := taken[strings.TrimSuffix(name, path.Ext(name))] || slices.ContainsFunc(copyEndings, func(ending string) bool { return strings.HasSuffix(name, ending) })
		if isCopy || strings.HasPrefix(path.Base(name), ".") {
			continue
		}
		const largestEnvironment = 1 << 20 // Heat's limit on a whole request
		data, err := in.ReadFile(name, largestEnvironment)
		if source := platform.NewSource(name, data); err == nil && isLooseEnvironment(source) && !isForeign(source) {
			chosen = append(chosen, source)
		}
	}
	chosen = platform.ByName(chosen)
	checkRivals(chosen, in)
	return chosen
}

// isLooseEnvironment reports whether a file is an environment, which says nothing of what it is for.
func isLooseEnvironment(source *platform.Source) bool {
	return source.Syntax == nil && !isTemplate(source.Root()) && isEnvironment(source.Root())
}

// checkRivals warns of a folder's environments that disagree, as those for test and production would.
func checkRivals(sources []*platform.Source, in *platform.Input) {
	earlier := map[[2]string]yamlnode.Node{}
	for _, source := range sources {
		if !isLooseEnvironment(source) {
			continue
		}
		said := source.Root().Has("parameter_merge_strategies")
		for _, section := range []string{"parameters", "parameter_defaults", "resource_registry"} {
			for _, pair := range source.Root().Get(section).Pairs() {
				key := [2]string{section, pair.Name()}
				if old := earlier[key]; !said && old.Exists() && !value.Equal(value.FromNode(old), value.FromNode(pair.Value)) {
					said = true
					in.Diags.Warnf(pair.Key.Pos(), "parameter-conflict", "%s sets %s otherwise, and berth read this file after it only because of its name; name the files that you deploy, in their order",
						old.Pos().File, pair.Name())
				}
				earlier[key] = pair.Value
			}
		}
	}
}
