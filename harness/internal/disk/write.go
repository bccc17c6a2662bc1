// Package disk changes the content of people's files, and nothing else about them.
package disk

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/rehearse/rehearse/harness/internal/proc"
)

// ErrReadOnly is the cause of a write to a file that nobody may write to.
var ErrReadOnly = errors.New("it is read-only, so it was left as it is")

// Writable returns why Write would refuse a file, if it would.
func Writable(name string) error {
	info, err := os.Stat(name)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil
	case err != nil || !info.Mode().IsRegular():
		return err
	case info.Mode()&0o222 == 0: // the system would let root through
		return &fs.PathError{Op: "write", Path: name, Err: ErrReadOnly}
	}
	file, err := os.OpenFile(name, os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	return file.Close()
}

// Write gives a file new content, and makes it and its folder if need be. The
// file keeps its owner, mode, extended attributes and links. If the disk fills
// or the process is killed, it ends up with the old content or the new.
func Write(name string, content []byte) error {
	if err := Writable(name); err != nil {
		return err
	}
	info, err := os.Stat(name)
	if err == nil && !info.Mode().IsRegular() { // a device or a pipe
		return os.WriteFile(name, content, 0)
	}
	target := Resolve(name)
	if err := cmp.Or(os.MkdirAll(filepath.Dir(target), 0o777), Recover(target)); err != nil {
		return err
	}
	if info == nil {
		return create(target, content)
	}
	return replace(target, content)
}

func create(target string, content []byte) error {
	d, err := newDraft(draftsIn(filepath.Dir(target), target).next, content, 0o666)
	if err != nil {
		return err
	}
	defer d.discard()
	return d.rename(target)
}

func replace(target string, content []byte) error {
	names := draftsIn(filepath.Dir(target), target)
	d, err := newDraft(names.next, content, private)
	beside := err == nil
	if errors.Is(err, fs.ErrPermission) { // the file may be written, and its folder not
		elsewhere, remove, failure := proc.TempDir()
		if failure != nil {
			return errors.Join(err, failure)
		}
		defer remove()
		names = draftsIn(elsewhere, target)
		d, err = newDraft(names.next, content, private)
	}
	if err != nil {
		return err
	}
	defer d.discard()
	// A rename is one step, but fails on a file that is a mount point.
	if beside && d.passFor(target) && d.rename(target) == nil {
		return nil
	}
	return overwrite(target, content, d, names)
}
