// Package idle shows a session ending by itself.
package idle

import (
	"context"
	"time"

	"github.com/rehearse/rehearse/harness/lab"
)

const (
	key   = "session:ada"
	limit = 3 * time.Second
)

// Run signs a user in, and then does nothing.
func Run(ctx context.Context, t *lab.T) error {
	login := t.Timed(func() {
		added := t.Redis.HSet(ctx, key, "userId", 42, "role", "admin").Val()
		t.Println("login: HSET added", added, "fields")
		t.Inspected("hash", "HSET counts the new fields", added, 2)
		if !t.Broken("no-expire") {
			t.Redis.Expire(ctx, key, limit)
		}
	})

	t.Probe(login, 2*time.Second, limit, func() {
		session := t.Redis.HGetAll(ctx, key).Val()
		t.Println("2 s later: HGETALL finds", session)
		t.Waited("hash", "HGETALL reads the whole session", session, map[string]string{"userId": "42", "role": "admin"})
	})

	// Had that read counted as activity, the session would live until second 5.
	t.Probe(login, limit+50*time.Millisecond, lab.Forever, func() {
		session := t.Redis.HGetAll(ctx, key).Val()
		t.Println("3.05 s later: HGETALL finds", session)
		t.Waited("idle", "the session is gone after its limit", len(session), 0)
	})

	renewed := t.Redis.Expire(ctx, key, limit).Val()
	keys := t.Redis.DBSize(ctx).Val()
	t.Printf("a late EXPIRE succeeds: %t; keys on the server: %d\n", renewed, keys)
	t.Inspected("expire-missing", "EXPIRE on a missing key answers 0", renewed, false)
	t.Inspected("expire-missing", "EXPIRE on a missing key creates nothing", keys, 0)
	return nil
}
