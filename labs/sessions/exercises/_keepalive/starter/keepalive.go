package main

import (
	"context"
	"time"

	"github.com/redis/go-redis/v9"
)

// authenticate runs before every request. It returns the id of the session's
// user, or "" if there is no such session.
func authenticate(ctx context.Context, rdb *redis.Client, prefix, id string, now time.Time, idle time.Duration) (string, error) {
	key := prefix + id
	session, err := rdb.HGetAll(ctx, key).Result()
	if err != nil || session["userId"] == "" {
		return "", err
	}
	// Keeps the session alive.
	if err := rdb.HSet(ctx, key, "lastSeen", now.UnixMilli()).Err(); err != nil {
		return "", err
	}
	return session["userId"], nil
}
