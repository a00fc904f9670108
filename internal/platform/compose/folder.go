package compose

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/berth-planner/berth/internal/platform"
	"github.com/berth-planner/berth/model"
)

// The files that Compose looks for, each list in its order of preference.
var (
	baseNames     = []string{"compose.yaml", "compose.yml", "docker-compose.yml", "docker-compose.yaml"}
	overrideNames = []string{"compose.override.yml", "compose.override.yaml", "docker-compose.override.yml", "docker-compose.override.yaml"}
)

// chooseInFolder puts Compose's own base and override first, and any other file after
// the one whose name it extends: stack.yml, then stack.prod.yml.
func chooseInFolder(found []*platform.Source, _ []string, in *platform.Input) []*platform.Source {
	if listed := listedInDotenv(found, in); listed != nil {
		return listed
	}
	// An override of a version 1 file is told from another tool's file only by its base.
	hasSections := slices.ContainsFunc(found, func(source *platform.Source) bool { return !isDoubtful(source) && !isVersion1(source) })
	chosen := slices.DeleteFunc(slices.Clone(found), func(source *platform.Source) bool {
		isStray := isVersion1(source) && hasSections && !isMarked(source) || !isVersion1(source) && isDoubtful(source)
		return isStray || isPassedOver(source, found, baseNames) || isPassedOver(source, found, overrideNames)
	})
	slices.SortStableFunc(chosen, func(a, b *platform.Source) int { return compareInFolder(a.Name, b.Name) })
	return chosen
}

// compareInFolder orders the files of one folder.
func compareInFolder(a, b string) int {
	rank := func(name string) int {
		if slices.Contains(baseNames, path.Base(name)) {
			return 0
		} else if slices.Contains(overrideNames, path.Base(name)) {
			return 1
		}
		return 2
	}
	stem := func(name string) string {
		name = strings.TrimSuffix(path.Base(name), ".tpl")
		return strings.TrimSuffix(name, path.Ext(name))
	}
	return cmp.Or(cmp.Compare(rank(a), rank(b)), cmp.Compare(stem(a), stem(b)))
}

// isPassedOver reports whether a file has one of some names, and another has an earlier one.
func isPassedOver(source *platform.Source, found []*platform.Source, names []string) bool {
	earlier := names[:max(slices.Index(names, path.Base(source.Name)), 0)]
	return slices.ContainsFunc(found, func(other *platform.Source) bool { return slices.Contains(earlier, path.Base(other.Name)) })
}

// listedInDotenv gives the files that COMPOSE_FILE names in the folder's .env, if it does.
func listedInDotenv(found []*platform.Source, in *platform.Input) (listed []*platform.Source) {
	if in.Dialect != "" && in.Dialect != current.String() {
		return nil
	}
	dir := path.Dir(found[0].Name)
	dotenv := path.Join(dir, dotenvName)
	values := withDotenv(quietly(in), &variables{values: in.Set}, map[string]bool{}, dotenv).values
	if values["COMPOSE_FILE"] == "" {
		return nil
	}
	for name := range strings.SplitSeq(values["COMPOSE_FILE"], cmp.Or(values["COMPOSE_PATH_SEPARATOR"], ":")) {
		if file, err := in.Open(resolve(dir, name)); err != nil {
			in.Diags.Errorf(model.Position{File: dotenv}, "missing-file", "cannot read %s, which COMPOSE_FILE names: %v", name, err)
		} else {
			listed = append(listed, file)
		}
	}
	return listed
}

// resolve gives the path of a name that a file in dir states.
func resolve(dir, name string) string {
	if path.IsAbs(name) {
		return path.Clean(name)
	}
	return path.Join(dir, name)
}
