package harness

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/rehearse/rehearse/harness/internal/claims"
	"github.com/rehearse/rehearse/harness/internal/labrun"
	"github.com/rehearse/rehearse/harness/internal/page"
	"github.com/rehearse/rehearse/harness/internal/plan"
	"github.com/rehearse/rehearse/harness/internal/program"
	"github.com/rehearse/rehearse/harness/internal/sample"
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
	return onEachServer(ctx, p, opts, func(s *Session) (result.Run, error) { return s.runPlan(ctx, p, s.checking()) })
}

// Check is the package's Check on a server that is already running.
func (s *Session) Check(ctx context.Context, paths []string) (result.Run, error) {
	p, err := plan.Make(ctx, paths, s.opts.planning())
	if err != nil {
		return result.Run{}, err
	}
	return s.runPlan(ctx, p, s.checking())
}

func onEachServer(ctx context.Context, p *plan.Plan, opts Options, run func(*Session) (result.Run, error)) (*result.Report, error) {
	if err := opts.scheduling().Validate(); err != nil {
		return nil, err
	}
	servers := min(opts.scheduling().Workers(), len(p.Pages))
	hasSamples := slices.ContainsFunc(p.Samples, func(found *sample.Page) bool { return len(found.Samples) > 0 })
	if len(p.Courses) > 0 || hasSamples || slices.ContainsFunc(p.Pages, (*page.Page).Waits) {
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

// handlers say what a run does with each page, and with each sample of a file.
type handlers struct {
	page   func(context.Context, *page.Page) result.Case
	sample func(ctx context.Context, p *sample.Page, index int) result.Case
}

func (s *Session) checking() handlers {
	return handlers{s.pages().Check, func(ctx context.Context, p *sample.Page, index int) result.Case {
		return s.samples().Judge(ctx, p.Samples[index]).Case
	}}
}

// settled is the job of a case that needs no server.
func settled(c result.Case) schedule.Job {
	return schedule.Job{Run: func(context.Context) result.Case { return c }}
}

// runPlan handles each page and sample, and runs the labs and programs beside them.
func (s *Session) runPlan(ctx context.Context, p *plan.Plan, handle handlers) (result.Run, error) {
	start := time.Now()
	var jobs []schedule.Job
	for _, found := range p.Pages {
		switch {
		case found.Err == nil && len(found.Steps) == 0 && len(found.LeftAlone)+len(found.UnrunSamples) > 0:
			jobs = append(jobs, settled(result.Case{Kind: result.Transcript, Name: found.Name, LeftAlone: slices.Concat(found.LeftAlone, found.UnrunSamples)}))
		case len(found.Steps) > 0 || found.Err != nil || !program.MayBeIn(found.Content):
			jobs = append(jobs, schedule.Job{Waits: found.Waits(), Run: func(ctx context.Context) result.Case { return handle.page(ctx, found) }})
		}
		_, blocks := program.Find(found.Name, found.Content)
		for _, block := range blocks {
			jobs = append(jobs, schedule.Job{Waits: true, Run: func(ctx context.Context) result.Case { return s.labs().Block(ctx, found.Name, block) }})
		}
	}
	for _, found := range p.Samples {
		if found.Err != nil {
			jobs = append(jobs, settled(result.Case{Kind: result.Sample, Name: found.Name, Error: page.Located(found.Name, found.Err)}))
		} else if len(found.LeftAlone) > 0 {
			jobs = append(jobs, settled(result.Case{Kind: result.Sample, Name: found.Name, LeftAlone: found.LeftAlone}))
		}
		for i := range found.Samples {
			jobs = append(jobs, schedule.Job{Waits: true, Run: func(ctx context.Context) result.Case { return handle.sample(ctx, found, i) }})
		}
	}
	for _, c := range p.Courses {
		for _, l := range c.Labs {
			if name := c.ID(l.Name); s.opts.planning().Keeps(name) {
				jobs = append(jobs, schedule.Job{Waits: true, Run: func(ctx context.Context) result.Case { return s.RunLab(ctx, c, l, LabOptions{}) }})
				if lesson := labrun.ReadLesson(c, l, nil); lesson.Pastes != nil {
					jobs = append(jobs, settled(lesson.Case()))
				}
			}
		}
	}
	run := result.Run{Server: s.Server(), Cases: schedule.Run(ctx, jobs, s.opts.scheduling())}
	if err := ctx.Err(); err != nil {
		return result.Run{}, err
	}
	if s.opts.Exercises {
		proofs, err := s.proveExercises(ctx, p.Courses)
		if err != nil {
			return result.Run{}, err
		}
		run.Cases = append(run.Cases, proofs...)
	}
	declared, faults := claims.Judge(p.Courses, run.Cases, !p.Partial)
	run.Claims, run.Cases, run.Seconds = declared, append(run.Cases, faults...), time.Since(start).Seconds()
	return run, nil
}
