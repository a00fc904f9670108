package load

import (
	"errors"
	"io"
	"io/fs"

	"github.com/berth-planner/berth/internal/diag"
	"github.com/berth-planner/berth/internal/limit"
	"github.com/berth-planner/berth/internal/platform"
	"github.com/berth-planner/berth/internal/yamlnode"
)

// headBytes is enough of a file to tell what it is.
const headBytes = 64 << 10

var errFolder = errors.New("it is a folder")

// parse reads, parses and recognises a file.
func (f *Files) parse(found *file) {
	name := found.source.Name
	found.err = f.with(name, func(r io.Reader, size int64) error {
		if size > limit.FileBytes {
			return platform.ErrTooLarge
		} else if !f.budget.Take(size) {
			found.source.Syntax = yamlnode.OverBudget(name)
			return nil
		}
		rest := &io.LimitedReader{R: r, N: limit.FileBytes + 1}
		text, err := platform.Decode(rest, int(size))
		switch {
		case err != nil:
			return err
		case rest.N == 0:
			return platform.ErrTooLarge
		case !f.budget.Take(int64(len(text)) - size):
			found.source.Syntax = yamlnode.OverBudget(name)
		default:
			found.source = platform.ParseSource(name, text, f.budget)
		}
		return nil
	})
	if syntax := found.source.Syntax; found.err == nil && (syntax == nil || !diag.IsLimit(*syntax)) {
		found.format = Recognise(found.source)
	}
	if found.isBroken() && found.source.Text == "" && name != Stdin {
		found.head, _ = f.readPlain(name, headBytes)
	}
}

// with opens a file or standard input for use, with its size: 0 for a stream.
func (f *Files) with(name string, use func(r io.Reader, size int64) error) (err error) {
	defer func() {
		if inner, ok := errors.AsType[*fs.PathError](err); ok {
			err = inner.Err // the message has the name already
		}
	}()
	if name == Stdin {
		if f.Stdin == nil {
			return errors.New("there is no standard input here")
		}
		return use(f.Stdin, 0)
	}
	opened, err := f.FS.Open(name)
	if err != nil {
		return err
	}
	defer func() { _ = opened.Close() }()
	info, err := opened.Stat()
	if err != nil {
		return err
	} else if info.IsDir() {
		return errFolder
	}
	return use(opened, info.Size())
}

// readPlain gives a plain file's bytes. With [platform.ErrTooLarge] it gives the first of them.
func (f *Files) readPlain(name string, most int) (data []byte, err error) {
	if err := f.checkPlain(name); err != nil {
		return nil, err
	}
	err = f.with(cleanName(name), func(r io.Reader, size int64) (err error) {
		if size > int64(most) {
			most = min(most, headBytes)
		}
		if data, err = io.ReadAll(io.LimitReader(r, int64(most)+1)); len(data) > most {
			return platform.ErrTooLarge
		}
		return err
	})
	return data, err
}

// checkPlain refuses what is there and is no plain file, since a pipe or a
// device that a stranger's template names might never end.
func (f *Files) checkPlain(name string) error {
	if info, err := fs.Stat(f.FS, cleanName(name)); err == nil && !info.Mode().IsRegular() {
		return errors.New("it is not a plain file")
	}
	return nil
}

// open reads a file that another refers to.
func (f *Files) open(name string) (*platform.Source, error) {
	if err := f.checkPlain(name); err != nil {
		return nil, err
	}
	found := f.get(name)
	if found.err != nil {
		return nil, found.err
	}
	return found.source, nil
}
