// Package juju reads Juju bundles, their overlays, juju-deployer files and
// `juju status`, and writes a plan back as a bundle, a script or Terraform.
//
// The files are first put together as one tree (overlay.go, deployer.go), which
// is checked as Juju checks it and becomes a bundle (bundle.go). That is lowered
// to the model (lower.go). Each writer starts from a plan's layout (layout.go).
package juju

import (
	"cmp"
	"slices"

	"github.com/berth-planner/berth/internal/diag"
	"github.com/berth-planner/berth/internal/platform"
	"github.com/berth-planner/berth/internal/yamlnode"
	"github.com/berth-planner/berth/model"
)

// isBundle reports whether a file is a bundle, an overlay or a juju-deployer file.
func isBundle(source *platform.Source) bool {
	root := source.Root()
	if isStatus(source) || root.Get("berth").Exists() {
		return false
	}
	if applications := root.Get("applications"); applications.Exists() {
		return anyEntryHas(applications, "charm") || !anyEntryHas(applications, "units", "needs", "for-each", "ports")
	}
	if services := root.Get("services"); services.Exists() && !services.Get("services").IsMap() {
		return anyEntryHas(services, "charm", "branch", "num_units")
	}
	return root.Get("machines").IsMap() || root.Get("relations").IsList() || root.Get("saas").IsMap() ||
		root.Get("series").IsScalar() || root.Get("default-base").IsScalar() || isDeployer(root)
}

// isDoubtful reports whether a file that isBundle accepts has nothing that only
// Juju's files have, as with a charm's metadata or another tool's list of applications.
func isDoubtful(source *platform.Source) bool {
	hasCharms := func(owner yamlnode.Node) bool {
		return anyEntryHas(statusApplications(owner), "charm", "num_units", "branch")
	}
	return !hasCharms(source.Root()) && !slices.ContainsFunc(source.Root().Pairs(), func(entry yamlnode.Pair) bool { return hasCharms(entry.Value) })
}

func anyEntryHas(entries yamlnode.Node, keys ...string) bool {
	return slices.ContainsFunc(entries.Pairs(), func(entry yamlnode.Pair) bool { return entry.Value.Has(keys...) })
}

// mended are the warnings whose cause every output removes.
var mended = []string{"berth-addition", "scalar-to", "quoted-value", "ignored-constraint", "machine-base"}

// read lowers a bundle with its overlays, or one deployment of a juju-deployer
// file, to the model.
func read(in *platform.Input) *platform.Deployment {
	if in.Output != nil {
		in.Diags.Allowed = slices.Concat(in.Diags.Allowed, mended)
	}
	live := readLiveModel(in)
	var b *bundle
	if isDeployer(in.Sources[0].Root()) {
		b = readDeployer(in, live)
	} else {
		b = readBundle(in, live)
	}
	b.text, b.inModel, b.mayMoveData = in.Sources[0].Text, in.Inventory.InModel, in.Allows("moving-data")
	b.output, b.outFolder, b.absPath = in.Output, cmp.Or(in.OutFolder, "."), in.AbsPath
	problem := lower(b, cordonFaulty(live.describe(in.Inventory)), in.Diags)
	b.ownRules = len(problem.Rules)
	return &platform.Deployment{Problem: problem, Review: reviewHosts, Writers: b.writers()}
}

func readBundle(in *platform.Input, live *liveModel) *bundle {
	var documents []yamlnode.Node
	for _, source := range in.Sources {
		documents = append(documents, source.Docs...)
	}
	if in.Deployment != "" {
		in.Diags.Errorf(model.Position{File: in.Sources[0].Name}, "usage", "--deployment chooses among those of a juju-deployer file, but this is a bundle")
	}
	base := readBase(documents[0], in.Diags)
	whole := base
	for _, overlay := range documents[1:] {
		whole = applyOverlay(whole, overlay, in.Diags)
	}
	merged := mergedFiles{tree: whole, grows: in.Grows, live: live}
	if machines := whole.Get("machines"); machines.Node != base.Get("machines").Node {
		merged.machinesReplacedAt = machines.At()
	}
	b := newBundle(merged, in.Diags)
	if len(documents) > 1 && !in.Diags.HasErrors() {
		var alone diag.List
		newBundle(mergedFiles{tree: base, live: live}, &alone)
		for _, mistake := range alone.Items {
			if mistake.Severity == model.Error {
				mistake.Text += " (Juju checks the base before it applies overlays)"
				in.Diags.Add(mistake)
			}
		}
	}
	return b
}
