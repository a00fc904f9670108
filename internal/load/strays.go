package load

import (
	"bytes"
	"errors"
	"io/fs"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/berth-planner/berth/internal/phrase"
	"github.com/berth-planner/berth/internal/platform"
	"github.com/berth-planner/berth/model"
)

// A folder may hold other tools' files. They never fail a run, and an input that
// is merely broken never passes for one of them.

// reason says why something in a folder is left out.
type reason string

const (
	foreign        reason = "of no format that it reads"
	strayPlan      reason = "a plan counts only after --previous or --plan"
	notChosen      reason = "not part of this deployment"
	otherExtension reason = "by extension"
	subfolder      reason = "it reads no subfolder"
)

func (f *file) isBroken() bool { return f.err != nil || f.source.Syntax != nil }

func (f *file) isDoubtful() bool { return f.format.IsDoubtful != nil && f.format.IsDoubtful(f.source) }

// resemblesInput reports whether a file is an input, or was evidently meant as one.
func (f *file) resemblesInput() bool {
	switch {
	case f.err != nil && !errors.Is(f.err, platform.ErrTooLarge):
		return true // for all that berth can tell
	case len(f.head) > 0 && f.isBroken():
		return fromHead(f.source.Name, f.head).resemblesInput()
	case f.format != nil:
		return f.format != planFormat && !f.isDoubtful()
	case f.source.Syntax != nil || f.source.Root().IsScalar(): // a client's table is one long scalar
		return marks().MatchString(f.source.Text[:min(len(f.source.Text), headBytes)])
	}
	_, meant := misspeltKey(f.source)
	return meant != ""
}

// fromHead makes what it can of the start of a file, in whatever encoding.
func fromHead(name string, head []byte) *file {
	source := platform.NewSource(name, bytes.ToValidUTF8(bytes.ReplaceAll(head, []byte{0}, nil), nil))
	return &file{source: source, format: Recognise(source)}
}

// marks matches a top-level key of any format, in YAML or JSON, or one of its marks.
var marks = sync.OnceValue(func() *regexp.Regexp {
	keys := strings.Join(topKeys(), "|")
	patterns := []string{`(?m)^(?:` + keys + `):`, `\A\s*\{\s*"(?:` + keys + `)"\s*:`}
	for _, format := range formats() {
		for _, mark := range format.Marks {
			patterns = append(patterns, regexp.QuoteMeta(mark))
		}
	}
	return regexp.MustCompile(strings.Join(patterns, "|"))
})

func topKeys() (keys []string) {
	for _, format := range formats() {
		keys = append(keys, format.TopKeys...)
	}
	return keys
}

// reportLeftOut names, in one line for each folder, what was not used and might matter.
// It gives the files that no output may replace, and those of them that were not used.
func (l *loader) reportLeftOut(entries []entry) (read, leftOut []string) {
	read = slices.Collect(maps.Keys(l.used))
	var folders []*folder
	names := map[*folder]map[reason][]string{}
	for _, e := range entries {
		if e.folder != nil && names[e.folder] == nil {
			folders, names[e.folder] = append(folders, e.folder), l.unreadInputs(e.folder)
		}
		why, name := l.leftOut[e.source.Name], e.source.Name
		if why == "" || l.used[name] {
			continue
		}
		if leftOut = append(leftOut, name); why != strayPlan {
			read = append(read, name)
		}
		if e.err != nil || !isEmpty(e.source) {
			names[e.folder][why] = append(names[e.folder][why], path.Base(name))
		}
	}
	for _, within := range folders {
		const shown = 10
		var parts []string
		for _, why := range []reason{notChosen, otherExtension, subfolder, strayPlan, foreign} {
			if len(names[within][why]) > 0 {
				parts = append(parts, phrase.List(names[within][why], shown)+" ("+string(why)+")")
			}
		}
		if len(parts) > 0 {
			l.diags.Warnf(model.Position{File: within.name}, "unused-file", "berth leaves out %s; name any that should count", strings.Join(parts, "; "))
		}
	}
	slices.Sort(read)
	return read, leftOut
}

// unreadInputs finds the subfolders and other files of a folder that hold an input which was not used.
func (l *loader) unreadInputs(within *folder) map[reason][]string {
	names := map[reason][]string{}
	for _, name := range within.unread {
		switch base := path.Base(name); {
		case strings.HasPrefix(base, "."):
		case strings.HasSuffix(name, "/"):
			if l.holdsUnusedInput(strings.TrimSuffix(name, "/")) {
				names[subfolder] = append(names[subfolder], base+"/")
			}
		case l.used[strings.TrimSuffix(name, path.Ext(name))]: // a backup or a sample of a file that counts
		default:
			// Prose and scripts may quote an input, so only a file that parses will do.
			if f := l.glance(name); f != nil && f.format != nil && (f.format == sheetFormat || !f.isBroken()) && l.mightCount(f) {
				names[otherExtension] = append(names[otherExtension], base)
			}
		}
	}
	return names
}

// holdsUnusedInput looks at the first files below a subfolder, which may be a whole source tree.
func (l *loader) holdsUnusedInput(root string) (found bool) {
	entriesLeft, extensions := 200, Extensions()
	_ = fs.WalkDir(l.files.FS, root, func(name string, entry fs.DirEntry, err error) error {
		switch entriesLeft--; {
		case err != nil:
			return fs.SkipDir
		case found || entriesLeft < 0:
			return fs.SkipAll
		case entry.IsDir() && strings.HasPrefix(entry.Name(), "."):
			return fs.SkipDir
		case !entry.IsDir() && slices.Contains(extensions, extensionOf(name)):
			f := l.glance(name)
			found = f != nil && l.mightCount(f)
		}
		return nil
	})
	return found
}

// mightCount reports whether a file would be used if it were named. A doubtful one would beside its own platform's.
func (l *loader) mightCount(f *file) bool {
	return f.resemblesInput() || f.format != nil && l.platform != nil && PlatformOf(f.format) == l.platform && !f.isBroken()
}

// glance reads the start of a plain file that was not used; nil for anything else.
func (l *loader) glance(name string) *file {
	if l.used[name] || name == cleanName(l.Previous) {
		return nil
	}
	head, err := l.files.readPlain(name, headBytes)
	if err != nil && !errors.Is(err, platform.ErrTooLarge) {
		return nil
	}
	return fromHead(name, head)
}
