// Package harnesstest runs rehearse inside go test.
//
// Everything here uses the nearest rehearse.toml, and the server that
// $REHEARSE_SERVER names, if it is set.
package harnesstest

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/rehearse/rehearse/harness"
	"github.com/rehearse/rehearse/harness/report"
	"github.com/rehearse/rehearse/harness/result"
)

// Run checks paths as `rehearse check` does, and makes a subtest of each
// document and lab. A subtest fails if something in it is false or unverified,
// unless the baseline knows of it or the configuration tolerates it. Finding
// nothing to check is a failure too.
func Run(t *testing.T, paths ...string) {
	t.Helper()
	RunWith(t, Options(t), paths...)
}

// RunWith is Run with the given options. With several servers, the subtests are
// grouped by server.
func RunWith(t *testing.T, opts harness.Options, paths ...string) {
	t.Helper()
	checked, err := harness.Check(t.Context(), paths, opts)
	if err != nil {
		t.Fatal(err)
	}
	checked.Tolerate(opts.Config.Tolerate...)
	if opts.Config.Baseline != "" {
		baseline, err := harness.LoadBaseline(opts.Config.Resolve(opts.Config.Baseline))
		if err != nil {
			t.Fatal(err)
		}
		baseline.Apply(checked)
	}
	if checked.Tally() == (result.Tally{}) {
		t.Fatalf("found nothing to check in %q", paths)
	}
	for _, stale := range checked.Stale {
		t.Logf("%s: the baseline lists %q, which no longer fails", stale.File, stale.Title)
	}
	if len(checked.Runs) == 1 {
		subtests(t, checked.Runs[0])
		return
	}
	for _, run := range checked.Runs {
		t.Run(run.Server.Name+"-"+run.Server.Version, func(t *testing.T) { subtests(t, run) })
	}
}

// Options returns the options that Run uses, for RunWith to start from.
func Options(t testing.TB) harness.Options {
	t.Helper()
	config, err := harness.FindConfig(".")
	if err != nil {
		t.Fatal(err)
	}
	opts := harness.Options{Config: config, Log: func(message string) { t.Log(message) }}
	if spec := os.Getenv("REHEARSE_SERVER"); spec != "" {
		opts.Servers = []string{spec}
	}
	return opts
}

// URL returns the address of an empty server that is the test's own until it ends.
func URL(t testing.TB) string {
	t.Helper()
	console, err := open(t).Console(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(console.Close)
	return console.URL()
}

func open(t testing.TB) *harness.Session {
	t.Helper()
	session, err := harness.Open(t.Context(), "", Options(t))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := session.Close(); err != nil {
			t.Error(err)
		}
	})
	return session
}

func subtests(t *testing.T, run result.Run) {
	t.Helper()
	for _, c := range run.Cases {
		if len(c.Checks) == 0 && c.Error == "" && len(c.LeftAlone) > 0 {
			continue
		}
		t.Run(filepath.ToSlash(c.Name), func(t *testing.T) {
			tally := c.Tally()
			if tally.Pass+tally.Ran == tally.Checks() && tally.Errors == 0 {
				return
			}
			// Straight to the output, so that lines lead with the page's position and not this file's.
			if err := report.Write(t.Output(), report.Text, result.NewReport(result.Run{Server: run.Server, Cases: []result.Case{c}}), report.Options{}); err != nil {
				t.Error(err)
			}
			if tally.ExitCode() != result.ExitOK {
				t.Fail()
			} else if tally.Skipped == tally.Checks() {
				t.SkipNow()
			}
		})
	}
}
