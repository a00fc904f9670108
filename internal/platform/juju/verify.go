package juju

import (
	"net/netip"
	"regexp"
	"slices"
	"strings"

	"github.com/berth-planner/berth/internal/diag"
)

var (
	validEndpoint = regexp.MustCompile(`^` + endpointPattern + `$`)
	validDevice   = regexp.MustCompile(`^(?:[^,]+|0*[1-9][0-9]*,[^,]+(?:,[^,;=]*=[^,;=]*(?:;[^,;=]*=[^,;=]*)*)?)$`)
	// storageFields are a pool, a count and a size, which come in any order.
	storageFields = []*regexp.Regexp{
		regexp.MustCompile(`^[a-zA-Z][-?a-zA-Z0-9]*$`),
		regexp.MustCompile(`^0*[1-9][0-9]*$`),
		regexp.MustCompile(`^[0-9]+(\.[0-9]+)?[MGTPEZY](i?B)?$`),
	}
)

// verifyApplication makes those of Juju's checks that need nothing but the application.
func verifyApplication(app *application, diags *diag.List) {
	body := app.body
	switch {
	case app.name == "":
		diags.Errorf(app.at(), "bad-value", "an application needs a name")
	case !validName.MatchString(app.name):
		diags.Warnf(app.at(), "bad-name", "Juju will not deploy %q: a name is lower-case letters, digits and hyphens, with a letter first and in every part", app.name)
	}
	if body.get("charm").text() == "" && (body.node.IsNull() || body.node.IsMap()) {
		diags.Errorf(app.at(), "no-charm", "%s has no charm; if this is an overlay, name its base bundle first", app.name)
	}
	switch revision := body.get("revision"); {
	case revision.node.IsNull():
	case count(body, "revision") < 0:
		diags.Errorf(revision.at(), "bad-value", "a revision cannot be negative")
	case parseCharm(body.get("charm").text()).onCharmhub && body.get("channel").text() == "":
		diags.Errorf(revision.at(), "bad-value", "%s has a revision, so Juju needs its channel too", app.name)
	}
	for _, resource := range body.get("resources").entries() {
		_, isFlag := flag(resource.node)
		if resource.name() == "" {
			diags.Errorf(resource.at(), "bad-value", "a resource needs a name")
		} else if !resource.node.IsScalar() || !resource.node.IsQuoted() && (isFlag || resource.node.Tag() == "!!float") {
			diags.Errorf(resource.at(), "wrong-type", "the resource %s must be a revision number or a path, not %s", resource.name(), resource.node.Describe())
		}
	}
	for _, space := range app.bound.list() {
		if slices.Contains(app.constraints.get("spaces").list(), "^"+space) {
			diags.Errorf(body.get("constraints").at(), "bad-constraint", "%s forbids the space %s, but its bindings need it", app.name, space)
		}
	}
	verifyStorage(app, diags)
	verifyExposure(app, diags)
}

func verifyStorage(app *application, diags *diag.List) {
	for _, store := range app.body.get("storage").entries() {
		verifyName(store, "storage", diags)
		if !validStorage(store.text()) {
			diags.Errorf(store.at(), "bad-value", "storage is a pool, a count and a size, such as ceph,2,10G, or some of them, not %s", store.node.Describe())
		} else if slices.Contains(strings.Split(store.text(), ","), "maas") {
			diags.Warnf(store.at(), "maas-storage", "berth does not check the disks for %s, and Juju cannot attach MAAS storage on a machine that a bundle declares", store.name())
		}
	}
	for _, device := range app.body.get("devices").entries() {
		verifyName(device, "a device", diags)
		if !validDevice.MatchString(device.text()) {
			diags.Errorf(device.at(), "bad-value", "a device is [COUNT,]TYPE[,KEY=VALUE;...], such as 1,nvidia.com/gpu, not %s", device.node.Describe())
		} else {
			diags.Warnf(device.at(), "unchecked-constraint", "berth does not check that a host has the device %s", device.name())
		}
	}
}

func validStorage(directive string) bool {
	var seen []int
	for _, field := range strings.FieldsFunc(directive, func(char rune) bool { return char == ',' }) {
		kind := slices.IndexFunc(storageFields, func(valid *regexp.Regexp) bool { return valid.MatchString(field) })
		if kind < 0 || slices.Contains(seen, kind) {
			return false
		}
		seen = append(seen, kind)
	}
	return len(seen) > 0
}

func verifyExposure(app *application, diags *diag.List) {
	for _, offer := range app.body.get("offers").entries() {
		verifyName(offer, "an offer", diags)
		for _, endpoint := range offer.get("endpoints").items() {
			if !validEndpoint.MatchString(endpoint.text()) {
				diags.Errorf(endpoint.at(), "bad-value", "%q cannot be the name of an endpoint", endpoint.text())
			}
		}
	}
	exposed := app.body.get("exposed-endpoints")
	if all, _ := flag(app.body.get("expose").node); all && len(exposed.entries()) > 0 {
		diags.Errorf(exposed.at(), "bad-value", "%s has both expose and exposed-endpoints; keep one", app.name)
	}
	for _, endpoint := range exposed.entries() {
		for _, cidr := range endpoint.get("expose-to-cidrs").items() {
			if _, err := netip.ParsePrefix(cidr.text()); err != nil {
				diags.Errorf(cidr.at(), "bad-value", "%q is not a network such as 10.0.0.0/24", cidr.text())
			}
		}
	}
}

func verifyName(entry tree, what string, diags *diag.List) {
	if !validName.MatchString(entry.name()) {
		diags.Errorf(entry.key.Pos(), "bad-value", "%q cannot be the name of %s: use lower-case letters, digits and hyphens", entry.name(), what)
	}
}
