package load

import (
	"cmp"
	"slices"

	"github.com/berth-planner/berth/internal/native"
	"github.com/berth-planner/berth/internal/native/planfile"
	"github.com/berth-planner/berth/internal/platform"
	"github.com/berth-planner/berth/internal/platform/compose"
	"github.com/berth-planner/berth/internal/platform/heat"
	"github.com/berth-planner/berth/internal/platform/juju"
	"github.com/berth-planner/berth/internal/platform/kubernetes"
)

// Platforms are all that berth reads. Help lists them in this order, and a later
// one's inventory wins where two describe one host.
var Platforms = []*platform.Platform{
	juju.Platform,
	compose.Platform,
	heat.Platform,
	kubernetes.Platform,
}

// berth's own formats go with any platform, so the loader reads them itself.
var (
	planFormat   = &platform.Format{Name: "plan", Recognise: func(s *platform.Source) bool { return planfile.Recognise(s) || native.IsPlanSheet(s) }}
	sheetFormat  = &platform.Format{Name: "CSV inventory", Recognise: native.IsSheet, IsDoubtful: native.IsDoubtfulSheet, Precedence: platform.Likely}
	nativeFormat = &platform.Format{Name: "native file", Recognise: native.Recognise, IsDoubtful: native.IsDoubtful, Precedence: platform.Likely,
		TopKeys: []string{"berth", "hosts", "rules", "applications"}}
)

// formats lists every format: berth's own, then each platform's.
func formats() []*platform.Format {
	all := []*platform.Format{planFormat, nativeFormat, sheetFormat}
	for _, p := range Platforms {
		all = append(all, p.Formats...)
	}
	return all
}

// Recognise tells a file's format from its content; nil is none that berth reads.
func Recognise(source *platform.Source) *platform.Format {
	all := formats()
	slices.SortStableFunc(all, func(a, b *platform.Format) int { return cmp.Compare(a.Precedence, b.Precedence) })
	return first(all, func(format *platform.Format) bool { return format.Recognise(source) })
}

// PlatformOf gives the platform that has a format; nil for berth's own.
func PlatformOf(format *platform.Format) *platform.Platform {
	return first(Platforms, func(p *platform.Platform) bool { return slices.Contains(p.Formats, format) })
}

// PlatformWriting gives the platform that has an output.
func PlatformWriting(output *platform.Output) *platform.Platform {
	return first(Platforms, func(p *platform.Platform) bool { return slices.Contains(p.Outputs, output) })
}

// Outputs lists every platform's outputs.
func Outputs() (all []*platform.Output) {
	for _, p := range Platforms {
		all = append(all, p.Outputs...)
	}
	return all
}

// FindOutput gives the output of a name after -o; nil for a report's or an unknown one.
func FindOutput(name string) *platform.Output {
	return first(Outputs(), func(output *platform.Output) bool { return output.Name == name })
}

// OutputNames lists the outputs' names.
func OutputNames() (names []string) {
	for _, output := range Outputs() {
		names = append(names, output.Name)
	}
	return names
}

// PinnedOutputs names the outputs that take --pin.
func PinnedOutputs() []string {
	return slices.DeleteFunc(OutputNames(), func(name string) bool { return !FindOutput(name).TakesPin() })
}

// DeploymentFormats names the platforms' formats that hold a deployment.
func DeploymentFormats() (names []string) {
	for _, format := range formats() {
		if format.IsDeployment {
			names = append(names, format.Name)
		}
	}
	return names
}

// Dialects lists the values of --dialect.
func Dialects() (names []string) {
	for _, p := range Platforms {
		names = append(names, p.Dialects...)
	}
	return names
}

// RunningCommands lists the commands whose output --previous and --plan accept.
func RunningCommands() (commands []string) {
	for _, format := range formats() {
		if format.ReadRunning != nil {
			commands = append(commands, format.Command)
		}
	}
	return commands
}

// commonExtensions are those that a file of any format may have.
var commonExtensions = []string{".yaml", ".yml", ".json", ".csv"}

// Extensions are those of the files that a folder stands for.
func Extensions() []string {
	extensions := slices.Clone(commonExtensions)
	for _, format := range formats() {
		extensions = append(extensions, format.Extensions...)
	}
	return extensions
}

func first[T any](items []*T, wanted func(*T) bool) *T {
	if at := slices.IndexFunc(items, wanted); at >= 0 {
		return items[at]
	}
	return nil
}
