// Package sliding shows which command keeps an active user signed in.
package sliding

import (
	"context"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/rehearse/rehearse/harness/lab"
)

const (
	ada, bob = "session:ada", "session:bob"
	limit    = 3 * time.Second
)

// touch reads a session and restarts its countdown, in one round trip.
func touch(ctx context.Context, client *redis.Client, key string) (signedIn bool) {
	tx := client.TxPipeline()
	session := tx.HGetAll(ctx, key)
	tx.Expire(ctx, key, limit)
	_, err := tx.Exec(ctx)
	return err == nil && len(session.Val()) > 0
}

// stamp is the middleware that is said to keep a session alive.
func stamp(ctx context.Context, client *redis.Client, key string) (signedIn bool) {
	if len(client.HGetAll(ctx, key).Val()) == 0 {
		return false
	}
	client.HSet(ctx, key, "lastSeen", time.Now().Unix())
	return true
}

// Run has two users make the same requests through different middleware.
func Run(ctx context.Context, t *lab.T) error {
	serveAda := touch
	if t.Broken("hset-only") {
		serveAda = stamp
	}
	// PEXPIRETIME gives the deadline itself, so no tolerance is needed to compare two.
	deadline := func(key string) time.Duration { return t.Redis.PExpireTime(lab.Quiet(ctx), key).Val() }

	login := t.Timed(func() {
		for _, key := range []string{ada, bob} {
			t.Redis.HSet(ctx, key, "role", "reader")
			t.Redis.Expire(ctx, key, limit)
		}
	})
	t.Println("Ada's requests run EXPIRE; Bob's write lastSeen. The idle limit is 3 s.")

	var lastRequest lab.Moment
	for _, at := range []time.Duration{time.Second, 2 * time.Second} {
		lastRequest = t.Probe(login, at, limit, func() {
			adaWas, bobWas := deadline(ada), deadline(bob)
			serveAda(ctx, t.Redis, ada)
			stamp(ctx, t.Redis, bob)
			adaMoved, bobMoved := deadline(ada) > adaWas, deadline(bob) != bobWas
			t.Printf("at %s, deadline moved: Ada %t, Bob %t\n", lab.Spell(at), adaMoved, bobMoved)
			t.Waited("sliding", "EXPIRE moves the deadline", adaMoved, true)
			t.Waited("hset-no-slide", "HSET leaves the deadline alone", bobMoved, false)
		})
	}

	t.Wait(login, 3100*time.Millisecond)
	t.Probe(lastRequest, 0, limit, func() {
		adaIn, bobIn := serveAda(ctx, t.Redis, ada), stamp(ctx, t.Redis, bob)
		t.Printf("at 3.1 s, still signed in: Ada %t, Bob %t\n", adaIn, bobIn)
		t.Waited("sliding", "an active user outlives the first deadline", adaIn, true)
		t.Waited("hset-no-slide", "lastSeen keeps nobody signed in", bobIn, false)
	})
	return nil
}
