package labrun

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/rehearse/rehearse/harness/course"
	"github.com/rehearse/rehearse/harness/internal/plan"
	"github.com/rehearse/rehearse/harness/internal/server/servertest"
	"github.com/rehearse/rehearse/harness/lab"
	"github.com/rehearse/rehearse/harness/result"
)

func runnerOn(t *testing.T, spec string) Runner {
	t.Helper()
	return Runner{Pool: servertest.Open(t, spec), Log: func(message string) { t.Log(message) }}
}

// courseOf writes a course with one Go lab, whose table ends with extra.
func courseOf(t *testing.T, golden, extra string, run func(context.Context, *lab.T)) (*course.Course, course.Lab) {
	t.Helper()
	dir := t.TempDir()
	manifest := "name = 'c'\n[[claim]]\nid = 'x'\ntext = 'X'\n[[lab]]\nname = 'l'\ngolden = 'g.txt'\n" + extra
	if err := errors.Join(os.WriteFile(filepath.Join(dir, "course.toml"), []byte(manifest), 0o600),
		os.WriteFile(filepath.Join(dir, "g.txt"), []byte(golden), 0o600)); err != nil {
		t.Fatal(err)
	}
	builtIn := &course.Course{Name: "c", Labs: []course.Lab{{Name: "l", Func: func(ctx context.Context, l *lab.T) error {
		run(ctx, l)
		return nil
	}}}}
	c, err := plan.LoadCourse(dir, []*course.Course{builtIn})
	if err != nil {
		t.Fatal(err)
	}
	return c, c.Labs[0]
}

func missWindow(l *lab.T) {
	l.Probe(l.Timed(func() {}), 2*time.Millisecond, time.Millisecond, func() {})
}

// wantCategory holds each unverified check, and no other, to a category.
func wantCategory(t *testing.T, out result.Case, want result.Category) {
	t.Helper()
	for _, check := range out.Checks {
		if unverified := check.Status == result.Unverified; unverified && check.Category != want || !unverified && check.Category != "" {
			t.Errorf("%+v: want %s on what is unverified", check, want)
		}
	}
}

func TestOnlyAMissedWindowIsRerun(t *testing.T) {
	runner := runnerOn(t, "auto")
	for name, tc := range map[string]struct {
		misses     int
		first      string
		holds      bool
		runs, exit int
		stdout     string
	}{
		"in time":                   {0, "one", true, 1, result.ExitOK, "one\ntwo\n"},
		"late twice":                {2, "one", true, 3, result.ExitOK, "one\ntwo\n"},
		"always late":               {9, "one", true, 3, result.ExitUnverified, "one\n"},
		"a failed check, then late": {9, "one", false, 1, result.ExitFalse, "one\n"},
		"a wrong line, then late":   {9, "uno", true, 1, result.ExitFalse, "uno\n"},
	} {
		t.Run(name, func(t *testing.T) {
			runs := 0
			c, l := courseOf(t, "one\ntwo\n", "claims = ['x']", func(ctx context.Context, l *lab.T) {
				runs++
				l.Println(tc.first)
				l.Inspected("x", "the server is clean", l.Redis.Incr(ctx, "n").Val() == 1, tc.holds)
				if runs <= tc.misses {
					missWindow(l)
				}
				l.Println("two")
			})
			var stdout strings.Builder
			out := runner.Lab(t.Context(), c, l, Options{Stdout: &stdout})
			if exit := out.Tally().ExitCode(); runs != tc.runs || exit != tc.exit || stdout.String() != tc.stdout || len(out.Notes) != runs-1 {
				t.Errorf("%d runs, exit %d, stdout %q, notes %q; want %+v", runs, exit, stdout.String(), out.Notes, tc)
			}
			wantCategory(t, out, result.SlowMachine)
		})
	}
}

