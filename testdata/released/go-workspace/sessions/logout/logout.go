package main

import (
	"context"

	"github.com/redis/go-redis/v9"
)

// logout ends a session. The caller clears the cookie.
func logout(ctx context.Context, rdb *redis.Client, prefix, id string) error {
	// DEL would do as well. UNLINK frees a large value in the background.
	return rdb.Unlink(ctx, prefix+id).Err()
}
