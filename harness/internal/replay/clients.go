package replay

import (
	"bufio"
	"context"
	"maps"
	"slices"
	"time"

	"github.com/rehearse/rehearse/harness/internal/server"
	"github.com/rehearse/rehearse/harness/internal/transcript"
)

// clients are the connections to one leased server.
type clients struct {
	ctx      context.Context
	server   *server.Server
	timeout  time.Duration
	received *int
	// dirty servers hold more than keys, and cannot be reused.
	dirty bool

	open  []*conn
	named map[string]*conn
	// own is our connection for questions that the page must not see.
	own *conn
}

func (cs *clients) dial() (*conn, error) {
	raw, err := cs.server.Dial(cs.ctx)
	if err != nil {
		return nil, err
	}
	c := &conn{Conn: raw, reader: bufio.NewReaderSize(raw, 8<<10), timeout: cs.timeout, received: cs.received}
	c.unwatch = context.AfterFunc(cs.ctx, func() { _ = raw.Close() })
	cs.open = append(cs.open, c)
	return c, nil
}

func (cs *clients) controlConn() (c *conn, err error) {
	if cs.own == nil {
		cs.own, err = cs.dial()
	}
	return cs.own, err
}

// launch connects as redis-cli does when started that way.
func (cs *clients) launch(how *transcript.Launch) (*conn, error) {
	c, err := cs.dial()
	if err != nil || how == nil {
		return c, err
	}
	// A password counts only if the page has set one; else it was for the author's server.
	if how.Password != "" && cs.dirty && !cs.server.Borrowed() {
		if _, err := c.askOne(slices.DeleteFunc([]string{"AUTH", how.User, how.Password}, func(s string) bool { return s == "" })...); err != nil {
			return nil, err
		}
	}
	if how.RESP3 {
		if _, err := c.askOne("HELLO", "3"); err != nil {
			return nil, err
		}
		c.resp3 = true
	}
	return c, c.selectDB(how.DB)
}

func (cs *clients) drop(c *conn) {
	c.close()
	cs.open = slices.DeleteFunc(cs.open, func(other *conn) bool { return other == c })
	maps.DeleteFunc(cs.named, func(_ string, other *conn) bool { return other == c })
}

// close ends the lease.
func (cs *clients) close(broken bool) {
	for _, c := range cs.open {
		c.close()
	}
	if cs.dirty || broken {
		cs.server.Discard()
	} else {
		cs.server.Release()
	}
}
