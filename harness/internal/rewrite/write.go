package rewrite

import (
	"bytes"
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/natefinch/atomic"

	"github.com/rehearse/rehearse/harness/internal/page"
)

var errChangedMeanwhile = errors.New("it changed during the run, so it was not rewritten; run again")

// write replaces the file in one step, so that a kill leaves it whole.
func (c change) write() error {
	target, err := filepath.EvalSymlinks(c.file)
	if errors.Is(err, fs.ErrNotExist) && c.old == nil { // a lab's first golden file
		const ordinary = 0o644
		if err := os.MkdirAll(filepath.Dir(c.file), 0o750); err != nil {
			return err
		}
		return errors.Join(atomic.WriteFile(c.file, bytes.NewReader(c.new)), os.Chmod(c.file, ordinary))
	}
	if err != nil {
		return err
	}
	current, err := page.ReadFile(target)
	switch {
	case err != nil:
		return err
	case bytes.Equal(current, c.new): // reached before, through a link
		return nil
	case !bytes.Equal(current, c.old):
		return errChangedMeanwhile
	}
	return atomic.WriteFile(target, bytes.NewReader(c.new))
}
