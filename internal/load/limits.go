package load

import (
	"slices"

	"github.com/berth-planner/berth/internal/limit"
	"github.com/berth-planner/berth/internal/phrase"
	"github.com/berth-planner/berth/internal/yamlnode"
	"github.com/berth-planner/berth/model"
)

// admitsDeployment refuses a platform's deployment files that are too large for its
// reader, which copies them as it merges them. A client's listing is only read.
func (l *loader) admitsDeployment() bool {
	left := limit.DeploymentValues
	var count func(yamlnode.Node)
	count = func(node yamlnode.Node) {
		if left--; left < 0 {
			return
		}
		for _, pair := range node.Pairs() {
			left--
			count(pair.Value)
		}
		for _, item := range node.Items() {
			count(item)
		}
	}
	for _, e := range l.deploymentFiles {
		if e.format.ReadInventory != nil {
			continue
		}
		for _, doc := range e.source.Docs {
			count(doc)
		}
		if left < 0 {
			l.diags.Errorf(model.Position{File: e.source.Name}, limit.Code, "with this file the deployment has more keys and values than the limit of %d, aliases followed", limit.DeploymentValues)
			return false
		}
	}
	return true
}

// checkSize refuses a problem whose tables would not fit in memory. A few lines can
// ask for any number of equal hosts, but each fills up in its own way.
func (l *loader) checkSize(problem *model.Problem) {
	if len(problem.Applications) > limit.Applications {
		l.diags.Errorf(problem.Applications[limit.Applications].At, limit.Code, "there are more applications than the limit of %d", limit.Applications)
		return
	}
	hosts, units, scopes := len(problem.Hosts), 0, map[string]bool{}
	for i := range problem.Applications {
		if app := &problem.Applications[i]; app.Global {
			units += hosts
		} else {
			units += max(app.Units, len(app.Members), 1)
		}
	}
	for i := range problem.Rules {
		scopes[problem.Rules[i].Scope] = true
	}
	resources := neededResources(problem)
	fits := func() bool { return (hosts+units)*len(resources)+hosts*len(scopes) <= limit.TableCells }
	if hosts == 0 || units > limit.Units || fits() { // the roster counts units exactly, and refuses too many
		return
	}
	resources = slices.DeleteFunc(resources, func(resource string) bool {
		return !slices.ContainsFunc(problem.Hosts, func(host model.Host) bool { _, listed := host.Resources[resource]; return listed })
	})
	if !fits() {
		l.diags.Errorf(problem.Hosts[0].At, limit.Code, "%s and %s, measured in %s and %s, make more figures than the limit of %d",
			phrase.Count(hosts, "host"), phrase.Count(units, "unit"), phrase.Count(len(resources), "resource"), phrase.Count(len(scopes), "scope"), limit.TableCells)
	}
}
