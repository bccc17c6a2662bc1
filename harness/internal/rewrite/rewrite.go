// Package rewrite is --update and record: it puts true replies into files.
package rewrite

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"io/fs"
	"path/filepath"
	"slices"
	"sync"

	"github.com/rogpeppe/go-internal/diff"

	"github.com/rehearse/rehearse/harness/internal/claims"
	"github.com/rehearse/rehearse/harness/internal/page"
	"github.com/rehearse/rehearse/harness/internal/plan"
	"github.com/rehearse/rehearse/harness/result"
)

// A change is a file's new content, with the cases as they are once it is written.
type change struct {
	file     string
	old, new []byte
	cases    []result.Case
}

// A Rewrite gathers the changes of one run, and makes them at its end.
type Rewrite struct {
	plan    *plan.Plan
	goal    Goal
	preview io.Writer
	goldens map[string][]byte

	mu      sync.Mutex
	mended  map[*page.Page]*change
	samples map[string][]sampleChange // by file
}

// Begin comes before the run. With a preview, the changes are written there as
// a diff, and no file changes.
func Begin(p *plan.Plan, goal Goal, preview io.Writer) (*Rewrite, error) {
	if at := slices.IndexFunc(p.Pages, func(found *page.Page) bool { return !found.OnDisk }); at >= 0 && preview == nil {
		return nil, fmt.Errorf("%s is not a file that can be rewritten; --diff shows the changes", p.Pages[at].Name)
	}
	return &Rewrite{plan: p, goal: goal, preview: preview, goldens: readGoldens(p), mended: map[*page.Page]*change{}, samples: map[string][]sampleChange{}}, nil
}

// Page checks a page, and notes how to mend it. It is safe for concurrent use.
func (r *Rewrite) Page(ctx context.Context, checker page.Checker, found *page.Page) result.Case {
	before, after := rewritePage(ctx, checker, found, r.goal)
	r.mu.Lock()
	defer r.mu.Unlock()
	r.mended[found] = after
	return before
}

// Finish makes the changes, and brings the run's cases up to date.
func (r *Rewrite) Finish(run *result.Run) error {
	changes := goldenChanges(r.plan, run.Cases, r.goldens)
	for _, found := range r.plan.Pages {
		c := change{file: found.Name, old: found.Content, new: found.Content}
		if after := r.mended[found]; after != nil {
			c = *after
		}
		if r.goal == MendFalse {
			if err := c.addPrograms(run.Cases); err != nil {
				return err
			}
		}
		changes = append(changes, c)
	}
	changeOf := func(file string, content []byte) *change {
		at := slices.IndexFunc(changes, func(c change) bool { return filepath.Clean(c.file) == filepath.Clean(file) })
		if at < 0 {
			at, changes = len(changes), append(changes, change{file: file, old: content, new: content})
		}
		return &changes[at]
	}
	for _, found := range r.plan.Samples {
		if mends := r.samples[found.Name]; mends != nil {
			if err := changeOf(found.Name, found.Content).addSamples(found, mends); err != nil {
				return fmt.Errorf("%s: %w", found.Name, err)
			}
		}
	}
	for _, c := range r.plan.Courses {
		for _, l := range c.Labs {
			at := slices.IndexFunc(run.Cases, func(done result.Case) bool { return done.Name == c.ID(l.Name) })
			if content, err := fs.ReadFile(c.FS, l.Lesson); err == nil && at >= 0 && c.OnDisk {
				if err := changeOf(c.Path(l.Lesson), content).addLesson(c, l, run.Cases[at]); err != nil {
					return fmt.Errorf("%s: %w", c.Path(l.Lesson), err)
				}
			}
		}
	}
	if err := apply(changes, run, r.preview); err != nil {
		return err
	}
	// Claims rest on the checks, which have changed.
	run.Cases = slices.DeleteFunc(run.Cases, func(c result.Case) bool { return c.Kind == result.Course || c.Kind == result.Quiz })
	_, faults := claims.Judge(r.plan.Courses, run.Cases, !r.plan.Partial)
	run.Cases = append(run.Cases, faults...)
	return nil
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
				kept.Error = page.Located(c.file, err)
			}
		}
	}
	return nil
}
