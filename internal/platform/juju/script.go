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
# Deploys berth's plan on exactly its hosts. Run it once, from the folder where
# berth ran. It stops at the first failure, and takes nothing out of the model.
# shellcheck disable=SC1003,SC1112,SC2016 # whatever is in single quotes is text
set -eu
`

const idFunction = `
# id_of COMMAND... prints the id that Juju gives a new machine or container.
id_of() {
  said=$("$@" 2>&1) && status=0 || status=$?
  printf '%s\n' "$said" >&2
  [ "$status" -eq 0 ] || exit "$status"
  id=$(printf '%s\n' "$said" | sed -nE 's/^created (machine|container) ([0-9][0-9a-z/]*).*/\2/p')
  [ -n "$id" ] || { echo 'Juju did not say which machine it made' >&2; exit 1; }
  echo "$id"
}

`

// The file is made here, and not under /tmp, which Juju's snap cannot read.
const bundleFile = `
bundle=./berth-$$.yaml
trap 'rm -f "$bundle"' EXIT
(umask 077 && cat >"$bundle") <<'%[1]s'
%[2]s%[1]s
`

// notAHostname matches what `juju add-machine` takes for another kind of placement.
var notAHostname = regexp.MustCompile(`[:=]|^(` + numberPattern + `(/.*)?|lxd|kvm)$`)

type script struct {
	*layout
	strings.Builder
	// variables name the shell variable that holds each instance's id, once it is added.
	variables map[*instance]string
}

// writeScript writes a shell script that adds the plan's hosts and deploys on them.
func writeScript(l *layout) platform.File {
	s := &script{layout: l, variables: map[*instance]string{}}
	s.WriteString(scriptPreamble)
	if l.live != nil {
		s.completeModel()
	} else {
		s.deployAfresh()
	}
	return platform.File{Data: []byte(s.String()), Executable: true}
}

func (s *script) line(words ...string) { s.WriteString(strings.Join(words, " ") + "\n") }

func (s *script) deployAfresh() {
	if s.problem.Previous != nil {
		s.diags.Warnf(model.Position{}, "not-written", "the script deploys the whole plan in an empty model; to add only what is missing, give a juju status as --previous")
	}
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
	text, end := s.encode(relocate(whole, fromHere)), "BUNDLE"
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
	if len(s.variables) == 0 {
		s.WriteString(idFunction)
	}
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
		s.reviewHostname(i.host)
	}
	s.variables[i] = "machine_" + strings.ReplaceAll(i.label, "/", "_")
	s.line(s.variables[i] + "=$(id_of juju add-machine " + strings.Join(words, " ") + ")")
}

func (l *layout) reviewHostname(host *model.Host) {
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
