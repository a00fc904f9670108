package compose

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/berth-planner/berth/internal/platform"
	"github.com/berth-planner/berth/internal/yamlnode"
	"github.com/berth-planner/berth/model"
)

// dialect is the program whose reading of the files berth follows.
type dialect int

const (
	rancher dialect = iota // rancher-compose 1.6
	swarm                  // docker stack deploy
	current                // the Compose Specification
)

// newestMinor is the last file version, 3.13, that docker stack knows.
const newestMinor = 13

// dialectEvidence is what the files show of their dialect before they are interpolated.
type dialectEvidence struct {
	onlyRancher, rancherLabels bool
	version2, version3         bool
	deploy, placement          bool
	// rejected is what docker stack refuses and current Compose accepts.
	rejected []model.Diagnostic
}

var (
	rancherLabel = regexp.MustCompile(`(?m)^[^#\n]*io\.rancher\.(?:scheduler|sidekicks)`)
	// swarmText tells a Swarm file with a syntax error from a template, which is no YAML yet.
	swarmText = regexp.MustCompile(`(?m)^\s+deploy:|\.(?:Task|Node|Service)\.`)
	// newInterpolation finds ${X:+y}, ${X+y} and a default inside a default.
	newInterpolation = regexp.MustCompile(`(?m)^[^#\n]*\$\{\w+(?::?\+|:?[-?][^}\n]*\$\{)`)
)

func (r *reader) chooseDialect() dialect {
	var s dialectEvidence
	for _, source := range r.Sources {
		s.gather(source)
	}
	switch {
	case s.onlyRancher, s.version2 && (!s.deploy || s.rancherLabels), s.rancherLabels && !s.deploy:
		return rancher
	case s.version3 && (s.placement || len(s.rejected) == 0):
		r.Diags.Add(s.rejected...)
		return swarm
	case len(s.rejected) > 0:
		if first := s.rejected[0]; s.placement || s.version3 || s.version2 {
			r.Diags.Warnf(first.At, "dialect", "%s, so berth reads these files as current Compose does", first.Text)
		}
		return current
	case s.deploy && !slices.ContainsFunc(r.Sources, func(source *platform.Source) bool { return newInterpolation.MatchString(source.Text) }):
		return swarm
	}
	return current
}

func (s *dialectEvidence) gather(source *platform.Source) {
	root := source.Root()
	s.rancherLabels = s.rancherLabels || rancherLabel.MatchString(source.Text)
	s.onlyRancher = s.onlyRancher || hasTemplateName(source) || catalogOf(root).Exists() || isVersion1(root) ||
		strings.Contains(source.Text, "{{") && (strings.Contains(source.Text, ".Stack.Name") || source.Syntax != nil && !swarmText.MatchString(source.Text))
	if version := root.Get("version"); version.IsScalar() {
		s.version2 = s.version2 || version.Text() == "2"
		if _, ok := minorVersion(version.Text()); ok {
			s.version3 = true
		} else {
			s.reject(version, "version "+version.Text())
		}
	}
	for _, key := range []string{"name", "include"} {
		s.reject(root.Entry(key).Key, "the key "+key)
	}
	for _, pair := range root.Get("services").Pairs() {
		s.gatherService(pair.Value)
	}
}

func (s *dialectEvidence) gatherService(body yamlnode.Node) {
	deploy := body.Get("deploy")
	s.deploy = s.deploy || deploy.Exists()
	s.placement = s.placement || deploy.Get("placement").Exists()
	for _, key := range []string{"profiles", "scale", "extends", "volumes_from", "mem_limit", "mem_reservation", "cpus"} {
		s.reject(body.Entry(key).Key, "the key "+key)
	}
	if after := body.Entry("depends_on"); after.Value.IsMap() {
		s.reject(after.Key, "depends_on as a map")
	}
	for _, side := range []string{"limits", "reservations"} {
		for _, key := range []string{"cpus", "memory"} {
			if amount := deploy.Get("resources", side, key); amount.Tag() == "!!int" || amount.Tag() == "!!float" {
				s.reject(amount, key+": "+amount.Text()+" without quotes")
			}
		}
	}
	s.reject(deploy.Get("resources", "reservations").Entry("devices").Key, "the key devices")
}

func (s *dialectEvidence) reject(n yamlnode.Node, what string) {
	if n.Exists() {
		s.rejected = append(s.rejected, model.Diagnostic{Severity: model.Error, Code: "dialect", At: n.Pos(), Text: "docker stack rejects " + what})
	}
}

// minorVersion gives the x of a file's version 3.x. No version and 3 mean the newest.
func minorVersion(version string) (int, bool) {
	if version == "" || version == "3" {
		return newestMinor, true
	}
	digits, is3 := strings.CutPrefix(version, "3.")
	minor, err := strconv.Atoi(digits)
	return minor, is3 && err == nil && minor >= 0 && minor <= newestMinor
}
