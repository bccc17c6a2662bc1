package main

import (
	"context"
	"time"

	"github.com/redis/go-redis/v9"
)

// storeToken puts a refreshed token in the session's vault.
func storeToken(ctx context.Context, rdb *redis.Client, prefix, id, token string, lifetime time.Duration) error {
	// Activity renews the cookie, so it must renew the vault too, and from the
	// same setting. SET writes the value and the TTL in one command, and with XX
	// it does not bring back a vault that a logout has just deleted.
	return rdb.SetXX(ctx, prefix+id, token, lifetime).Err()
}
