// Package replica loses Redis, and asks what a copy in PostgreSQL is good for.
package replica

import (
	"context"
	"net"
	"sync"

	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/redis/go-redis/v9"

	"github.com/rehearse/rehearse/harness/lab"
	"github.com/rehearse/rehearse/labs/lifetime/gateway"
	"github.com/rehearse/rehearse/labs/lifetime/internal/stage"
)

// Run cuts two gateways off from Redis. One of them keeps a copy of the registry.
func Run(ctx context.Context, t *lab.T) error {
	s := stage.Unscaled(ctx, t)
	db, err := pgxpool.New(ctx, t.PostgresURL())
	if err != nil {
		return err
	}
	defer db.Close()
	listed := func() (names []string) {
		t.Must(db.QueryRow(ctx, `SELECT coalesce(array_agg(name ORDER BY name), '{}') FROM registry`).Scan(&names))
		return names
	}

	var line cable
	alone := gateway.Options{Config: stage.Config(), Redis: t.NewClient(line.plugInto)}
	withCopy := alone
	withCopy.Postgres = db
	copied := s.StartWith("copied", withCopy)
	ada, bob, cy := s.StartWith("alone", alone).SignIn("ada"), copied.SignIn("bob"), copied.SignIn("cy")

	s.Heading("All is well")
	s.Inspected("replica", "rows in PostgreSQL", listed(), "[bob cy]")
	cysOtherTab := cy.Copy()
	cy.Logout()
	s.Inspected("replica", "rows after Cy's logout", listed(), "[bob]")
	if t.Broken("copy-lost") {
		_, err := db.Exec(ctx, `DELETE FROM registry`)
		t.Must(err)
	}

	s.Heading("The line to Redis is cut")
	line.setCut(true)
	s.Inspected("replica", "without a copy: is Ada signed in?", ada.Status(), "503 try_again")
	s.Inspected("replica", "with a copy: is Bob signed in?", bob.Status().Body, `{"user":"bob"}`)
	s.Inspected("replica", "with a copy: is Cy signed in?", cysOtherTab.Status(), "401 no_session")
	s.Inspected("replica", "with a copy: Bob calls the API", bob.Orders(), "503 try_again")

	s.Heading("Redis comes back, empty")
	t.Restart()
	line.setCut(false)
	s.Inspected("replica", "rows that PostgreSQL still has", listed(), "[bob]")
	s.Inspected("replica", "Bob calls the API", bob.Orders(), "401 no_session")
	return nil
}

// cable is the network between a client and Redis.
type cable struct {
	mu    sync.Mutex
	cut   bool
	conns []net.Conn
}

func (c *cable) plugInto(options *redis.Options) {
	dial := redis.NewDialer(options)
	options.Dialer = func(ctx context.Context, network, address string) (net.Conn, error) {
		c.mu.Lock()
		defer c.mu.Unlock()
		if c.cut {
			near, far := net.Pipe()
			return near, far.Close() // a line with nobody at the other end
		}
		conn, err := dial(ctx, network, address)
		if err == nil {
			c.conns = append(c.conns, conn)
		}
		return conn, err
	}
}

func (c *cable) setCut(cut bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.cut = cut
	for _, conn := range c.conns {
		_ = conn.Close() // the client may have been first
	}
	c.conns = nil
}
