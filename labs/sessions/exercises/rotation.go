package exercises

import (
	"context"
	"time"

	"github.com/rehearse/rehearse/harness/judge"
)

func rotation() judge.Judge {
	// rotating is a call that moves s, and the key that it should end under.
	rotating := func(t *judge.T, s session, given []judge.Command) (judge.Request, string) {
		next := judge.Word()
		return judge.Request{Op: "rotate", Args: judge.Args{"old_id": s.id, "new_id": next}, Given: given}, t.Prefix + next
	}
	return judge.Judge{
		{Title: "moves the session to the new id", Claim: "fixation", Run: func(ctx context.Context, t *judge.T) error {
			s := newSession(t)
			request, next := rotating(t, s, s.stored())
			return t.Try(ctx, request, judge.TouchesOnly(s.key, next), judge.Holds(next, s.fields),
				judge.Gone(s.key, "the old id still works, so an attacker who planted it keeps a session"),
				judge.Returns(true, "the session moved, so the result must be true"))
		}},
		{Title: "carries every timer over", Claim: "rotation", Run: func(ctx context.Context, t *judge.T) error {
			s := newSession(t).with("captcha", "solved")
			timer := judge.Unusual(2*time.Minute, 4*time.Minute)
			request, next := rotating(t, s, s.stored(judge.Command{"HPEXPIRE", s.key, timer.Milliseconds(), "FIELDS", 1, "captcha"}))
			return t.Try(ctx, request, judge.KeepsDeadline(next, s.key, "A new id must not change when the session ends"),
				judge.Holds(next, s.fields), judge.KeepsFieldTimers(next, s.key))
		}},
		{Title: "switches ids in one step", Claim: "rotation", Run: func(ctx context.Context, t *judge.T) error {
			s := newSession(t)
			request, next := rotating(t, s, s.stored())
			both := func(state judge.State) bool { return state.Keys[s.key].Exists() && state.Keys[next].Exists() }
			neither := func(state judge.State) bool { return !state.Keys[s.key].Exists() && !state.Keys[next].Exists() }
			err := t.Try(ctx, request, judge.AlwaysExpiring(),
				judge.Never(both, "after your %s both ids work; a crash there would leave the planted id alive"),
				judge.Never(neither, "after your %s neither id works; a crash there would lose the session"))
			if err != nil {
				return err
			}
			return t.Race(ctx, request, s.ends("the old session ends"), func(c *judge.Call) error {
				if moved := c.Steps[c.InterruptedAfter-1].After.Keys[next].Exists(); moved {
					return nil
				}
				return c.Meets(judge.Gone(next, "the session ended after you had read it, and you wrote it back under the new id"))
			})
		}},
		{Title: "copes with an expired session", Claim: "rotate-expired", Run: func(ctx context.Context, t *judge.T) error {
			request, _ := rotating(t, newSession(t), nil)
			call, err := t.Call(ctx, request)
			if err != nil {
				return err
			}
			if call.Failure != nil {
				return judge.Mistakef("the old session has expired, which should give false, but %s", call.Failure.Message)
			}
			return call.Meets(judge.Never(anyKey, "your %s created a key although there was no session to move"),
				judge.Returns(false, "there was no session to move, so the result must be false"))
		}},
	}
}
