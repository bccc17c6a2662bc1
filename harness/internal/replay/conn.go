package replay

import (
	"bufio"
	"errors"
	"fmt"
	"net"
	"os"
	"strconv"
	"strings"
	"time"

	"github.com/rehearse/rehearse/harness/internal/command"
	"github.com/rehearse/rehearse/harness/internal/reply"
	"github.com/rehearse/rehearse/harness/internal/rule"
)

// conn is one client. A plain connection is used because client libraries
// swallow pushes and send commands of their own.
type conn struct {
	net.Conn
	reader  *bufio.Reader
	unsent  []byte
	timeout time.Duration
	// received is the memory that its replies take.
	received *int
	unwatch  func() bool

	db    int
	resp3 bool
	id    string

	// once connections end with their one command.
	once bool

	// inMulti and requests follow what was sent; queued follows what was answered.
	inMulti  bool
	requests []rule.Request
	queued   []sent
	// slowQueue is true when the transaction holds more than key commands.
	slowQueue bool
	// execAt is the step that ends the transaction, once looked up.
	execAt int

	// listening connections get frames that answer no command. Under RESP2 a
	// subscribed one takes few commands.
	listening, subscribed bool
	// latest is the last step typed here, and blocked is true until it is answered.
	latest  int
	blocked bool
}

// maxReceived is the most memory that the replies of one page may take.
const maxReceived = 512 << 20

var errPageTooLarge = fmt.Errorf("the page's replies are past the limit of %d MiB", maxReceived>>20)

func (c *conn) close() {
	c.unwatch()
	_ = c.Close() // nothing is left to send
}

func (c *conn) busy() bool { return c.blocked || c.listening }

// noteSent follows a transaction ahead of its replies.
func (c *conn) noteSent(r rule.Request) {
	switch name := r.Command.Name; {
	case name == "MULTI" && len(r.Args) == 1:
		if !c.inMulti {
			c.inMulti, c.requests, c.slowQueue, c.execAt = true, c.requests[:0], false, 0
		}
	case name == "EXEC", name == "DISCARD" && len(r.Args) == 1:
		c.inMulti = false
	case c.inMulti && name != "WATCH":
		c.requests = append(c.requests, r)
		c.slowQueue = c.slowQueue || r.Command.Scope != command.KeysOnly
	}
}

// noteAnswered follows a command that has changed the connection.
func (c *conn) noteAnswered(done *command.Command, args []string) {
	c.db, c.resp3 = done.Connection(args, c.db, c.resp3)
	switch done.Name {
	case "RESET":
		c.inMulti, c.queued, c.listening, c.subscribed = false, nil, false, false
	case "MONITOR":
		c.listening, c.subscribed = true, true
	}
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

func (c *conn) queue(args ...string) { c.unsent = reply.AppendCommand(c.unsent, args) }

func (c *conn) send() error {
	if len(c.unsent) == 0 {
		return nil
	}
	if err := c.SetWriteDeadline(time.Now().Add(c.timeout)); err != nil {
		return err
	}
	_, err := c.Write(c.unsent)
	c.unsent = c.unsent[:0]
	return err
}

// frame reads whatever comes next.
func (c *conn) frame() (reply.Value, error) {
	if c.reader.Buffered() == 0 {
		if err := c.SetReadDeadline(time.Now().Add(c.timeout)); err != nil {
			return reply.Value{}, err
		}
	}
	v, size, err := reply.Read(c.reader)
	if *c.received += size; err == nil && *c.received > maxReceived {
		err = errPageTooLarge
	}
	return v, err
}

// reply reads the next reply, and appends to pushes those that come before it.
func (c *conn) reply(pushes *[]reply.Value) (reply.Value, error) {
	for {
		v, err := c.frame()
		if err != nil || v.Kind != reply.Push {
			return v, err
		}
		if pushes != nil {
			*pushes = append(*pushes, v)
		}
	}
}

// ask sends commands of our own, whose replies no step keeps for long.
func (c *conn) ask(commands ...[]string) ([]reply.Value, error) {
	defer func(before int) { *c.received = before }(*c.received)
	for _, args := range commands {
		c.queue(args...)
	}
	replies := make([]reply.Value, len(commands))
	err := c.send()
	for i := 0; i < len(replies) && err == nil; i++ {
		replies[i], err = c.reply(nil)
	}
	return replies, err
}

func (c *conn) askOne(args ...string) (reply.Value, error) {
	replies, err := c.ask(args)
	return replies[0], err
}

// readable waits a moment for something to read.
func (c *conn) readable() (bool, error) {
	if err := c.SetReadDeadline(time.Now().Add(time.Millisecond)); err != nil {
		return false, err
	}
	_, err := c.reader.Peek(1)
	if errors.Is(err, os.ErrDeadlineExceeded) {
		return false, nil
	}
	return err == nil, errors.Join(err, c.SetReadDeadline(time.Now().Add(c.timeout)))
}

// marker is what a PING echoes to show that all before it has arrived.
const marker = "rehearse-marker"

// drain returns every frame that the server has produced so far. Redis answers
// in order, so this needs no sleep.
func (c *conn) drain() (frames []reply.Value, err error) {
	c.queue("PING", marker)
	if err := c.send(); err != nil {
		return nil, err
	}
	for {
		v, err := c.frame()
		switch {
		case err != nil:
			return frames, err
		case v.Text == marker || len(v.Items) == 2 && v.Items[1].Text == marker:
			c.subscribed = v.IsAggregate()
			return frames, nil
		case v.Kind == reply.Status && strings.HasSuffix(v.Text, `"`+marker+`"`): // as MONITOR shows it
			continue
		case v.Kind == reply.Error && len(frames) > 0 && frames[len(frames)-1].Kind == reply.Error: // the PING was refused too
			return frames, nil
		}
		frames = append(frames, v)
	}
}
