package exercises

import (
	"context"
	"strconv"
	"time"

	"github.com/rehearse/rehearse/harness/judge"
)

// margin keeps a situation clear of a limit, however long the call takes.
const margin = 2 * time.Minute

func order() judge.Judge {
	return judge.Judge{
		validating("refuses an idle session", "order", func(idle, _ time.Duration) situation {
			return situation{80 * time.Hour, idle + margin, idle, 0, idleTimeout, "a session past the idle limit must end with idle_timeout"}
		}),
		validating("stamps an active session", "idle", func(idle, _ time.Duration) situation {
			return situation{80 * time.Hour, idle - margin, idle, 0, allowed, "a session within the idle limit was refused"}
		}),
		validating("takes zero to mean off", "off", func(_, _ time.Duration) situation {
			return situation{80 * time.Hour, 72 * time.Hour, 0, 0, allowed, "an idle limit of zero is switched off"}
		}),
		unknownSession(),
	}
}

func absoluteCap() judge.Judge {
	return append(judge.Judge{
		validating("ends an old session, however active", "cap", func(idle, absolute time.Duration) situation {
			return situation{absolute + margin, time.Hour, idle, absolute, absoluteTimeout, "the cap counts from createdAt, however active the session is"}
		}),
		validating("does not let activity move the cap", "keepalive", func(idle, absolute time.Duration) situation {
			return situation{absolute - margin, time.Hour, idle, absolute, allowed, "a session within both limits was refused"}
		}),
		validating("checks the cap first", "policy", func(idle, absolute time.Duration) situation {
			return situation{absolute + margin, idle + margin, idle, absolute, absoluteTimeout, "both limits are passed, and the cap must be checked first"}
		}),
		validating("keeps the idle limit under a cap", "idle", func(idle, absolute time.Duration) situation {
			return situation{absolute - margin, idle + margin, idle, absolute, idleTimeout, "the idle limit still applies under a cap"}
		}),
		validating("keeps the cap without an idle limit", "cap", func(_, absolute time.Duration) situation {
			return situation{absolute + margin, time.Hour, 0, absolute, absoluteTimeout, "the cap still applies when the idle limit is off"}
		}),
		validating("takes a cap of zero to mean off", "off", func(idle, absolute time.Duration) situation {
			return situation{2 * absolute, time.Hour, idle, 0, allowed, "a cap of zero is switched off"}
		}),
	}, order()[2:]...)
}

// validating is a check that seeds one record and sends one request for it.
func validating(title, claim string, choose func(idle, absolute time.Duration) situation) judge.Check {
	return judge.Check{Title: title, Claim: claim, Run: func(ctx context.Context, t *judge.T) error {
		s, id, now := choose(limits()), judge.Word(), time.Now()
		key := t.Prefix + id
		record := map[string]string{"userId": judge.Word(), "createdAt": unixMS(now.Add(-s.age)), "lastActivity": unixMS(now.Add(-s.quiet))}
		request := validateRequest(id, now, s.idle, s.absolute)
		request.Given = judge.Hash(key, record, judge.Unusual(400*time.Hour, 500*time.Hour))
		verdict := judge.Returns(s.want, s.explain())
		if s.want == allowed {
			return t.Try(ctx, request, verdict, judge.KeepsDeadline(key, key, "The policy decides from the record, and leaves the TTL alone"),
				stamped(key, record, now), judge.TouchesOnly(key))
		}
		restamped := func(state judge.State) bool {
			return state.Keys[key].Exists() && state.Keys[key].Fields["lastActivity"] != record["lastActivity"]
		}
		unstamped := judge.Never(restamped, "your %s stamped a session that had already been idle too long, so it looks active to every check after that")
		closed := judge.Gone(key, "you refused the session but left its record in Redis; it must be deleted")
		if s.want == absoluteTimeout {
			return t.Try(ctx, request, verdict, closed, judge.TouchesOnly(key))
		}
		return t.Try(ctx, request, unstamped, verdict, closed, judge.TouchesOnly(key))
	}}
}

func stamped(key string, record map[string]string, now time.Time) judge.Expectation {
	return func(c *judge.Call) error {
		fields := c.After.Keys[key].Fields
		switch {
		case fields["createdAt"] != record["createdAt"]:
			return judge.Mistakef("the request rewrote createdAt, so an active session never grows old enough to reach a cap")
		case fields["lastActivity"] == record["lastActivity"]:
			return judge.Mistakef("you let the request through without stamping lastActivity, so an active user will be taken for idle")
		case !c.IsNow(fields["lastActivity"]):
			return &judge.Mistake{Message: "lastActivity must be now, in Unix milliseconds", Want: unixMS(now), Got: fields["lastActivity"]}
		}
		record["lastActivity"] = fields["lastActivity"]
		return judge.Holds(key, record)(c)
	}
}

func unknownSession() judge.Check {
	return judge.Check{Title: "writes nothing for an unknown id", Claim: "logout", Run: func(ctx context.Context, t *judge.T) error {
		idle, absolute := limits()
		return t.Try(ctx, validateRequest(judge.Word(), time.Now(), idle, absolute),
			judge.Never(func(s judge.State) bool { return len(s.Keys) > 0 }, "your %s created a record for an id that has no session"),
			judge.Returns(noSession, "there is no record, so the result must be no_session"))
	}}
}

func validateRequest(id string, now time.Time, idle, absolute time.Duration) judge.Request {
	return judge.Request{Op: "validate", Args: judge.Args{
		"id": id, "now_ms": now.UnixMilli(), "idle_ms": idle.Milliseconds(), "absolute_ms": absolute.Milliseconds(),
	}}
}

func unixMS(at time.Time) string { return strconv.FormatInt(at.UnixMilli(), 10) }
