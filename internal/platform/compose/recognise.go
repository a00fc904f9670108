package compose

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/berth-planner/berth/internal/platform"
	"github.com/berth-planner/berth/internal/yamlnode"
)

var (
	// serviceKeys mark a map as a service of a version 1 file.
	serviceKeys = []string{"image", "build", "extends", "scale", "labels", "ports", "environment", "health_check",
		"milli_cpu_reservation", "mem_reservation", "lb_config", "load_balancer_config", "external_ips", "upgrade_strategy", "retain_ip", "metadata"}
	// foreignKeys are at the top of other formats' files, and hold maps with any keys.
	foreignKeys = []string{"berth", "heat_template_version", "parameters", "parameter_defaults", "resource_registry"}

	foreignText = regexp.MustCompile(`(?m)\A\s*(?:\[|\{[^{])|^(?:hosts|berth|applications|heat_template_version):`)
	// composeText claims a broken file, so that the others are not read as if it were absent.
	composeText  = regexp.MustCompile(`(?m)io\.rancher\.|^\.?catalog:|^version:\s*['"]?[23]`)
	servicesText = regexp.MustCompile(`(?m)^services:`)
	composeName  = regexp.MustCompile(`(?i)compose.*\.ya?ml`)
	templateText = regexp.MustCompile(`(?m)\.Values\b|\.Stack\.|^services:|^\s+image:`)
)

// isCompose reports whether a file is a Compose file of any dialect, an override
// or a template of one.
func isCompose(source *platform.Source) bool {
	if source.Syntax != nil {
		isTemplate := strings.Contains(source.Text, "{{") && (hasTemplateName(source) || templateText.MatchString(source.Text))
		return source.Syntax.Code == "syntax" && !foreignText.MatchString(source.Text) &&
			(isTemplate || composeText.MatchString(source.Text))
	}
	root := source.Root()
	if root.Has(foreignKeys...) {
		return false
	}
	if services := root.Get("services"); services.Exists() {
		return !slices.ContainsFunc(services.Pairs(), func(p yamlnode.Pair) bool { return p.Value.Has("charm", "num_units") })
	}
	return catalogOf(root).Exists() || isVersion1(source) || root.Get("include").IsList() ||
		root.Get("version").IsScalar() && (len(root.Pairs()) == 1 || root.Has(rancherSections...) || root.Has(otherSections...)) ||
		composeName.MatchString(path.Base(source.Name)) && root.Has(otherSections...)
}

func hasTemplateName(source *platform.Source) bool {
	return strings.HasSuffix(strings.ToLower(source.Name), ".tpl")
}

// catalogOf finds the catalog entry, which a version 1 service called catalog is not.
func catalogOf(root yamlnode.Node) yamlnode.Node {
	if plain := root.Get("catalog"); plain.IsMap() && !plain.Has("image", "build", "scale", "extends") {
		return plain
	}
	return root.Get(".catalog")
}

// isVersion1 reports whether a file's top-level keys are services.
func isVersion1(source *platform.Source) bool {
	root := source.Root()
	return !root.Get("services").Exists() && !root.Get("version").IsScalar() && !root.Has("include") &&
		slices.ContainsFunc(root.Pairs(), func(p yamlnode.Pair) bool {
			return !strings.HasPrefix(p.Name(), "x-") && !slices.Contains(otherSections, p.Name()) && p.Value.Has(serviceKeys...)
		})
}

// isMarked reports whether a file's name or Rancher's words show it to be a Compose file.
func isMarked(source *platform.Source) bool {
	return composeName.MatchString(path.Base(source.Name)) || strings.Contains(source.Text, "io.rancher.") || catalogOf(source.Root()).Has("questions")
}

// isDoubtful reports whether a file may only resemble a Compose file, as a CI job or a chart's values do.
func isDoubtful(source *platform.Source) bool {
	root := source.Root()
	isService := func(p yamlnode.Pair) bool {
		return p.Value.Tag() == "!reset" || p.Value.Has(serviceKeys...) || p.Value.Has(composeOnlyKeys...) || p.Value.Has(stackService.Keys()...)
	}
	switch services := root.Get("services"); {
	case isMarked(source):
		return false
	case source.Syntax != nil:
		return !servicesText.MatchString(source.Text)
	case services.Exists():
		return !slices.ContainsFunc(services.Pairs(), isService)
	case isVersion1(source):
		return slices.ContainsFunc(root.Pairs(), func(p yamlnode.Pair) bool { return !p.Value.Get("image").IsScalar() && !p.Value.Has("extends") })
	}
	return !root.Has(otherSections...) && (!root.Has("include") || slices.ContainsFunc(root.Pairs(), func(p yamlnode.Pair) bool { return !isTopKey(p.Name()) }))
}
