package juju

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/berth-planner/berth/internal/diag"
	"github.com/berth-planner/berth/internal/yamlnode"
)

// charm is what a charm's URL or path tells. berth never rejects one.
type charm struct {
	name, series, revision string
	// onCharmhub is false for a path, and for the URLs of older stores.
	onCharmhub bool
}

var charmRevision = regexp.MustCompile(`^(.*)-([0-9]+)$`)

func parseCharm(url string) charm {
	if isPath(url) {
		return charm{name: strings.TrimSuffix(path.Base(url), ".charm")}
	}
	scheme, rest, hasScheme := strings.Cut(url, ":")
	if !hasScheme {
		scheme, rest = "ch", url
	}
	parts := strings.Split(rest, "/")
	c := charm{name: parts[len(parts)-1], onCharmhub: scheme == "ch"}
	if match := charmRevision.FindStringSubmatch(c.name); match != nil {
		c.name, c.revision = match[1], match[2]
	}
	if len(parts) > 1 && ubuntuVersions[parts[len(parts)-2]] != "" {
		c.series = parts[len(parts)-2]
	}
	return c
}

func isPath(charm string) bool { return strings.HasPrefix(charm, ".") || path.IsAbs(charm) }

// subordinateCharms are well-known charms that run beside a principal unit. Only
// a charm's own metadata is decisive, and berth does not fetch that.
var subordinateCharms = []string{
	"barbican-vault", "bcache-tuning", "calico", "canal", "canonical-livepatch", "ceilometer-agent", "ceph-dashboard",
	"cilium", "cinder-backup", "cinder-ceph", "cinder-lvm", "containerd", "filebeat", "grafana-agent", "hacluster",
	"hardware-observer", "keystone-ldap", "landscape-client", "lldpd", "mysql-router", "neutron-api-contrail",
	"neutron-api-odl", "neutron-api-plugin-ovn", "neutron-contrail", "neutron-openvswitch", "nrpe", "nrpe-external-master",
	"ntp", "octavia-dashboard", "openvswitch-odl", "ovn-chassis", "rsyslog-forwarder", "rsyslog-forwarder-ha",
	"sysconfig", "telegraf", "ubuntu-advantage",
}

func isSubordinate(app yamlnode.Tree) bool {
	return slices.Contains(subordinateCharms, parseCharm(app.Get("charm").Text()).name)
}

// system is an operating system, as a series or a base or both. The zero value is none.
type system struct{ series, base string }

var (
	ubuntuVersions = map[string]string{
		"precise": "12.04", "trusty": "14.04", "xenial": "16.04", "bionic": "18.04", "focal": "20.04", "jammy": "22.04",
		"kinetic": "22.10", "lunar": "23.04", "mantic": "23.10", "noble": "24.04", "oracular": "24.10", "plucky": "25.04",
		"questing": "25.10", "resolute": "26.04",
	}
	validSeries = regexp.MustCompile(`^[a-z][a-z0-9]*$`)
	validBase   = regexp.MustCompile(`^(?i:ubuntu|centos|windows|osx|opensuse|genericlinux)@[^@/\s]+(/(stable|candidate|beta|edge)(/[^@/\s]+)?)?$`)
)

func readSystem(owner yamlnode.Tree, baseKey string, diags *diag.List) system {
	series, base := owner.Get("series"), owner.Get(baseKey)
	if series.Text() != "" && !validSeries.MatchString(series.Text()) {
		diags.Errorf(series.At(), "bad-value", "a series is a lower-case name such as jammy, not %q", series.Text())
	}
	if base.Text() != "" && !validBase.MatchString(base.Text()) {
		diags.Errorf(base.At(), "bad-value", "a base is a system and its version, such as ubuntu@22.04, not %q", base.Text())
	}
	return system{series.Text(), base.Text()}
}

// asBase is the system's base without a risk, or "" for a series that berth does not know.
func (s system) asBase() string {
	if version := ubuntuVersions[s.series]; s.base == "" && version != "" {
		return "ubuntu@" + version
	}
	base, _, _ := strings.Cut(s.base, "/")
	return base
}

// differs reports whether two systems are both stated and certainly not the same.
func (s system) differs(other system) bool {
	if s.asBase() != "" && other.asBase() != "" {
		return s.asBase() != other.asBase()
	}
	return s.series != "" && other.series != "" && s.series != other.series
}

func (s system) String() string { return cmp.Or(s.base, s.series) }

// key is the name, in a bundle and as a flag, of what String gives.
func (s system) key() string {
	if s.base != "" {
		return "base"
	}
	return "series"
}

// statedSystem is the application's own system, or else the bundle's.
func (b *bundle) statedSystem(app *application) system {
	if app.staged {
		return system{}
	}
	return cmp.Or(app.system, b.system)
}

// systemFor is what a new unit needs of its machine. Deploying again does not
// change the system of an application that runs.
func (b *bundle) systemFor(app *application) system {
	return cmp.Or(statusSystem(b.live.app(app.name).Node), b.statedSystem(app))
}
