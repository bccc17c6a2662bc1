package learn

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/rehearse/rehearse/harness"
	"github.com/rehearse/rehearse/harness/course"
	"github.com/rehearse/rehearse/harness/report"
	"github.com/rehearse/rehearse/harness/result"
)

// A labBench is a lab being tried.
type labBench struct {
	*walk
	step step
	// latest is the last run, and broken counts the runs of variants.
	latest *result.Case
	broken int
}

func (w *walk) lab(ctx context.Context, s step) error {
	lesson, err := w.document(s, s.lab.Lesson)
	if err != nil {
		return err
	}
	if err := w.introduce(ctx, s, lesson); err != nil {
		return err
	}
	b := &labBench{walk: w, step: s}
	run := func() error { return b.run(ctx, course.Variant{}) }
	return w.menu(ctx, func() []action {
		if b.latest == nil {
			return []action{{"", "run the lab", run}, {"n", "skip", nil}}
		}
		offered := []action{{"", "next", nil}, {"t", "timeline", func() error { return b.timeline(ctx) }}, {"a", "again", run}}
		if variants := s.lab.Variants; len(variants) > 0 {
			offered = append(offered, action{"b", "break it", func() error {
				b.broken++
				return b.run(ctx, variants[(b.broken-1)%len(variants)])
			}})
		}
		return offered
	}, nil, nil)
}

func (b *labBench) run(ctx context.Context, variant course.Variant) error {
	session, err := b.Session()
	if err != nil {
		return err
	}
	if variant.Name != "" {
		b.Screen.say(bold, "Broken on purpose (%s): %s", variant.Name, variant.About)
	}
	b.Screen.say(dim, "Running on a real clock. The lab prints:")
	outcome := session.RunLab(ctx, b.step.course.Course, b.step.lab, harness.LabOptions{Variant: variant.Name, Stdout: safeWriter{b.Screen}})
	if ctx.Err() != nil {
		return ctx.Err()
	}
	b.latest = &outcome
	intended := func(c result.Check) bool { return c.Title == variant.Fails && c.Status == result.Fail }
	switch tally := outcome.Tally(); {
	case slices.ContainsFunc(outcome.Checks, intended):
		b.Screen.say(red, "As intended, this no longer holds: %s.", variant.Fails)
	case tally.ExitCode() != result.ExitOK:
		if err := b.Screen.verdict(outcome); err != nil {
			return err
		}
	case tally.Skipped == tally.Checks():
		b.Screen.say(plain, "Nothing, since it cannot run here. You can go on without it. (It %s.)", outcome.Checks[0].Reason)
	default:
		b.Screen.say(green, "Every check of the lab held.")
	}
	// A lab that failed has been seen, and one that is skipped cannot be.
	if tally := outcome.Tally(); tally.Fail == 0 && tally.ExitCode() != result.ExitOK {
		b.Screen.say(plain, "The lab gave no verdict, so this run does not count as done.")
		return nil
	}
	return b.save(func(p *Progress) { p.Labs[b.step.id()] = true })
}

func (b *labBench) timeline(ctx context.Context) error {
	var text strings.Builder
	if err := report.WriteTimeline(&text, b.latest.Timeline, report.Options{Color: b.Screen.Color}); err != nil {
		return err
	}
	return b.Screen.page(ctx, strings.Split(strings.TrimSuffix(text.String(), "\n"), "\n"))
}

// safeWriter keeps a lab's output from driving the terminal.
type safeWriter struct{ screen *Screen }

func (w safeWriter) Write(p []byte) (int, error) {
	_, err := fmt.Fprint(w.screen.Out, report.Safe(string(p)))
	return len(p), err
}
