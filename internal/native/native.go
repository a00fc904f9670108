// Package native reads berth's own format: hosts, applications and rules.
package native

import (
	"cmp"
	"slices"

	"github.com/berth-planner/berth/internal/diag"
	"github.com/berth-planner/berth/internal/platform"
	"github.com/berth-planner/berth/internal/yamlnode"
	"github.com/berth-planner/berth/model"
)

const version = 1

var fileKeys = []string{"berth", "hosts", "applications", "rules", "$schema"}

// Recognise reports whether a file is native, or was meant to be and lacks `berth: 1`.
func Recognise(source *platform.Source) bool {
	root := source.Root()
	if root.Has("berth", "hosts", "rules") {
		return true
	}
	applications := root.Get("applications").Pairs()
	uses := func(keys ...string) bool {
		return slices.ContainsFunc(applications, func(pair yamlnode.Pair) bool { return pair.Value.Has(keys...) })
	}
	return uses("units", "needs", "for-each", "ports", "stack", "labels") && !uses("charm", "num_units")
}

// IsDoubtful reports whether a file has only the name of a section in common with
// a native one, as a linter's rules or a chart's hosts do.
func IsDoubtful(source *platform.Source) bool {
	return !slices.ContainsFunc(source.Docs, func(doc yamlnode.Node) bool {
		isHost := func(host yamlnode.Pair) bool {
			return host.Value.Has(hostKeys...) || host.Value.IsNull() || host.Value.IsMap() && len(host.Value.Pairs()) == 0
		}
		isApplication := func(app yamlnode.Pair) bool { return app.Value.Has("units", "needs", "for-each") }
		// A rule may lack its dash, or have a misspelt verb.
		isRule := func(rule yamlnode.Node) bool {
			return rule.Has("soft") || slices.ContainsFunc(rule.Pairs(), func(field yamlnode.Pair) bool {
				return new(diag.List).Nearest(field.Name(), []string{"affinity", "anti-affinity", "spread", "isolate", "available"}) != "" || field.Name() == "stay"
			})
		}
		rules := doc.Get("rules")
		return doc.Has("berth") || slices.ContainsFunc(doc.Get("hosts").Pairs(), isHost) || slices.ContainsFunc(doc.Get("applications").Pairs(), isApplication) ||
			isRule(rules) || slices.ContainsFunc(rules.Items(), isRule) || slices.ContainsFunc(rules.Pairs(), func(named yamlnode.Pair) bool { return isRule(named.Value) }) ||
			len(doc.Pairs()) == 1 && rules.Exists() && len(rules.Items())+len(rules.Pairs()) == 0
	})
}

// IsDeployment reports whether a native file declares applications.
func IsDeployment(source *platform.Source) bool {
	return slices.ContainsFunc(source.Docs, func(doc yamlnode.Node) bool { return !doc.Get("applications").IsNull() })
}

type reader struct {
	diags *diag.List
	// These hold maps by their spelling, for [readOnce]. Hosts and applications reserve different labels.
	hostLabels, applicationLabels map[string]map[string]string
	sharedResources               map[string]model.Resources
	spelling                      []byte
}

func newReader(diags *diag.List) *reader {
	return &reader{diags: diags, hostLabels: map[string]map[string]string{}, applicationLabels: map[string]map[string]string{},
		sharedResources: map[string]model.Resources{}}
}

// Read merges native files into one problem. Their hosts override those of sheets,
// which override those that listings gave. Later files override the applications
// of earlier ones; nothing else depends on their order.
func Read(sources []*platform.Source, hosts *platform.HostSet, diags *diag.List, sheets ...[]HostEntry) model.Problem {
	r := newReader(diags)
	applications := newApplicationSet(r)
	for _, source := range sources {
		for _, doc := range source.Docs {
			if r.checkFile(doc) {
				applications.read(doc.Get("applications"))
			}
		}
	}
	inventory, rules := newInventory(hosts, diags), newRuleSet(r)
	for _, rows := range sheets {
		if len(rows) > 0 {
			inventory.isSheet[rows[0].At.File] = true
			inventory.merge(rows)
		}
	}
	for _, source := range platform.ByName(sources) {
		for _, doc := range source.Docs {
			if !isLaterVersion(doc) {
				inventory.merge(r.hostEntries(doc.Get("hosts")))
				rules.read(doc.Get("rules"))
			}
		}
	}
	inventory.checkUnlisted()
	problem := model.Problem{Hosts: hosts.Hosts, Applications: applications.finish(), Rules: rules.rules, Availability: rules.availability}
	slices.SortStableFunc(problem.Applications, func(a, b model.Application) int { return cmp.Compare(a.At.File, b.At.File) })
	return problem
}

// ReadCatalogue gives the entries of a native inventory as they stand, with no count made into hosts.
func ReadCatalogue(source *platform.Source, diags *diag.List) (entries []HostEntry) {
	r := newReader(diags)
	for _, doc := range source.Docs {
		if r.checkFile(doc) {
			entries = append(entries, r.hostEntries(doc.Get("hosts"))...)
		}
	}
	return entries
}

func isLaterVersion(doc yamlnode.Node) bool {
	stated, _ := doc.Get("berth").Int()
	return stated > version
}

// checkFile reports the mistakes of a document's top level, and whether to read on.
func (r *reader) checkFile(doc yamlnode.Node) bool {
	stated := doc.Get("berth")
	if isLaterVersion(doc) {
		r.diags.Errorf(stated.Pos(), "version", "this file is in version %s of the format and this berth reads version %d; upgrade berth", stated.Text(), version)
		return false
	}
	r.fields(doc, "a native file", fileKeys)
	if applications := doc.Entry("applications").Key; !stated.Exists() && applications.Exists() {
		r.diags.Errorf(applications.Pos(), "version", "a native file with applications needs the line `berth: %d`", version)
	} else if number, _ := stated.Int(); stated.Exists() && number != version {
		r.diags.Errorf(stated.Pos(), "version", "berth must be the format's version, %d, not %s", version, stated.Describe())
	}
	return true
}
