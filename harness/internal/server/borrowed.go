package server

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"net"
	"strings"
	"sync"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/rehearse/rehearse/harness/result"
)

// clientName is how two runs on one server notice each other.
const clientName = "rehearse"

// borrowedSource lends out a server that is someone else's. An instance is one
// loan of it: starting checks that it is empty, and killing removes the keys
// that the loan wrote. No other key is ever deleted.
type borrowedSource struct {
	endpoint

	mu        sync.Mutex
	control   *control
	controlID string
	writers   writers
	// leftover is why the last loan did not leave the server empty, or was disturbed.
	leftover error
}

func openURL(ctx context.Context, spec string) (*Pool, error) {
	endpoint, err := parseURL(spec)
	if err != nil {
		return nil, err
	}
	b := &borrowedSource{endpoint: endpoint}
	p := newPool(b, result.Server{Kind: "url", Source: b.display})
	p.turn, p.redact = make(chan struct{}, 1), b.redact
	if err := b.vet(ctx, &p.info); err != nil {
		return nil, errors.Join(fmt.Errorf("%s: %w", b.display, err), p.Close())
	}
	return p, nil
}

// vet refuses a server that holds anything, or that could not be left empty.
func (b *borrowedSource) vet(ctx context.Context, info *result.Server) error {
	if err := b.requireEmpty(ctx); err != nil {
		return err
	}
	if err := b.control.identify(ctx, info); err != nil {
		return err
	}
	client := b.control.client
	if strings.Contains(client.Info(ctx, "cluster").Val(), "cluster_enabled:1") {
		return errors.New("it is a cluster node, and pages are replayed on a single server")
	}
	if strings.Count(client.ClientList(ctx).Val(), " name="+clientName+" ") > 1 {
		return errors.New("another rehearse is using it, and each would disturb the other")
	}
	// Only a FLUSHALL that is allowed gets as far as its arguments.
	if err := client.Do(ctx, "FLUSHALL", "NOT-NOW").Err(); err != nil && !redis.HasErrorPrefix(err, "syntax error") {
		return fmt.Errorf("it could not be left empty, since it refuses FLUSHALL: %w", err)
	}
	if err := client.Eval(ctx, "return 1", nil).Err(); err != nil {
		return fmt.Errorf("it could not be left empty, since it refuses EVAL: %w", err)
	}
	var err error
	if b.writers, err = askWriters(ctx, client); err != nil {
		return err
	}
	trial, err := openLoan(ctx, b.endpoint, b.writers)
	if err != nil {
		return err
	}
	defer trial.close()
	conn, err := trial.dialUpstream(ctx, trial.witness.label())
	if err != nil {
		return err
	}
	return conn.Close()
}

// withControl connects as needed, and once more if the server has dropped the
// idle connection. Only the pool's own commands, all repeatable, go through it.
func (b *borrowedSource) withControl(ctx context.Context, use func(*redis.Client) error) (err error) {
	if b.control != nil {
		err = use(b.control.client)
		if _, answered := errors.AsType[redis.Error](err); err == nil || answered {
			return err
		}
		b.control.close()
	}
	b.control, err = connect(ctx, func(ctx context.Context) (net.Conn, error) {
		conn, id, err := b.dial(ctx)
		b.controlID = id
		return conn, err
	})
	if err != nil {
		return err
	}
	b.control.client.Do(ctx, "CLIENT", "SETNAME", clientName) // a courtesy, which the server may refuse
	return use(b.control.client)
}

func (b *borrowedSource) requireEmpty(ctx context.Context) error {
	var keyspace string
	if err := b.withControl(ctx, func(client *redis.Client) (err error) {
		if keyspace, err = client.Info(ctx, "keyspace").Result(); err != nil {
			return fmt.Errorf("cannot tell whether it is empty: %w", err)
		}
		return nil
	}); err != nil {
		return err
	}
	if !strings.Contains(keyspace, "# Keyspace") {
		return errors.New("cannot tell whether it is empty: INFO has no keyspace section")
	}
	var held []string
	for db, keys := range databasesIn(keyspace) {
		held = append(held, fmt.Sprintf("%d in database %d", keys, db))
	}
	if len(held) > 0 {
		return fmt.Errorf("it holds keys (%s) and was left untouched; checks need an empty server", strings.Join(held, ", "))
	}
	// An index is no key, but the flush that ends a loan would drop it. Without the module, this is an error.
	if indexes, _ := b.control.client.Do(ctx, "FT._LIST").StringSlice(); len(indexes) > 0 {
		return fmt.Errorf("it holds a search index (%q) and was left untouched; checks need an empty server", indexes[0])
	}
	return nil
}

// databasesIn yields each database of INFO's keyspace section that holds keys, with their number.
func databasesIn(keyspace string) iter.Seq2[int, int] {
	return func(yield func(db, keys int) bool) {
		for line := range strings.Lines(keyspace) {
			var db, keys int
			if _, err := fmt.Sscanf(line, "db%d:keys=%d", &db, &keys); err == nil && keys > 0 && !yield(db, keys) {
				return
			}
		}
	}
}

func (b *borrowedSource) start(ctx context.Context, _ string) (*instance, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.leftover != nil {
		return nil, b.leftover
	}
	// The loan comes first, so that its witness misses nothing after the look.
	l, err := openLoan(ctx, b.endpoint, b.writers)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", b.display, err)
	}
	if err := b.requireEmpty(ctx); err != nil {
		l.close()
		return nil, fmt.Errorf("%s: %w", b.display, err)
	}
	return &instance{
		address: b.options.Addr, peer: b.options.Addr, url: l.local.url, dial: l.dial, kill: func() { b.takeBack(l) },
		watchers: []string{b.controlID, l.witnessID},
	}, nil
}

// takeBack ends the loan's connections first, so that no command still on its
// way can write after the clean-up.
func (b *borrowedSource) takeBack(l *loan) {
	b.mu.Lock()
	defer b.mu.Unlock()
	l.hangUp()
	defer l.close()
	ctx := context.Background()
	empty := func(client *redis.Client) error { return l.removeKeys(ctx, client) }
	err := b.withControl(ctx, empty)
	for began := time.Now(); redis.HasErrorPrefix(err, "BUSY") && time.Since(began) < controlTimeout; {
		if !b.killScript(ctx) {
			break
		}
		err = b.withControl(ctx, empty)
	}
	if intrusion := l.witness.intruder(); intrusion != nil {
		b.leftover = fmt.Errorf("%s: %w, so the run stopped and left that client's keys; checks need a server to themselves", b.display, intrusion)
	} else if err != nil {
		b.leftover = fmt.Errorf("%s could not be left empty: %w", b.display, err)
	}
}

// killScript reports false for a script that has written, which cannot be killed.
func (b *borrowedSource) killScript(ctx context.Context) bool {
	for _, kind := range []string{"SCRIPT", "FUNCTION"} {
		if err := b.control.client.Do(ctx, kind, "KILL").Err(); err == nil || redis.HasErrorPrefix(err, "NOTBUSY") {
			return true
		}
	}
	return false
}

func (b *borrowedSource) close() error {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.control != nil {
		b.control.close()
	}
	return b.leftover
}
