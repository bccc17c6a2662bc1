package main

import (
	"fmt"
	"io"
	"slices"
	"sync"

	"github.com/spf13/cobra"

	"github.com/rehearse/rehearse/harness"
	"github.com/rehearse/rehearse/harness/report"
	"github.com/rehearse/rehearse/harness/result"
)

// A stage shows labs that run side by side one after another: the first that
// is still running is seen live, and the rest wait in the wings.
type stage struct {
	stdout, stderr io.Writer
	quiet          bool

	mu      sync.Mutex
	current int
	waiting [][]func()
	done    []bool
}

func newStage(cmd *cobra.Command, labs int, quiet bool) *stage {
	return &stage{
		stdout: cmd.OutOrStdout(), stderr: cmd.ErrOrStderr(), quiet: quiet,
		waiting: make([][]func(), labs), done: make([]bool, labs),
	}
}

// enter announces the ith lab, and returns the options that show it.
func (s *stage) enter(i int, l chosenLab, variant string) harness.LabOptions {
	opts := harness.LabOptions{Variant: variant, Stdout: stageOutput{s, i}}
	if s.quiet {
		return opts
	}
	style := report.Options{Color: wantsColor(s.stderr)}
	timeline := report.NewTimelineWriter(s.stderr, style)
	s.show(i, func() {
		fmt.Fprintf(s.stderr, "── %s: %s\n", l.id(), report.Safe(l.Title))
		if v, broken := l.Variant(variant); broken {
			fmt.Fprintf(s.stderr, "── broken on purpose: %s\n", report.Safe(v.About))
		}
	})
	opts.Observe = func(event result.Event) { s.show(i, func() { _ = timeline.Event(event) }) }
	opts.Rerun = func(reason string) {
		s.show(i, func() {
			fmt.Fprintln(s.stderr, "──", reason)
			timeline = report.NewTimelineWriter(s.stderr, style)
		})
	}
	return opts
}

// leave ends the ith lab, and catches up with those behind it.
func (s *stage) leave(i int) {
	if !s.quiet {
		s.show(i, func() { fmt.Fprintln(s.stderr) })
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.done[i] = true
	for s.done[s.current] && s.current+1 < len(s.done) {
		s.current++
		for _, show := range s.waiting[s.current] {
			show()
		}
	}
}

func (s *stage) show(i int, show func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if i == s.current {
		show()
	} else {
		s.waiting[i] = append(s.waiting[i], show)
	}
}

type stageOutput struct {
	stage *stage
	lab   int
}

func (o stageOutput) Write(p []byte) (int, error) {
	text := slices.Clone(p)
	o.stage.show(o.lab, func() { _, _ = o.stage.stdout.Write(text) })
	return len(p), nil
}
