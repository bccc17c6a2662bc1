package main

import (
	"cmp"
	"fmt"
	"io"
	"slices"

	"github.com/spf13/cobra"

	"github.com/rehearse/rehearse/cmd/rehearse/internal/learn"
	"github.com/rehearse/rehearse/harness/course"
	"github.com/rehearse/rehearse/harness/report"
	"github.com/rehearse/rehearse/harness/result"
	"github.com/rehearse/rehearse/labs"
)

func newQuizCommand() *cobra.Command {
	var (
		flags  sessionFlags
		output outputFlags
	)
	cmd := &cobra.Command{
		Use:   "quiz COURSE",
		Short: "Take a course's quiz; a wrong answer shows the evidence",
		Long: "Take a course's quiz. After a wrong answer, the claim behind the right one is\n" +
			"proved on a real Redis. Answers are read from stdin, one a line, and are saved if\n" +
			"you are in a workspace.",
		Example: "  rehearse quiz sessions",
		Args:    oneArgument("a course, as in: rehearse quiz sessions"),
		RunE: func(cmd *cobra.Command, args []string) error {
			workspace, _ := learn.Find(".") // outside one, nothing is saved
			c, err := quizCourse(workspace, args[0])
			if err != nil {
				return err
			}
			opts, err := flags.options(cmd)
			if err != nil {
				return err
			}
			output.configure(opts.Config)
			if err := cmp.Or(output.files.spareCourses(opts, c), output.files.spare(workspace.Inputs(nil)...)); err != nil {
				return err
			}
			questions, err := c.Quiz()
			if err != nil {
				return err
			} else if len(questions) == 0 {
				return fmt.Errorf("the course %s has no quiz", c.Name)
			}
			// As text, the dialogue is its own report. Any other format needs stdout to itself.
			dialogue, reports := cmd.ErrOrStderr(), cmd.OutOrStdout()
			if report.Format(output.format) == report.Text {
				dialogue, reports = cmd.OutOrStdout(), io.Discard
			}
			return withTutor(cmd, &flags, dialogue, workspace, func(tutor *learn.Tutor) error {
				tutor.Screen.Listen(cmd.Context(), cmd.InOrStdin())
				taken, err := tutor.Quiz(cmd.Context(), c, questions)
				if err != nil {
					return err
				}
				return output.writeTo(reports, result.NewReport(result.Run{Cases: []result.Case{taken}}))
			})
		},
	}
	flags.add(cmd)
	output.add(cmd)
	return cmd
}

// quizCourse also knows a workspace's outside courses by their names.
func quizCourse(workspace *learn.Workspace, name string) (*course.Course, error) {
	if workspace != nil {
		enrolled, err := workspace.Courses(labs.Courses())
		if err != nil {
			return nil, err
		}
		if i := slices.IndexFunc(enrolled, func(c learn.Enrolled) bool { return c.Name == name }); i >= 0 {
			return enrolled[i].Course, nil
		}
	}
	named, err := coursesNamed([]string{name})
	if err != nil {
		return nil, err
	}
	return named[0], nil
}
