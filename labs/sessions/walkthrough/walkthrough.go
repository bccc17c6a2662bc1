// Package walkthrough follows a session from login to logout. It prints what
// the same steps print in TypeScript on ioredis, so the two can share a golden file.
package walkthrough

import (
	"context"
	"time"

	"github.com/rehearse/rehearse/harness/lab"
	"github.com/rehearse/rehearse/labs/sessions/store"
)

const (
	idle = 3 * time.Second
	// TTL rounds to the nearest second. It reads 3 until stillThree, and 1 from
	// just after 1.5 s until stillOne: so the pause of "1.5 s" is 50 ms longer.
	stillThree = 500 * time.Millisecond
	pause      = 1550 * time.Millisecond
	stillOne   = 2500 * time.Millisecond
)

// Run prints eight lines, in a little under eight seconds.
func Run(ctx context.Context, t *lab.T) error {
	ttl := func(id string) any { return t.Redis.Do(ctx, "TTL", key(id)).Val() }
	deadline := func(id string) time.Duration { return t.Redis.PExpireTime(lab.Quiet(ctx), key(id)).Val() }

	var id string
	created := t.Timed(func() { id = create(ctx, t, "userId", "42", "role", "admin") })
	t.Probe(created, 0, stillThree, func() {
		t.Println("id length", len(id), "chars, ttl", ttl(id))
		t.Inspected("id-entropy", "the id is 22 characters", len(id), 22)
	})

	touched := t.Probe(created, pause, stillOne, func() {
		left, session := ttl(id), touch(ctx, t, id)
		t.Printf("after 1.5 s idle, ttl %v -> touch: { userId: '%s', role: '%s' }\n", left, session["userId"], session["role"])
		t.Waited("hash", "touch reads the whole session", session, map[string]string{"userId": "42", "role": "admin"})
	})
	t.Probe(touched, 0, stillThree, func() {
		left := ttl(id)
		t.Println("touch slid the timeout back to", left)
		t.Waited("sliding", "touch restarts the countdown", left, 3)
	})

	rotated := t.Probe(touched, pause, stillOne, func() {
		was := deadline(id)
		t.Redis.HSet(ctx, key(id), "lastSeen", time.Now().UnixMilli())
		t.Println("after HSET lastSeen, ttl is still counting down:", ttl(id))
		t.Waited("hset-no-slide", "HSET leaves the deadline alone", deadline(id) == was, true)

		before := ttl(id)
		id = rotate(ctx, t, id)
		t.Println("rotate: ttl before", before, "after", ttl(id), "| data kept:", t.Redis.HGet(ctx, key(id), "role").Val())
		t.Waited("rotation", "RENAME keeps the deadline", deadline(id) == was, true)
	})

	t.Probe(rotated, 3200*time.Millisecond, lab.Forever, func() {
		gone := len(touch(ctx, t, id)) == 0
		t.Println("3.2 s of no requests -> session gone:", gone)
		t.Waited("idle", "an idle session is gone", gone, true)
	})

	// Past the idle limit this session would be gone without any logout.
	created = t.Timed(func() { id = create(ctx, t, "userId", "7") })
	t.Probe(created, 0, idle, func() {
		t.Redis.Unlink(ctx, key(id))
		gone := len(touch(ctx, t, id)) == 0
		t.Println("after logout:", gone)
		t.Inspected("logout", "logout ends the session at once", gone, true)
	})

	created = t.Timed(func() {
		id = create(ctx, t, "userId", "42", "sudo", "1")
		t.Redis.HExpire(ctx, key(id), time.Second, "sudo")
	})
	t.Probe(created, 1200*time.Millisecond, idle, func() {
		sudo, user := field(ctx, t, id, "sudo"), field(ctx, t, id, "userId")
		t.Println("sudo field after 1.2 s:", sudo, "| userId still there:", user)
		t.Waited("field-expiry", "sudo ends and userId stays", []string{sudo, user}, []string{"null", "42"})
	})
	t.Redis.Unlink(ctx, key(id))
	return nil
}

func key(id string) string { return "session:" + id }

// create writes the fields and the TTL in one transaction.
func create(ctx context.Context, t *lab.T, fields ...string) (id string) {
	id = store.NewID()
	tx := t.Redis.TxPipeline()
	tx.HSet(ctx, key(id), fields)
	tx.Expire(ctx, key(id), idle)
	_, err := tx.Exec(ctx)
	t.Must(err)
	return id
}

// touch reads the session, which is empty if there is none, and slides its TTL.
func touch(ctx context.Context, t *lab.T, id string) map[string]string {
	tx := t.Redis.TxPipeline()
	session := tx.HGetAll(ctx, key(id))
	if !t.Broken("no-slide") {
		tx.Expire(ctx, key(id), idle)
	}
	_, err := tx.Exec(ctx)
	t.Must(err)
	return session.Val()
}

// rotate moves the session to a new id. RENAME fails on one that has expired.
func rotate(ctx context.Context, t *lab.T, id string) (next string) {
	next = store.NewID()
	if t.Redis.Exists(lab.Quiet(ctx), key(id)).Val() == 1 {
		t.Redis.Rename(ctx, key(id), key(next))
	}
	return next
}

// field reads one field, and spells a missing one as JavaScript does.
func field(ctx context.Context, t *lab.T, id, name string) string {
	if value, err := t.Redis.HGet(ctx, key(id), name).Result(); err == nil {
		return value
	}
	return "null"
}
