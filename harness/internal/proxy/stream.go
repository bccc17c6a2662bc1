package proxy

import (
	"bufio"
	"errors"
	"io"
	"os"
	"time"

	"github.com/rehearse/rehearse/harness/internal/command"
	"github.com/rehearse/rehearse/harness/internal/reply"
)

// patience is how long a write to the program waits before its commands are looked at.
const patience = 5 * time.Millisecond

// flush returns once the replies are sent, or another command is there: a client
// may write all of a long pipeline before it reads.
func (s *session) flush(commands *bufio.Reader) error {
	defer func() { _ = s.client.SetDeadline(time.Time{}) }()
	for {
		_ = s.client.SetDeadline(time.Now().Add(patience))
		if _, err := s.unsent.WriteTo(s.client); !errors.Is(err, os.ErrDeadlineExceeded) {
			return err
		}
		_ = s.client.SetDeadline(time.Now().Add(patience))
		if _, err := commands.Peek(1); !errors.Is(err, os.ErrDeadlineExceeded) {
			return nil
		}
	}
}

// stream carries a connection on which replies no longer pair with commands,
// such as a subscriber's, from args on. It has no more steps.
func (p *Proxy) stream(s *session, args []string, commands *bufio.Reader) {
	p.serving.Go(func() {
		_, _ = io.Copy(s.client, io.MultiReader(&s.unsent, s.upstream.conn))
		_ = s.client.Close()
	})
	for err := error(nil); err == nil; args, err = readCommand(commands) {
		if len(args) == 0 {
			continue
		}
		if why := command.Lookup(args).Refusal(args, p.lease.Borrowed()); why != "" {
			args = []string{Refused + why} // an unknown command, whose error comes in its turn
		}
		if _, err := s.upstream.conn.Write(reply.AppendCommand(nil, args)); err != nil {
			return
		}
	}
}
