package rewrite

import (
	"bytes"
	"errors"
	"io/fs"

	"github.com/rehearse/rehearse/harness/internal/disk"
	"github.com/rehearse/rehearse/harness/internal/page"
)

var errChangedMeanwhile = errors.New("it changed during the run, so it was not rewritten; run again")

// write yields to an editor that saved the file during the run.
func (c change) write() error {
	current, err := page.ReadFile(c.file)
	switch {
	case errors.Is(err, fs.ErrNotExist) && c.old == nil: // a lab's first golden file
	case err != nil:
		return err
	case bytes.Equal(current, c.new): // reached before, through a link
		return nil
	case !bytes.Equal(current, c.old):
		return errChangedMeanwhile
	}
	return disk.Write(c.file, c.new)
}
