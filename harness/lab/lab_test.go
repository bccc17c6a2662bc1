package lab_test

import (
	"context"
	"errors"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/redis/go-redis/v9"

	"github.com/rehearse/rehearse/harness/internal/server/servertest"
	"github.com/rehearse/rehearse/harness/lab"
	"github.com/rehearse/rehearse/harness/result"
)

// execute runs a lab on a real server, and also returns what it streamed.
func execute(t *testing.T, run func(context.Context, *lab.T)) (lab.Outcome, string) {
	t.Helper()
	server, err := servertest.Pool(t).Acquire(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	defer server.Discard()
	var streamed strings.Builder
	outcome := lab.Execute(t.Context(), func(ctx context.Context, l *lab.T) error {
		run(ctx, l)
		return nil
	}, lab.Env{RedisURL: server.URL(), Stdout: &streamed})
	return outcome, streamed.String()
}

func verdicts(outcome lab.Outcome) (all []string) {
	for _, check := range outcome.Checks {
		all = append(all, check.Title+": "+string(check.Status))
	}
	return all
}

func TestChecksCompareValuesAndKnowTheirLine(t *testing.T) {
	var line int
	outcome, _ := execute(t, func(ctx context.Context, l *lab.T) {
		helper := func() {
			l.Helper()
			l.Waited("id", "int and int64", l.Redis.Incr(ctx, "n").Val(), 1)
		}
		_, _, line, _ = runtime.Caller(0)
		helper()
		l.Inspected("", "text and number", "1", 1)
		l.Seeded("", "duration and number", time.Duration(1), 1)
	})
	if diff := cmp.Diff([]string{"int and int64: pass", "text and number: fail", "duration and number: fail"}, verdicts(outcome)); diff != "" {
		t.Fatal(diff)
	}
	for i, evidence := range []result.Evidence{result.Waited, result.Inspected, result.Seeded} {
		if c := outcome.Checks[i]; filepath.Base(c.File) != "lab_test.go" || c.Line != line+1+i || c.Evidence != evidence {
			t.Errorf("check %d is %s at %s:%d, want %s on line %d", i, c.Evidence, c.File, c.Line, evidence, line+1+i)
		}
	}
	if c := outcome.Checks[1]; c.Want == c.Got {
		t.Errorf("a failed check shows %q on both sides", c.Got)
	}
}

func TestAMissedWindowVoidsOnlyWhatItCovers(t *testing.T) {
	for name, inside := range map[string]func(*lab.T){
		"a failure": func(l *lab.T) { l.Waited("", "inside", 1, 2) },
		"a pass":    func(l *lab.T) { l.Waited("", "inside", 1, 1) },
		"an error":  func(l *lab.T) { l.Must(errors.New("the session has expired")) },
		"a panic":   func(*lab.T) { panic("no such element") },
		"a probe that is in time": func(l *lab.T) {
			l.Probe(l.Timed(func() {}), 0, lab.Forever, func() { l.Println("nested") })
		},
	} {
		t.Run(name, func(t *testing.T) {
			outcome, streamed := execute(t, func(_ context.Context, l *lab.T) {
				l.Println("before")
				l.Waited("", "before", 1, 2)
				l.Probe(l.Timed(func() {}), 0, time.Millisecond, func() {
					time.Sleep(5 * time.Millisecond)
					l.Println("inside")
					inside(l)
				})
				l.Wait(l.Timed(func() {}), time.Hour)
				l.Println("after")
				l.Waited("", "after", 1, 2)
			})
			if _, missed := errors.AsType[*lab.MissedWindow](outcome.Err); !missed {
				t.Errorf("the run ended with %v", outcome.Err)
			}
			if got := verdicts(outcome); !slices.Equal(got, []string{"before: fail"}) || outcome.Output != "before\n" || streamed != "before\n" {
				t.Errorf("kept %q, printed %q, streamed %q", got, outcome.Output, streamed)
			}
		})
	}
}

func TestAWindowAllowsForNotKnowingWhenTheWriteLanded(t *testing.T) {
	const slow = 30 * time.Millisecond
	var write, read lab.Moment
	outcome, _ := execute(t, func(_ context.Context, l *lab.T) {
		write = l.Timed(func() { time.Sleep(slow) })
		read = l.Probe(write, slow, lab.Forever, func() {})
		l.Probe(l.Timed(func() { time.Sleep(slow) }), 0, slow, func() {})
	})
	if waited := read.Earliest.Sub(write.Latest); waited < slow {
		t.Errorf("the probe began %v after the write's reply, want at least %v", waited, slow)
	}
	if _, missed := errors.AsType[*lab.MissedWindow](outcome.Err); !missed {
		t.Errorf("a window used up by a slow write ended with %v", outcome.Err)
	}
}

func TestErrorsStopTheRunUnlessTheyAreTheStory(t *testing.T) {
	for name, tc := range map[string]struct {
		act  func(context.Context, *lab.T)
		want string
	}{
		"nil reply":  {func(ctx context.Context, l *lab.T) { l.Redis.Get(ctx, "none") }, ""},
		"own client": {func(ctx context.Context, l *lab.T) { l.NewClient().Rename(ctx, "a", "b") }, ""},
		"new script": {func(ctx context.Context, l *lab.T) { redis.NewScript("return 1").Run(ctx, l.Redis, nil) }, ""},
		"error":      {func(ctx context.Context, l *lab.T) { l.Redis.Rename(ctx, "a", "b") }, "RENAME a b: ERR no such key"},
		"error behind a nil": {func(ctx context.Context, l *lab.T) {
			tx := l.Redis.TxPipeline()
			tx.Get(ctx, "none")
			tx.Rename(ctx, "a", "b")
			_, _ = tx.Exec(ctx)
		}, "ERR no such key"},
		"panic in a story": {func(_ context.Context, l *lab.T) { l.Together(func() { panic("oops") }) }, "panicked: oops"},
		"restart":          {func(_ context.Context, l *lab.T) { l.Restart() }, "own-server"},
	} {
		t.Run(name, func(t *testing.T) {
			outcome, _ := execute(t, func(ctx context.Context, l *lab.T) {
				tc.act(ctx, l)
				l.Inspected("", "after", 1, 1)
			})
			if tc.want == "" && (outcome.Err != nil || len(outcome.Checks) != 1) {
				t.Errorf("stopped by %v", outcome.Err)
			}
			if tc.want != "" && (outcome.Err == nil || !strings.Contains(outcome.Err.Error(), tc.want) || len(outcome.Checks) != 0) {
				t.Errorf("error %v and checks %q, want %q and none", outcome.Err, verdicts(outcome), tc.want)
			}
		})
	}
}

func TestTheTimelineShowsCommandsAndNotes(t *testing.T) {
	outcome, _ := execute(t, func(ctx context.Context, l *lab.T) {
		l.Redis.Set(ctx, "k", "two words", time.Hour)
		l.Redis.Get(lab.Quiet(ctx), "k")
		script := redis.NewScript("-- touch\nreturn 1")
		script.Run(ctx, l.Redis, nil)
		script.Run(ctx, l.Redis, nil)
		l.Note("done")
	})
	var got []string
	for _, event := range outcome.Timeline.Events {
		if text := event.Command + event.Note; text != "" {
			got = append(got, text)
		}
	}
	if diff := cmp.Diff([]string{`SET k "two words" ex 3600`, "EVAL <touch> 0", "EVALSHA <touch> 0", "done"}, got); diff != "" {
		t.Fatal(diff)
	}
	if lives := outcome.Timeline.Events[len(outcome.Timeline.Events)-1].Lives; len(lives) != 1 || lives[0].RemainingMS < 3_000_000 {
		t.Errorf("the last event lists %v, want k with about an hour", lives)
	}
}

func TestScale(t *testing.T) {
	var scale lab.Scale
	outcome, _ := execute(t, func(_ context.Context, l *lab.T) {
		scale = l.Scale(time.Hour, 200*time.Millisecond)
		l.Println(scale.Both(25*time.Hour), scale.Both(720*time.Hour), scale.Both(5*time.Minute))
	})
	if want := "clock: 1 h = 200 ms\n25 h (5 s) 720 h (144 s) 5 min (16.667 ms)\n"; outcome.Output != want {
		t.Errorf("printed %q, want %q", outcome.Output, want)
	}
	if got := scale.Story(5 * time.Second); got != 25*time.Hour {
		t.Errorf("5 s is %v in the story", got)
	}
}
