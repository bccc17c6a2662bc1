package harness

import (
	"context"
	"errors"
	"io"

	"github.com/rehearse/rehearse/harness/internal/page"
	"github.com/rehearse/rehearse/harness/internal/plan"
	"github.com/rehearse/rehearse/harness/internal/rewrite"
	"github.com/rehearse/rehearse/harness/internal/sample"
	"github.com/rehearse/rehearse/harness/result"
)

// Update is Check that also rewrites the replies and golden lines that are
// false. With a preview, it writes a diff there and changes no file.
func Update(ctx context.Context, paths []string, opts Options, preview io.Writer) (*result.Report, error) {
	return checkAndRewrite(ctx, paths, opts, preview, rewrite.MendFalse)
}

// Record fills in the replies of commands that have none, and gives bare
// commands a prompt. With a preview, it writes a diff there and changes no file.
func Record(ctx context.Context, paths []string, opts Options, preview io.Writer) (*result.Report, error) {
	return checkAndRewrite(ctx, paths, opts, preview, rewrite.FillMissing)
}

func checkAndRewrite(ctx context.Context, paths []string, opts Options, preview io.Writer, goal rewrite.Goal) (*result.Report, error) {
	if len(opts.Servers) > 1 || opts.Repeat > 1 {
		return nil, errors.New("replies are recorded from one run on one server")
	}
	opts.Servers = opts.ServerSpecs()[:1]
	planning := opts.planning()
	planning.BareCommands = goal == rewrite.FillMissing
	planning.Recover = preview == nil
	p, err := plan.Make(ctx, paths, planning)
	if err != nil {
		return nil, err
	}
	if goal == rewrite.FillMissing {
		p.Courses, p.Samples = nil, nil
	}
	changes, err := rewrite.Begin(p, goal, preview)
	if err != nil {
		return nil, err
	}
	report, err := onEachServer(ctx, p, opts, func(s *Session) (result.Run, error) {
		return s.runPlan(ctx, p, handlers{
			page: func(ctx context.Context, found *page.Page) result.Case { return changes.Page(ctx, s.pages(), found) },
			sample: func(ctx context.Context, found *sample.Page, index int) result.Case {
				return changes.Sample(ctx, s.samples(), found, index)
			},
		})
	})
	if err == nil {
		err = changes.Finish(&report.Runs[0])
	}
	if err != nil {
		return nil, err
	}
	return report, nil
}
