package disk

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/rehearse/rehearse/harness/internal/proc"
)

// overwrite writes into a file that no other can stand in for, as one with hard
// links. That takes several steps, so both contents are first put on disk: after
// a kill the watchdog finishes the write, and after a power cut Recover does.
func overwrite(target string, content []byte, next *draft, names drafts) error {
	old, err := os.ReadFile(target)
	if err != nil {
		return err
	}
	previous, err := newDraft(names.previous, old, private)
	if err != nil {
		return err
	}
	defer previous.discard()
	if err := next.name(); err != nil {
		return err
	}
	forget := proc.RemoveAfterDeath(names.previous)
	defer func() {
		previous.discard()
		next.discard()
		forget()
	}()
	if err := previous.name(); err != nil {
		return err
	}
	// The watchdog writes only while the previous content is on disk too.
	defer proc.MoveAfterDeath(names.next, target)()
	if err = put(target, content); err != nil && put(target, old) != nil {
		next.named, previous.named = false, false // both stay, for Recover
		return fmt.Errorf("%w; its old content is in %s", err, names.previous)
	}
	return err
}

// put frees no space until it is done, so the old content always fits back.
func put(target string, content []byte) error {
	file, err := os.OpenFile(target, os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	if _, err = file.Write(content); err == nil {
		err = errors.Join(file.Truncate(int64(len(content))), file.Sync())
	}
	return errors.Join(err, file.Close())
}

// Recover removes what a killed Write left beside a file, after finishing the
// write if it was cut short. A file that has been edited since stays as it is.
func Recover(name string) error {
	target := Resolve(name)
	names := draftsIn(filepath.Dir(target), target)
	next, err := os.Open(names.next)
	if err != nil {
		return nil //nolint:nilerr // there is none, or it is another user's to recover
	}
	if !tryLock(next) {
		return next.Close() // its writer is alive
	}
	content, err := io.ReadAll(next)
	old, noPrevious := os.ReadFile(names.previous)
	if current, unread := os.ReadFile(target); errors.Join(err, noPrevious, unread) == nil && isMixture(current, old, content) {
		err = put(target, content)
	}
	if err = errors.Join(err, next.Close()); err != nil {
		return err
	}
	return errors.Join(os.RemoveAll(names.previous), os.RemoveAll(names.next))
}

// isMixture reports whether current is what a write cut short makes of old and next.
func isMixture(current, old, next []byte) bool {
	for i, b := range current {
		if (i >= len(old) || b != old[i]) && (i >= len(next) || b != next[i]) {
			return false
		}
	}
	return len(current) >= min(len(old), len(next)) && !bytes.Equal(current, old)
}
