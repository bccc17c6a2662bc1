package main

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"
	"mvdan.cc/sh/v3/syntax"

	"github.com/rehearse/rehearse/cmd/rehearse/internal/learn"
	"github.com/rehearse/rehearse/harness"
	"github.com/rehearse/rehearse/harness/course"
	"github.com/rehearse/rehearse/harness/report"
	"github.com/rehearse/rehearse/labs"
)

func newStartCommand() *cobra.Command {
	var (
		opts  learn.StartOptions
		names []string
	)
	cmd := &cobra.Command{
		Use:   "start DIR",
		Short: "Write a workspace with the exercises of the courses",
		Long: "Write a workspace with the exercises of the courses. On an existing workspace it\n" +
			"adds what is missing. It never replaces a file.",
		Example: "  rehearse start redis-course\n  rehearse start redis-course --lang ts\n  rehearse start homework --course ./my-course",
		Args:    oneArgument("a folder for the workspace, as in: rehearse start redis-course"),
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			opts.BuiltIn = labs.Courses()
			if opts.Courses, err = coursesNamed(names); err != nil {
				return err
			}
			opts.Lang = strings.ToLower(opts.Lang)
			if extension, ok := map[string]string{"typescript": "ts", "golang": "go", "python": "py"}[opts.Lang]; ok {
				opts.Lang = extension
			}
			started, err := learn.Start(args[0], opts)
			if err == nil {
				fmt.Fprint(cmd.OutOrStdout(), report.Safe(describeStart(args[0], started)))
			}
			return err
		},
	}
	cmd.Flags().StringArrayVar(&names, "course", nil, "a built-in `COURSE` or a course's folder (repeatable; default: every built-in one)")
	cmd.Flags().StringVar(&opts.Lang, "lang", "", "the `LANGUAGE` of the starters: go, ts or py (default go)")
	cmd.Flags().BoolVar(&opts.Solutions, "solutions", false, "write the exercises solved, to try a course that you wrote")
	return cmd
}

func describeStart(dir string, started learn.Started) string {
	var text strings.Builder
	fmt.Fprintf(&text, "Workspace %s, files written: %d", dir, started.Written)
	if started.Kept > 0 {
		fmt.Fprintf(&text, ", left as they were: %d", started.Kept)
	}
	text.WriteString(".\n")
	for _, c := range started.Courses {
		fmt.Fprintf(&text, "  %s: %s (exercises: %d)\n", c.Name, c.Title, len(c.Exercises))
	}
	for _, trouble := range started.Uncopied {
		fmt.Fprintf(&text, "\n%v.\n", trouble)
	}
	text.WriteString(describeAllow(dir, started.Courses) + "\nNext:\n")
	if quoted, err := syntax.Quote(dir, syntax.LangBash); err == nil && filepath.Clean(dir) != "." {
		fmt.Fprintf(&text, "  cd %s\n", quoted)
	}
	return text.String() + "  rehearse learn\n"
}

// describeAllow says what the configuration of the workspace in dir must allow for the courses' labs to run.
func describeAllow(dir string, courses []learn.Enrolled) string {
	config, _ := harness.FindConfig(dir) // the next command reports a bad one
	allow := slices.Clone(config.Allow)
	for _, c := range courses {
		for _, l := range c.Labs {
			if l.Func == nil && !slices.Contains(allow, l.Run[0]) {
				allow = append(allow, l.Run[0])
			}
		}
	}
	if len(allow) == len(config.Allow) {
		return ""
	}
	for i, program := range allow {
		allow[i] = strconv.Quote(program)
	}
	return fmt.Sprintf("\nThe labs run programs, which needs your consent. If you trust the course, put this in %s:\n  allow = [%s]\n",
		cmp.Or(config.File, filepath.Join(dir, harness.ConfigName)), strings.Join(allow, ", "))
}

func oneArgument(what string) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		if len(args) != 1 || args[0] == "" {
			return fmt.Errorf("%s takes %s", cmd.Name(), what)
		}
		return nil
	}
}

// coursesNamed finds each course in a folder, or among the built-in ones.
func coursesNamed(names []string) (courses []*course.Course, err error) {
	for _, name := range names {
		c, err := courseNamed(strings.TrimRight(name, `/\`), labs.Courses())
		if err != nil {
			return nil, err
		}
		if c == nil {
			return nil, fmt.Errorf("%q is neither a built-in course (%s) nor a folder that holds %s", name, namesOf(labs.Courses()), course.ManifestName)
		}
		courses = append(courses, c)
	}
	return courses, nil
}

func namesOf(courses []*course.Course) string {
	var names []string
	for _, c := range courses {
		names = append(names, c.Name)
	}
	return strings.Join(names, ", ")
}
