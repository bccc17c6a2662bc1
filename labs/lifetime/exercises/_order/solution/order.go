package main

import (
	"context"
	"errors"
	"time"

	"github.com/redis/go-redis/v9"
)

// validate runs on every request. It returns why the session is refused, or ""
// to let the request through.
func validate(ctx context.Context, rdb *redis.Client, prefix, id string, now time.Time, idle time.Duration) (string, error) {
	key := prefix + id
	lastActivity, err := rdb.HGet(ctx, key, "lastActivity").Int64()
	if errors.Is(err, redis.Nil) {
		return "no_session", nil
	} else if err != nil {
		return "", err
	}
	if idle > 0 && now.Sub(time.UnixMilli(lastActivity)) > idle {
		return "idle_timeout", rdb.Del(ctx, key).Err()
	}
	// The stamp overwrites the only evidence of idleness, so it comes last.
	return "", stamp(ctx, rdb, key, "lastActivity", now.UnixMilli())
}

// stamp sets fields of the record, unless a logout has just deleted it.
func stamp(ctx context.Context, rdb *redis.Client, key string, namesAndValues ...any) error {
	const script = `return redis.call('EXISTS', KEYS[1]) == 1 and redis.call('HSET', KEYS[1], unpack(ARGV)) or 0`
	return rdb.Eval(ctx, script, []string{key}, namesAndValues...).Err()
}
