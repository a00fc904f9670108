//go:build unix

package outfile_test

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/berth-planner/berth/internal/outfile"
	"github.com/berth-planner/berth/internal/platform"
)

func must(t *testing.T, errs ...error) {
	t.Helper()
	if err := errors.Join(errs...); err != nil {
		t.Fatal(err)
	}
}

// files reads words of the form NAME=CONTENT.
func files(words string) (list []platform.File) {
	for word := range strings.FieldsSeq(words) {
		name, data, _ := strings.Cut(word, "=")
		list = append(list, platform.File{Name: name, Data: []byte(data), Executable: strings.HasSuffix(name, ".sh")})
	}
	return list
}

// start makes the working folder a new one with these files.
func start(t *testing.T, words string) {
	t.Chdir(t.TempDir())
	for _, file := range files(words) {
		must(t, os.MkdirAll(filepath.Dir(file.Name), 0o700), os.WriteFile(file.Name, file.Data, 0o600))
	}
}

// expect compares every plain file below the working folder, hidden ones too.
func expect(t *testing.T, want string) {
	t.Helper()
	var words []string
	must(t, filepath.WalkDir(".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.Type().IsRegular() {
			return err
		}
		data, err := os.ReadFile(name)
		words = append(words, name+"="+string(data))
		return err
	}))
	if got := strings.Join(words, " "); got != want {
		t.Errorf("the folder has %s, want %s", got, want)
	}
}

func stat(t *testing.T, name string) fs.FileInfo {
	t.Helper()
	info, err := os.Lstat(name)
	must(t, err)
	return info
}

func TestAFileIsReplacedThroughItsLinkWithItsPermissions(t *testing.T) {
	start(t, "real/plan=old")
	must(t, os.Symlink("real/plan", "link"), outfile.Write("link", false, outfile.Bytes([]byte("new"))))
	expect(t, "real/plan=new")
	if mode := stat(t, "real/plan").Mode(); mode != 0o600 {
		t.Errorf("the mode became %v", mode)
	}
}

func TestTheOldFileIsWholeUntilTheNewOneIs(t *testing.T) {
	start(t, "plan=old")
	full := errors.New("disk full")
	err := outfile.Write("plan", false, func(w io.Writer) error {
		_, err := io.WriteString(w, "half")
		if data, _ := os.ReadFile("plan"); string(data) != "old" {
			t.Errorf("a kill now would leave %q", data)
		}
		return errors.Join(err, full)
	})
	if !errors.Is(err, full) {
		t.Errorf("got %v", err)
	}
	expect(t, "plan=old")
}

func TestFolders(t *testing.T) {
	const output = "s/a=new run.sh=new"
	for name, c := range map[string]struct {
		before, path, after string
		swapped             bool
	}{
		"new":                {"", "x/out/", "x/out/run.sh=new x/out/s/a=new", false},
		"an earlier output":  {"out/s/a=old out/run.sh=old", "out", "out/run.sh=new out/s/a=new", true},
		"with other files":   {"out/s/a=old out/s/mine=kept", "out", "out/run.sh=new out/s/a=new out/s/mine=kept", false},
		"the working folder": {"s/a=old", ".", "run.sh=new s/a=new", false},
	} {
		t.Run(name, func(t *testing.T) {
			start(t, c.before)
			old, _ := os.Stat(c.path)
			must(t, outfile.WriteFolder(c.path, files(output)))
			expect(t, c.after)
			if old != nil && os.SameFile(old, stat(t, c.path)) == c.swapped {
				t.Errorf("want the folder swapped whole: %t", c.swapped)
			}
			if stat(t, filepath.Join(c.path, "run.sh")).Mode()&0o100 == 0 {
				t.Error("the script is not executable")
			}
		})
	}
}

func TestAFailureLeavesTheFolderAsItWas(t *testing.T) {
	const before = "elsewhere/b=old out/a=old out/d/e=old"
	for _, name := range []string{"../elsewhere/b", "s/../../b", "link/b", "d", "a/b", strings.Repeat("long", 100)} {
		start(t, before)
		must(t, os.Symlink("../elsewhere", "out/link"))
		if outfile.WriteFolder("out", files("a=new "+name+"=new")) == nil {
			t.Errorf("%s was written", name)
		}
		expect(t, before)
	}
}
