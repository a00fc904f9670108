package juju

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/berth-planner/berth/internal/platform"
	"github.com/berth-planner/berth/internal/shell"
	"github.com/berth-planner/berth/internal/yamlnode"
	"github.com/berth-planner/berth/model"
)

const scriptPreamble = `#!/bin/sh
# Deploys berth's plan on exactly its hosts. Run it once, on the computer where
# berth ran. It stops at the first failure.
# shellcheck disable=SC1003,SC1112,SC2016 # whatever is in single quotes is text
set -eu
`

// The file is made here, and not under /tmp, which Juju's snap cannot read.
const bundleFile = `
bundle=./berth-$$.yaml
trap 'rm -f "$bundle"' EXIT
(umask 077 && cat >"$bundle") <<'%[1]s'
%[2]s%[1]s
`

// notAHostname matches what `juju add-machine` takes for another kind of placement.
var notAHostname = regexp.MustCompile(`[:=,]|^(` + numberPattern + `(/.*)?|lxd|kvm)$`)

type script struct {
	*layout
	strings.Builder
	// variables name the shell variable that holds each instance's id, once it is added.
	variables map[*instance]string
	functions []string // those that the lines so far call
}

// writeScript writes a shell script that adds the plan's hosts and deploys on them.
func writeScript(l *layout) platform.File {
	s := &script{layout: l, variables: map[*instance]string{}}
	switch {
	case l.live != nil:
		s.changeModel(l.plan.Steps)
	case len(l.previous) > 0 && len(l.plan.Steps) > 0:
		l.refuse(l.previous[0].At, "a script needs the model's own ids to change what runs, and a plan has none; give a juju status as --previous, or, if nothing runs yet, this plan's own -o json")
	case slices.ContainsFunc(l.hostMachines, s.comesWithUnit):
		var adds []model.Change
		for i := range l.plan.Units {
			adds = append(adds, model.Change{Action: "add", Unit: l.plan.Units[i].Name(), To: l.plan.Units[i].Host})
		}
		s.changeModel([][]model.Change{adds})
	default:
		s.deployAfresh()
	}
	text := scriptPreamble + l.pendingNote() + strings.Join(s.functions, "") + "\n" + strings.TrimLeft(s.String(), "\n")
	return platform.File{Data: []byte(text), Executable: true}
}

func (s *script) line(words ...string) { s.WriteString(strings.Join(words, " ") + "\n") }

// define puts shell functions at the top of the script.
func (s *script) define(functions ...string) {
	for _, function := range functions {
		if !slices.Contains(s.functions, function) {
			s.functions = append(s.functions, function)
		}
	}
}

func (s *script) deployAfresh() {
	s.saveBundle(s.pinned())
	var pairs []string
	for _, m := range s.hostMachines {
		s.addMachine(m)
		pairs = append(pairs, m.id+"="+s.idOf(m))
	}
	if len(pairs) == 0 {
		s.deployBundle(s.apps)
	} else {
		s.deployBundle(s.apps, `--map-machines="`+strings.Join(pairs, ",")+`"`)
	}
}

func (s *script) saveBundle(whole yamlnode.Tree) {
	whole = relocate(whole, func(relative string, at model.Position) string { return s.spellPath(relative, at, anyFolder) })
	text, end := s.encode(whole), "BUNDLE"
	for strings.Contains(text, "\n"+end+"\n") {
		end += "_"
	}
	fmt.Fprintf(s, bundleFile, end, text)
}

func (s *script) deployBundle(apps []*application, flags ...string) {
	// Juju refuses a bundle that says trust unless the command does too.
	if slices.ContainsFunc(apps, (*application).isTrusted) {
		flags = append(flags, "--trust")
	}
	s.line(append([]string{"\njuju deploy", `"$bundle"`}, flags...)...)
}

func (a *application) isTrusted() bool {
	byKey, _ := flag(a.body.Get("trust").Node)
	byOption, _ := flag(a.body.Get("options").Get("trust").Node)
	return byKey || byOption
}

// addMachine adds a machine or a container, and keeps the id that Juju gives it.
func (s *script) addMachine(i *instance) {
	s.define(idFunction)
	var flags []string
	if own := s.systemOf(i); own != (system{}) {
		flags = append(flags, "--"+own.key(), shell.Quote(own.String()))
	}
	if all := s.constraintsOf(i); len(all) > 0 {
		flags = append(flags, "--constraints", shell.Quote(all.String()))
	}
	words := append([]string{shell.Quote(i.host.Name)}, flags...)
	switch {
	case i.parent != nil:
		words[0] = `"` + s.target(i) + `"`
	case strings.HasPrefix(i.host.Name, "-"):
		words = append(flags, "--", words[0])
	default:
		s.checkHostname(i.host)
	}
	s.keepID(i, "id_of juju add-machine "+strings.Join(words, " "))
}

// keepID keeps what a command prints as an instance's id.
func (s *script) keepID(i *instance, command string) {
	s.variables[i] = "machine_" + strings.ReplaceAll(i.label, "/", "_")
	s.line(s.variables[i] + "=$(" + command + ")")
}

func (l *layout) checkHostname(host *model.Host) {
	if notAHostname.MatchString(host.Name) {
		l.diags.Errorf(host.At, "bad-name", "Juju would not take %q for the name of a host; call it as MAAS does", host.Name)
	}
}

// idOf spells an instance's id for use between double quotes; "" if it has none yet.
func (s *script) idOf(i *instance) string {
	switch {
	case i.running:
		return i.label
	case s.variables[i] != "":
		return "$" + s.variables[i]
	}
	return ""
}

// target is the placement that puts a unit on an instance, making it if need be.
func (s *script) target(i *instance) string {
	if id := s.idOf(i); id != "" {
		return id
	}
	return i.kind + ":" + s.idOf(i.parent)
}
