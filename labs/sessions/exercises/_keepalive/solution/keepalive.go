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
	// HSET records the visit. Only EXPIRE moves the deadline. A logout just
	// after the read above is still a danger: see the exercise "resurrection".
	_, err = rdb.TxPipelined(ctx, func(tx redis.Pipeliner) error {
		tx.HSet(ctx, key, "lastSeen", now.UnixMilli())
		tx.Expire(ctx, key, idle)
		return nil
	})
	if err != nil {
		return "", err
	}
	return session["userId"], nil
}
