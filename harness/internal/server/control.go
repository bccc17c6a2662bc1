package server

import (
	"cmp"
	"context"
	"fmt"
	"net"
	"slices"
	"strings"
	"time"

	"github.com/redis/go-redis/v9"
	"github.com/redis/go-redis/v9/maintnotifications"

	"github.com/rehearse/rehearse/harness/result"
)

// controlTimeout is how long a server may take to answer its pool.
const controlTimeout = 5 * time.Second

// control is the pool's own connection to one server.
type control struct {
	conn     net.Conn
	client   *redis.Client
	answered time.Time
}

func connect(ctx context.Context, dial func(context.Context) (net.Conn, error)) (*control, error) {
	conn, err := dial(ctx)
	if err != nil {
		return nil, err
	}
	return &control{conn: conn, client: redis.NewClient(&redis.Options{
		// Never redial: whatever answers at that address next may be another server.
		Dialer:                   func(context.Context, string, string) (net.Conn, error) { return conn, nil },
		Protocol:                 2,
		PoolSize:                 1,
		MaxRetries:               -1,
		ConnMaxIdleTime:          -1,
		ReadTimeout:              controlTimeout,
		DisableIdentity:          true,
		MaintNotificationsConfig: &maintnotifications.Config{Mode: maintnotifications.ModeDisabled},
	})}, nil
}

func (c *control) close() {
	_ = c.client.Close()
	_ = c.conn.Close()
}

func (c *control) ping() error { return c.client.Ping(context.Background()).Err() }

// reset drops every other client and then every key. A client that was
// left blocked would otherwise take the next lease's data.
func (c *control) reset() error {
	ctx := context.Background()
	pipe := c.client.Pipeline()
	pipe.ClientKillByFilter(ctx, "SKIPME", "yes")
	// FLUSHALL costs twice as much, and few pages leave database 0.
	pipe.FlushDB(ctx)
	keyspace := pipe.Info(ctx, "keyspace")
	_, err := pipe.Exec(ctx)
	if err == nil && strings.Contains(keyspace.Val(), "keys=") {
		err = c.client.FlushAll(ctx).Err()
	}
	c.answered = time.Now()
	return err
}

// identify fills in the server's name, version and modules.
func (c *control) identify(ctx context.Context, server *result.Server) error {
	text, err := c.client.Info(ctx).Result()
	if err != nil {
		return fmt.Errorf("ask the server what it is: %w", err)
	}
	c.answered = time.Now()
	fields := map[string]string{}
	server.ModuleVersions = map[string]string{}
	for line := range strings.Lines(text) {
		key, value, _ := strings.Cut(strings.TrimSpace(line), ":")
		fields[key] = value
		if module, ok := strings.CutPrefix(value, "name="); ok && key == "module" {
			name, rest, _ := strings.Cut(module, ",")
			server.Modules = append(server.Modules, name)
			var number int
			if _, err := fmt.Sscanf(rest, "ver=%d", &number); err == nil {
				server.ModuleVersions[name] = fmt.Sprintf("%d.%d.%d", number/10000, number/100%100, number%100)
			}
		}
	}
	slices.Sort(server.Modules)
	// Valkey gives redis_version as 7.2.4, whatever its own version is.
	server.Name, server.Version = "redis", cmp.Or(fields["valkey_version"], fields["redis_version"])
	if fields["valkey_version"] != "" {
		server.Name = "valkey"
	}
	return nil
}
