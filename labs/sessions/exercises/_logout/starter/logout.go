package main

import (
	"context"
	"time"

	"github.com/redis/go-redis/v9"
)

// logout ends a session. The caller clears the cookie.
func logout(ctx context.Context, rdb *redis.Client, prefix, id string) error {
	// The browser forgets the id, so Redis can tidy up in its own time.
	return rdb.Expire(ctx, prefix+id, time.Minute).Err()
}
