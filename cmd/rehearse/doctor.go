package main

import (
	"cmp"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"github.com/rehearse/rehearse/harness"
	"github.com/rehearse/rehearse/harness/result"
)

func newDoctorCommand() *cobra.Command {
	var session sessionFlags
	cmd := &cobra.Command{
		Use:   "doctor",
		Short: "Say which server would be used and why, and what is missing",
		Long: "Doctor starts the server that check would use, pulling or installing it if need be,\n" +
			"and explains the choice. It exits 2 when there is none.",
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			opts, err := session.options(cmd)
			if err != nil {
				return err
			}
			diagnosis := harness.Diagnose(cmd.Context(), opts)
			if err := cmd.Context().Err(); err != nil {
				return err
			}
			printDiagnosis(cmd.OutOrStdout(), opts.Config, diagnosis)
			for _, server := range diagnosis.Servers {
				if server.Err != nil {
					return exitCode(result.ExitCouldNot)
				}
			}
			return nil
		},
	}
	session.add(cmd)
	return cmd
}

func printDiagnosis(w io.Writer, config harness.Config, diagnosis harness.Diagnosis) {
	row := func(label, format string, args ...any) {
		fmt.Fprintf(w, "%-9s %s\n", label, fmt.Sprintf(format, args...))
	}
	row("config", "%s", cmp.Or(config.File, "built-in defaults (no "+harness.ConfigName+")"))
	row("pin", "%s", diagnosis.Pin)
	row("accepts", "%s", cmp.Or(diagnosis.Accept, "the image only"))

	for _, found := range diagnosis.Servers {
		fmt.Fprintln(w)
		for _, passed := range found.PassedOver {
			row("not used", "%s: %v", passed.Choice, passed.Why)
			row("", "%s", passed.Remedy)
		}
		if found.Err != nil {
			row("no server", "%v", found.Err)
			continue
		}
		server, pinned := found.Server, "not the pin"
		if server.Pinned {
			pinned = "the pin"
		}
		row("server", "%s %s (%s, %s): %s", server.Name, server.Version, server.Kind, pinned, server.Source)
		row("modules", "%s", cmp.Or(strings.Join(server.Modules, ", "), "none"))
	}

	fmt.Fprintln(w)
	for _, tool := range diagnosis.Tools {
		row(tool.Name, "%s", cmp.Or(tool.Path, "not on PATH; needed only for "+tool.NeededFor))
	}
}
