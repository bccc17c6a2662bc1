// Package proxy stands between someone else's program and a server, and passes
// the program's work on one step at a time, pipelined or not. Its user can then
// look at Redis in every gap where a crash could come, act there as another
// client, or make a step fail. Races are thus found every time, with no luck.
package proxy

import (
	"bufio"
	"bytes"
	"context"
	"net"
	"slices"
	"strings"
	"sync"

	"github.com/rehearse/rehearse/harness/internal/command"
	"github.com/rehearse/rehearse/harness/internal/reply"
	"github.com/rehearse/rehearse/harness/internal/server"
	"github.com/rehearse/rehearse/harness/internal/transcript"
)

// A Handler decides the fate of a step, by calling its Run or its Fail once. An
// error hangs up on the connection. Each connection waits for its own handler,
// and those of different connections run side by side.
type Handler func(*Step) error

// A Step is what Redis runs without a gap: one command, or a whole transaction.
type Step struct {
	// Commands have their names in upper case. A transaction's run from MULTI to EXEC.
	Commands [][]string
	session  *session
}

// Run lets the step take place. Its reply reaches the program once the handler returns.
func (s *Step) Run() (reply.Value, error) {
	return s.session.upstream.Exchange(s.Commands[len(s.Commands)-1]...)
}

// Fail answers with an error of Redis's that gives the reason, and runs nothing.
func (s *Step) Fail(reason string) error {
	code := "ERR"
	if len(s.Commands) > 1 {
		code = "EXECABORT"
		answered := s.session.unsent.Len()
		if _, err := s.session.upstream.Exchange("DISCARD"); err != nil {
			return err
		}
		s.session.unsent.Truncate(answered)
	}
	s.session.refuse(code, reason)
	return nil
}

// Proxy listens on loopback. It does not carry subscriptions.
type Proxy struct {
	lease    *server.Server
	handle   Handler
	listener net.Listener
	cancel   context.CancelFunc
	serving  sync.WaitGroup
}

// Start opens a proxy in front of the server.
func Start(ctx context.Context, lease *server.Server, handle Handler) (*Proxy, error) {
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithCancel(ctx)
	p := &Proxy{lease: lease, handle: handle, listener: listener, cancel: cancel}
	p.serving.Go(func() {
		for {
			client, err := listener.Accept()
			if err != nil {
				return
			}
			p.serving.Go(func() { p.serve(ctx, client) })
		}
	})
	return p, nil
}

// URL is the address to give the program.
func (p *Proxy) URL() string { return "redis://" + p.listener.Addr().String() }

// Close ends every connection, even one that is stuck in a command, and waits
// for the handlers.
func (p *Proxy) Close() {
	p.cancel()
	_ = p.listener.Close()
	p.serving.Wait()
}

// A session is one connection of the program's.
type session struct {
	upstream *Link
	// unsent holds the replies that the program has yet to get.
	unsent bytes.Buffer
	// queued is the open transaction from its MULTI on, or nil.
	queued [][]string
}

func (s *session) refuse(code, reason string) {
	// A line break would end the error early.
	s.unsent.WriteString("-" + code + " " + strings.Join(strings.Fields(reason), " ") + "\r\n")
}

func (p *Proxy) serve(ctx context.Context, client net.Conn) {
	ctx, hangUp := context.WithCancel(ctx)
	defer hangUp()
	context.AfterFunc(ctx, func() { _ = client.Close() })
	var s session
	var err error
	if s.upstream, err = dial(ctx, p.lease, &s.unsent); err != nil {
		return
	}
	for commands := bufio.NewReader(client); ; {
		args, err := readCommand(commands)
		if err != nil || len(args) > 0 && p.pass(&s, args) != nil {
			return
		}
		if commands.Buffered() > 0 { // a pipeline is answered in one write
			continue
		}
		if _, err := s.unsent.WriteTo(client); err != nil {
			return
		}
	}
}

// readCommand reads a command in RESP, or as the plain line that Redis also takes.
func readCommand(from *bufio.Reader) (args []string, err error) {
	if first, err := from.Peek(1); err == nil && first[0] != '*' {
		line, err := from.ReadSlice('\n')
		args, _ = transcript.Split(strings.TrimSpace(string(line)))
		return args, err
	}
	frame, _, err := reply.Read(from)
	for _, item := range frame.Items {
		args = append(args, item.Text)
	}
	return args, err
}

// noSteps are the commands that open or drop a transaction, and those that a
// client library sends of its own accord.
var noSteps = []string{"MULTI", "DISCARD", "RESET", "UNWATCH", "HELLO", "CLIENT", "PING", "INFO", "COMMAND"}

func (p *Proxy) pass(s *session, args []string) error {
	args[0] = strings.ToUpper(args[0])
	if reason := command.Lookup(args).Refusal(args, p.lease.Borrowed()); reason != "" {
		s.refuse("ERR", "rehearse does not pass this on: "+reason)
		return nil
	}
	if args[0] == "EXEC" || s.queued == nil && !slices.Contains(noSteps, args[0]) {
		step := &Step{Commands: append(s.queued, args), session: s}
		s.queued = nil
		return p.handle(step)
	}
	answer, err := s.upstream.Exchange(args...)
	switch {
	case args[0] == "DISCARD" || args[0] == "RESET":
		s.queued = nil
	case s.queued != nil || args[0] == "MULTI" && answer.Kind != reply.Error:
		s.queued = append(s.queued, args)
	}
	return err
}
