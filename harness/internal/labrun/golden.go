package labrun

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"slices"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/rehearse/rehearse/harness/course"
	"github.com/rehearse/rehearse/harness/internal/golden"
	"github.com/rehearse/rehearse/harness/result"
)

// readGolden reads a lab's golden file. One that does not exist yet is empty,
// and found is false.
func readGolden(c *course.Course, l course.Lab) (g golden.Golden, found bool, err error) {
	g = golden.Golden{File: c.Path(l.Golden), FirstLine: 1}
	content, err := fs.ReadFile(c.FS, l.Golden)
	if errors.Is(err, fs.ErrNotExist) {
		return g, false, nil
	}
	if err == nil {
		content, _, err = transform.Bytes(unicode.BOMOverride(transform.Nop), content)
	}
	if err != nil {
		return g, false, fmt.Errorf("%s: %w", g.File, err)
	}
	g.Lines = golden.Lines(string(content))
	return g, true, nil
}

// GoldenUpdate returns the file that a lab's finished case should be recorded
// in, and its new content. ok is false when nothing needs recording, or when
// the run is no sound basis: it broke, stopped early or failed a named check.
func GoldenUpdate(c *course.Course, l course.Lab, finished result.Case) (file string, content []byte, ok bool) {
	file = c.Path(l.Golden)
	if !c.OnDisk || !Recordable(finished, func(check result.Check) bool { return check.File == file }) {
		return "", nil, false
	}
	for _, line := range golden.Lines(finished.Output) {
		content = append(append(content, line...), '\n')
	}
	old, _ := fs.ReadFile(c.FS, l.Golden) // there may be none yet
	if bytes.Contains(old, []byte("\r\n")) {
		content = bytes.ReplaceAll(content, []byte("\n"), []byte("\r\n"))
	}
	if bom := []byte("\ufeff"); bytes.HasPrefix(old, bom) {
		content = append(bom, content...)
	}
	return file, content, true
}

// Recordable reports whether a case fails in its golden lines and nowhere else.
func Recordable(finished result.Case, isGolden func(result.Check) bool) bool {
	unsound := slices.ContainsFunc(finished.Checks, func(check result.Check) bool {
		return check.Status == result.Unverified || check.Status == result.Fail && !isGolden(check)
	})
	return finished.Error == "" && !unsound && !slices.Contains(finished.Notes, passwordHidden) && finished.Tally().Fail > 0
}
