package harness

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/rehearse/rehearse/harness/result"
)

// Check replays the documents and runs the courses at or under paths, once on
// each server. No paths means those in the configuration, else the current
// folder. A path may also be "-", or the name of a built-in course.
func Check(ctx context.Context, paths []string, opts Options) (*result.Report, error) {
	p, err := makePlan(ctx, paths, opts, false)
	if err != nil {
		return nil, err
	}
	return p.onEachServer(ctx, opts, func(s *Session) (result.Run, error) { return s.runPlan(ctx, p, s.checkPage) })
}

// Check is the package's Check on a server that is already running.
func (s *Session) Check(ctx context.Context, paths []string) (result.Run, error) {
	p, err := makePlan(ctx, paths, s.opts, false)
	if err != nil {
		return result.Run{}, err
	}
	return s.runPlan(ctx, p, s.checkPage)
}

func (p *plan) onEachServer(ctx context.Context, opts Options, run func(*Session) (result.Run, error)) (*result.Report, error) {
	if opts.Repeat < 0 || opts.Repeat > MaxRepeat || opts.Jobs < 0 {
		return nil, fmt.Errorf("jobs cannot be negative, and repeat is from 1 to %d", MaxRepeat)
	}
	servers := min(opts.workers(), len(p.pages))
	if len(p.courses) > 0 || slices.ContainsFunc(p.pages, (*page).waits) {
		servers += mostWaiting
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
func (s *Session) runPlan(ctx context.Context, p *plan, handle func(context.Context, *page) result.Case) (result.Run, error) {
	start := time.Now()
	var jobs []job
	for _, found := range p.pages {
		programs := s.programJobs(found.name, found.content)
		if len(found.Steps) > 0 || found.err != nil || !mayHoldProgram(found.content) {
			jobs = append(jobs, job{name: found.name, waits: found.waits(), run: func(ctx context.Context) result.Case { return handle(ctx, found) }})
		}
		jobs = append(jobs, programs...)
	}
	for _, c := range p.courses {
		jobs = append(jobs, slices.DeleteFunc(s.courseJobs(c), func(j job) bool { return !s.opts.selects(j.name) })...)
	}
	run := result.Run{Server: s.Server(), Cases: s.runJobs(ctx, jobs)}
	if err := ctx.Err(); err != nil {
		return result.Run{}, err
	}
	claims, faults := judgeCitations(p.courses, run.Cases, !p.partial)
	run.Claims, run.Cases, run.Seconds = claims, append(run.Cases, faults...), time.Since(start).Seconds()
	return run, nil
}
