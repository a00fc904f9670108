package load

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"path"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/berth-planner/berth/internal/limit"
	"github.com/berth-planner/berth/internal/platform"
)

// Stdin is the name that stands for standard input.
const Stdin = "-"

var errTooLarge = fmt.Errorf("it is larger than the limit of %d MiB", limit.FileBytes>>20)

// Files reads and parses each file once.
type Files struct {
	FS    fs.FS
	Stdin io.Reader
	// Root is the path of the folder that relative names start from.
	Root string

	known map[string]*file
}

type file struct {
	source *platform.Source // has only its name if err is set
	format *platform.Format
	err    error
}

// entry is a file as the arguments gave it.
type entry struct {
	*file
	folder *folder // nil if the file was named itself
}

// folder is an argument that stands for files.
type folder struct {
	name string
	// unread are the paths of its other entries. A subfolder's ends in a slash.
	unread []string
}

// Share reads files or folders now, for every later Fork to use. It skips empty names.
func (f *Files) Share(names ...string) {
	f.expand(slices.DeleteFunc(slices.Clone(names), func(name string) bool { return name == "" }))
}

// Fork gives Files that know what f knows, and whose further reading f does not keep.
func (f *Files) Fork() *Files {
	fork := *f
	fork.known, fork.Stdin = maps.Clone(f.known), nil
	return &fork
}

// expand gives the files that names stand for, each once, parsed side by side.
func (f *Files) expand(names []string) []entry {
	var entries []entry
	var unread []*file
	listed := map[*file]bool{}
	for _, name := range names {
		members, within := f.list(name)
		for _, member := range members {
			found, isNew := f.lookup(member)
			if isNew {
				unread = append(unread, found)
			}
			if !listed[found] {
				listed[found] = true
				entries = append(entries, entry{found, within})
			}
		}
	}
	f.parseAll(unread)
	return entries
}

func (f *Files) parseAll(unread []*file) {
	if len(unread) == 1 { // as in most jobs of a batch, where a new goroutine would cost more than the file
		f.parse(unread[0])
		return
	}
	var parsers errgroup.Group
	parsers.SetLimit(runtime.GOMAXPROCS(0))
	for _, found := range unread {
		parsers.Go(func() error { f.parse(found); return nil })
	}
	_ = parsers.Wait() // each file keeps its own error
}

// list gives the files of a folder that have one of [Extensions], or else the name itself.
func (f *Files) list(name string) (names []string, within *folder) {
	if info, err := fs.Stat(f.FS, cleanName(name)); name == Stdin || err != nil || !info.IsDir() {
		return []string{name}, nil
	}
	within = &folder{name: cleanName(name)}
	extensions := Extensions()
	children, _ := fs.ReadDir(f.FS, within.name) // on failure, reading the name as a file says why
	for _, child := range children {
		switch member := cleanName(strings.TrimSuffix(name, "/") + "/" + child.Name()); {
		case child.IsDir():
			within.unread = append(within.unread, member+"/")
		case strings.HasPrefix(child.Name(), ".") || !slices.Contains(extensions, strings.ToLower(path.Ext(member))):
			within.unread = append(within.unread, member)
		default:
			names = append(names, member)
		}
	}
	if names == nil {
		return []string{name}, nil
	}
	return names, within
}

// cleanName cleans a name unless it has "..", which after a link is not the same as going back.
func cleanName(name string) string {
	if name == "" || slices.Contains(strings.Split(name, "/"), "..") {
		return name
	}
	return path.Clean(name)
}

func (f *Files) lookup(name string) (found *file, isNew bool) {
	name = cleanName(name)
	if found = f.known[name]; found != nil {
		return found, false
	}
	if f.known == nil {
		f.known = map[string]*file{}
	}
	f.known[name] = &file{source: &platform.Source{Name: name}}
	return f.known[name], true
}

func (f *Files) get(name string) *file {
	found, isNew := f.lookup(name)
	if isNew {
		f.parse(found)
	}
	return found
}

func (f *Files) parse(found *file) {
	data, err := f.read(found.source.Name)
	if err != nil {
		if inner, ok := errors.AsType[*fs.PathError](err); ok {
			err = inner.Err
		}
		found.err = err
		return
	}
	found.source = platform.NewSource(found.source.Name, data)
	found.format = Recognise(found.source)
}

func (f *Files) read(name string) ([]byte, error) {
	if name == Stdin {
		if f.Stdin == nil {
			return nil, errors.New("there is no standard input here")
		}
		return readLimited(f.Stdin)
	}
	opened, err := f.FS.Open(name)
	if err != nil {
		return nil, err
	}
	defer func() { _ = opened.Close() }()
	switch info, err := opened.Stat(); {
	case err != nil:
		return nil, err
	case info.IsDir():
		return nil, errFolder
	case info.Size() > limit.FileBytes:
		return nil, errTooLarge
	}
	return readLimited(opened)
}

var errFolder = errors.New("it is a folder")

func readLimited(r io.Reader) ([]byte, error) {
	data, err := io.ReadAll(io.LimitReader(r, limit.FileBytes+1))
	if len(data) > limit.FileBytes {
		return nil, errTooLarge
	}
	return data, err
}

// open reads a file that another refers to. Only a plain file will do, since a
// pipe or a device that a stranger's template names might never end.
func (f *Files) open(name string) (*platform.Source, error) {
	if info, err := fs.Stat(f.FS, cleanName(name)); err == nil && !info.Mode().IsRegular() {
		return nil, errors.New("it is not a plain file")
	}
	found := f.get(name)
	if found.err != nil {
		return nil, found.err
	}
	return found.source, nil
}

// folderName names the folder that holds a file.
func (f *Files) folderName(name string) string {
	folder := path.Dir(name)
	if !path.IsAbs(folder) {
		folder = path.Join(f.Root, folder)
	}
	if base := path.Base(folder); base != "." && base != ".." && base != "/" {
		return base
	}
	return "default"
}
