package main

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/rehearse/rehearse/harness"
	"github.com/rehearse/rehearse/harness/report"
)

type probeFlags struct {
	session sessionFlags
	output  outputFlags
	init    bool
}

func newProbeCommand() *cobra.Command {
	var flags probeFlags
	cmd := &cobra.Command{
		Use:   "probe [FILE]",
		Short: "Find the course's session bugs in a web app of your own",
		Long: "Start a web app on a clean Redis, sign in to it, and hold it to the claims of the\n" +
			"course on sessions. FILE, by default probe.toml, says how. The app runs with your\n" +
			"rights: this is not a sandbox.",
		Example: "  rehearse probe --init\n  rehearse probe\n  rehearse probe shop/probe.toml --output html=probe.html",
		Args:    cobra.MaximumNArgs(1),
		RunE:    flags.run,
	}
	flags.session.add(cmd)
	flags.output.add(cmd)
	cmd.Flags().BoolVar(&flags.init, "init", false, "write a commented FILE to start from")
	return cmd
}

func (f *probeFlags) run(cmd *cobra.Command, args []string) error {
	file := append(args, ".")[0]
	if info, err := os.Stat(file); err == nil && info.IsDir() {
		file = filepath.Join(file, harness.ProbeName)
	}
	_, err := os.Lstat(file)
	switch missing := errors.Is(err, fs.ErrNotExist); {
	case f.init && !missing:
		return fmt.Errorf("%s is already there", report.Safe(file))
	case f.init:
		return startProbeFile(cmd, file)
	case missing:
		return fmt.Errorf("there is no %s; `rehearse probe --init` writes one", report.Safe(file))
	}
	opts, err := f.session.options(cmd)
	if err != nil {
		return err
	}
	// The app may read any file in its folder.
	if err := cmp.Or(f.output.files.spareSettings(opts), f.output.files.spare(filepath.Dir(file))); err != nil {
		return err
	}
	f.output.configure(opts.Config)
	probed, err := harness.Probe(cmd.Context(), file, opts)
	if err != nil {
		return err
	}
	return f.output.write(cmd, probed)
}

func startProbeFile(cmd *cobra.Command, file string) error {
	if err := harness.WriteFile(file, harness.ProbeTemplate()); err != nil {
		return err
	}
	_, err := fmt.Fprintf(cmd.OutOrStdout(), "Wrote %s. Fit it to your app, allow the app's program in rehearse.toml, as in\nallow = [\"node\"], and run: rehearse probe\n", report.Safe(file))
	return err
}
