package main

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/rehearse/rehearse/harness/course"
)

func newNewCommand() *cobra.Command {
	var language string
	cmd := &cobra.Command{
		Use:     "new DIR",
		Short:   "Start a course of your own",
		Long:    "Write a small course that already passes, to change into your own: a lesson, an\nexercise and a quiz. Nothing is overwritten.",
		Example: "  rehearse new counting\n  rehearse new counting --lang js",
		Args:    cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			made, err := course.Scaffold(args[0], strings.ToLower(language))
			for _, file := range made {
				fmt.Fprintln(cmd.OutOrStdout(), "wrote", file)
			}
			if err == nil {
				fmt.Fprintf(cmd.OutOrStdout(), "\nNext, in %s: rehearse check --claims\nTo take it as a student: rehearse start ../workspace --course .\n", args[0])
			}
			return err
		},
	}
	cmd.Flags().StringVar(&language, "lang", "", "add a lab in this `LANGUAGE`, js or py, and write the exercise in TypeScript or Python, not Go")
	cobra.CheckErr(cmd.RegisterFlagCompletionFunc("lang", cobra.FixedCompletions([]string{"js", "py"}, cobra.ShellCompDirectiveNoFileComp)))
	return cmd
}
