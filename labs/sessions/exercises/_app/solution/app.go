package main

import (
	"context"
	"crypto/rand"
	"time"

	"github.com/redis/go-redis/v9"
)

const idle = 30 * time.Minute

func key(id string) string { return "session:" + id }

// create starts a visitor's session, and returns its id.
func create(ctx context.Context, rdb *redis.Client) (string, error) {
	id := rand.Text()
	_, err := rdb.TxPipelined(ctx, func(tx redis.Pipeliner) error {
		tx.HSet(ctx, key(id), "items", 0)
		tx.Expire(ctx, key(id), idle)
		return nil
	})
	return id, err
}

// load returns a session's fields, or none if it is over.
func load(ctx context.Context, rdb *redis.Client, id string) (map[string]string, error) {
	if err := rdb.Expire(ctx, key(id), idle).Err(); err != nil {
		return nil, err
	}
	return rdb.HGetAll(ctx, key(id)).Result()
}

// logIn makes a visitor's session a user's, and returns the id for the cookie.
func logIn(ctx context.Context, rdb *redis.Client, id, user string) (string, error) {
	fresh := rand.Text()
	if err := rdb.Rename(ctx, key(id), key(fresh)).Err(); err != nil {
		return "", err
	}
	return fresh, rdb.HSet(ctx, key(fresh), "user", user).Err()
}

var addIfAlive = redis.NewScript(`
if redis.call('EXISTS', KEYS[1]) == 0 then return 0 end
return redis.call('HINCRBY', KEYS[1], 'items', 1)`)

// addItem puts one more item in the cart of a session that load has returned.
func addItem(ctx context.Context, rdb *redis.Client, id string, session map[string]string) error {
	return addIfAlive.Run(ctx, rdb, []string{key(id)}).Err()
}

// logOut ends a session. The route clears the cookie.
func logOut(ctx context.Context, rdb *redis.Client, id string) error {
	return rdb.Unlink(ctx, key(id)).Err()
}

// cookie is the Set-Cookie header for a session. A site on HTTPS adds Secure.
func cookie(id string) string {
	return "sid=" + id + "; Path=/; HttpOnly; SameSite=Lax"
}
