package main

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"os/exec"
	"strings"
	"testing"

	"golang.org/x/sys/unix"
)

// onTerminal starts a command with standard error on a new terminal, and
// standard output too unless it has one. It gives what the terminal shows.
func onTerminal(t *testing.T, command *exec.Cmd, env ...string) io.Reader {
	t.Helper()
	screen, err := os.OpenFile("/dev/ptmx", os.O_RDWR|unix.O_NOCTTY, 0)
	if err != nil {
		t.Skip("no terminal:", err)
	}
	t.Cleanup(func() { screen.Close() })
	number, err := unix.IoctlGetInt(int(screen.Fd()), unix.TIOCGPTN)
	err = errors.Join(err, unix.IoctlSetPointerInt(int(screen.Fd()), unix.TIOCSPTLCK, 0))
	terminal, other := os.OpenFile(fmt.Sprint("/dev/pts/", number), os.O_RDWR|unix.O_NOCTTY, 0)
	if err = errors.Join(err, other); err != nil {
		t.Skip("no terminal:", err)
	}
	defer terminal.Close()
	if command.Stderr = terminal; command.Stdout == nil {
		command.Stdout = terminal
	}
	command.Env = append(append(os.Environ(), "TERM=xterm", "NO_COLOR="), env...)
	if err := command.Start(); err != nil {
		t.Fatal(err)
	}
	return screen
}

func interruptOnceItShows(t *testing.T, command *exec.Cmd, screen io.Reader, words string) {
	t.Helper()
	var shown bytes.Buffer
	for !strings.Contains(shown.String(), words) {
		if _, err := io.CopyN(&shown, screen, 1); err != nil {
			t.Fatalf("the terminal never showed %q, but %q", words, &shown)
		}
	}
	if err := command.Process.Signal(os.Interrupt); err != nil {
		t.Fatal(err)
	}
}

func TestColourOnlyWhereItIsWanted(t *testing.T) {
	for env, want := range map[string]bool{"NO_COLOR=": true, "NO_COLOR=1": false, "TERM=dumb": false} {
		command := exec.CommandContext(t.Context(), "berth", "validate", repository+"/testdata/native/mistakes.yaml")
		shown, _ := io.ReadAll(onTerminal(t, command, env)) // which ends in an error when berth does
		if _ = command.Wait(); !bytes.Contains(shown, []byte("untis")) || bytes.Contains(shown, []byte("\x1b[0m")) != want {
			t.Errorf("with %s the terminal shows %q", env, shown)
		}
	}
}

// endless has plans in plenty, and no proof of the best within reach.
func endless() string {
	const applications = 150
	random, site := rand.New(rand.NewPCG(1, 1)), "berth: 1\nhosts: {h: {count: 4}}\napplications:\n"
	for i := range applications {
		site += fmt.Sprintf("  a%d:\n", i)
	}
	site += "rules:\n"
	for range 20 * applications {
		site += fmt.Sprintf("  - {anti-affinity: a%d, with: a%d, soft: 1}\n", random.IntN(applications), random.IntN(applications))
	}
	return site
}

func TestCtrlCGivesTheBestPlanSoFar(t *testing.T) {
	var answer strings.Builder
	command := exec.CommandContext(t.Context(), "berth", "solve", "-", "--timeout", "1h", "-o", "json")
	command.Stdin, command.Stdout = strings.NewReader(endless()), &answer
	interruptOnceItShows(t, command, onTerminal(t, command), "best so far")
	if err := command.Wait(); err != nil || !strings.Contains(answer.String(), `"feasible"`) || !strings.Contains(answer.String(), `"a149/0"`) {
		t.Errorf("%v, with\n%s", err, &answer)
	}
}

func TestCtrlCEndsAWaitForInput(t *testing.T) {
	command := exec.CommandContext(t.Context(), "berth", "solve", "-")
	if _, err := command.StdinPipe(); err != nil {
		t.Fatal(err)
	}
	interruptOnceItShows(t, command, onTerminal(t, command), "working")
	if _ = command.Wait(); command.ProcessState.ExitCode() != 3 {
		t.Errorf("it ended with %s", command.ProcessState)
	}
}

func TestAPipeGetsNoProgress(t *testing.T) {
	var remarks strings.Builder
	command := exec.CommandContext(t.Context(), "berth", "solve", "-", "--timeout", "1200ms", "-o", "json")
	command.Stdin, command.Stderr = strings.NewReader(endless()), &remarks
	if answer, _ := command.Output(); !bytes.Contains(answer, []byte(`"status"`)) || remarks.Len() > 0 {
		t.Errorf("standard error has %q", &remarks)
	}
}
