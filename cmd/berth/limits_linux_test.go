package main

import (
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/berth-planner/berth/internal/limit"
)

var limits = flag.Bool("limits", false, "run the largest inputs, which takes a minute or two and cannot go with -race")

// repeat gives n copies of a format, each with its number for every %[1]d.
func repeat(n int, format string) string {
	var text strings.Builder
	for i := range n {
		fmt.Fprintf(&text, format, i)
	}
	return text.String()
}

const (
	oneApplication = "berth: 1\napplications: {a: {units: 3, needs: {cpu: 1}}}\n"
	someHosts      = "hosts: {h: {count: 10000, resources: {cpu: 64, memory: 256G}}}\n"
)

// Each case makes its files at a size, and has one size on each side of a limit.
var limitCases = []struct {
	name         string
	within, past int
	files        func(size int) []string
}{
	{"hosts by count, with 200 resources", limit.Hosts, limit.Hosts + 1, func(n int) []string {
		return []string{fmt.Sprintf("%shosts: {h: {count: %d, resources: {%scpu: 1}}}", oneApplication, n, repeat(200, "r%d: 9, "))}
	}},
	{"hosts written out", limit.Hosts, limit.Hosts + 1, func(n int) []string {
		return []string{oneApplication + "hosts:\n" + repeat(n, "  n%[1]d:\n    zone: z\n    labels: {serial: s%[1]d}\n    tags: [a, b]\n    resources: {cpu: 32, memory: 128G}\n")}
	}},
	{"YAML that is parsed whole", 200_000, 400_000, func(n int) []string {
		return []string{oneApplication + "x-a: &a 1\nhosts:\n" + repeat(n, "  n%d: {zone: z, resources: {cpu: 32, memory: 128G}}\n")}
	}},
	{"MiB of comments", 145, 250, func(n int) []string {
		return []string{oneApplication + someHosts + strings.Repeat("#"+strings.Repeat(".", 62)+"\n", n<<20/64)}
	}},
	{"MiB of JSON", limit.FileBytes >> 20, limit.FileBytes>>20 + 1, func(n int) []string {
		return []string{oneApplication + someHosts, `{"berth": 1, "x-notes": "` + strings.Repeat(".", n<<20-100) + `"}`}
	}},
	{"resources that units need", 23, 25, func(n int) []string {
		return []string{fmt.Sprintf("berth: 1\napplications: {a: {needs: {%s}}}\nhosts: {h: {count: %d, resources: {%[1]s}}}", repeat(n, "r%d: 1, "), limit.Hosts)}
	}},
	{"units", limit.Units, limit.Units + 1, func(n int) []string {
		return []string{fmt.Sprintf("berth: 1\napplications: {a: {units: %d, needs: {cpu: 1}}}\nhosts: {h: {count: %d, resources: {cpu: 64}}}", n, limit.Hosts)}
	}},
	{"applications and rules", limit.Applications, limit.Applications + 1, func(n int) []string {
		return []string{"berth: 1\n" + someHosts + "applications:\n" + repeat(n, "  a%[1]d: {needs: {cpu: 1, memory: 1%[1]dK}}\n") + "rules:\n" + repeat(n, "- {anti-affinity: a%d}\n")}
	}},
	{"a stack's values", limit.DeploymentValues/8 - 1, limit.DeploymentValues / 8, func(n int) []string {
		return []string{someHosts, "services:\n" + repeat(n, "  s%d: {image: i, user: u, restart: always}\n")}
	}},
	{"columns of a sheet", limit.SheetCells/limit.Hosts - 1, limit.SheetCells / limit.Hosts, func(n int) []string {
		return []string{oneApplication, "name,cpu" + repeat(n-2, ",c%d") + "\n" + repeat(limit.Hosts, "n%[1]d,8"+strings.Repeat(",v%[1]d", n-2)+"\n")}
	}},
}

func TestLimitsHoldInOneGiB(t *testing.T) {
	if !*limits {
		t.Skip("make test-limits runs this")
	}
	for _, c := range limitCases {
		t.Run(c.name, func(t *testing.T) {
			if code, said := solveInOneGiB(t, c.files(c.within)); code != 0 {
				t.Errorf("within the limit, the exit code is %d: %s", code, said)
			}
			if code, said := solveInOneGiB(t, c.files(c.past)); code != 2 || !strings.HasSuffix(said, "[limit]") {
				t.Errorf("past the limit, the exit code is %d: %s", code, said)
			}
		})
	}
}

// solveInOneGiB gives the exit code and the first message.
func solveInOneGiB(t *testing.T, texts []string) (code int, said string) {
	folder := t.TempDir()
	args := []string{"-c", `ulimit -d 1048576 && exec berth solve "$@" -o csv`, "sh"}
	for i, text := range texts {
		args = append(args, fmt.Sprint("file", i))
		if err := os.WriteFile(filepath.Join(folder, args[len(args)-1]), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	var remarks strings.Builder
	command := exec.CommandContext(t.Context(), "sh", args...)
	command.Dir, command.Stderr = folder, &remarks
	if err := command.Run(); command.ProcessState == nil {
		t.Fatal(err)
	}
	said, _, _ = strings.Cut(remarks.String(), "\n")
	return command.ProcessState.ExitCode(), said
}
