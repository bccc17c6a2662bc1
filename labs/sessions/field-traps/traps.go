// Package fieldtraps shows a field timer lost by accident, and one set by accident.
package fieldtraps

import (
	"context"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/rehearse/rehearse/harness/lab"
	"github.com/rehearse/rehearse/labs/sessions/store"
)

const (
	key   = "session:ada"
	limit = 30 * time.Minute
	brief = time.Second
)

// Run makes both mistakes in one session, and then lets the store grant sudo.
func Run(ctx context.Context, t *lab.T) error {
	sessions, err := store.New(t.Redis, store.Options{Idle: limit})
	if err != nil {
		return err
	}
	id, err := sessions.Create(ctx, map[string]string{"role": "admin"})
	if err != nil {
		return err
	}
	t.Redis.HSet(ctx, key, "userId", 42, "role", "admin", "sudo", 1)
	t.Redis.Expire(ctx, key, limit)

	granted := t.Timed(func() { t.Redis.HExpire(ctx, key, brief, "sudo") })
	setUp := t.Probe(granted, 0, brief, func() {
		t.Redis.HSet(ctx, key, "sudo", 1) // she confirms her password a second time

		role := t.Redis.HGetEXWithArgs(ctx, key, &redis.HGetEXOptions{
			ExpirationType: redis.HGetEXExpirationEX, ExpirationVal: int64(brief.Seconds()),
		}, "role").Val()
		t.Println("HGETEX reads role:", role)
		t.Inspected("hgetex", "HGETEX reads the field", role, []string{"admin"})

		timers := t.Redis.HPTTL(ctx, key, "sudo", "role", "userId").Val()
		t.Printf("has a timer: sudo %t, role %t, userId %t\n", timers[0] >= 0, timers[1] >= 0, timers[2] >= 0)
		t.Inspected("field-timer-cleared", "HSET clears the field's timer", timers[0], -1)
		t.Inspected("hgetex", "HGETEX sets the field's timer", timers[1] >= 0, true)
		t.Inspected("hgetex", "HTTL is -1 for a field with no timer", t.Redis.HTTL(ctx, key, "userId").Val(), []int64{-1})

		t.Redis.Expire(ctx, key, limit) // a request slides the session

		t.Must(sessions.Grant(ctx, id, "sudo", "1", brief))
		if t.Broken("regrant-hset") {
			t.Redis.HSet(ctx, sessions.Key(id), "_flag:sudo", 1)
		} else {
			t.Must(sessions.Grant(ctx, id, "sudo", "1", brief))
		}
	})

	t.Probe(setUp, brief+50*time.Millisecond, lab.Forever, func() {
		session := t.Redis.HGetAll(ctx, key).Val()
		t.Println("after 1.05 s:", session)
		t.Waited("field-timer-cleared", "sudo outlives its timer", session["sudo"], "1")
		t.Waited("role-vanishes", "role is gone", session["role"], "")
		t.Waited("role-vanishes", "the session is still alive", session["userId"], "42")

		kept, err := sessions.Touch(ctx, id)
		t.Must(err)
		t.Println("in the store, after two grants: data", kept.Data, "flags", kept.Flags)
		t.Waited("field-timer-cleared", "a second grant ends too", len(kept.Flags), 0)
	})
	return nil
}
