package compose

import (
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/berth-planner/berth/internal/limit"
	"github.com/berth-planner/berth/internal/phrase"
	"github.com/berth-planner/berth/internal/platform"
	"github.com/berth-planner/berth/model"
)

// readStacks reads one stack for each folder, or one for each --stack.
func (c *cluster) readStacks() bool {
	origins, names := c.origins(), c.Stacks
	if origins == nil {
		return false
	}
	c.onRancher = origins[0].dialect == rancher
	if len(names) == 0 {
		for _, from := range origins {
			names = append(names, from.folder)
		}
	}
	common, own := splitSet(c.Set)
	for _, name := range slices.Sorted(maps.Keys(own)) {
		if !slices.Contains(names, name) {
			c.Diags.Errorf(model.Position{}, "usage", "--set %s/…: there is no such stack; these files make %s", name, phrase.List(names, 5))
		}
	}
	var shared *project
	services, folded := 0, map[string]string{}
	for i, name := range names {
		s, from := &stack{project: shared, name: name}, origins[min(i, len(origins)-1)]
		if len(c.Stacks) > 0 || len(origins) > 1 {
			s.prefix = name + "/"
		}
		if len(origins) > 1 || own[name] != nil {
			s.project = readProject(c.Input, from, name, s.prefix, platform.MergeMaps(common, own[name]))
		} else if shared == nil || shared.usesStack {
			shared = readProject(c.Input, from, name, "", common)
			s.project = shared
		}
		if s.project == nil {
			return false
		}
		if services += len(s.services); services > limit.Units {
			c.Diags.Errorf(model.Position{File: from.sources[0].Name}, limit.Code, "the stacks have more than %d services in all", limit.Units)
			return false
		}
		if other, taken := folded[strings.ToLower(name)]; taken && c.onRancher {
			c.Diags.Errorf(model.Position{}, "usage", "%s and %s are one stack to Rancher, which ignores letter case", other, name)
		}
		folded[strings.ToLower(name)] = name
		c.stacks = append(c.stacks, s)
	}
	return true
}

// origins parts the files by folder, where several were given, and tells each part's
// dialect. It gives nil after an error.
func (c *cluster) origins() (origins []*origin) {
	if len(c.Folders) < 2 {
		return []*origin{newOrigin(c.Input, c.FolderName(c.Sources[0].Name), c.Sources)}
	}
	if len(c.Stacks) > 0 {
		c.Diags.Errorf(model.Position{}, "usage", "--stack makes copies of one folder, and %s are stacks already; drop --stack, or give one folder", phrase.List(c.Folders, 3))
		return nil
	}
	sources := map[string][]*platform.Source{}
	for _, source := range c.Sources {
		folder := c.folderOf(source)
		if folder == "" {
			c.Diags.Errorf(model.Position{File: source.Name}, "usage", "%s are stacks of their own, and this file lies in none of them; move it into the one that it belongs to", phrase.List(c.Folders, 3))
			return nil
		}
		sources[folder] = append(sources[folder], source)
	}
	taken := map[string]string{}
	for _, folder := range slices.Sorted(maps.Keys(sources)) {
		name := c.FolderName(folder + "/.env")
		if other, isTaken := taken[name]; isTaken {
			c.Diags.Errorf(model.Position{}, "usage", "%s and %s would both be the stack %s; rename one folder", other, folder, name)
			return nil
		}
		taken[name] = folder
		origins = append(origins, newOrigin(c.Input, name, sources[folder]))
	}
	return c.onOnePlatform(origins)
}

// folderOf gives the innermost of the folders that a file lies in, or "".
func (c *cluster) folderOf(source *platform.Source) (innermost string) {
	for _, folder := range c.Folders {
		within := strings.HasPrefix(path.Clean(source.Name), path.Clean(folder)+"/") || path.Clean(folder) == "." && !path.IsAbs(source.Name) && !strings.HasPrefix(source.Name, "../")
		if within && (len(folder) > len(innermost) || innermost == ".") {
			innermost = folder
		}
	}
	return innermost
}

// onOnePlatform makes Rancher's whatever could be, if one stack is. It gives nil if another cannot be.
func (c *cluster) onOnePlatform(origins []*origin) []*origin {
	at := slices.IndexFunc(origins, func(from *origin) bool { return from.dialect == rancher })
	for _, from := range origins {
		switch {
		case at < 0 || from.dialect == rancher:
		case from.mayBe(rancher):
			from.dialect, from.rival = rancher, none
		default:
			c.Diags.Errorf(model.Position{File: from.sources[0].Name}, "dialect", "%s is Rancher's and %s is not, so they cannot share hosts; plan them apart", origins[at].folder, from.folder)
			return nil
		}
	}
	return origins
}

// splitSet parts --set into the values for every stack and those for one.
func splitSet(set map[string]string) (common map[string]string, own map[string]map[string]string) {
	common, own = map[string]string{}, map[string]map[string]string{}
	for key, text := range set {
		if stack, name, isOwn := strings.Cut(key, "/"); isOwn {
			own[stack] = platform.MergeMaps(own[stack], map[string]string{name: text})
		} else {
			common[key] = text
		}
	}
	return common, own
}

// checkSet warns of each --set that no file asks for.
func (c *cluster) checkSet() {
	if len(c.Set) == 0 {
		return
	}
	used := map[string]map[string]bool{"": {}}
	for _, stacks := range c.projects() {
		maps.Copy(used[""], stacks[0].used)
		for _, s := range stacks {
			used[s.name] = s.used
		}
	}
	for _, key := range slices.Sorted(maps.Keys(c.Set)) {
		stack, name, isOwn := strings.Cut(key, "/")
		if !isOwn {
			stack, name = "", key
		}
		if known := used[stack]; known != nil && !known[name] {
			c.Diags.Warnf(model.Position{}, "unused-flag", "--set %s has no effect: the files have no such variable%s", key, c.Diags.Hint(name, slices.Sorted(maps.Keys(known))))
		}
	}
}
