package main

import (
	"context"
	"time"

	"github.com/redis/go-redis/v9"
)

// grantSudo gives a session the field sudo for the length of window.
func grantSudo(ctx context.Context, rdb *redis.Client, prefix, id string, window time.Duration) error {
	// TODO: set the field sudo to 1, with a timer of its own.
	return nil
}
