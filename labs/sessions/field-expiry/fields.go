// Package fieldexpiry gives one field of a session a shorter life than the rest.
package fieldexpiry

import (
	"context"
	"time"

	"github.com/rehearse/rehearse/harness/lab"
)

const (
	ada, bob = "session:ada", "session:bob"
	limit    = 3 * time.Second
	sudoLife = time.Second
	margin   = 50 * time.Millisecond
)

// Run grants sudo to two users. Only Ada's key gets a TTL of its own.
func Run(ctx context.Context, t *lab.T) error {
	login := t.Timed(func() {
		t.Redis.HSet(ctx, ada, "userId", 42, "sudo", 1)
		t.Redis.Expire(ctx, ada, limit)
		if t.Broken("expire-key") {
			t.Redis.Expire(ctx, ada, sudoLife)
		} else {
			t.Redis.HExpire(ctx, ada, sudoLife, "sudo")
		}

		t.Redis.HSet(ctx, bob, "userId", 7, "sudo", 1)
		t.Redis.HExpire(ctx, bob, sudoLife, "sudo")
	})
	t.Println("Both have HEXPIRE 1 on sudo. Only Ada has EXPIRE 3 on her key.")

	t.Probe(login, 0, sudoLife, func() {
		session := t.Redis.HGetAll(ctx, ada).Val()
		t.Println("at login, Ada:    ", session)
		t.Inspected("field-expiry", "sudo is there at first", session["sudo"], "1")
	})

	t.Probe(login, sudoLife+margin, limit, func() {
		session := t.Redis.HGetAll(ctx, ada).Val()
		t.Println("after 1.05 s, Ada:", session)
		t.Waited("field-expiry", "sudo ends and userId stays", session, map[string]string{"userId": "42"})
	})

	t.Probe(login, limit+margin, lab.Forever, func() {
		adas, bobs, ttl := t.Redis.HGetAll(ctx, ada).Val(), t.Redis.HGetAll(ctx, bob).Val(), t.Redis.Do(ctx, "TTL", bob).Val()
		t.Println("after 3.05 s, Ada:", adas)
		t.Println("after 3.05 s, Bob:", bobs, "with TTL", ttl)
		t.Waited("field-not-key", "the key's TTL ends the whole session", len(adas), 0)
		t.Waited("field-not-key", "a field's timer leaves the rest behind", bobs, map[string]string{"userId": "7"})
		t.Inspected("field-not-key", "a field's timer gives the key no TTL", ttl, -1)
	})
	return nil
}
