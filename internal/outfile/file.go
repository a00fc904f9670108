// Package outfile replaces files and folders so that a failure or a kill leaves
// the old ones whole.
package outfile

import (
	"cmp"
	"crypto/rand"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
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
	path, err := resolve(path)
	if err != nil {
		return err
	}
	draft := filepath.Join(filepath.Dir(path), draftName())
	if err = create(draft, old, executable, fill); err == nil {
		err = os.Rename(draft, path)
	}
	if err != nil {
		_ = os.Remove(draft)
	}
	return err
}

// resolve follows the links of a path, also to a target that is not there yet.
func resolve(path string) (string, error) {
	target, err := filepath.EvalSymlinks(path)
	if !errors.Is(err, fs.ErrNotExist) {
		return target, err
	}
	// Cleaning would be wrong for ".." after a link, so the folder is resolved first.
	folder, name := filepath.Split(strings.TrimRight(filepath.FromSlash(path), string(filepath.Separator)))
	if name == "" {
		return "", err
	}
	if folder, err = resolve(cmp.Or(folder, ".")); err != nil {
		return "", err
	}
	path = filepath.Join(folder, name)
	link, err := os.Readlink(path)
	switch {
	case err != nil:
		return path, nil //nolint:nilerr // it is no link
	case filepath.IsAbs(link):
		return resolve(link)
	}
	return resolve(folder + string(filepath.Separator) + link)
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
