package compose

import (
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/berth-planner/berth/internal/platform"
	"github.com/berth-planner/berth/internal/platform/inventory"
	"github.com/berth-planner/berth/internal/yamlnode"
	"github.com/berth-planner/berth/model"
)

// dialect is the program whose reading of the files berth follows.
type dialect int

const (
	none    dialect = iota
	rancher         // rancher-compose 1.6
	swarm           // docker stack deploy
	current         // the Compose Specification
)

// String is the dialect's name after --dialect.
func (d dialect) String() string { return [...]string{"", "rancher", "swarm", "compose"}[d] }

func (d dialect) program() string {
	return [...]string{"", "Rancher", "docker stack", "docker compose"}[d]
}

// newestMinor is the last file version, 3.13, that docker stack knows.
const newestMinor = 13

// origin is the files of one project, and the program that reads them.
type origin struct {
	folder  string // its name, which is the stack's by default
	sources []*platform.Source
	dialect dialect
	// rival is another program that might as well be meant, if there is one.
	rival  dialect
	deploy bool // some service has that key
}

func (from *origin) mayBe(d dialect) bool { return from.rival == d }

// orElse is advice for the end of a message that would not hold for the rival.
func (from *origin) orElse() string {
	if from.rival == none {
		return ""
	}
	return ". If " + from.rival.program() + " reads these files, give --dialect " + from.rival.String()
}

// evidence is what the files show of their dialect before they are interpolated.
type evidence struct {
	onlyRancher, rancherRules, rancherKeys bool
	version2, version3                     bool
	deploy, placement, swarmKeys           bool
	// ignored says that a service has a key which docker stack takes no notice of.
	ignored bool
	// newSyntax and defaults are ${X:+y} or nested defaults, and any ${X:-d}.
	newSyntax, defaults bool
	// rejected is what docker stack refuses and current Compose accepts, and tags are !reset and !override.
	rejected, tags []model.Diagnostic
}

var (
	rancherRule  = regexp.MustCompile(`(?m)^[^#\n]*io\.rancher\.(?:scheduler|sidekicks)`)
	rancherWord  = regexp.MustCompile(`(?m)^[^#\n]*(?:io\.rancher\.|driver: *['"]?rancher-|per_container:|\$\$\{(?:stack|service)_name\})`)
	rancherImage = regexp.MustCompile(`^rancher/(?:lb-service|load-balancer-service|external-service|dns-service|none)`)
	rancherData  = regexp.MustCompile(`(?m)^[^#\n]*\{\{[^}]*\.(?:Stack\.Name|Environment\.Name|Release|Values)\b`)
	// swarmText tells a Swarm file with a syntax error from a template, which is no YAML yet.
	swarmText = regexp.MustCompile(`(?m)^\s+deploy:|\.(?:Task|Node|Service)\.`)
	// newInterpolation finds ${X:+y}, ${X+y} and a default inside a default.
	newInterpolation = regexp.MustCompile(`(?m)^[^#\n]*\$\{\w+(?::?\+|:?[-?][^}\n]*\$\{)`)
	anyDefault       = regexp.MustCompile(`(?m)^[^#\n]*\$\{\w+:?[-?+]`)
	boundPort        = regexp.MustCompile(`^(?:\[|\d+\.\d+\.\d+\.\d+:)`)

	rancherOnlyKeys = []string{"milli_cpu_reservation", "health_check", "lb_config", "load_balancer_config", "external_ips", "upgrade_strategy",
		"retain_ip", "start_on_create", "scale_policy", "metadata"}
	// composeOnlyKeys are the keys of a service that docker stack rejects.
	composeOnlyKeys = strings.Fields(`profiles scale extends volumes_from platform provider gpus mem_limit mem_reservation mem_swappiness
		memswap_limit cpus cpuset cpu_count cpu_percent cpu_period cpu_quota cpu_shares pids_limit annotations attach blkio_config cgroup
		develop device_cgroup_rules dns_opt group_add label_file models oom_kill_disable post_start pre_stop pull_policy runtime
		storage_opt use_api_socket uts`)
	// ignoredKeys change a container under Compose, and nothing under docker stack.
	ignoredKeys = strings.Fields("cgroup_parent devices domainname ipc mac_address network_mode pid privileged security_opt shm_size userns_mode")
)

func newOrigin(in *platform.Input, folder string, sources []*platform.Source) *origin {
	var e evidence
	for _, source := range sources {
		e.gather(source)
	}
	from := &origin{folder: folder, sources: sources, deploy: e.deploy}
	if in.Dialect == "" {
		from.dialect, from.rival = e.weigh(in, from)
	}
	for _, d := range []dialect{rancher, swarm, current} {
		if in.Dialect == d.String() {
			from.dialect = d
		}
	}
	if from.dialect == swarm {
		for _, refusal := range slices.Concat(e.rejected, e.tags) {
			in.Diags.Errorf(refusal.At, "dialect", "%s; if docker compose reads these files, give --dialect compose", refusal.Text)
		}
	}
	return from
}