func TestALabThatCannotFinishNeverPasses(t *testing.T) {
	runner := runnerOn(t, "auto")
	for name, tc := range map[string]struct {
		extra string
		run   func(context.Context, *lab.T)
		want  result.Tally
	}{
		"error":             {"claims = ['x']", func(_ context.Context, l *lab.T) { l.Must(errors.New("no")) }, result.Tally{Errors: 1, Unverified: 1}},
		"time limit":        {"timeout = '50ms'", func(ctx context.Context, _ *lab.T) { <-ctx.Done() }, result.Tally{Unverified: 1}},
		"claim never cited": {"claims = ['x']", func(context.Context, *lab.T) {}, result.Tally{Fail: 1}},
		"server too old":    {"claims = ['x']\nrequires = ['redis>=99']", nil, result.Tally{Skipped: 1}},
	} {
		c, l := courseOf(t, "", tc.extra, tc.run)
		out := runner.Lab(t.Context(), c, l, Options{})
		if out.Tally() != tc.want {
			t.Errorf("%s: %+v, want %+v", name, out, tc.want)
		}
		wantCategory(t, out, result.Broken)
	}
}

func TestLabsOnABorrowedServer(t *testing.T) {
	lent, err := runnerOn(t, "auto").Pool.Acquire(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	runner := runnerOn(t, lent.URL())

	c, l := courseOf(t, "", "requires = ['own-server']", nil)
	if out := runner.Lab(t.Context(), c, l, Options{}); out.Tally() != (result.Tally{Unverified: 1}) || !strings.Contains(out.Checks[0].Reason, "URL") || out.Checks[0].Category != result.Unsafe {
		t.Errorf("a lab that restarts its server: %+v", out)
	}

	// The next lab gets its turn, and an empty server, only if cancelling frees it.
	ctx, cancel := context.WithCancel(t.Context())
	c, l = courseOf(t, "", "", func(ctx context.Context, l *lab.T) {
		l.Redis.Set(ctx, "k", 1, 0)
		cancel()
		l.Wait(l.Timed(func() {}), time.Hour)
	})
	if out := runner.Lab(ctx, c, l, Options{}); out.Error == "" {
		t.Errorf("a cancelled lab: %+v", out)
	}
	c, l = courseOf(t, "0\n", "", func(ctx context.Context, l *lab.T) { l.Println(l.Redis.DBSize(ctx).Val()) })
	if out := runner.Lab(t.Context(), c, l, Options{}); out.Tally() != (result.Tally{Pass: 1}) {
		t.Errorf("the lab after it: %+v", out)
	}
}

func TestAGoldenIsRecordedOnlyFromASoundRun(t *testing.T) {
	runner := runnerOn(t, "auto")
	for name, tc := range map[string]struct {
		golden string
		then   func(*lab.T)
		want   string
	}{
		"stale":         {"old\n", func(*lab.T) {}, "new\n"},
		"CRLF and BOM":  {"\ufeffold\r\n", func(*lab.T) {}, "\ufeffnew\r\n"},
		"already right": {"\ufeffnew\r\n\r\n", func(*lab.T) {}, ""},
		"failed check":  {"old\n", func(l *lab.T) { l.Waited("", "t", 1, 2) }, ""},
		"missed window": {"old\n", missWindow, ""},
		"error":         {"old\n", func(l *lab.T) { l.Must(errors.New("no")) }, ""},
	} {
		c, l := courseOf(t, tc.golden, "", func(_ context.Context, l *lab.T) {
			l.Println("new")
			tc.then(l)
		})
		_, content, ok := GoldenUpdate(c, l, runner.Lab(t.Context(), c, l, Options{}))
		if string(content) != tc.want || ok != (tc.want != "") {
			t.Errorf("%s: records %q (%t), want %q", name, content, ok, tc.want)
		}
	}
}

func TestAVariantMustFailItsOwnCheck(t *testing.T) {
	runner := runnerOn(t, "auto")
	for fails, want := range map[string]result.Status{"broken": result.Pass, "sound": result.Fail, "absent": result.Fail} {
		c, l := courseOf(t, "", "[[lab.variant]]\nname = 'v'\nfails = '"+fails+"'", func(_ context.Context, l *lab.T) {
			l.Inspected("", "sound", true, true)
			l.Inspected("", "broken", l.Broken("v"), false)
		})
		if got := runner.ProveVariant(t.Context(), c, l, l.Variants[0]).Checks[0]; got.Status != want {
			t.Errorf("fails = %q: %+v, want %s", fails, got, want)
		}
	}
}
