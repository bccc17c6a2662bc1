package main

import (
	"context"
	"time"

	"github.com/redis/go-redis/v9"
)

// create stores a new session that expires after idle.
func create(ctx context.Context, rdb *redis.Client, prefix, id string, fields map[string]string, idle time.Duration) error {
	key := prefix + id
	// TxPipelined wraps the commands in MULTI and EXEC. Redis runs nothing
	// until EXEC arrives, so a crash before then leaves nothing behind.
	_, err := rdb.TxPipelined(ctx, func(tx redis.Pipeliner) error {
		tx.HSet(ctx, key, fields)
		tx.Expire(ctx, key, idle)
		return nil
	})
	return err
}
