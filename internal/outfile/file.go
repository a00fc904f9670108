// Package outfile replaces files and folders so that a failure or a kill leaves
// the old ones whole.
package outfile

import (
	"crypto/rand"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
)

// Write replaces the file at path, or the one that a link there leads to, by
// what fill writes. The file keeps its permissions.
func Write(path string, executable bool, fill func(io.Writer) error) error {
	old, _ := os.Stat(path)
	if old != nil && !old.Mode().IsRegular() {
		// A pipe or a device cannot be replaced; for a folder, opening it says so.
		stream, err := os.OpenFile(path, os.O_WRONLY, 0)
		if err != nil {
			return err
		}
		return errors.Join(fill(stream), stream.Close())
	}
	path = resolve(path)
	draft := filepath.Join(filepath.Dir(path), draftName())
	err := create(draft, old, executable, fill)
	if err == nil {
		err = os.Rename(draft, path)
	}
	if err != nil {
		_ = os.Remove(draft)
	}
	return err
}

// resolve follows the links of a path that exists.
func resolve(path string) string {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		return target
	}
	return path
}

// draftName is hidden, so that what a kill leaves behind is never read as an input.
func draftName() string { return ".berth-" + rand.Text()[:10] }

// create writes a new file to the disk, with the permissions of old if there is one.
func create(path string, old fs.FileInfo, executable bool, fill func(io.Writer) error) error {
	mode := fs.FileMode(0o666)
	if executable {
		mode = 0o777
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return err
	}
	if old != nil {
		if mode = old.Mode().Perm(); executable {
			mode |= 0o100
		}
		_ = file.Chmod(mode) // some file systems have no permissions
	}
	if err = fill(file); err == nil {
		err = file.Sync()
	}
	return errors.Join(err, file.Close())
}
