package main

import (
	"context"
	"time"

	"github.com/redis/go-redis/v9"
)

// touch returns the session's fields and restarts its countdown. It returns
// nil if there is no such session.
func touch(ctx context.Context, rdb *redis.Client, prefix, id string, idle time.Duration) (map[string]string, error) {
	// TODO: read the hash at prefix+id and renew its TTL.
	return nil, nil
}
