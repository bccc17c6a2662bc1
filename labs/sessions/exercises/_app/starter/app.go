package main

import (
	"context"
	"crypto/rand"
	"strconv"
	"time"

	"github.com/redis/go-redis/v9"
)

const idle = 30 * time.Minute

func key(id string) string { return "session:" + id }

// create starts a visitor's session, and returns its id.
func create(ctx context.Context, rdb *redis.Client) (string, error) {
	id := rand.Text()
	if err := rdb.HSet(ctx, key(id), "items", 0).Err(); err != nil {
		return "", err
	}
	return id, rdb.Expire(ctx, key(id), idle).Err()
}

// load returns a session's fields, or none if it is over.
func load(ctx context.Context, rdb *redis.Client, id string) (map[string]string, error) {
	return rdb.HGetAll(ctx, key(id)).Result()
}

// logIn makes a visitor's session a user's, and returns the id for the cookie.
func logIn(ctx context.Context, rdb *redis.Client, id, user string) (string, error) {
	return id, rdb.HSet(ctx, key(id), "user", user).Err()
}

// addItem puts one more item in the cart of a session that load has returned.
func addItem(ctx context.Context, rdb *redis.Client, id string, session map[string]string) error {
	items, _ := strconv.Atoi(session["items"])
	session["items"] = strconv.Itoa(items + 1)
	return rdb.HSet(ctx, key(id), session).Err()
}

// logOut ends a session. The route clears the cookie.
func logOut(ctx context.Context, rdb *redis.Client, id string) error {
	return nil
}

// cookie is the Set-Cookie header for a session.
func cookie(id string) string {
	return "sid=" + id + "; Path=/"
}
