package main

import (
	"context"

	"github.com/redis/go-redis/v9"
)

// rotate moves a session to a new id, and reports whether there was one to move.
func rotate(ctx context.Context, rdb *redis.Client, prefix, oldID, newID string) (bool, error) {
	// TODO: move the session from prefix+oldID to prefix+newID.
	return false, nil
}
