package compose

import (
	"maps"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/berth-planner/berth/internal/phrase"
	"github.com/berth-planner/berth/internal/yamlnode"
)

// A written file lies in another folder, and is deployed with other variables at hand.
// This file respells the values that would then mean something else.

// secretKeys may hold passwords, so no variable's value is ever written below them.
var secretKeys = []string{"environment", "command", "entrypoint", "healthcheck", "labels", "logging", "driver_opts"}

// literal protects text from interpolation.
func literal(text string) string { return strings.ReplaceAll(text, "$", "$$") }

// demand makes docker stack refuse a file while a variable is not set.
func demand(name string) string { return "${" + name + "?" + demandText + "}" }

const demandText = "export it as in .env"

var demanded = regexp.MustCompile(`\$\{(\w+)\?` + regexp.QuoteMeta(demandText) + `\}`)

// respellAll gives a value with its variables and paths fit for the written files. The keys lead to it.
func (w *writer) respellAll(p *project, t yamlnode.Tree, keys []string) yamlnode.Tree {
	if t.Key.Exists() {
		keys = append(keys, t.Name())
	}
	isTagged := t.Node.Tag() == "!override"
	if !t.IsScalar() {
		t = t.MapChildren(func(child yamlnode.Tree) yamlnode.Tree { return w.respellAll(p, child, keys) })
		if isTagged && t.IsMap() {
			return yamlnode.Tree{Key: t.Key}.WithEntries(t.Entries())
		} else if isTagged {
			return yamlnode.Tree{Key: t.Key}.WithItems(t.Items())
		}
		return t
	}
	written := t.Node.Text()
	text, meant := written, written
	if u := p.uses[t.Node.Pos()]; u != nil {
		text, meant = p.writtenText(u, written, keys), u.text
	}
	if _, err := strconv.Atoi(text); err == nil && text != written && (t.Name() == "scale" || t.Name() == "milli_cpu_reservation") {
		return withNode(t, yamlnode.Plain(text))
	}
	if text = w.anchorPath(p, t, keys, text, meant); text != written || isTagged {
		return yamlnode.Tree{Key: t.Key, Node: t.Node.WithText(text)}
	}
	return t
}

// writtenText fills in what the plan depends on, so that no other value can be deployed.
// Other variables stay, bar those of an .env file, which docker stack does not read.
func (p *project) writtenText(u *use, written string, keys []string) string {
	if u.bears {
		return literal(u.text)
	} else if p.dialect != current {
		return written
	}
	isUnused := slices.ContainsFunc(keys, isExtension) || len(keys) > 2 && keys[2] == "build"
	mayBeSecret := slices.ContainsFunc(keys[min(len(keys), 2):], func(key string) bool { return slices.Contains(secretKeys, key) })
	return p.respell(u.vars, written, func(name string) string {
		switch {
		case isUnused || !u.vars.isImplicit(name):
			return "${" + name + "}"
		case mayBeSecret && name != projectNameVariable, u.vars.lacks[name] != "":
			return demand(name)
		}
		return literal(u.vars.values[name])
	})
}

// anchorPath puts the user's own folder in front of a relative path. meant is text, interpolated.
func (w *writer) anchorPath(p *project, t yamlnode.Tree, keys []string, text, meant string) string {
	if !p.isRelativePath(keys, meant) {
		return text
	}
	if strings.HasPrefix(text, "$") {
		if u := p.uses[t.Node.Pos()]; u == nil || u.unset != nil {
			return text // only the deployment will tell what it starts with
		}
		text = literal(meant)
	}
	dir := w.AbsPath(p.dirs[t.Node.Pos().File])
	if dir == "" {
		w.diags.Errorf(t.Pos(), "relative-path", "the written files lie in another folder, where %s would be another file, and berth does not know this folder's path; write the path from the root", meant)
	}
	if rest, isHere := strings.CutPrefix(text, "."); isHere && (rest == "" || rest[0] == '/' || rest[0] == ':') {
		return literal(dir) + rest
	}
	return literal(strings.TrimSuffix(dir, "/")) + "/" + text
}

// isRelativePath reports whether the text under some keys is a path that starts at the file's folder.
func (p *project) isRelativePath(keys []string, text string) bool {
	if text == "" || path.IsAbs(text) || windowsPath.MatchString(text) || remote.MatchString(text) || strings.HasPrefix(text, "~") {
		return false
	}
	if len(keys) == 3 && (keys[0] == "configs" || keys[0] == "secrets") && keys[2] == "file" {
		return true
	}
	// A version 1 file has its services at the top.
	if len(keys) > 0 && slices.Contains(rancherSections, keys[0]) {
		keys = keys[1:]
	} else if p.dialect != rancher {
		return false
	}
	switch strings.Join(keys[min(len(keys), 1):], ".") {
	case "env_file":
		return true
	case "build", "build.context":
		return p.dialect == rancher
	case "volumes", "volumes.source":
		return strings.HasPrefix(text, ".")
	}
	return false
}

// checkDemands says which variables a written file must be given.
func (w *writer) checkDemands(p *project, text []byte) {
	names := map[string]bool{}
	for _, match := range demanded.FindAllSubmatch(text, -1) {
		names[string(match[1])] = true
	}
	if len(names) == 0 {
		return
	}
	values := map[string]string{}
	for _, u := range p.uses {
		for _, name := range u.names {
			if other, known := values[name]; known && names[name] && other != u.vars.values[name] {
				w.refuse(p.documents[0].root.Pos(), "the included projects' .env files give %s different values, and one stack can be given only one; rename it in one of them", name)
			}
			values[name] = u.vars.values[name]
		}
	}
	w.diags.Warnf(p.documents[0].root.Pos(), "needs-variables", "docker stack reads no .env, and berth copies no value that may be secret or needs your environment: export %s before you deploy, or docker stack will refuse the file",
		phrase.List(slices.Sorted(maps.Keys(names)), 6))
}
