package main

import (
	"context"
	"time"

	"github.com/redis/go-redis/v9"
)

// touch returns the session's fields and restarts its countdown. It returns
// nil if there is no such session.
func touch(ctx context.Context, rdb *redis.Client, prefix, id string, idle time.Duration) (map[string]string, error) {
	key := prefix + id
	var read *redis.MapStringStringCmd
	_, err := rdb.TxPipelined(ctx, func(tx redis.Pipeliner) error {
		read = tx.HGetAll(ctx, key)
		tx.Expire(ctx, key, idle) // does nothing to a missing key
		return nil
	})
	// Redis answers with an empty hash when the key does not exist.
	if err != nil || len(read.Val()) == 0 {
		return nil, err
	}
	return read.Val(), nil
}
