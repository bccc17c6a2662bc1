package main

import (
	"github.com/spf13/cobra"

	"github.com/rehearse/rehearse/harness"
)

func newRecordCommand() *cobra.Command {
	var f runFlags
	var diff bool
	cmd := &cobra.Command{
		Use:   "record FILE...",
		Short: "Fill in the replies of commands that have none",
		Long: `Fill in the replies of commands that have none, and give bare commands a prompt.
Replies that are already there are checked and left alone.`,
		Args: cobra.MinimumNArgs(1),
		RunE: func(cmd *cobra.Command, paths []string) error {
			opts, err := f.options(cmd)
			if err != nil {
				return err
			}
			found, err := harness.Record(cmd.Context(), paths, opts, previewTo(cmd, diff))
			if err != nil {
				return err
			}
			return f.report(cmd, found, diff)
		},
	}
	f.add(cmd)
	cmd.Flags().BoolVar(&diff, "diff", false, "print what would change, and change nothing")
	return cmd
}
