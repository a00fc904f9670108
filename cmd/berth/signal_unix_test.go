//go:build unix

package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
)

func TestTimeoutEndsAWaitForInput(t *testing.T) {
	command := exec.CommandContext(t.Context(), "berth", "solve", "-", "--timeout", "50ms", "-o", "json")
	if _, err := command.StdinPipe(); err != nil {
		t.Fatal(err)
	}
	if answer, _ := command.Output(); command.ProcessState.ExitCode() != 3 || !strings.Contains(string(answer), "unfinished-reading") {
		t.Errorf("it ended with %s and\n%s", command.ProcessState, answer)
	}
}

func TestSIGTERMLeavesTheOldFileAndNoDraft(t *testing.T) {
	folder := t.TempDir()
	out := filepath.Join(folder, "plan.json")
	if err := os.WriteFile(out, []byte("old"), 0o600); err != nil {
		t.Fatal(err)
	}
	command := exec.CommandContext(t.Context(), "berth", "solve", "-", "-o", "json", "--out", out)
	input, err := command.StdinPipe()
	if err != nil || command.Start() != nil {
		t.Fatal("berth did not start", err)
	}
	// A pipe holds less than this, so berth is reading once the write returns.
	if _, err := input.Write([]byte(strings.Repeat("\n", 2<<20))); err != nil {
		t.Fatal(err)
	}
	if err := command.Process.Signal(syscall.SIGTERM); err != nil {
		t.Fatal(err)
	}
	_ = command.Wait()
	left, _ := os.ReadDir(folder)
	if kept, _ := os.ReadFile(out); command.ProcessState.ExitCode() != 3 || len(left) != 1 || string(kept) != "old" {
		t.Errorf("it ended with %s, and left %v with %q", command.ProcessState, left, kept)
	}
}
