package disk

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/pkg/xattr"
)

// private is the mode of a copy of a file, which may be secret.
const private = 0o600

var errBusy = errors.New("another rehearse is writing it")

// drafts names the copies of a file's next and previous content. The names
// depend on the file alone, so that a later run finds what a killed one left.
type drafts struct{ next, previous string }

func draftsIn(dir, target string) drafts {
	sum := sha256.Sum256([]byte(filepath.Base(target)))
	stem := filepath.Join(dir, fmt.Sprintf(".rehearse-%x", sum[:8]))
	return drafts{stem + ".next", stem + ".previous"}
}

// A draft is content that is safely on disk. It is locked while its writer
// lives. Where the system allows, it has no name until it needs one, and so
// goes with a killed process.
type draft struct {
	file  *os.File
	path  string
	named bool
}

func newDraft(path string, content []byte, mode fs.FileMode) (d *draft, err error) {
	d = &draft{path: path}
	if d.file, err = createUnnamed(filepath.Dir(path), mode); err != nil {
		if d.file, err = os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode); err != nil {
			return nil, busyIfTaken(err)
		}
		d.named = true
	}
	if !tryLock(d.file) {
		err = errBusy
	} else if _, err = d.file.Write(content); err == nil {
		err = d.file.Sync()
	}
	if err != nil {
		d.discard()
		return nil, err
	}
	return d, nil
}

func busyIfTaken(err error) error {
	if errors.Is(err, fs.ErrExist) {
		return errBusy
	}
	return err
}

// name puts the draft at its path.
func (d *draft) name() (err error) {
	if !d.named {
		err = giveName(d.file, d.path)
		d.named = err == nil
	}
	return busyIfTaken(err)
}

func (d *draft) rename(target string) error {
	if err := d.name(); err != nil {
		return err
	}
	err := renameOpen(d.file, d.path, target)
	d.named = err != nil
	return err
}

func (d *draft) discard() {
	_ = d.file.Close() // it was synced
	if d.named {
		_ = os.Remove(d.path) // else the next run does
		d.named = false
	}
}

// passFor makes the draft like target in all but content, and reports whether it could.
func (d *draft) passFor(target string) bool {
	original, err := os.Open(target)
	if err != nil {
		return false
	}
	defer func() { _ = original.Close() }() // only read
	info, err := original.Stat()
	// The mode comes last, since a change of owner or ACL alters it.
	return err == nil && hasOneName(original, info) && copyOwner(d.file, info) == nil &&
		copyAttributes(d.file, original) == nil && d.file.Chmod(info.Mode()) == nil
}

// copyAttributes also covers Linux's ACLs, and drops those inherited from the folder.
func copyAttributes(to, from *os.File) error {
	wanted, err := xattr.FList(from)
	if errors.Is(err, errors.ErrUnsupported) {
		return nil
	}
	inherited, _ := xattr.FList(to) // it is on the same file system
	for _, name := range inherited {
		if !slices.Contains(wanted, name) {
			err = errors.Join(err, xattr.FRemove(to, name))
		}
	}
	for _, name := range wanted {
		value, unread := xattr.FGet(from, name)
		err = errors.Join(err, unread, xattr.FSet(to, name, value))
	}
	return err
}
