package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"sync"
	"text/tabwriter"
	"time"

	"github.com/spf13/cobra"

	"github.com/rehearse/rehearse/harness"
	"github.com/rehearse/rehearse/harness/course"
	"github.com/rehearse/rehearse/harness/report"
	"github.com/rehearse/rehearse/harness/result"
)

func newLabCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "lab",
		Short: "List and run the labs of a course",
		Long: "List and run the labs of a course. COURSE is the name of a built-in course or of\n" +
			"one in your workspace, or the path of a folder that holds course.toml.",
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
	cmd.AddCommand(newLabListCommand(), newLabRunCommand(), newLabProveCommand())
	return cmd
}

func newLabListCommand() *cobra.Command {
	return &cobra.Command{
		Use:               "list [COURSE[/LAB]...]",
		Short:             "List the labs; for a single lab, its claims and broken variants too",
		ValidArgsFunction: completeLabs,
		RunE: func(cmd *cobra.Command, args []string) error {
			chosen, err := chooseLabs(cmd, args)
			if err != nil {
				return err
			}
			table := tabwriter.NewWriter(cmd.OutOrStdout(), 0, 0, 2, ' ', 0)
			for _, l := range chosen {
				title := l.Title
				if len(l.Requires) > 0 {
					title += " (requires " + strings.Join(l.Requires, ", ") + ")"
				}
				fmt.Fprintf(table, "%s\t%s\n", l.id(), report.Safe(title))
			}
			if len(chosen) == 1 {
				describeLab(table, chosen[0])
			}
			return table.Flush()
		},
	}
}

func describeLab(w io.Writer, l chosenLab) {
	fmt.Fprintln(w)
	for _, id := range l.Claims {
		claim, _ := l.course.Claim(id)
		fmt.Fprintf(w, "claim %s\t%s\n", report.Safe(id), report.Safe(claim.Text))
	}
	for _, v := range l.Variants {
		fmt.Fprintf(w, "--variant %s\t%s\n", v.Name, report.Safe(v.About))
	}
}

func newLabRunCommand() *cobra.Command {
	var (
		flags   labFlags
		variant string
		quiet   bool
	)
	cmd := &cobra.Command{
		Use:   "run COURSE[/LAB]...",
		Short: "Run labs on a real clock",
		Long: "Run labs on a real clock. Stdout is the labs' own output; the timeline and the\n" +
			"verdict go to stderr. Several labs run side by side and are shown in order.",
		Example:           "  rehearse lab run sessions/sliding\n  rehearse lab run sessions/sliding --variant hset-only\n  rehearse lab run sessions",
		Args:              cobra.MinimumNArgs(1),
		ValidArgsFunction: completeLabs,
		RunE: func(cmd *cobra.Command, args []string) error {
			chosen, err := flags.choose(cmd, args)
			if err == nil && variant != "" {
				err = checkVariant(chosen, variant)
			}
			if err != nil {
				return err
			}
			stage := newStage(cmd, len(chosen), quiet)
			var runs []labTask
			for i, l := range chosen {
				runs = append(runs, func(ctx context.Context, session *harness.Session) result.Case {
					defer stage.leave(i)
					return session.RunLab(ctx, l.course, l.Lab, stage.enter(i, l, variant))
				})
			}
			return flags.run(cmd, cmd.ErrOrStderr(), chosen, runs)
		},
	}
	flags.add(cmd)
	cmd.Flags().StringVar(&variant, "variant", "", "run the lab's broken variant of this `NAME`, to watch it fail")
	cmd.Flags().BoolVarP(&quiet, "quiet", "q", false, "leave out the timeline")
	return cmd
}

func newLabProveCommand() *cobra.Command {
	var flags labFlags
	cmd := &cobra.Command{
		Use:               "prove [COURSE[/LAB]...]",
		Short:             "Check that each broken variant fails the check that it names",
		ValidArgsFunction: completeLabs,
		RunE: func(cmd *cobra.Command, args []string) error {
			chosen, err := flags.choose(cmd, args)
			if err != nil {
				return err
			}
			var runs []labTask
			for _, l := range chosen {
				for _, v := range l.Variants {
					runs = append(runs, func(ctx context.Context, session *harness.Session) result.Case {
						return session.ProveVariant(ctx, l.course, l.Lab, v)
					})
				}
			}
			return flags.run(cmd, cmd.OutOrStdout(), nil, runs)
		},
	}
	flags.add(cmd)
	return cmd
}

type labFlags struct {
	session sessionFlags
	output  outputFlags
}

type labTask func(context.Context, *harness.Session) result.Case

func (f *labFlags) add(cmd *cobra.Command) {
	f.session.add(cmd)
	f.output.add(cmd)
}

// choose is chooseLabs for a command whose reports must spare the labs' files.
func (f *labFlags) choose(cmd *cobra.Command, args []string) ([]chosenLab, error) {
	chosen, err := chooseLabs(cmd, args)
	if err != nil {
		return nil, err
	}
	var courses []*course.Course
	for _, l := range chosen {
		courses = append(courses, l.course)
	}
	opts, err := f.session.options(cmd)
	if err != nil {
		return nil, err
	}
	f.output.configure(opts.Config)
	return chosen, f.output.files.spareCourses(opts, courses...)
}

// run does the tasks side by side, and writes their report, with the claims of
// the given labs, to w.
func (f *labFlags) run(cmd *cobra.Command, w io.Writer, claimants []chosenLab, tasks []labTask) error {
	started := time.Now()
	f.session.atOnce = len(tasks)
	session, err := f.session.open(cmd)
	if err != nil {
		return err
	}
	run := result.Run{Server: session.Server(), Cases: make([]result.Case, len(tasks)), Claims: claimsOf(claimants)}
	var group sync.WaitGroup
	for i, task := range tasks {
		group.Go(func() { run.Cases[i] = task(cmd.Context(), session) })
	}
	group.Wait()
	run.Seconds = time.Since(started).Seconds()
	if err := errors.Join(session.Close(), cmd.Context().Err()); err != nil {
		return err
	}
	return f.output.writeTo(w, result.NewReport(run))
}
