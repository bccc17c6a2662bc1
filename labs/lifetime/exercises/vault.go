package exercises

import (
	"context"
	"time"

	"github.com/rehearse/rehearse/harness/judge"
)

func vault() judge.Judge {
	return judge.Judge{
		{Title: "renews a vault that is running out", Claim: "vault", Run: refreshWith(30 * time.Minute)},
		{Title: "shortens a vault from before the change", Claim: "trap-37", Run: refreshWith(720 * time.Hour)},
		{Title: "gives a new vault its lifetime", Claim: "vault", Run: refreshWith(0)},
	}
}

// refreshWith refreshes a vault that has that long left; 0 means there is none.
func refreshWith(left time.Duration) func(context.Context, *judge.T) error {
	return func(ctx context.Context, t *judge.T) error {
		id, token, lifetime := judge.Word(), "token-"+judge.Word(), judge.Unusual(30*time.Hour, 45*time.Hour)
		key := t.Prefix + id
		request := judge.Request{Op: "store_token", Args: judge.Args{"id": id, "token": token, "lifetime_ms": lifetime.Milliseconds()}}
		if left > 0 {
			request.Given = []judge.Command{{"SET", key, "token-old", "PX", left.Milliseconds()}}
		}
		stored := func(c *judge.Call) error {
			if got := c.After.Keys[key].Value; got != token {
				return &judge.Mistake{Message: "the vault does not hold the new token", Want: token, Got: got}
			}
			return nil
		}
		emptied := func(state judge.State) bool { return left > 0 && !state.Keys[key].Exists() }
		return t.Try(ctx, request, judge.TouchesOnly(key), stored, judge.Expires(key, lifetime, "lifetime"), judge.AlwaysExpiring(),
			judge.Never(emptied, "after your %s there is no vault; a request at that moment would find a ghost session"))
	}
}
