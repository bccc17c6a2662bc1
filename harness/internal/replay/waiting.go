package replay

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/rehearse/rehearse/harness/internal/command"
	"github.com/rehearse/rehearse/harness/internal/observe"
	"github.com/rehearse/rehearse/harness/internal/reply"
	"github.com/rehearse/rehearse/harness/internal/rule"
	"github.com/rehearse/rehearse/harness/internal/transcript"
	"github.com/rehearse/rehearse/harness/result"
)

func timeoutOf(c *command.Command, args []string) (time.Duration, bool) {
	if c.Timeout == nil {
		return 0, false
	}
	return c.Timeout(args)
}

// sendListening sends a command whose answer may be any number of frames.
func (p *player) sendListening(c *conn, i int, args []string) (err error) {
	seen := &p.Seen[i]
	seen.Sent, c.listening = time.Since(p.start), true
	for range p.Steps[i].Times() {
		c.queue(args...)
		c.noteSent(rule.Request{Command: p.Steps[i].Command, Args: args})
	}
	if c.inMulti || p.Steps[i].Command.Name == "QUIT" { // no PING can follow these
		if err := c.send(); err != nil {
			return err
		}
		v, err := c.reply(&seen.Replies)
		seen.Replies = append(seen.Replies, v)
		return err
	}
	seen.Replies, err = c.drain()
	seen.Received = time.Since(p.start)
	return err
}

// sendBlocking sends a command that may block. Only the last run may stay blocked.
func (p *player) sendBlocking(c *conn, i int, args []string, limit time.Duration, last bool) error {
	step, seen := &p.Steps[i], &p.Seen[i]
	if c.id == "" {
		id, err := c.askOne("CLIENT", "ID")
		if c.id = id.Text; err != nil {
			return err
		}
	}
	seen.Sent, c.blocked = time.Since(p.start), true
	c.queue(args...)
	if err := c.send(); err != nil {
		return err
	}
	blocked, err := p.isBlocked(c)
	showsTimeout := len(step.Want) == 1 && step.Want[0].Kind == reply.Nil && limit > 0
	if err != nil || blocked && last && !showsTimeout && p.canBeWoken(i) {
		return err
	}
	return p.endWait(c, i, blocked)
}

// canBeWoken reports whether the next step may be another client's.
func (p *player) canBeWoken(i int) bool {
	if i+1 == len(p.Steps) {
		return false
	}
	step, next := &p.Steps[i], &p.Steps[i+1]
	return next.Conn != step.Conn || next.Launch != nil || step.Launch != nil && step.Launch.Once || next.Action == transcript.Listen ||
		step.Want != nil && (next.Group != step.Group && step.Conn == "" || next.Hidden() && next.Want == nil)
}

// isBlocked waits until the command is answered or the server says that it blocks.
func (p *player) isBlocked(c *conn) (bool, error) {
	for deadline := time.Now().Add(p.StepTimeout); time.Now().Before(deadline); {
		if ready, err := c.readable(); ready || err != nil {
			return false, err
		}
		control, err := p.controlConn()
		if err != nil {
			return false, err
		}
		client, err := control.askOne("CLIENT", "LIST", "ID", c.id)
		if err != nil || client.Kind == reply.Error { // a server that will not say is waited for
			return false, err
		}
		_, flags, _ := strings.Cut(client.Text, " flags=")
		if flags, _, _ = strings.Cut(flags, " "); strings.Contains(flags, "b") {
			return true, nil
		}
	}
	return false, nil
}

// endWait reads the reply to a blocking command into step into. If nothing has
// woken the client, nothing will, so its timeout is made to pass at once.
func (p *player) endWait(c *conn, into int, blocked bool) error {
	waiter, seen := &p.Steps[c.latest], &p.Seen[into]
	limit, _ := timeoutOf(waiter.Command, waiter.Args)
	p.pipe.current = into
	if blocked {
		if _, err := p.own.askOne("CLIENT", "UNBLOCK", c.id, "TIMEOUT"); err != nil {
			return err
		}
	}
	v, err := c.reply(&seen.Replies)
	if err != nil {
		return err
	}
	c.blocked, seen.Received = false, time.Since(p.start)
	if blocked && limit == 0 {
		p.Seen[c.latest].End(observe.Forever, result.Excuse{})
		return nil
	}
	if seen.Replies = append(seen.Replies, p.rules.Rename(v)); !blocked {
		return nil
	}
	seen.Note().Steered = fmt.Sprintf("the timeout of %v was applied without sleeping", limit)
	return p.moveDeadlines(limit)
}

// collect takes what has arrived on a connection since its last step. That step
// gets as much as it shows; the rest goes to the listening step, if there is one.
func (p *player) collect(c *conn, listener int) error {
	owner, seen := &p.Steps[c.latest], &p.Seen[c.latest]
	if c.blocked {
		p.pipe.current = c.latest
		blocked, err := p.isBlocked(c)
		if err != nil {
			return err
		}
		if listener < 0 || owner.Want != nil {
			return p.endWait(c, c.latest, blocked)
		}
		return p.endWait(c, listener, blocked)
	}
	if !c.listening && (listener < 0 || c.inMulti) {
		return nil
	}
	frames, err := c.drain()
	kept := len(frames)
	if listener >= 0 {
		kept = max(0, min(kept, len(owner.Want)-len(seen.Replies)))
		p.Seen[listener].Replies = frames[kept:]
	}
	if kept > 0 {
		seen.Replies = append(seen.Replies, frames[:kept]...)
		seen.Note().Late += kept
	}
	return err
}

func (p *player) listen(i int) error {
	c := p.named[p.Steps[i].Conn]
	if c == nil {
		return nil
	}
	if err := p.collect(c, i); err != nil {
		return err
	}
	c.latest = i
	return nil
}

// finish answers every step that is still waiting.
func (p *player) finish() error {
	err := p.pipe.flush()
	for _, c := range slices.Clone(p.open) {
		if err == nil && (c.blocked || c.listening) {
			p.pipe.current = c.latest
			err = p.collect(c, -1)
		}
	}
	return err
}
