package heat

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/berth-planner/berth/internal/diag"
	"github.com/berth-planner/berth/internal/platform"
	"github.com/berth-planner/berth/internal/platform/heat/hot"
	"github.com/berth-planner/berth/internal/yamlnode"
)

var versionLine = regexp.MustCompile(`(?m)^["']?` + hot.VersionKey + `["']?\s*:`)

// isHeat reports whether a file is a template or an environment file. A
// template need not be YAML yet: it may hold an unquoted %index%.
func isHeat(source *platform.Source) bool {
	if source.Syntax != nil {
		return versionLine.MatchString(source.Text)
	}
	return isTemplate(source.Root()) || isEnvironment(source.Root())
}

// isEnvironment asks for more than parameters, which other tools' files have too.
func isEnvironment(root yamlnode.Node) bool {
	foreign := func(pair yamlnode.Pair) bool { return !slices.Contains(hot.EnvironmentKeys, pair.Name()) }
	return root.Has("parameter_defaults", "resource_registry") ||
		len(root.Pairs()) > 0 && !slices.ContainsFunc(root.Pairs(), foreign)
}

func isTemplate(root yamlnode.Node) bool {
	return root.Get(hot.VersionKey).Exists() || hot.IsCloudFormation(root) ||
		slices.ContainsFunc(root.Get("resources").Pairs(), func(resource yamlnode.Pair) bool {
			return strings.HasPrefix(resource.Value.Get("type").Text(), "OS::")
		})
}

// classifySources takes for the root the first template that no other file names,
// so that a folder may hold nested templates too. It also gives the other templates that none names.
func classifySources(sources []*platform.Source, files *hot.Files) (config hot.Config, unreferenced []*platform.Source) {
	config.Files = files
	var templates []*platform.Source
	named := map[string]bool{}
	for _, source := range sources {
		if source = files.Parsed(source); source == nil {
			return hot.Config{}, nil
		}
		if isTemplate(source.Root()) {
			templates = append(templates, source)
		} else {
			config.Environments = append(config.Environments, source)
		}
		addNamed(source, files, named)
	}
	if len(templates) == 0 {
		files.Diags.Errorf(sources[0].Root().Pos(), "missing-file", "this is a Heat environment file; give the template that it is for too")
		return hot.Config{}, nil
	}
	root := templates[0] // if all name each other, expanding it shows the cycle
	if unnamed := slices.DeleteFunc(templates, func(t *platform.Source) bool { return named[path.Clean(t.Name)] }); len(unnamed) > 0 {
		root, unreferenced = unnamed[0], unnamed[1:]
	}
	if hot.IsCloudFormation(root.Root()) {
		files.Diags.Errorf(root.Root().Pos(), "unrecognised", "this is a CloudFormation template; berth reads only those that have a %s", hot.VersionKey)
		return hot.Config{}, nil
	}
	config.Root = root
	return config, unreferenced
}

// addNamed adds the templates that a file names, and those that they name, in whatever folder.
func addNamed(source *platform.Source, files *hot.Files, named map[string]bool) {
	for queue := []*platform.Source{source}; len(queue) > 0; queue = queue[1:] {
		from := queue[0].Name
		hot.Scalars(queue[0].Root(), "", func(key string, scalar yamlnode.Node) {
			// Beyond the given files, only types are followed: other text may name the top template.
			if !hot.IsTemplateName(scalar.Text()) || queue[0] != source && key != "type" {
				return
			}
			if name := hot.Resolve(from, scalar.Text()); name != path.Clean(from) && !named[name] {
				named[name] = true
				if nested, err := files.Open(name); err == nil && strings.Contains(nested.Text, hot.VersionKey) {
					queue = append(queue, parsed(nested))
				}
			}
		})
	}
}

// parsed gives a template's documents even if it has an unquoted index, which is reported elsewhere.
func parsed(source *platform.Source) *platform.Source {
	return cmp.Or((&hot.Files{Diags: &diag.List{}}).Parsed(source), source)
}

func checkUnreferenced(unreferenced []*platform.Source, tree *hot.Tree, diags *diag.List) {
	used := map[string]bool{}
	for _, template := range tree.Templates {
		used[path.Clean(template.Source.Name)] = true
	}
	for _, source := range unreferenced {
		if !used[path.Clean(source.Name)] {
			diags.Errorf(source.Root().Pos(), "two-deployments",
				"berth plans one stack at a time, and %s does not use this template; name only the stack's top template", tree.Root.Template.Source.Name)
		}
	}
}
