package main

import (
	"context"

	"github.com/redis/go-redis/v9"
)

// rotate moves a session to a new id, and reports whether there was one to move.
func rotate(ctx context.Context, rdb *redis.Client, prefix, oldID, newID string) (bool, error) {
	// RENAME takes the data and every timer along. Asking EXISTS first would
	// not help: the session could expire between the two commands.
	err := rdb.Rename(ctx, prefix+oldID, prefix+newID).Err()
	if redis.HasErrorPrefix(err, "no such key") {
		return false, nil
	}
	return err == nil, err
}
