package load

import (
	"io"
	"io/fs"
	"maps"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/berth-planner/berth/internal/platform"
	"github.com/berth-planner/berth/internal/yamlnode"
)

// Stdin is the name that stands for standard input.
const Stdin = "-"

// Files reads and parses each file once.
type Files struct {
	FS    fs.FS
	Stdin io.Reader
	// Root is the path of the folder that relative names start from.
	Root string

	known  map[string]*file
	budget *yamlnode.Budget
}

type file struct {
	source *platform.Source // has only its name if err is set
	format *platform.Format
	err    error
	// head is the start of a file that is too large, or not text.
	head []byte
}

// entry is a file as the arguments gave it.
type entry struct {
	*file
	folder *folder // that stood for it, or nil
	// isNamed says that an argument is this file itself, so that it cannot be left out.
	isNamed bool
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
	if fork.known, fork.Stdin = maps.Clone(f.known), nil; f.known != nil {
		fork.budget = f.budget.Fork()
	}
	return &fork
}

// expand gives the files that names stand for, each once, parsed side by side.
func (f *Files) expand(names []string) []entry {
	var entries []entry
	var unread []*file
	listed, named := map[*file]bool{}, map[string]bool{}
	for _, name := range names {
		named[cleanName(name)] = true
	}
	for _, name := range names {
		members, within := f.list(name)
		for _, member := range members {
			found, isNew := f.lookup(member)
			if isNew {
				unread = append(unread, found)
			}
			if !listed[found] {
				listed[found] = true
				entries = append(entries, entry{found, within, named[found.source.Name]})
			}
		}
	}
	f.parseAll(unread)
	return f.withoutOtherKinds(entries)
}

// withoutOtherKinds moves the files that do not suit their extension to their folders'
// unread ones. A folder that is then left with none stands for itself, which is an error.
func (f *Files) withoutOtherKinds(entries []entry) (kept []entry) {
	for i, e := range entries {
		if e.isNamed || e.suitsExtension() {
			kept = append(kept, e)
			continue
		}
		at, _ := slices.BinarySearch(e.folder.unread, e.source.Name)
		e.folder.unread = slices.Insert(e.folder.unread, at, e.source.Name)
		if isLast := i+1 == len(entries) || entries[i+1].folder != e.folder; isLast && (len(kept) == 0 || kept[len(kept)-1].folder != e.folder) {
			kept = append(kept, entry{file: f.get(e.folder.name), isNamed: true})
		}
	}
	return kept
}

// suitsExtension is false for a file such as prod.env, which was read for one format and has another or none.
func (f *file) suitsExtension() bool {
	extension := extensionOf(f.source.Name)
	return slices.Contains(commonExtensions, extension) || f.format != nil && slices.Contains(f.format.Extensions, extension) || f.isBroken() && f.resemblesInput()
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
		case strings.HasPrefix(child.Name(), ".") || !slices.Contains(extensions, extensionOf(member)) || !child.Type().IsRegular() && !f.isPlain(member):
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

func extensionOf(name string) string { return strings.ToLower(path.Ext(name)) }

// isPlain reports whether a name leads to a plain file. A pipe or a device might never end.
func (f *Files) isPlain(name string) bool {
	info, err := fs.Stat(f.FS, name)
	return err == nil && info.Mode().IsRegular()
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
		f.known, f.budget = map[string]*file{}, &yamlnode.Budget{}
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

func (f *Files) absPath(name string) string {
	if filepath.IsAbs(name) {
		return path.Clean(name)
	} else if filepath.IsAbs(f.Root) {
		return path.Join(f.Root, name)
	}
	return ""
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
