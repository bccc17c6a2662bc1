package server

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"net"
	"slices"
	"sync"

	"github.com/redis/go-redis/v9"
)

// A loan is one lease of a borrowed server. All its clients, programs included,
// go through a relay on loopback, so that its witness knows them from others.
type loan struct {
	remote, local endpoint
	witness       *witness
	witnessID     string
	stop          context.CancelFunc
	relaying      sync.WaitGroup

	mu  sync.Mutex
	ids []string // of its connections, where the server tells
}

func openLoan(ctx context.Context, remote endpoint, writers writers) (*loan, error) {
	feed, feedID, err := remote.dial(ctx)
	if err != nil {
		return nil, err
	}
	life, stop := context.WithCancel(context.WithoutCancel(ctx))
	l := &loan{remote: remote, stop: stop, witnessID: feedID}
	if l.witness, err = newWitness(ctx, feed, writers); err != nil {
		stop()
		return nil, err
	}
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", "127.0.0.1:0")
	if err == nil {
		context.AfterFunc(life, func() { _ = listener.Close() })
		l.local, err = remote.through(listener.Addr().String())
	}
	if err != nil {
		l.close()
		return nil, err
	}
	l.relaying.Go(func() {
		for client, err := listener.Accept(); err == nil; client, err = listener.Accept() {
			l.relaying.Go(func() { l.relay(life, client) })
		}
	})
	return l, nil
}

func (l *loan) dial(ctx context.Context) (net.Conn, error) {
	conn, _, err := l.local.dial(ctx)
	return conn, err
}

// dialUpstream opens a connection that the witness knows for ours.
func (l *loan) dialUpstream(ctx context.Context, label string) (net.Conn, error) {
	conn, id, err := l.remote.dial(ctx)
	if err != nil {
		return nil, err
	}
	replies := bufio.NewReader(conn)
	// Anyone on this machine can reach the relay, so its client must log in anew.
	if err = exchange(ctx, conn, replies, "ECHO", label); err == nil && l.remote.logsIn() {
		err = exchange(ctx, conn, replies, "RESET")
	}
	if err != nil {
		_ = conn.Close()
		return nil, err
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	if id != "" {
		l.ids = append(l.ids, id)
	}
	return conn, nil
}

func (l *loan) hangUp() {
	l.stop()
	l.relaying.Wait()
}

func (l *loan) close() {
	l.hangUp()
	_ = l.witness.conn.Close()
}

// removeKeys deletes what the loan wrote, once it has hung up. It returns an
// error if any key is left.
func (l *loan) removeKeys(ctx context.Context, client *redis.Client) error {
	pipe := client.Pipeline()
	for _, id := range l.ids {
		pipe.ClientKillByFilter(ctx, "ID", id)
	}
	pipe.Echo(ctx, l.witness.label())
	keyspace := pipe.Info(ctx, "keyspace")
	_, _ = pipe.Exec(ctx) // the server may refuse CLIENT KILL
	if err := keyspace.Err(); err != nil {
		return err
	}
	for db := range databasesIn(keyspace.Val()) {
		if err := l.removeFrom(ctx, client, db); err != nil {
			return err
		}
	}
	if err := l.catchUpBriefly(ctx); err != nil || l.witness.intruder() != nil {
		return err // another client may have made an index
	}
	// Only a flush drops search indexes. With no key ours, it runs only on an empty server.
	var flush []any
	for _, arg := range guardedFlush([]string{"FLUSHALL"}, nil) {
		flush = append(flush, arg)
	}
	return errors.Join(client.Do(ctx, flush...).Err(), l.catchUpBriefly(ctx))
}

func (l *loan) catchUpBriefly(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, controlTimeout)
	defer cancel()
	return l.witness.catchUp(ctx)
}

func (l *loan) removeFrom(ctx context.Context, client *redis.Client, db int) error {
	const keysAtOnce, mostConflicts = 1000, 100
	if err := client.Do(ctx, "SELECT", db).Err(); err != nil {
		return err
	}
	for cursor, conflicts := uint64(0), 0; conflicts < mostConflicts; {
		keys, next, err := client.Scan(ctx, cursor, "", keysAtOnce).Result()
		if err == nil {
			err = l.removeOwned(ctx, client, keys)
		}
		if errors.Is(err, redis.TxFailedErr) { // one of them expired, or is no longer ours
			conflicts++
		} else if cursor = next; err != nil || cursor == 0 {
			return err
		}
	}
	return fmt.Errorf("the keys of database %d keep changing", db)
}

// removeOwned leaves no gap for another client: the witness has seen a write
// that came before the WATCH, and one that comes after it stops the EXEC.
func (l *loan) removeOwned(ctx context.Context, client *redis.Client, keys []string) error {
	owned := func() (err error) {
		err = l.catchUpBriefly(ctx)
		keys = slices.DeleteFunc(keys, func(key string) bool { return !l.witness.owns(key) })
		return err
	}
	if err := owned(); err != nil || len(keys) == 0 {
		return err
	}
	return client.Watch(ctx, func(tx *redis.Tx) error {
		if err := owned(); err != nil || len(keys) == 0 {
			return err
		}
		_, err := tx.TxPipelined(ctx, func(pipe redis.Pipeliner) error { return pipe.Del(ctx, keys...).Err() })
		return err
	}, keys...)
}
