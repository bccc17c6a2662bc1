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
	var read *redis.MapStringStringCmd
	_, err := rdb.TxPipelined(ctx, func(tx redis.Pipeliner) error {
		read = tx.HGetAll(ctx, key)
		tx.HSet(ctx, key, "lastSeen", now.UnixMilli())
		tx.Expire(ctx, key, idle)
		return nil
	})
	if err != nil {
		return "", err
	}
	return read.Val()["userId"], nil
}
