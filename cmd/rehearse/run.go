package main

import (
	"errors"
	"fmt"
	"regexp"

	"github.com/spf13/cobra"

	"github.com/rehearse/rehearse/harness"
	"github.com/rehearse/rehearse/harness/result"
	"github.com/rehearse/rehearse/labs"
	"github.com/rehearse/rehearse/transcripts"
)

// runFlags are the flags of the commands that replay documents.
type runFlags struct {
	sessionFlags
	outputFlags
	jobs, repeat  int
	filter, shard string
	stdinName     string
}

func (f *runFlags) add(cmd *cobra.Command) {
	f.sessionFlags.add(cmd)
	f.outputFlags.add(cmd)
	f.repeat = 1
	flags := cmd.Flags()
	flags.IntVarP(&f.jobs, "jobs", "j", 0, "run at most `N` documents, and N labs, at once (default: a document a core, and every lab)")
	flags.StringVar(&f.filter, "filter", "", "take only the files and labs whose names match `REGEXP`")
	flags.StringVar(&f.shard, "shard", "", "take part `I/N` of the files and labs, counting from 1")
	flags.StringVar(&f.stdinName, "stdin-name", "", "the `NAME` of standard input; its extension gives the format")
}

func (f *runFlags) options(cmd *cobra.Command) (harness.Options, error) {
	opts, err := f.sessionFlags.options(cmd)
	if err != nil {
		return opts, err
	}
	f.configure(opts.Config)
	if f.repeat < 1 {
		return opts, errors.New("--repeat is at least 1")
	}
	opts.Courses, opts.Transcripts = labs.Courses(), transcripts.Files
	opts.Jobs, opts.Repeat, opts.Progress = f.jobs, f.repeat, newProgress(cmd)
	opts.Stdin, opts.StdinName = cmd.InOrStdin(), f.stdinName
	opts.Reading = func(path string) error { return f.files.spare(path) }
	if err := errors.Join(f.files.spareSettings(opts), f.files.spareStdin()); err != nil {
		return opts, err
	}
	if f.filter != "" {
		if opts.Filter, err = regexp.Compile(f.filter); err != nil {
			return opts, fmt.Errorf("--filter: %w", err)
		}
	}
	if f.shard != "" {
		opts.Shard, err = harness.ParseShard(f.shard)
	}
	return opts, err
}

// report prints the report: on stderr when stdout holds a diff.
func (f *runFlags) report(cmd *cobra.Command, found *result.Report, stdoutTaken bool) error {
	to := cmd.OutOrStdout()
	if stdoutTaken {
		to = cmd.ErrOrStderr()
	}
	return f.writeTo(to, found)
}
