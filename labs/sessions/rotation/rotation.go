// Package rotation shows why login must change the session's id, and how.
package rotation

import (
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"time"

	"github.com/rehearse/rehearse/harness/lab"
	"github.com/rehearse/rehearse/labs/sessions/store"
)

const limit = 30 * time.Minute

// Run plants an id in a victim's browser, and sees what it is worth after login.
func Run(ctx context.Context, t *lab.T) error {
	inspectIDs(t)

	planted := guest(ctx, t, limit)
	t.Redis.HSet(ctx, planted, "role", "admin")
	role := t.Redis.HGet(ctx, planted, "role").Val()
	t.Printf("login keeps the id:   the planted id has role %q\n", role)
	t.Inspected("fixation", "without rotation the planted id is signed in", role, "admin")
	t.Redis.Unlink(ctx, planted)

	// With 20 of its 30 minutes left, a deadline that was set afresh would show.
	planted = guest(ctx, t, 20*time.Minute)
	deadline := t.Redis.PExpireTime(ctx, planted).Val()
	fresh := rotate(ctx, t, planted)
	t.Redis.HSet(ctx, fresh, "role", "admin")

	role = t.Redis.HGet(ctx, planted, "role").Val()
	t.Printf("login rotates the id: the planted id has role %q\n", role)
	t.Inspected("fixation", "after rotation the planted id is worth nothing", role, "")
	t.Inspected("rotation", "the old key is gone", t.Redis.Exists(ctx, planted).Val(), 0)

	cart, same := t.Redis.HGet(ctx, fresh, "cart").Val(), t.Redis.PExpireTime(ctx, fresh).Val() == deadline
	t.Printf("under the new id: cart %q, the same deadline %t\n", cart, same)
	t.Inspected("rotation", "the data moves to the new id", cart, "3 books")
	t.Inspected("rotation", "the deadline moves to the new id", same, true)

	return sharpEdges(ctx, t, fresh)
}

// guest starts the session of a visitor who has not signed in, and returns its key.
func guest(ctx context.Context, t *lab.T, life time.Duration) string {
	key := "session:" + store.NewID()
	t.Redis.HSet(ctx, key, "role", "guest", "cart", "3 books")
	t.Redis.PExpire(ctx, key, life)
	return key
}

// rotate moves a session to a new id, and returns its new key.
func rotate(ctx context.Context, t *lab.T, key string) string {
	fresh := "session:" + store.NewID()
	switch {
	case t.Broken("keep-id"):
		return key
	case t.Broken("copy"):
		t.Redis.HSet(ctx, fresh, t.Redis.HGetAll(ctx, key).Val())
		t.Redis.Expire(ctx, fresh, limit)
		t.Redis.Unlink(ctx, key)
	default:
		t.Redis.Rename(ctx, key, fresh)
	}
	return fresh
}

// inspectIDs looks at a thousand ids. No test proves randomness, but a counter
// or a timestamp gives itself away by the bits that never change.
func inspectIDs(t *lab.T) {
	newID := store.NewID
	if t.Broken("timestamp-id") {
		newID = func() string { return fmt.Sprintf("%022d", time.Now().UnixNano()) }
	}
	ones := map[int]int{}
	const sample = 1000
	for range sample {
		id, err := base64.RawURLEncoding.DecodeString(newID())
		t.Must(err)
		for bit := range 8 * len(id) {
			ones[bit] += int(id[bit/8] >> (bit % 8) & 1)
		}
	}
	varying := 0
	for _, count := range ones {
		if 0 < count && count < sample {
			varying++
		}
	}
	t.Printf("an id has %d characters; of its %d bits, %d vary\n", len(newID()), len(ones), varying)
	t.Inspected("id-entropy", "an id is 22 characters", len(newID()), 22)
	t.Inspected("id-entropy", "all 128 bits of an id vary", varying, 128)
}

// sharpEdges tries RENAME on an id that has expired, and onto one that is in use.
func sharpEdges(ctx context.Context, t *lab.T, admin string) error {
	t.Redis.Rename(ctx, guest(ctx, t, limit), admin)
	role := t.Redis.HGet(ctx, admin, "role").Val()
	t.Printf("RENAME onto the admin's id: its role is now %q\n", role)
	t.Inspected("rotate-expired", "RENAME overwrites its target", role, "guest")

	const brief = 100 * time.Millisecond
	sessions, err := store.New(t.Redis, store.Options{Idle: brief})
	if err != nil {
		return err
	}
	var id string
	t.Wait(t.Timed(func() { id, err = sessions.Create(ctx, nil) }), 2*brief)
	t.Must(err)

	err = t.NewClient().Rename(ctx, sessions.Key(id), sessions.Key(store.NewID())).Err()
	t.Println("RENAME of an expired id:", err)
	t.Waited("rotate-expired", "RENAME fails on an expired id", fmt.Sprint(err), "ERR no such key")

	_, err = sessions.Rotate(ctx, id, nil)
	t.Println("the store's Rotate of it:", err)
	t.Waited("rotate-expired", "the store takes an expired id for no session", errors.Is(err, store.ErrNoSession), true)
	return nil
}
