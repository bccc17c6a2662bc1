package harness

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/rehearse/rehearse/harness/internal/claims"
	"github.com/rehearse/rehearse/harness/internal/page"
	"github.com/rehearse/rehearse/harness/internal/plan"
	"github.com/rehearse/rehearse/harness/internal/program"
	"github.com/rehearse/rehearse/harness/internal/schedule"
	"github.com/rehearse/rehearse/harness/result"
)

// Check replays the documents and runs the courses at or under paths, once on
// each server. No paths means those in the configuration, else the current
// folder. A path may also be "-", or the name of a built-in course.
func Check(ctx context.Context, paths []string, opts Options) (*result.Report, error) {
	p, err := plan.Make(ctx, paths, opts.planning())
	if err != nil {
		return nil, err
	}
	return onEachServer(ctx, p, opts, func(s *Session) (result.Run, error) { return s.runPlan(ctx, p, s.pages().Check) })
}

// Check is the package's Check on a server that is already running.
func (s *Session) Check(ctx context.Context, paths []string) (result.Run, error) {
	p, err := plan.Make(ctx, paths, s.opts.planning())
	if err != nil {
		return result.Run{}, err
	}
	return s.runPlan(ctx, p, s.pages().Check)
}

func onEachServer(ctx context.Context, p *plan.Plan, opts Options, run func(*Session) (result.Run, error)) (*result.Report, error) {
	if err := opts.scheduling().Validate(); err != nil {
		return nil, err
	}
	servers := min(opts.scheduling().Workers(), len(p.Pages))
	if len(p.Courses) > 0 || slices.ContainsFunc(p.Pages, (*page.Page).Waits) {
		servers += schedule.MostWaiting
	}
	report := result.NewReport()
	for _, spec := range opts.ServerSpecs() {
		s, err := OpenFor(ctx, spec, opts, servers)
		if err != nil {
			return nil, err
		}
		done, err := run(s)
		if err = errors.Join(err, s.Close()); err != nil {
			return nil, err
		}
		report.Runs = append(report.Runs, done)
	}
	return report, nil
}

// runPlan gives each page to handle, and runs the labs and programs beside them.
func (s *Session) runPlan(ctx context.Context, p *plan.Plan, handle func(context.Context, *page.Page) result.Case) (result.Run, error) {
	start := time.Now()
	var jobs []schedule.Job
	for _, found := range p.Pages {
		switch {
		case found.Err == nil && len(found.Steps) == 0 && len(found.LeftAlone) > 0:
			// It counts towards the coverage, and needs no server.
			counted := result.Case{Kind: result.Transcript, Name: found.Name, LeftAlone: found.LeftAlone}
			jobs = append(jobs, schedule.Job{Run: func(context.Context) result.Case { return counted }})
		case len(found.Steps) > 0 || found.Err != nil || !program.MayBeIn(found.Content):
			jobs = append(jobs, schedule.Job{Waits: found.Waits(), Run: func(ctx context.Context) result.Case { return handle(ctx, found) }})
		}
		_, blocks := program.Find(found.Name, found.Content)
		for _, block := range blocks {
			jobs = append(jobs, schedule.Job{Waits: true, Run: func(ctx context.Context) result.Case { return s.labs().Block(ctx, found.Name, block) }})
		}
	}
	for _, c := range p.Courses {
		for _, l := range c.Labs {
			if name := c.ID(l.Name); s.opts.planning().Keeps(name) {
				jobs = append(jobs, schedule.Job{Waits: true, Run: func(ctx context.Context) result.Case { return s.RunLab(ctx, c, l, LabOptions{}) }})
			}
		}
	}
	run := result.Run{Server: s.Server(), Cases: schedule.Run(ctx, jobs, s.opts.scheduling())}
	if err := ctx.Err(); err != nil {
		return result.Run{}, err
	}
	declared, faults := claims.Judge(p.Courses, run.Cases, !p.Partial)
	run.Claims, run.Cases, run.Seconds = declared, append(run.Cases, faults...), time.Since(start).Seconds()
	return run, nil
}
