package main

import (
	"errors"
	"flag"
	"os/exec"
	"path/filepath"
	"strconv"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

const repository = "../.."

var update = flag.Bool("update", false, "rewrite the expected output in scripts and in the manual")

func TestMain(m *testing.M) { testscript.Main(m, map[string]func(){"berth": main}) }

// TestScripts runs testdata/script. Besides testscript's own commands there is
// `exits N COMMAND...`, and $TESTDATA is the repository's testdata folder.
func TestScripts(t *testing.T) {
	testdata, err := filepath.Abs(repository + "/testdata")
	if err != nil {
		t.Fatal(err)
	}
	testscript.Run(t, testscript.Params{
		Dir: filepath.Join(testdata, "script"), UpdateScripts: *update,
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"exits": exits},
		Setup: func(env *testscript.Env) error {
			env.Setenv("TESTDATA", testdata)
			env.Setenv("GORACE", "atexit_sleep_ms=0")
			return nil
		},
	})
}

func exits(script *testscript.TestScript, negated bool, args []string) {
	if negated || len(args) < 2 {
		script.Fatalf("usage: exits N COMMAND...")
	}
	code, err := 0, script.Exec(args[1], args[2:]...)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		code, err = exit.ExitCode(), nil
	}
	if script.Check(err); strconv.Itoa(code) != args[0] {
		script.Fatalf("the exit code is %d, want %s", code, args[0])
	}
}
