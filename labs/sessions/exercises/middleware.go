package exercises

import (
	"context"

	"github.com/rehearse/rehearse/harness/judge"
)

func keepalive() judge.Judge {
	return judge.Judge{
		{Title: "keeps an active session alive", Claim: "hset-no-slide", Run: func(ctx context.Context, t *judge.T) error {
			s := newSession(t)
			request, now := s.request("authenticate", s.stored())
			return t.Try(ctx, request,
				judge.Returns(s.fields["userId"], "the session is live, but you did not return its userId"),
				judge.Expires(s.key, s.idle, "idle"), stamped(s, now),
				judge.KeepsFieldTimers(s.key, s.key), judge.AlwaysExpiring(), judge.TouchesOnly(s.key))
		}},
		{Title: "writes nothing for an unknown id", Claim: "resurrection", Run: func(ctx context.Context, t *judge.T) error {
			request, _ := newSession(t).request("authenticate", nil)
			return t.Try(ctx, request,
				judge.Never(anyKey, "your %s created a key for an id that has no session: HSET makes the hash that it does not find"),
				judge.Returns("", "there is no such session, so the result must be an empty string"))
		}},
	}
}

func resurrection() judge.Judge {
	return append(keepalive(), judge.Check{
		Title: "stays logged out", Claim: "resurrection", Run: func(ctx context.Context, t *judge.T) error {
			s := newSession(t)
			request, _ := s.request("authenticate", s.stored())
			return t.Race(ctx, request, s.ends("the user logs out in another tab"), func(c *judge.Call) error {
				for _, step := range c.Steps[c.InterruptedAfter:] {
					if anyKey(step.After) {
						return judge.Mistakef("the user logged out after your %s had found the session, and your %s brought the key back. "+
							"The check and the write must be one step", c.Steps[c.InterruptedAfter-1].Name(), step.Name())
					}
				}
				return nil
			})
		},
	})
}

// stamped expects lastSeen to be now, and the other fields to be as they were.
func stamped(s session, now string) judge.Expectation {
	return func(c *judge.Call) error {
		seen := c.After.Keys[s.key].Fields["lastSeen"]
		if seen == s.fields["lastSeen"] {
			return judge.Mistakef("lastSeen still has its old value: the visit must be recorded too")
		}
		if !c.IsNow(seen) {
			return &judge.Mistake{Message: "lastSeen must be now, in Unix milliseconds", Want: now, Got: seen}
		}
		return judge.Holds(s.key, s.with("lastSeen", seen).fields)(c)
	}
}
