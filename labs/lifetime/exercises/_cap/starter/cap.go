package main

import (
	"context"
	"time"

	"github.com/redis/go-redis/v9"
)

// record holds a session's two times, in Unix milliseconds.
type record struct {
	CreatedAt    int64 `redis:"createdAt"`
	LastActivity int64 `redis:"lastActivity"`
}

// validate runs on every request. It returns why the session is refused, or ""
// to let the request through.
func validate(ctx context.Context, rdb *redis.Client, prefix, id string, now time.Time, idle, absolute time.Duration) (string, error) {
	key := prefix + id
	var session record
	if err := rdb.HGetAll(ctx, key).Scan(&session); err != nil {
		return "", err
	}
	if session.CreatedAt == 0 {
		return "no_session", nil
	}
	// TODO: end a session that is older than absolute.
	if idle > 0 && now.Sub(time.UnixMilli(session.LastActivity)) > idle {
		return "idle_timeout", rdb.Del(ctx, key).Err()
	}
	return "", stamp(ctx, rdb, key, "createdAt", now.UnixMilli(), "lastActivity", now.UnixMilli())
}

// stamp sets fields of the record, unless a logout has just deleted it.
func stamp(ctx context.Context, rdb *redis.Client, key string, namesAndValues ...any) error {
	const script = `return redis.call('EXISTS', KEYS[1]) == 1 and redis.call('HSET', KEYS[1], unpack(ARGV)) or 0`
	return rdb.Eval(ctx, script, []string{key}, namesAndValues...).Err()
}
