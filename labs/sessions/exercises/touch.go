package exercises

import (
	"context"

	"github.com/rehearse/rehearse/harness/judge"
)

func touch() judge.Judge {
	return judge.Judge{
		{Title: "returns the session", Claim: "hash", Run: func(ctx context.Context, t *judge.T) error {
			s := newSession(t)
			request, _ := s.request("touch", s.stored())
			return t.Try(ctx, request, judge.Returns(s.fields, "the session exists, but you did not return its fields"))
		}},
		{Title: "restarts the countdown", Claim: "sliding", Run: func(ctx context.Context, t *judge.T) error {
			s := newSession(t)
			request, _ := s.request("touch", s.stored())
			return t.Try(ctx, request, judge.Expires(s.key, s.idle, "idle"), judge.Holds(s.key, s.fields),
				judge.KeepsFieldTimers(s.key, s.key), judge.AlwaysExpiring(), judge.TouchesOnly(s.key))
		}},
		{Title: "finds nothing under an unknown id", Claim: "expire-missing", Run: func(ctx context.Context, t *judge.T) error {
			request, _ := newSession(t).request("touch", nil)
			return t.Try(ctx, request, judge.Never(anyKey, "your %s created a key for an id that has no session"),
				judge.Returns(nil, "there is no such session, but you returned one. HGETALL answers with an empty hash for a missing key"))
		}},
		{Title: "renews what it returns", Claim: "sliding", Run: func(ctx context.Context, t *judge.T) error {
			s := newSession(t)
			request, _ := s.request("touch", s.stored())
			expiry := s.ends("the session expires")
			return t.Race(ctx, request, expiry, judge.Gone(s.key, "the session expired in the middle of your call, and you wrote it back"),
				func(c *judge.Call) error {
					_, renewed := c.FirstStep(func(state judge.State) bool { return c.Restarted(state.Keys[s.key].Deadline, s.idle) })
					if renewed || c.Failure != nil {
						return nil
					}
					return judge.Returns(nil, "the session expired between your read and your renewal, and you returned it as if it were alive")(c)
				})
		}},
	}
}
