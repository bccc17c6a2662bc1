package replay

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/rehearse/rehearse/harness/internal/reply"
	"github.com/rehearse/rehearse/harness/internal/transcript"
)

// connFor returns the connection on which step i is typed, ready for it.
func (p *player) connFor(i int) (*conn, error) {
	step := &p.steps[i]
	c := p.named[step.Conn]
	if c != nil && !c.blocked && !c.listening && step.Launch == nil && step.DB == nil {
		return c, nil
	}
	if err := p.barrier(i); err != nil {
		return nil, err
	}
	once := step.Launch != nil && step.Launch.Once
	switch {
	case c == nil || once:
		c = nil
	case p.isElsewhere(c, step):
		c = nil // it stays open, as the other terminal
	case step.Launch != nil:
		p.drop(c)
		c = nil
	default:
		if err := p.collect(c, -1); err != nil {
			return nil, err
		}
		p.current = i
	}
	if c == nil {
		var err error
		if c, err = p.launch(step.Launch); err != nil {
			return nil, err
		}
		if !once {
			p.named[step.Conn] = c
		}
	}
	if step.DB != nil && *step.DB != c.db && !c.inMulti && !c.subscribed {
		return c, c.selectDB(*step.DB)
	}
	return c, nil
}

// isElsewhere reports whether a step must have been typed in a second terminal,
// since the first was busy and the page does not show it being freed.
func (p *player) isElsewhere(c *conn, step *transcript.Step) bool {
	busy := &p.steps[c.latest]
	switch {
	case !c.blocked && !c.listening:
		return false
	case step.Launch != nil:
		return true
	case c.blocked:
		return step.Conn == "" && step.Group != busy.Group
	}
	showsRefusal := len(step.Want) == 1 && step.Want[0].Kind == reply.Error
	allowed := subscribes(step.Command) || slices.Contains([]string{"PING", "RESET", "QUIT"}, step.Command.Name)
	return c.subscribed && step.Conn == "" && !step.Subscribed && !showsRefusal && (!allowed || busy.Command.Name == "MONITOR")
}

func (p *player) launch(how *transcript.Launch) (*conn, error) {
	c, err := p.dial()
	if err != nil || how == nil {
		return c, err
	}
	// A password counts only if the page has set one; else it was for the author's server.
	if how.Password != "" && p.dirty && !p.server.Borrowed() {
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

func (c *conn) selectDB(db int) error {
	if db == c.db {
		return nil
	}
	v, err := c.askOne("SELECT", strconv.Itoa(db))
	if err == nil && v.Kind == reply.Error {
		return fmt.Errorf("cannot select database %d: %s", db, v.Text)
	}
	c.db = db
	return err
}

func (p *player) drop(c *conn) {
	c.close()
	p.open = slices.DeleteFunc(p.open, func(other *conn) bool { return other == c })
	for name, other := range p.named {
		if other == c {
			delete(p.named, name)
		}
	}
}

// hangUp ends a redis-cli, and waits until the server has let it go.
func (p *player) hangUp(name string) error {
	c := p.named[name]
	if c == nil {
		return nil
	}
	defer p.drop(c)
	if err := p.collect(c, -1); err != nil {
		return err
	}
	_, err := c.askOne("QUIT")
	return err
}
