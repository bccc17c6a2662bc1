package main

import (
	"errors"
	"fmt"
	"io/fs"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/rehearse/rehearse/cmd/rehearse/internal/learn"
	"github.com/rehearse/rehearse/cmd/rehearse/internal/serve"
	"github.com/rehearse/rehearse/harness/course"
	"github.com/rehearse/rehearse/harness/report"
	"github.com/rehearse/rehearse/labs"
	"github.com/rehearse/rehearse/transcripts"
)

const defaultServePort = 7380

func newServeCommand() *cobra.Command {
	var (
		servers sessionFlags
		port    uint16
	)
	cmd := &cobra.Command{
		Use:   "serve [PATH...]",
		Short: "Read and run the courses in a browser",
		Long: `Serve the built-in courses, or the courses and documents in the given paths, to
a browser on this machine. Transcripts, labs and the console run on a real
Redis. A page from a PATH is checked when it opens, and reloads when it is saved.`,
		Example: "  rehearse serve\n  rehearse serve --port 8080 docs",
		RunE: func(cmd *cobra.Command, paths []string) (err error) {
			config := serve.Config{Paths: paths}
			if config.Options, err = servers.options(cmd); err != nil {
				return err
			}
			config.Options.Courses, config.Options.Transcripts = labs.Courses(), transcripts.Files
			if config.Workspace, err = progressKeeper(); err != nil {
				return err
			}
			if len(paths) == 0 {
				if config.Options.Courses, err = withEnrolled(labs.Courses(), config.Workspace); err != nil {
					return err
				}
			}
			listener, err := listenOnLoopback(port, cmd.Flags().Changed("port"))
			if err != nil {
				return err
			}
			defer func() { _ = listener.Close() }()
			if config.Session, err = servers.open(cmd); err != nil {
				return err
			}
			defer func() { err = errors.Join(err, config.Session.Close()) }()
			site, err := serve.New(config)
			if err != nil {
				return err
			}
			fmt.Fprintln(cmd.ErrOrStderr(), "Server:", report.DescribeServer(config.Session.Server()))
			fmt.Fprintf(cmd.OutOrStdout(), "Open http://%s/ in a browser. Ctrl-C stops it.\n", listener.Addr())
			return site.Serve(cmd.Context(), listener)
		},
	}
	servers.add(cmd)
	cmd.Flags().Uint16Var(&port, "port", defaultServePort, "listen on port `N` of 127.0.0.1; 0 picks a free one")
	return cmd
}

// listenOnLoopback settles for any free port, unless the user chose one.
func listenOnLoopback(port uint16, chosen bool) (net.Listener, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:"+strconv.Itoa(int(port)))
	switch {
	case err == nil:
		return listener, nil
	case chosen:
		return nil, fmt.Errorf("%w; choose another --port, or 0 for any that is free", err)
	}
	return listenOnLoopback(0, true)
}

// withEnrolled puts a workspace's own courses before the other built-in ones.
func withEnrolled(builtIn []*course.Course, workspace *learn.Workspace) (courses []*course.Course, err error) {
	if _, err := workspace.Progress(); errors.Is(err, fs.ErrNotExist) {
		return builtIn, nil
	}
	enrolled, err := workspace.Courses(builtIn)
	if err != nil {
		return nil, err
	}
	for _, e := range enrolled {
		courses = append(courses, e.Course)
	}
	for _, c := range builtIn {
		if !slices.ContainsFunc(enrolled, func(e learn.Enrolled) bool { return e.Name == c.Name }) {
			courses = append(courses, c)
		}
	}
	return courses, nil
}

// progressKeeper is the workspace that `learn` would use. Outside one, progress
// is kept with the user's settings.
func progressKeeper() (*learn.Workspace, error) {
	workspace, err := learn.Find(".")
	if !errors.Is(err, learn.ErrNoWorkspace) {
		return workspace, err
	}
	settings, err := os.UserConfigDir()
	if err != nil {
		return nil, fmt.Errorf("no place to keep progress: %w", err)
	}
	return &learn.Workspace{Dir: filepath.Join(settings, "rehearse")}, nil
}
