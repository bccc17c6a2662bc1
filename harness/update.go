package harness

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"github.com/natefinch/atomic"
	"github.com/rogpeppe/go-internal/diff"

	"github.com/rehearse/rehearse/harness/result"
)

// Update is Check that also rewrites the replies and golden lines that are
// false. With a preview, it writes a diff there and changes no file.
func Update(ctx context.Context, paths []string, opts Options, preview io.Writer) (*result.Report, error) {
	return rewrite(ctx, paths, opts, preview, mendFalse)
}

// Record fills in the replies of commands that have none, and gives bare
// commands a prompt. With a preview, it writes a diff there and changes no file.
func Record(ctx context.Context, paths []string, opts Options, preview io.Writer) (*result.Report, error) {
	return rewrite(ctx, paths, opts, preview, fillMissing)
}

// A change is a file's new content, with the cases as they are once it is written.
type change struct {
	file     string
	old, new []byte
	cases    []result.Case
}

func rewrite(ctx context.Context, paths []string, opts Options, preview io.Writer, goal rewriteGoal) (*result.Report, error) {
	if len(opts.Servers) > 1 || opts.Repeat > 1 {
		return nil, errors.New("replies are recorded from one run on one server")
	}
	opts.Servers = opts.ServerSpecs()[:1]
	p, err := makePlan(ctx, paths, opts, goal == fillMissing)
	if err != nil {
		return nil, err
	}
	if at := slices.IndexFunc(p.pages, func(found *page) bool { return !found.onDisk }); at >= 0 && preview == nil {
		return nil, fmt.Errorf("%s is not a file that can be rewritten; --diff shows the changes", p.pages[at].name)
	}
	if goal == fillMissing {
		p.courses = nil
	}
	goldens := p.readGoldens()
	var mu sync.Mutex
	mended := map[*page]*change{}
	report, err := p.onEachServer(ctx, opts, func(s *Session) (result.Run, error) {
		return s.runPlan(ctx, p, func(ctx context.Context, found *page) result.Case {
			before, after := s.rewritePage(ctx, found, goal)
			mu.Lock()
			defer mu.Unlock()
			mended[found] = after
			return before
		})
	})
	if err != nil {
		return nil, err
	}
	run := &report.Runs[0]
	changes := p.goldenChanges(run.Cases, goldens)
	for _, found := range p.pages {
		c := change{file: found.name, old: found.content, new: found.content}
		if after := mended[found]; after != nil {
			c = *after
		}
		if goal == mendFalse {
			if err := c.addPrograms(run.Cases); err != nil {
				return nil, err
			}
		}
		changes = append(changes, c)
	}
	if err := apply(changes, run, preview); err != nil {
		return nil, err
	}
	// Claims rest on the checks, which have changed.
	run.Cases = slices.DeleteFunc(run.Cases, func(c result.Case) bool { return c.Kind == result.Course || c.Kind == result.Quiz })
	_, faults := judgeCitations(p.courses, run.Cases, !p.partial)
	run.Cases = append(run.Cases, faults...)
	return report, nil
}

func apply(changes []change, run *result.Run, preview io.Writer) error {
	places := map[string]int{}
	for i, c := range run.Cases {
		places[c.Name] = i
	}
	for _, c := range changes {
		if bytes.Equal(c.old, c.new) {
			continue
		}
		if preview != nil {
			name := filepath.ToSlash(c.file)
			if _, err := preview.Write(diff.Diff(name, c.old, name, c.new)); err != nil {
				return err
			}
			continue
		}
		err := c.write()
		for _, after := range c.cases {
			if kept := &run.Cases[places[after.Name]]; err == nil {
				*kept = after
			} else {
				kept.Error = located(c.file, err)
			}
		}
	}
	return nil
}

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
	current, err := readFile(target)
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

// readGoldens notes each golden file as it is before the labs run.
func (p *plan) readGoldens() map[string][]byte {
	goldens := map[string][]byte{}
	for _, c := range p.courses {
		for _, l := range c.Labs {
			goldens[c.Path(l.Golden)], _ = fs.ReadFile(c.FS, l.Golden) // there may be none yet
		}
	}
	return goldens
}

func (p *plan) goldenChanges(cases []result.Case, goldens map[string][]byte) (changes []change) {
	for _, c := range p.courses {
		for _, l := range c.Labs {
			at := slices.IndexFunc(cases, func(done result.Case) bool { return done.Name == c.ID(l.Name) })
			if at < 0 {
				continue
			}
			if file, content, ok := goldenUpdate(c, l, cases[at]); ok {
				changes = append(changes, change{file, goldens[file], content, []result.Case{asRecorded(cases[at])}})
			}
		}
	}
	return changes
}

// addPrograms also rewrites the output of the file's @run blocks.
func (c *change) addPrograms(cases []result.Case) error {
	content, recorded, err := programUpdate(c.file, c.new, cases)
	if err != nil || len(recorded) == 0 {
		return err
	}
	c.new = content
	for _, done := range cases {
		if slices.Contains(recorded, done.Name) {
			c.cases = append(c.cases, asRecorded(done))
		}
	}
	return nil
}

// asRecorded returns a program's case as it is once its output is the golden one.
func asRecorded(c result.Case) result.Case {
	c.Checks = slices.Clone(c.Checks)
	for i := range c.Checks {
		if check := &c.Checks[i]; check.Status == result.Fail {
			check.Status, check.Updated, check.Reason, check.Hint = result.Pass, true, "", ""
		}
	}
	return c
}
