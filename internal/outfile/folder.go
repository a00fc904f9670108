package outfile

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/berth-planner/berth/internal/platform"
)

// WriteFolder puts files below a folder, and never outside it. A folder that is
// new, or has only earlier versions of these files, appears whole in one step.
// One with other files keeps them, and no file is replaced until all are written.
func WriteFolder(path string, files []platform.File) error {
	names := map[string]bool{}
	for _, file := range files {
		if !fs.ValidPath(file.Name) || !filepath.IsLocal(file.Name) {
			return fmt.Errorf("the name %q leads out of the folder", file.Name)
		}
		names[file.Name] = true
		for folder := filepath.Dir(file.Name); folder != "."; folder = filepath.Dir(folder) {
			names[filepath.ToSlash(folder)+"/"] = true
		}
	}
	path, err := resolve(path)
	if err == nil {
		path, err = filepath.Abs(path)
	}
	if err != nil {
		return err
	}
	old, err := os.Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
			return err
		}
		return stage(filepath.Dir(path), path, files, func(draft string) error { return os.Rename(draft, path) })
	case err != nil:
		return err
	case !old.IsDir():
		return errors.New("it is a file, and this output is a folder")
	}
	swap := func(draft string) error {
		if err := os.Chmod(draft, old.Mode()); err != nil {
			return err
		}
		return exchange(draft, path)
	}
	// A mount point cannot be swapped, nor a folder whose parent is read-only.
	if holdsOnly(path, names) && stage(filepath.Dir(path), path, files, swap) == nil {
		return nil
	}
	return stage(path, path, files, func(draft string) error { return moveIn(path, filepath.Base(draft), files) })
}

// holdsOnly reports whether swapping a folder for one with these files would
// take nothing away, a shell's working folder included.
func holdsOnly(path string, names map[string]bool) bool {
	here, _ := os.Stat(".")
	return nil == fs.WalkDir(os.DirFS(path), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		if entry.IsDir() {
			if info, err := entry.Info(); err != nil || os.SameFile(info, here) || name != "." && !names[name+"/"] {
				return fs.ErrExist
			}
		} else if !entry.Type().IsRegular() || !names[name] {
			return fs.ErrExist
		}
		return nil
	})
}

// stage writes the files into a new folder below parent, for commit to put in place.
func stage(parent, target string, files []platform.File, commit func(draft string) error) error {
	draft := filepath.Join(parent, draftName())
	defer func() { _ = os.RemoveAll(draft) }()
	for _, file := range files {
		path := filepath.Join(draft, file.Name)
		if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
			return err
		}
		old, _ := os.Stat(filepath.Join(target, file.Name))
		if old != nil && old.IsDir() {
			return fmt.Errorf("%s in it is a folder", file.Name)
		}
		if err := create(path, old, file.Executable, Bytes(file.Data)); err != nil {
			return err
		}
	}
	return commit(draft)
}

// Bytes fills a file with data.
func Bytes(data []byte) func(io.Writer) error {
	return func(w io.Writer) error {
		_, err := w.Write(data)
		return err
	}
}

// moveIn renames staged files into place. The root refuses links that lead out.
func moveIn(path, draft string, files []platform.File) error {
	root, err := os.OpenRoot(path)
	if err != nil {
		return err
	}
	defer func() { _ = root.Close() }()
	for _, file := range files {
		if err := root.MkdirAll(filepath.Dir(file.Name), 0o777); err != nil {
			return err
		}
	}
	for _, file := range files {
		if err := root.Rename(filepath.Join(draft, file.Name), file.Name); err != nil {
			return err
		}
	}
	return nil
}
