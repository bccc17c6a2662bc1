package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync"

	"github.com/spf13/cobra"

	"github.com/rehearse/rehearse/harness"
	"github.com/rehearse/rehearse/harness/report"
	"github.com/rehearse/rehearse/harness/result"
)

type gradeFlags struct {
	session    sessionFlags
	output     outputFlags
	workspaces []string
	courses    []string
}

func newGradeCommand() *cobra.Command {
	var flags gradeFlags
	cmd := &cobra.Command{
		Use:   "grade [NAME...]",
		Short: "Grade exercises by what they do to a real Redis",
		Long: "Grade exercises by what they do to a real Redis. NAME is an exercise, a course or\n" +
			"a path; none means the whole workspace. The code runs with your rights: this is\n" +
			"not a sandbox.",
		Example: "  rehearse grade create\n  rehearse grade sessions\n" +
			"  rehearse grade --workspace ann --workspace bob --course sessions --output csv=grades.csv",
		RunE: flags.run,
	}
	flags.session.add(cmd)
	flags.output.add(cmd)
	cmd.Flags().StringArrayVar(&flags.workspaces, "workspace", []string{"."},
		"a `FOLDER` in the workspace to grade, or a quoted pattern such as 'class/*' (repeatable)")
	cmd.Flags().StringArrayVar(&flags.courses, "course", nil,
		"grade against this `COURSE`, and neither read nor write the workspace's progress (repeatable)")
	return cmd
}

func (f *gradeFlags) run(cmd *cobra.Command, names []string) error {
	given, err := coursesNamed(f.courses)
	if err != nil {
		return err
	}
	students, err := callRoll(cmd, f.workspaces, given, names)
	if err != nil {
		return err
	}
	opts, err := f.session.options(cmd)
	if err != nil {
		return err
	}
	if err := cmp.Or(f.output.files.spareSettings(opts), f.output.files.spare(students.inputs()...)); err != nil {
		return err
	}
	f.output.configure(opts.Config)
	opts.Log, opts.Progress = eachMessageOnce(opts.Log), newProgress(cmd)
	graded := result.NewReport()
	for _, spec := range opts.ServerSpecs() {
		run, err := gradeOn(cmd.Context(), spec, opts, students)
		if err != nil {
			return err
		}
		graded.Runs = append(graded.Runs, run)
	}
	if len(given) == 0 {
		if err := students.record(graded.Runs[0].Cases); err != nil {
			opts.Log("the grades were not saved: " + err.Error())
		}
	}
	err = f.output.write(cmd, graded)
	if only := students[0].assignments; len(students) == 1 && len(only) == 1 && graded.Tally().Fail > 0 && len(given) == 0 && report.Format(f.output.format) == report.Text {
		fmt.Fprintf(cmd.ErrOrStderr(), "For the task and hints: rehearse learn %s\n", only[0].ID())
	}
	return err
}

func gradeOn(ctx context.Context, spec string, opts harness.Options, students class) (result.Run, error) {
	session, err := harness.Open(ctx, spec, opts)
	if err != nil {
		return result.Run{}, err
	}
	run, err := session.GradeAll(ctx, students.submissions())
	run.Cases = students.label(run.Cases)
	return run, errors.Join(err, session.Close())
}

// eachMessageOnce keeps exercises that are built side by side from repeating each other.
func eachMessageOnce(log func(string)) func(string) {
	var said sync.Map
	return func(message string) {
		if _, repeated := said.LoadOrStore(message, true); !repeated {
			log(message)
		}
	}
}
