package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"sync"

	"github.com/spf13/cobra"

	"github.com/rehearse/rehearse/cmd/rehearse/internal/learn"
	"github.com/rehearse/rehearse/harness"
	"github.com/rehearse/rehearse/harness/report"
	"github.com/rehearse/rehearse/harness/result"
	"github.com/rehearse/rehearse/labs"
)

type gradeFlags struct {
	session   sessionFlags
	output    outputFlags
	workspace string
	courses   []string
}

func newGradeCommand() *cobra.Command {
	var flags gradeFlags
	cmd := &cobra.Command{
		Use:   "grade [NAME...]",
		Short: "Grade exercises by what they do to a real Redis",
		Long: "Grade exercises by what they do to a real Redis. NAME is an exercise, a course or\n" +
			"a path; none means the whole workspace. The code runs with your rights: this is\n" +
			"not a sandbox.",
		Example: "  rehearse grade create\n  rehearse grade sessions\n  rehearse grade --workspace ann --course sessions --output junit=ann.xml",
		RunE:    flags.run,
	}
	flags.session.add(cmd)
	flags.output.add(cmd)
	cmd.Flags().StringVar(&flags.workspace, "workspace", ".", "a `FOLDER` in the workspace to grade")
	cmd.Flags().StringArrayVar(&flags.courses, "course", nil,
		"grade against this `COURSE`, and neither read nor write the workspace's progress (repeatable)")
	return cmd
}

func (f *gradeFlags) run(cmd *cobra.Command, names []string) error {
	workspace, assignments, err := f.choose(names)
	if err != nil {
		return err
	}
	opts, err := f.session.options(cmd)
	if err != nil {
		return err
	}
	if err := cmp.Or(f.output.files.spareSettings(opts), f.output.files.spare(workspace.Inputs(assignments)...)); err != nil {
		return err
	}
	f.output.configure(opts.Config)
	opts.Log, opts.Progress = eachMessageOnce(opts.Log), newProgress(cmd)
	graded := result.NewReport()
	for _, spec := range opts.ServerSpecs() {
		run, err := gradeOn(cmd.Context(), spec, opts, assignments)
		if err != nil {
			return err
		}
		graded.Runs = append(graded.Runs, run)
	}
	if len(f.courses) == 0 {
		err := workspace.Update(func(p *learn.Progress) {
			for _, c := range graded.Runs[0].Cases {
				p.RecordGrade(c)
			}
		})
		if err != nil {
			opts.Log("the grades were not saved: " + err.Error())
		}
	}
	err = f.output.write(cmd, graded)
	if len(assignments) == 1 && graded.Tally().Fail > 0 && len(f.courses) == 0 && report.Format(f.output.format) == report.Text {
		fmt.Fprintf(cmd.ErrOrStderr(), "For the task and hints: rehearse learn %s\n", assignments[0].ID())
	}
	return err
}

func (f *gradeFlags) choose(names []string) (*learn.Workspace, []learn.Assignment, error) {
	var enrolled []learn.Enrolled
	given, err := coursesNamed(f.courses)
	if err != nil {
		return nil, nil, err
	}
	for _, c := range given {
		enrolled = append(enrolled, learn.Enrolled{Course: c})
	}
	if _, err := os.Stat(f.workspace); err != nil {
		return nil, nil, err
	}
	workspace, err := learn.Find(f.workspace)
	switch {
	case len(given) > 0 && err != nil:
		workspace = &learn.Workspace{Dir: f.workspace}
	case err != nil:
		return nil, nil, err
	case len(given) == 0:
		if enrolled, err = workspace.Courses(labs.Courses()); err != nil {
			return nil, nil, err
		}
	}
	assignments, err := workspace.Choose(enrolled, names)
	if err == nil && len(assignments) == 0 {
		err = errors.New("there is no exercise to grade")
	}
	return workspace, assignments, err
}

func gradeOn(ctx context.Context, spec string, opts harness.Options, assignments []learn.Assignment) (result.Run, error) {
	session, err := harness.Open(ctx, spec, opts)
	if err != nil {
		return result.Run{}, err
	}
	var submissions []harness.Submission
	for _, a := range assignments {
		submissions = append(submissions, harness.Submission{Course: a.Course.Course, Exercise: a.Exercise, Dir: a.Folder})
	}
	run, err := session.GradeAll(ctx, submissions)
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
