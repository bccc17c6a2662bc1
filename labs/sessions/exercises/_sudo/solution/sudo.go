package main

import (
	"context"
	"time"

	"github.com/redis/go-redis/v9"
)

// grantSudo gives a session the field sudo for the length of window.
func grantSudo(ctx context.Context, rdb *redis.Client, prefix, id string, window time.Duration) error {
	key := prefix + id
	// HSET clears a field's timer, so HEXPIRE has to follow it every time.
	// From Redis 8.0, HSETEX does both in one command.
	_, err := rdb.TxPipelined(ctx, func(tx redis.Pipeliner) error {
		tx.HSet(ctx, key, "sudo", "1")
		tx.HExpire(ctx, key, window, "sudo")
		return nil
	})
	return err
}
