package bridge

import (
	"io/fs"
	"path"
	"slices"
	"testing/fstest"
)

// File is one of the caller's files.
type File struct {
	Name string
	Data []byte
}

// folder serves files by any spelling of their names: a/../b, ./b and /b are all b.
type folder struct {
	files fstest.MapFS
	// unlisted files can be opened, but no folder stands for them.
	unlisted map[string]bool
}

func newFolder(files []File, unlisted []string) folder {
	f := folder{fstest.MapFS{}, map[string]bool{}}
	for _, name := range unlisted {
		f.unlisted[plain(name)] = true
	}
	for _, file := range files {
		f.files[plain(file.Name)] = &fstest.MapFile{Data: file.Data}
	}
	return f
}

func (f folder) Open(name string) (fs.File, error) { return f.files.Open(plain(name)) }

func (f folder) ReadDir(name string) ([]fs.DirEntry, error) {
	entries, err := f.files.ReadDir(plain(name))
	return slices.DeleteFunc(entries, func(entry fs.DirEntry) bool { return f.unlisted[path.Join(plain(name), entry.Name())] }), err
}

func plain(name string) string { return path.Join(".", path.Join("/", name)) }