// weigh gives the likeliest dialect, and another that the evidence leaves open.
func (e *evidence) weigh(in *platform.Input, from *origin) (likeliest, rival dialect) {
	lies := func(name string) bool { return exists(in, resolve(from.dir(), name)) }
	onSwarm := slices.ContainsFunc(in.Listings, func(source *platform.Source) bool { return !inventory.IsRancher(source) }) || in.Running != nil
	switch {
	case e.onlyRancher, e.rancherRules && (e.version2 || !e.deploy),
		e.version2 && !e.deploy && (e.rancherKeys || slices.ContainsFunc(in.Listings, inventory.IsRancher) || lies("rancher-compose.yml")):
		return rancher, none
	case e.version3 && e.placement && e.tags == nil:
		return swarm, none
	case e.rejected != nil || e.tags != nil:
		if first := slices.Concat(e.tags, e.rejected)[0]; e.placement || e.deploy && e.version3 {
			in.Diags.Warnf(first.At, "dialect", "%s, so berth reads these files as current Compose does; if that is meant, give --dialect compose", first.Text)
		}
		if e.version2 && !e.deploy && !e.defaults && !onSwarm && !from.sources[0].Root().Has("name", "include") {
			return current, rancher
		}
		return current, none
	case e.newSyntax && (!e.version3 || !e.deploy):
		return current, none
	case e.placement, e.swarmKeys:
		return swarm, none
	case e.version3 && (e.deploy || !e.ignored || onSwarm):
		return swarm, current
	case !e.version3 && (onSwarm || e.deploy) && !lies(dotenvName) && !slices.Contains(baseNames[:2], path.Base(from.sources[0].Name)):
		return swarm, current
	}
	return current, swarm
}

func (e *evidence) gather(source *platform.Source) {
	root, text := source.Root(), source.Text
	e.rancherRules = e.rancherRules || rancherRule.MatchString(text)
	e.rancherKeys = e.rancherKeys || rancherWord.MatchString(text) || root.Has(rancherSections[1:]...)
	e.onlyRancher = e.onlyRancher || hasTemplateName(source) || catalogOf(root).Exists() || isVersion1(source) ||
		strings.HasPrefix(path.Base(source.Name), "rancher-compose.") ||
		strings.Contains(text, "{{") && (rancherData.MatchString(text) || source.Syntax != nil && !swarmText.MatchString(text))
	e.newSyntax, e.defaults = e.newSyntax || newInterpolation.MatchString(text), e.defaults || anyDefault.MatchString(text)
	if version := root.Get("version"); version.IsScalar() {
		e.version2 = e.version2 || version.Text() == "2"
		if _, ok := minorVersion(version.Text()); ok {
			e.version3 = true
		} else {
			e.reject(version, "version "+version.Text())
		}
	}
	e.rejectKeys(root, "name", "include", "models")
	if strings.Contains(text, "!reset") || strings.Contains(text, "!override") {
		e.findTags(yamlnode.Tree{Node: root})
	}
	for _, pair := range root.Get("services").Pairs() {
		e.gatherService(pair.Value)
	}
}

func (e *evidence) findTags(t yamlnode.Tree) {
	if tag := t.Node.Tag(); tag == "!reset" || tag == "!override" {
		e.tags = append(e.tags, model.Diagnostic{At: t.Pos(), Text: "docker stack does not know " + tag})
	}
	for _, child := range t.Children() {
		e.findTags(child)
	}
}

func (e *evidence) gatherService(body yamlnode.Node) {
	deploy := body.Get("deploy")
	e.deploy = e.deploy || deploy.Exists()
	e.placement = e.placement || deploy.Has("placement")
	e.swarmKeys = e.swarmKeys || deploy.Has("endpoint_mode", "update_config", "rollback_config", "labels") || deploy.Get("mode").Text() == "global"
	e.rancherKeys = e.rancherKeys || body.Has(rancherOnlyKeys...) || rancherImage.MatchString(body.Get("image").Text())
	e.ignored = e.ignored || body.Has(ignoredKeys...) || body.Has("build", "container_name", "links", "restart")
	e.rejectKeys(body, composeOnlyKeys...)
	e.rejectKeys(deploy.Get("resources", "reservations"), "devices")
	if after := body.Entry("depends_on"); after.Value.IsMap() {
		e.reject(after.Key, "depends_on as a map")
	}
	for _, side := range []string{"limits", "reservations"} {
		for _, key := range []string{"cpus", "memory"} {
			if amount := deploy.Get("resources", side, key); amount.Tag() == "!!int" || amount.Tag() == "!!float" {
				e.reject(amount, key+": "+amount.Text()+" without quotes")
			}
		}
	}
	for _, port := range body.Get("ports").Items() {
		e.ignored, e.swarmKeys = e.ignored || boundPort.MatchString(port.Text()), e.swarmKeys || port.Get("mode").Text() == "host"
		e.rejectKeys(port, "host_ip", "name", "app_protocol")
		if published := port.Get("published"); published.Tag() == "!!str" && !strings.Contains(published.Text(), "$") {
			e.reject(published, "a published port that is no plain number")
		}
	}
}

func (e *evidence) rejectKeys(n yamlnode.Node, keys ...string) {
	for _, pair := range n.Pairs() {
		if slices.Contains(keys, pair.Name()) {
			e.reject(pair.Key, "the key "+pair.Name())
		}
	}
}

func (e *evidence) reject(n yamlnode.Node, what string) {
	e.rejected = append(e.rejected, model.Diagnostic{At: n.Pos(), Text: "docker stack rejects " + what})
}

// checkRancherDoubt warns where a version 2 file, which shows no sign of Rancher,
// would give another answer there.
func (r *reader) checkRancherDoubt(w *workload, randomPort yamlnode.Tree) {
	switch {
	case !r.mayBe(rancher):
	case w.template.Units == 0:
		r.Diags.Warnf(w.body.Get("scale").Pos(), "dialect", "scale 0 runs no %s under docker compose, which berth follows, and one under Rancher; say which with --dialect compose or --dialect rancher", w.name)
	case w.template.Units > 1 && randomPort.Exists():
		r.Diags.Warnf(randomPort.Pos(), "dialect", "the replicas of %s can share a host under docker compose, which berth follows, and not under Rancher, which gives them one port; say which with --dialect compose or --dialect rancher", w.name)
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
