package harness

import (
	"context"

	"github.com/rehearse/rehearse/harness/internal/golden"
	"github.com/rehearse/rehearse/harness/internal/plan"
	"github.com/rehearse/rehearse/harness/result"
)

// Audit is Check that also alters each passing reply and golden line. One that
// still passes then is reported as failing; a probe on a rounding edge, or a
// date that will pass, as unverified.
func Audit(ctx context.Context, paths []string, opts Options) (*result.Report, error) {
	p, err := plan.Make(ctx, paths, opts.planning())
	if err != nil {
		return nil, err
	}
	return onEachServer(ctx, p, opts, func(s *Session) (result.Run, error) {
		handle := s.checking()
		handle.page = s.pages().Audit
		run, err := s.runPlan(ctx, p, handle)
		for i := range run.Cases {
			if run.Cases[i].Kind == result.Lab {
				golden.Audit(&run.Cases[i])
			}
		}
		return run, err
	})
}
