package exercises

import (
	"context"
	"fmt"
	"time"

	"github.com/rehearse/rehearse/harness/judge"
)

// situation is a session of some age and quietness, under two limits.
type situation struct {
	age, quiet, idle, absolute time.Duration
	want, mistake              string
}

func (s situation) explain() string {
	return fmt.Sprintf("%s (created %v ago, last active %v ago, idle = %v, absolute = %v)", s.mistake, s.age, s.quiet, s.idle, s.absolute)
}

// limits returns an unusual idle limit and a far longer cap.
func limits() (idle, absolute time.Duration) {
	return judge.Unusual(10*time.Hour, 20*time.Hour), judge.Unusual(100*time.Hour, 160*time.Hour)
}

func policy() judge.Judge {
	const ms = time.Millisecond
	check := func(title, claim string, situations func(idle, absolute time.Duration) []situation) judge.Check {
		return judge.Check{Title: title, Claim: claim, Run: func(ctx context.Context, t *judge.T) error {
			// A day in the past shows up a solution that reads the real clock.
			now := time.Now().Add(-judge.Unusual(1000*time.Hour, 2000*time.Hour))
			for _, s := range situations(limits()) {
				request := judge.Request{Op: "evaluate", Args: judge.Args{
					"created_ms": now.Add(-s.age).UnixMilli(), "last_activity_ms": now.Add(-s.quiet).UnixMilli(), "now_ms": now.UnixMilli(),
					"idle_ms": s.idle.Milliseconds(), "absolute_ms": s.absolute.Milliseconds(),
				}}
				if err := t.Try(ctx, request, judge.Returns(s.want, s.explain())); err != nil {
					return err
				}
			}
			return nil
		}}
	}
	return judge.Judge{
		check("ends idle sessions", "idle", func(idle, absolute time.Duration) []situation {
			return []situation{
				{time.Hour, time.Minute, idle, absolute, allowed, "a new, active session was refused; measure from the now that you are given"},
				{2 * idle, idle + time.Hour, idle, absolute, idleTimeout, "a session past the idle limit must end with idle_timeout"},
				{2 * idle, time.Minute, idle, absolute, allowed, "an active session was refused; idleness counts from the last activity"},
			}
		}),
		check("ends old sessions", "cap", func(idle, absolute time.Duration) []situation {
			return []situation{
				{absolute + time.Hour, time.Minute, idle, absolute, absoluteTimeout, "the cap counts from creation, however active the session is"},
				{absolute + time.Hour, idle + time.Hour, idle, absolute, absoluteTimeout, "both limits are passed, and the cap must be checked first"},
				{absolute + time.Hour, absolute, idle, absolute, absoluteTimeout, "the cap is the reason, even if the idle limit was passed earlier"},
			}
		}),
		check("is exact at the limits", "policy", func(idle, absolute time.Duration) []situation {
			return []situation{
				{2 * idle, idle, idle, absolute, allowed, "exactly at the idle limit a session still lives"},
				{2 * idle, idle + ms, idle, absolute, idleTimeout, "one millisecond past the idle limit a session has ended"},
				{absolute, 0, idle, absolute, allowed, "exactly at the cap a session still lives"},
				{absolute + ms, 0, idle, absolute, absoluteTimeout, "one millisecond past the cap a session has ended"},
			}
		}),
		check("takes zero to mean off", "off", func(idle, absolute time.Duration) []situation {
			return []situation{
				{3 * idle, 2 * idle, 0, absolute, allowed, "an idle limit of zero is switched off"},
				{2 * absolute, time.Minute, idle, 0, allowed, "a cap of zero is switched off"},
				{2 * absolute, 2 * absolute, 0, 0, allowed, "with both limits at zero nothing ends a session"},
				{2 * absolute, 2 * idle, idle, 0, idleTimeout, "the idle limit still applies when the cap is off"},
				{2 * absolute, time.Minute, 0, absolute, absoluteTimeout, "the cap still applies when the idle limit is off"},
			}
		}),
	}
}
