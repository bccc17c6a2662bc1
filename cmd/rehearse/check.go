package main

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"time"

	"github.com/spf13/cobra"

	"github.com/rehearse/rehearse/harness"
	"github.com/rehearse/rehearse/harness/result"
)

type checkFlags struct {
	runFlags
	update, diff, watch, exercises bool
	baseline                       string
	writeBaseline                  bool
}

func newCheckCommand() *cobra.Command {
	var f checkFlags
	cmd := &cobra.Command{
		Use:   "check [PATH...]",
		Short: "Replay transcripts, documents and courses, and report each false reply",
		Long: `Replay transcripts, documents and courses, and report each false reply.

A PATH is a file, a folder, the name of a built-in course, or - for standard
input. With none, check takes the paths in rehearse.toml, else this folder.

Exit codes: 0 all is true, 1 something is false, 2 could not run or found
nothing to check, 3 nothing is false but something is unverified.`,
		Example: `  rehearse check docs/
  rehearse check --update docs/sessions.md
  rehearse check --server conda:redis-server=7.4.7 --server auto lesson.redis`,
		RunE: f.run,
	}
	f.add(cmd)
	flags := cmd.Flags()
	flags.BoolVar(&f.update, "update", false, "rewrite the replies, stated results and golden lines that are false")
	flags.BoolVar(&f.diff, "diff", false, "print what --update would change, and change nothing")
	flags.BoolVar(&f.watch, "watch", false, "keep the server, and check again what you save")
	flags.BoolVar(&f.exercises, "exercises", false, "also prove a course's exercises: each solution passes, and each starter fails")
	flags.IntVar(&f.repeat, "repeat", 1, "run everything `N` times, and report each check's flake rate")
	flags.StringVar(&f.baseline, "baseline", "", "do not fail on the known problems listed in `FILE`")
	flags.BoolVar(&f.writeBaseline, "write-baseline", false, "store this run's problems as the known ones")
	for _, other := range []string{"update", "diff", "write-baseline"} {
		cmd.MarkFlagsMutuallyExclusive("watch", other)
	}
	cmd.MarkFlagsMutuallyExclusive("diff", "write-baseline")
	return cmd
}

func (f *checkFlags) run(cmd *cobra.Command, paths []string) error {
	opts, err := f.options(cmd)
	if err != nil {
		return err
	}
	opts.Exercises = f.exercises
	if f.baseline == "" && opts.Config.Baseline != "" {
		f.baseline = opts.Config.Resolve(opts.Config.Baseline)
	}
	if f.writeBaseline && f.baseline == "" {
		return fmt.Errorf("--write-baseline needs a file: add --baseline known.toml, or set baseline in %s", harness.ConfigName)
	}
	known, err := f.loadBaseline()
	if err == nil {
		err = f.files.spare(opts.Config.File)
	}
	if err != nil {
		return err
	}
	if f.watch {
		return f.watchPaths(cmd, paths, opts, known)
	}
	var found *result.Report
	if f.update || f.diff {
		found, err = harness.Update(cmd.Context(), paths, opts, previewTo(cmd, f.diff))
	} else {
		found, err = harness.Check(cmd.Context(), paths, opts)
	}
	if err == nil && f.writeBaseline {
		found.Tolerate(f.tolerated...) // the baseline need not list those
		if err = harness.WriteBaseline(f.baseline, found); err == nil {
			known, err = harness.LoadBaseline(f.baseline)
		}
	}
	if err != nil {
		return err
	}
	if known != nil {
		known.Apply(found)
	}
	return f.report(cmd, found, f.diff)
}

// loadBaseline returns the known problems, if the run is to be held to any. It
// refuses a baseline that could not be written before the run's work is done.
func (f *checkFlags) loadBaseline() (*harness.Baseline, error) {
	if f.baseline == "" {
		return nil, nil
	}
	if err := f.files.spare(f.baseline); err != nil {
		return nil, err
	}
	known, err := harness.LoadBaseline(f.baseline)
	missing := errors.Is(err, fs.ErrNotExist)
	switch {
	case missing && !f.writeBaseline:
		return nil, fmt.Errorf("there is no baseline %s; --write-baseline makes it", f.baseline)
	case err != nil && !missing || !f.writeBaseline:
		return known, err
	}
	// An empty file reads as a baseline, but may as well be a page.
	stored, _ := os.ReadFile(f.baseline)
	return nil, f.files.add(f.baseline, "the baseline", len(bytes.TrimSpace(stored)) > 0)
}

func (f *checkFlags) watchPaths(cmd *cobra.Command, paths []string, opts harness.Options, known *harness.Baseline) (err error) {
	if len(opts.Servers) > 1 {
		return errors.New("--watch takes one --server")
	}
	session, err := harness.Open(cmd.Context(), "", opts)
	if err != nil {
		return err
	}
	defer func() { err = cmp.Or(err, session.Close()) }()
	return session.Watch(cmd.Context(), paths, func(run result.Run, err error) {
		if err == nil {
			found := result.NewReport(run)
			if known != nil {
				known.Apply(found)
			}
			err = f.write(cmd, found)
		}
		if cmd.Context().Err() != nil {
			return
		}
		if _, isVerdict := errors.AsType[exitCode](err); err != nil && !isVerdict {
			fmt.Fprintln(cmd.ErrOrStderr(), "rehearse:", err)
		}
		fmt.Fprintf(cmd.ErrOrStderr(), "\n%s  watching for changes; Ctrl-C stops\n\n", time.Now().Format(time.TimeOnly))
	})
}
