package harness

import (
	"context"

	"github.com/rehearse/rehearse/harness/internal/plan"
	"github.com/rehearse/rehearse/harness/internal/watch"
	"github.com/rehearse/rehearse/harness/result"
)

// Watch calls changed with the files that were saved, added or removed at or
// under paths, until ctx ends.
func Watch(ctx context.Context, paths []string, config Config, changed func(files []string)) error {
	return watch.Files(ctx, paths, config, func() {}, changed)
}

// Watch checks paths, and then on each save what that save affects, until ctx ends.
func (s *Session) Watch(ctx context.Context, paths []string, show func(result.Run, error)) error {
	return watch.Files(ctx, paths, s.opts.Config, func() { show(s.Check(ctx, paths)) }, func(files []string) {
		p, err := plan.Changed(ctx, paths, files, s.opts.planning())
		switch {
		case err != nil:
			show(result.Run{}, err)
		case len(p.Pages)+len(p.Samples)+len(p.Courses) > 0:
			show(s.runPlan(ctx, p, s.checking()))
		}
	})
}
