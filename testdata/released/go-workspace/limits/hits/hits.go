package main

import (
	"context"
	"time"

	"github.com/redis/go-redis/v9"
)

func hit(ctx context.Context, rdb *redis.Client, key string, window time.Duration) (int64, error) {
	return rdb.Incr(ctx, key).Result()
}
