// Package atomiccreate cuts a connection half-way through a login.
package atomiccreate

import (
	"context"
	"net"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/rehearse/rehearse/harness/lab"
)

const limit = time.Second

// crash stands in a list of commands for the application dying at that point.
var crash []any

// Run logs in three times, and crashes in two of them.
func Run(ctx context.Context, t *lab.T) error {
	const ada, bob, cat = "session:ada", "session:bob", "session:cat"
	multi, exec := []any{"MULTI"}, []any{"EXEC"}
	hset := func(key string) []any { return []any{"HSET", key, "role", "admin"} }
	expire := func(key string) []any { return []any{"EXPIRE", key, int(limit.Seconds())} }

	send(ctx, t, hset(ada), crash, expire(ada))
	ttl := t.Redis.Do(ctx, "TTL", ada).Val()
	t.Println("Ada: HSET, crash               -> TTL", ttl)
	t.Inspected("atomic-create", "a crash between two commands leaves no TTL", ttl, -1)

	if t.Broken("no-multi") {
		send(ctx, t, hset(bob), crash, expire(bob))
	} else {
		send(ctx, t, multi, hset(bob), crash, expire(bob), exec)
	}
	ttl = t.Redis.Do(ctx, "TTL", bob).Val()
	t.Println("Bob: MULTI, HSET, crash        -> TTL", ttl)
	t.Inspected("atomic-create", "a crash inside MULTI leaves nothing", ttl, -2)

	login := t.Timed(func() { send(ctx, t, multi, hset(cat), expire(cat), exec) })
	t.Probe(login, 0, limit/2, func() {
		ttl := t.Redis.Do(ctx, "TTL", cat).Val()
		t.Println("Cat: MULTI, HSET, EXPIRE, EXEC -> TTL", ttl)
		t.Inspected("atomic-create", "a finished MULTI gives the session its TTL", ttl, 1)
	})

	t.Probe(login, limit+50*time.Millisecond, lab.Forever, func() {
		left := t.Redis.Keys(ctx, "session:*").Val()
		t.Println("still there after the 1 s limit:", left)
		t.Waited("atomic-create", "only the half-made session outlives the limit", left, []string{ada})
	})
	return nil
}

// send runs commands on a connection of their own. At crash it closes the
// socket with no goodbye, as the operating system does for a dead process.
func send(ctx context.Context, t *lab.T, commands ...[]any) {
	var socket net.Conn
	conn := t.NewClient(func(options *redis.Options) {
		dial := redis.NewDialer(options)
		options.Dialer = func(ctx context.Context, network, address string) (_ net.Conn, err error) {
			socket, err = dial(ctx, network, address)
			return socket, err
		}
	}).Conn()

	for _, command := range commands {
		if len(command) == 0 {
			t.Must(socket.Close())
			t.Note("the application crashes: its connection is cut")
			return
		}
		t.Must(conn.Do(ctx, command...).Err())
	}
}
