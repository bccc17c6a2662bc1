package main

import (
	"context"
	"time"

	"github.com/redis/go-redis/v9"
)

func hit(ctx context.Context, rdb *redis.Client, key string, window time.Duration) (int64, error) {
	tx := rdb.TxPipeline()
	hits := tx.Incr(ctx, key)
	tx.ExpireNX(ctx, key, window)
	_, err := tx.Exec(ctx)
	return hits.Val(), err
}
