package replay

import (
	"slices"

	"github.com/rehearse/rehearse/harness/internal/reply"
	"github.com/rehearse/rehearse/harness/internal/transcript"
)

// connFor returns the connection on which step i is typed, ready for it.
func (p *player) connFor(i int) (*conn, error) {
	step := &p.Steps[i]
	c := p.named[step.Conn]
	if c != nil && !c.busy() && step.Launch == nil && (step.DB == nil || *step.DB == c.db) && !step.Subscribed && !step.Command.Subscribes() {
		return c, nil
	}
	if err := p.pipe.barrier(i); err != nil {
		return nil, err
	}
	if parked := p.subscriberFor(step, c); parked != nil {
		c, p.named[step.Conn] = parked, parked
	}
	// Set-up that listens, or that finds its connection busy, stands for another client.
	aside := step.Hidden() && step.Want == nil && (step.Command.Listens && step.Conn == "" || c != nil && (c.subscribed || c.blocked))
	once := aside || step.Launch != nil && step.Launch.Once
	switch {
	case c == nil || once, isElsewhere(c, &p.Steps[c.latest], step): // the busy one stays open, as the other terminal
		c = nil
	case step.Launch != nil:
		p.drop(c)
		c = nil
	default:
		if err := p.collect(c, -1); err != nil {
			return nil, err
		}
		p.pipe.current = i
	}
	if c == nil {
		var err error
		if c, err = p.launch(step.Launch); err != nil {
			return nil, err
		}
		if c.once = once; !once {
			p.named[step.Conn] = c
		}
	}
	if step.DB != nil && !c.inMulti && !c.subscribed {
		return c, c.selectDB(*step.DB)
	}
	return c, nil
}

// subscriberFor returns the terminal that the page left subscribed, if a step goes back to it.
func (p *player) subscriberFor(step *transcript.Step, current *conn) *conn {
	unsubscribes := step.Command.Subscribes() && !step.Command.Listens
	if current == nil || current.subscribed || step.Conn != "" || !step.Subscribed && !unsubscribes {
		return nil
	}
	for _, c := range slices.Backward(p.open) {
		if c.subscribed && !c.once && p.Steps[c.latest].Conn == "" {
			return c
		}
	}
	return nil
}

// isElsewhere reports whether a step must have been typed in a second terminal,
// since the first was busy and the page does not show it being freed.
func isElsewhere(c *conn, busy, step *transcript.Step) bool {
	switch {
	case !c.busy():
		return false
	case step.Launch != nil:
		return true
	case c.blocked:
		return step.Conn == "" && step.Group != busy.Group
	}
	showsRefusal := len(step.Want) == 1 && step.Want[0].Kind == reply.Error
	allowed := step.Command.Subscribes() || slices.Contains([]string{"PING", "RESET", "QUIT"}, step.Command.Name)
	return c.subscribed && step.Conn == "" && !step.Subscribed && !showsRefusal && (!allowed || busy.Command.Name == "MONITOR")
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

// controlAt returns our own connection once every step before i has run.
func (p *player) controlAt(i int) (*conn, error) {
	if err := p.pipe.barrier(i); err != nil {
		return nil, err
	}
	return p.controlConn()
}
