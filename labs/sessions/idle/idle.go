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
		t.Redis.HSet(ctx, key, "userId", 42)
		if !t.Broken("no-expire") {
			t.Redis.Expire(ctx, key, limit)
		}
	})
	t.Probe(login, time.Second, limit, func() {
		exists := t.Redis.Exists(ctx, key).Val()
		t.Println("after 1 s: EXISTS", exists)
		t.Waited("idle", "the session lives until its limit", exists, 1)
	})
	t.Probe(login, limit+50*time.Millisecond, lab.Forever, func() {
		exists := t.Redis.Exists(ctx, key).Val()
		t.Println("after 3.05 s: EXISTS", exists)
		t.Waited("idle", "the session is gone after its limit", exists, 0)
	})
	return nil
}
