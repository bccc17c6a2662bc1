package main

import (
	"context"
	"time"

	"github.com/redis/go-redis/v9"
)

// create stores a new session that expires after idle.
func create(ctx context.Context, rdb *redis.Client, prefix, id string, fields map[string]string, idle time.Duration) error {
	// TODO: store fields in a hash at prefix+id, and give the key its TTL.
	return nil
}
