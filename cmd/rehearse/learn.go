package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"sync"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/rehearse/rehearse/cmd/rehearse/internal/learn"
	"github.com/rehearse/rehearse/harness"
	"github.com/rehearse/rehearse/harness/report"
	"github.com/rehearse/rehearse/labs"
)

func newLearnCommand() *cobra.Command {
	var (
		flags sessionFlags
		list  bool
	)
	cmd := &cobra.Command{
		Use:   "learn [STEP]",
		Short: "Go through the courses: lessons, labs, exercises and quizzes",
		Long: "Go through the workspace's courses: lessons, labs, exercises and quizzes. STEP is\n" +
			"a course, or a step's name or number; without it, the first step not yet done.",
		Example: "  rehearse learn\n  rehearse learn sessions/create\n  rehearse learn --list",
		Args:    cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			workspace, err := learn.Find(".")
			if err != nil {
				return err
			}
			courses, err := coursesOf(cmd, workspace)
			if err != nil {
				return err
			}
			return withTutor(cmd, &flags, cmd.OutOrStdout(), workspace, func(tutor *learn.Tutor) error {
				if list {
					return tutor.List(courses)
				}
				tutor.Screen.Listen(cmd.Context(), cmd.InOrStdin())
				return tutor.Walk(cmd.Context(), courses, strings.Join(args, ""))
			})
		},
	}
	flags.add(cmd)
	cmd.Flags().BoolVar(&list, "list", false, "list the steps and your progress, and stop")
	return cmd
}

// coursesOf loads a workspace's courses, and says which of them are only its copies.
func coursesOf(cmd *cobra.Command, workspace *learn.Workspace) ([]learn.Enrolled, error) {
	courses, err := workspace.Courses(labs.Courses())
	for _, c := range courses {
		if workspace.IsCopy(c.Course) {
			fmt.Fprintf(cmd.ErrOrStderr(), "rehearse: the folder of %s has moved, so this is the workspace's copy. To follow it: rehearse start %s --course FOLDER\n",
				c.Name, report.Safe(workspace.Dir))
		}
	}
	return courses, err
}

// withTutor runs a dialogue on out. A server is started only if it needs one.
func withTutor(cmd *cobra.Command, flags *sessionFlags, out io.Writer, workspace *learn.Workspace, dialogue func(*learn.Tutor) error) error {
	screen := &learn.Screen{Out: out, Color: wantsColor(out)}
	if file, ok := out.(*os.File); ok && isTerminal(out) && isTerminal(os.Stdin) {
		screen.Size = func() (columns, rows int) {
			if columns, rows, _ = term.GetSize(int(file.Fd())); columns == 0 {
				return 80, 24
			}
			return columns, rows
		}
	}
	var session *harness.Session
	open := sync.OnceValues(func() (_ *harness.Session, err error) {
		session, err = flags.open(cmd)
		return session, err
	})
	err := dialogue(&learn.Tutor{Screen: screen, Workspace: workspace, Session: open})
	if session != nil {
		if closeErr := session.Close(); closeErr != nil {
			return errors.Join(closeErr, err)
		}
	}
	return err
}
