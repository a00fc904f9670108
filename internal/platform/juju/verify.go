package juju

import (
	"net/netip"
	"regexp"
	"slices"
	"strings"

	"github.com/berth-planner/berth/internal/diag"
	"github.com/berth-planner/berth/internal/platform/inventory"
	"github.com/berth-planner/berth/internal/yamlnode"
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
	if body.Get("charm").Text() == "" && (body.IsNull() || body.IsMap()) {
		diags.Errorf(app.at(), "no-charm", "%s has no charm; if this is an overlay, name its base bundle first", app.name)
	}
	switch revision := body.Get("revision"); {
	case revision.IsNull():
	case count(body, "revision") < 0:
		diags.Errorf(revision.At(), "bad-value", "a revision cannot be negative")
	case parseCharm(body.Get("charm").Text()).onCharmhub && body.Get("channel").Text() == "":
		diags.Errorf(revision.At(), "bad-value", "%s has a revision, so Juju needs its channel too", app.name)
	}
	for _, resource := range body.Get("resources").Entries() {
		_, isFlag := flag(resource.Node)
		if resource.Name() == "" {
			diags.Errorf(resource.At(), "bad-value", "a resource needs a name")
		} else if !resource.IsScalar() || !resource.Node.IsQuoted() && (isFlag || resource.Node.Tag() == "!!float") {
			diags.Errorf(resource.At(), "wrong-type", "the resource %s must be a revision number or a path, not %s", resource.Name(), resource.Node.Describe())
		}
	}
	for _, space := range app.bound.list() {
		if slices.Contains(app.constraints.get("spaces").list(), "^"+space) {
			diags.Errorf(body.Get("constraints").At(), "bad-constraint", "%s forbids the space %s, but its bindings need it", app.name, space)
		}
	}
	for _, binding := range body.Get("bindings").Entries() {
		if space := binding.Text(); space != "" && !validSpace.MatchString(space) {
			diags.Warnf(binding.At(), "bad-name", "no space in Juju is called %q; it gives a MAAS space of that name the name %s", space, inventory.JujuSpace(space))
		}
	}
	verifyStorage(app, diags)
	verifyExposure(app, diags)
}

func verifyStorage(app *application, diags *diag.List) {
	for _, store := range app.body.Get("storage").Entries() {
		verifyName(store, "storage", diags)
		if !validStorage(store.Text()) {
			diags.Errorf(store.At(), "bad-value", "storage is a pool, a count and a size, such as ceph,2,10G, or some of them, not %s", store.Node.Describe())

		}
	}
	for _, device := range app.body.Get("devices").Entries() {
		verifyName(device, "a device", diags)
		if !validDevice.MatchString(device.Text()) {
			diags.Errorf(device.At(), "bad-value", "a device is [COUNT,]TYPE[,KEY=VALUE;...], such as 1,nvidia.com/gpu, not %s", device.Node.Describe())
		} else {
			diags.Warnf(device.At(), "unchecked-constraint", "berth does not check that a host has the device %s", device.Name())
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
	for _, offer := range app.body.Get("offers").Entries() {
		verifyName(offer, "an offer", diags)
		for _, endpoint := range offer.Get("endpoints").Items() {
			if !validEndpoint.MatchString(endpoint.Text()) {
				diags.Errorf(endpoint.At(), "bad-value", "%q cannot be the name of an endpoint", endpoint.Text())
			}
		}
	}
	exposed := app.body.Get("exposed-endpoints")
	if all, _ := flag(app.body.Get("expose").Node); all && len(exposed.Entries()) > 0 {
		diags.Errorf(exposed.At(), "bad-value", "%s has both expose and exposed-endpoints; keep one", app.name)
	}
	for _, endpoint := range exposed.Entries() {
		for _, cidr := range endpoint.Get("expose-to-cidrs").Items() {
			if _, err := netip.ParsePrefix(cidr.Text()); err != nil {
				diags.Errorf(cidr.At(), "bad-value", "%q is not a network such as 10.0.0.0/24", cidr.Text())
			}
		}
	}
}

func verifyName(entry yamlnode.Tree, what string, diags *diag.List) {
	if !validName.MatchString(entry.Name()) {
		diags.Errorf(entry.KeyPos(), "bad-value", "%q cannot be the name of %s: use lower-case letters, digits and hyphens", entry.Name(), what)
	}
}
