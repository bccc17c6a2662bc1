// Package ttlrounding shows why a test that sleeps 1.5 s and reads TTL is a coin toss.
package ttlrounding

import (
	"context"
	"time"

	"github.com/rehearse/rehearse/harness/lab"
)

const (
	key   = "session:ada"
	limit = 3 * time.Second
	ms    = time.Millisecond
)

// Run finds the edge at which TTL changes, and then probes on it and beside it.
func Run(ctx context.Context, t *lab.T) error {
	predict := func(left time.Duration) time.Duration { return left.Round(time.Second) }
	if t.Broken("round-down") {
		predict = func(left time.Duration) time.Duration { return left.Truncate(time.Second) }
	}

	// Inside MULTI the server's clock stands still, so the time left is exact.
	for _, left := range []time.Duration{1999 * ms, 1500 * ms, 1499 * ms, 500 * ms, 499 * ms} {
		tx := t.Redis.TxPipeline()
		tx.Set(ctx, key, "x", left)
		ttl := tx.TTL(ctx, key)
		_, err := tx.Exec(ctx)
		t.Must(err)
		t.Printf("%4d ms left: TTL %.0f\n", left.Milliseconds(), ttl.Val().Seconds())
		t.Seeded("ttl-rounding", "TTL rounds to the nearest second", ttl.Val(), predict(left))
	}

	login := t.Timed(func() { t.Redis.Set(ctx, key, "x", limit) })
	t.Probe(login, 1500*ms, limit, func() {
		tx := t.Redis.TxPipeline()
		left, ttl := tx.PTTL(ctx, key), tx.TTL(ctx, key)
		_, err := tx.Exec(ctx)
		t.Must(err)
		// This reading differs from run to run, so it stays out of the output.
		t.Note("on the edge: %d ms left, so TTL says %.0f", left.Val().Milliseconds(), ttl.Val().Seconds())
		t.Waited("ttl-rounding", "on the edge, one millisecond decides", ttl.Val(), predict(left.Val()))
	})
	t.Probe(login, 1550*ms, 2500*ms, func() {
		ttl := t.Redis.TTL(ctx, key).Val()
		t.Printf("1.55 s into a 3 s limit: TTL %.0f\n", ttl.Seconds())
		t.Waited("ttl-rounding", "50 ms past the edge, the reading is certain", ttl, time.Second)
	})
	return nil
}
