package bridge

import (
	"io/fs"
	"path"
	"testing/fstest"
)

// File is one of the caller's files.
type File struct {
	Name string
	Data []byte
}

// folder serves files by any spelling of their names: a/../b, ./b and /b are all b.
type folder struct{ files fstest.MapFS }

func newFolder(files []File) folder {
	f := folder{fstest.MapFS{}}
	for _, file := range files {
		f.files[plain(file.Name)] = &fstest.MapFile{Data: file.Data}
	}
	return f
}

func (f folder) Open(name string) (fs.File, error) { return f.files.Open(plain(name)) }

func plain(name string) string { return path.Join(".", path.Join("/", name)) }
