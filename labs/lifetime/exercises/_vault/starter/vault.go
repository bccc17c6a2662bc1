package main

import (
	"context"
	"time"

	"github.com/redis/go-redis/v9"
)

// storeToken puts a refreshed token in the session's vault.
func storeToken(ctx context.Context, rdb *redis.Client, prefix, id, token string, lifetime time.Duration) error {
	key := prefix + id
	// Stay in step with the cookie: use the time that the vault has left.
	ttl, err := rdb.TTL(ctx, key).Result()
	if err != nil {
		return err
	}
	if ttl <= 0 {
		ttl = lifetime
	}
	return rdb.Set(ctx, key, token, ttl).Err()
}
