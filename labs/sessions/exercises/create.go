package exercises

import (
	"context"

	"github.com/rehearse/rehearse/harness/judge"
)

func create() judge.Judge {
	creating := func(s session) judge.Request {
		return judge.Request{Op: "create", Args: judge.Args{"id": s.id, "fields": s.fields, "idle_ms": s.idle.Milliseconds()}}
	}
	return judge.Judge{
		{Title: "stores the session as a hash", Claim: "hash", Run: func(ctx context.Context, t *judge.T) error {
			s := newSession(t)
			return t.Try(ctx, creating(s), judge.TouchesOnly(s.key), judge.Holds(s.key, s.fields))
		}},
		{Title: "gives the key its TTL", Claim: "idle", Run: func(ctx context.Context, t *judge.T) error {
			s := newSession(t)
			return t.Try(ctx, creating(s), judge.Expires(s.key, s.idle, "idle"), judge.KeepsFieldTimers(s.key, s.key))
		}},
		{Title: "survives a crash between commands", Claim: "atomic-create", Run: func(ctx context.Context, t *judge.T) error {
			s := newSession(t)
			partial := func(state judge.State) bool {
				key := state.Keys[s.key]
				return key.Exists() && len(key.Fields) < len(s.fields)
			}
			return t.Try(ctx, creating(s), judge.AlwaysExpiring(),
				judge.Never(partial, "after your %s the session has only some of its fields; a crash there would leave it so"),
				judge.Holds(s.key, s.fields), judge.Expires(s.key, s.idle, "idle"))
		}},
	}
}
