package main

import (
	"github.com/spf13/cobra"

	"github.com/rehearse/rehearse/harness"
)

func newAuditCommand() *cobra.Command {
	var f runFlags
	cmd := &cobra.Command{
		Use:   "audit [PATH...]",
		Short: "Show what a page does not really prove",
		Long: `Alter each passing reply and golden line, and report as failing those that still pass.
Probes on a rounding edge and dates that will pass are reported as unverified.`,
		RunE: func(cmd *cobra.Command, paths []string) error {
			opts, err := f.options(cmd)
			if err != nil {
				return err
			}
			found, err := harness.Audit(cmd.Context(), paths, opts)
			if err != nil {
				return err
			}
			return f.write(cmd, found)
		},
	}
	f.add(cmd)
	return cmd
}
