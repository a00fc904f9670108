package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/spf13/pflag"
)

func manual(t *testing.T) map[string]string {
	t.Helper()
	docs, _ := filepath.Glob(repository + "/docs/*.md")
	readme, _ := filepath.Glob(repository + "/README.md")
	pages := map[string]string{}
	for _, path := range append(docs, readme...) {
		text, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		pages[path] = string(text)
	}
	return pages
}

var (
	consoleBlock = regexp.MustCompile("(?ms)^```console\n.*?^```$")
	// A step is a command, which a backslash may continue, and its output.
	step     = regexp.MustCompile("(?m)^\\$ ((?:.*\\\\\n)*.*)\n((?:(?:[^$`\n].*|`[^`\n].*)?\n)*)")
	runnable = regexp.MustCompile(`^(berth|go run \./cmd/berth|cat|head|grep|diff|ls|find) `)
	omission = regexp.MustCompile(`(?m)^ *(…|\\\.\\\.\\\.)\n`)
)

// TestManual runs the commands of each page's console blocks, in order, in a
// folder with a copy of testdata. In the output, a line "…" stands for any lines.
func TestManual(t *testing.T) {
	if _, err := exec.LookPath("sh"); err != nil {
		t.Skip("the manual's commands need sh")
	}
	for path, page := range manual(t) {
		t.Run(filepath.Base(path), func(t *testing.T) {
			t.Parallel()
			folder := t.TempDir()
			if err := os.CopyFS(folder+"/testdata", os.DirFS(repository+"/testdata")); err != nil {
				t.Fatal(err)
			}
			replayed := consoleBlock.ReplaceAllStringFunc(page, func(block string) string {
				return step.ReplaceAllStringFunc(block, func(text string) string { return replay(folder, text) })
			})
			if diff := cmp.Diff(page, replayed); diff != "" && !*update {
				t.Errorf("the page (-) and what its commands print (+) differ; -update rewrites it:\n%s", diff)
			} else if diff != "" {
				if err := os.WriteFile(path, []byte(replayed), 0o600); err != nil {
					t.Fatal(err)
				}
			}
		})
	}
}

// replay gives a step with its true output.
func replay(folder, text string) string {
	parts := step.FindStringSubmatch(text)
	line, shown := parts[1], parts[2]
	if !runnable.MatchString(line) {
		return text
	}
	shell := exec.Command("sh", "-c", strings.ReplaceAll(line, "go run ./cmd/berth", "berth"))
	shell.Dir, shell.Env = folder, append(os.Environ(), "GORACE=atexit_sleep_ms=0")
	printed, _ := shell.CombinedOutput() // the manual shows failures too
	pattern := omission.ReplaceAllLiteralString(regexp.QuoteMeta(strings.TrimRight(shown, "\n")+"\n"), `(?:.*\n)*`)
	if regexp.MustCompile("^" + pattern + "$").MatchString(strings.TrimRight(string(printed), "\n") + "\n") {
		return text
	}
	return "$ " + line + "\n" + string(printed)
}

func TestEveryCommandAndFlagIsInTheManual(t *testing.T) {
	page := manual(t)[repository+"/docs/cli.md"]
	for _, command := range newRoot(&invocation{}).Commands() {
		if !command.Hidden && !strings.Contains(page, "`berth "+command.Name()) {
			t.Errorf("docs/cli.md lacks the command %s", command.Name())
		}
		command.Flags().VisitAll(func(flag *pflag.Flag) {
			if !regexp.MustCompile("`--" + flag.Name + "[ `]").MatchString(page) {
				t.Errorf("docs/cli.md lacks --%s", flag.Name)
			}
		})
	}
}

func TestLinksInTheManualLeadSomewhere(t *testing.T) {
	link := regexp.MustCompile(`\]\(([^):#]+)[)#]`)
	for path, page := range manual(t) {
		for _, match := range link.FindAllStringSubmatch(page, -1) {
			if _, err := os.Stat(filepath.Join(filepath.Dir(path), match[1])); err != nil {
				t.Errorf("%s links to %s, which is not there", filepath.Base(path), match[1])
			}
		}
	}
}
