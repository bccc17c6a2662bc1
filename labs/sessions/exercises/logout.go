package exercises

import (
	"context"

	"github.com/rehearse/rehearse/harness/judge"
)

func logout() judge.Judge {
	loggingOut := func(s session, given []judge.Command) judge.Request {
		return judge.Request{Op: "logout", Args: judge.Args{"id": s.id}, Given: given}
	}
	return judge.Judge{
		{Title: "ends the session at once", Claim: "logout", Run: func(ctx context.Context, t *judge.T) error {
			s := newSession(t)
			return t.Try(ctx, loggingOut(s, s.stored()), func(c *judge.Call) error {
				switch key := c.After.Keys[s.key]; {
				case !key.Exists():
					return nil
				case key.Fields["userId"] == "":
					return judge.Mistakef("you removed the user from the session, but the key is still there with the rest of its data")
				case key.Deadline.IsZero():
					return judge.Mistakef("the session is still there, and now it never expires")
				default:
					return judge.Mistakef("the session is still there for %d s: a copied cookie works, and each use of it renews the TTL",
						c.After.Left(key.Deadline))
				}
			})
		}},
		{Title: "leaves other sessions alone", Claim: "logout", Run: func(ctx context.Context, t *judge.T) error {
			s := newSession(t)
			lookalike := judge.Hash(s.key+"2", s.fields, s.left)
			return t.Try(ctx, loggingOut(s, s.stored(lookalike...)), judge.TouchesOnly(s.key))
		}},
		{Title: "can be done twice", Claim: "logout", Run: func(ctx context.Context, t *judge.T) error {
			return t.Try(ctx, loggingOut(newSession(t), nil), judge.Never(anyKey, "your %s created a key for an id that has no session"))
		}},
	}
}
