package replay

import (
	"context"

	"github.com/rehearse/rehearse/harness/internal/observe"
	"github.com/rehearse/rehearse/harness/internal/server"
	"github.com/rehearse/rehearse/harness/internal/transcript"
)

// Console replays steps as they are typed, under the same guard as a page.
type Console struct{ player *player }

// consoleConn has a name so that no step is taken for a second terminal's.
const consoleConn = "console"

// NewConsole leases a server until Close. Cancelling ctx closes its connections.
func NewConsole(ctx context.Context, pool *server.Pool, options Options) (*Console, error) {
	options.StepByStep = true
	p := newPlayer(ctx, pool, &transcript.Page{}, options)
	return &Console{p}, p.acquire(0)
}

// Play runs one step. After a Broken outcome, later steps get an empty server.
func (c *Console) Play(step transcript.Step) (observe.Observation, error) {
	p := c.player
	if step.Conn = consoleConn; p.broken {
		step.Amend().Fresh = true
	}
	last := p.Add(step)
	p.wire.received = 0
	err := p.play(last)
	p.wire.modelBefore(last + 1)
	seen := p.Seen[last]
	p.Seen[last].Replies = nil // a long session must not keep them all
	return seen, err
}

// State returns what redis-cli's prompt would show.
func (c *Console) State() (db int, inMulti, subscribed bool) {
	if c.player.clients == nil {
		return 0, false, false
	}
	if conn := c.player.named[consoleConn]; conn != nil {
		return conn.db, conn.inMulti, conn.subscribed
	}
	return 0, false, false
}

// URL is the server's address, or "" if it has none just now.
func (c *Console) URL() string {
	if c.player.clients == nil {
		return ""
	}
	return c.player.server.URL()
}

// Close gives the server back.
func (c *Console) Close() {
	c.player.broken = true // a viewer has run scripts on it, so it is not reused
	c.player.release()
}

// Timed reports whether anything typed so far has set a deadline that still stands.
func (c *Console) Timed() bool {
	for range c.player.wire.modelBefore(len(c.player.Steps)).TimedKeys() {
		return true
	}
	return false
}
