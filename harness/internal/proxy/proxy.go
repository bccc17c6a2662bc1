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
	// Rejected holds the errors that a transaction's commands got as they were queued, by their index.
	Rejected map[int]reply.Value
	session  *session
	dropped  bool
}

// Run lets the step take place. Its reply reaches the program once the handler returns.
func (s *Step) Run() (reply.Value, error) {
	return s.session.exchange(s.Commands[len(s.Commands)-1])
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

// Refused is in the error for a command that the proxy keeps from the server.
const Refused = "rehearse does not pass this on: "

// Proxy listens on loopback.
type Proxy struct {
	lease     *server.Server
	handle    Handler
	listeners []net.Listener
	// noSteps are the commands that go by without the handler.
	noSteps []string
	cancel  context.CancelFunc
	serving sync.WaitGroup
}

// Start opens a proxy in front of the server. What a client library sends of its own accord is no step.
func Start(ctx context.Context, lease *server.Server, handle Handler) (*Proxy, error) {
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	p := &Proxy{lease: lease, handle: handle, listeners: []net.Listener{listener}, noSteps: slices.Concat(framing, housekeeping)}
	return p.start(ctx), nil
}

// Serve is Start on listeners that it takes over, for a handler that wants every command.
func Serve(ctx context.Context, lease *server.Server, handle Handler, listeners ...net.Listener) *Proxy {
	return (&Proxy{lease: lease, handle: handle, listeners: listeners, noSteps: framing}).start(ctx)
}

func (p *Proxy) start(ctx context.Context) *Proxy {
	ctx, p.cancel = context.WithCancel(ctx)
	for _, listener := range p.listeners {
		p.serving.Go(func() {
			for {
				client, err := listener.Accept()
				if err != nil {
					return
				}
				p.serving.Go(func() { p.serve(ctx, client) })
			}
		})
	}
	return p
}

// URL is the address to give the program.
func (p *Proxy) URL() string { return "redis://" + p.listeners[0].Addr().String() }

// Close ends every connection, even one that is stuck in a command, and waits
// for the handlers.
func (p *Proxy) Close() {
	p.cancel()
	for _, listener := range p.listeners {
		_ = listener.Close()
	}
	p.serving.Wait()
}

// A session is one connection of the program's.
type session struct {
	client   net.Conn
	upstream *Link
	// unsent holds the replies that the program has yet to get.
	unsent bytes.Buffer
	// queued is the open transaction from its MULTI on, or nil.
	queued   [][]string
	rejected map[int]reply.Value
	db       int
	resp3    bool
}

// exchange runs a command, and follows what it does to the connection.
func (s *session) exchange(args []string) (reply.Value, error) {
	answer, err := s.upstream.Exchange(args...)
	if answer.Kind != reply.Error && s.queued == nil {
		s.db, s.resp3 = command.Lookup(args).Connection(args, s.db, s.resp3)
	}
	return answer, err
}

func (s *session) refuse(code, reason string) {
	// A line break would end the error early.
	s.unsent.WriteString("-" + code + " " + strings.Join(strings.Fields(reason), " ") + "\r\n")
}

func (p *Proxy) serve(ctx context.Context, client net.Conn) {
	ctx, hangUp := context.WithCancel(ctx)
	defer hangUp()
	context.AfterFunc(ctx, func() { _ = client.Close() })
	s := session{client: client}
	var err error
	if s.upstream, err = dial(ctx, p.lease, &s.unsent); err != nil {
		return
	}
	for commands := bufio.NewReader(client); ; {
		args, err := readCommand(commands)
		if err != nil {
			return
		}
		c := command.Lookup(args)
		if c.InvitesPushes() && s.queued == nil {
			p.stream(&s, args, commands)
			return
		}
		if c.Timeout != nil && s.flush(commands) != nil || len(args) > 0 && p.pass(&s, args) != nil {
			return
		}
		if commands.Buffered() == 0 && s.flush(commands) != nil { // a pipeline is answered in one write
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

var (
	// framing opens or drops a transaction.
	framing = []string{"MULTI", "DISCARD", "RESET", "UNWATCH"}
	// housekeeping is what a client library sends of its own accord.
	housekeeping = []string{"HELLO", "CLIENT", "PING", "INFO", "COMMAND"}
)

func (p *Proxy) pass(s *session, args []string) error {
	args[0] = strings.ToUpper(args[0])
	if reason := command.Lookup(args).Refusal(args, p.lease.Borrowed()); reason != "" {
		s.refuse("ERR", Refused+reason)
		return nil
	}
	if args[0] == "EXEC" || s.queued == nil && !slices.Contains(p.noSteps, args[0]) {
		step := &Step{Commands: append(s.queued, args), Rejected: s.rejected, session: s}
		s.queued, s.rejected = nil, nil
		return p.handle(step)
	}
	answer, err := s.exchange(args)
	switch {
	case args[0] == "DISCARD" || args[0] == "RESET":
		s.queued, s.rejected = nil, nil
	case s.queued != nil || args[0] == "MULTI" && answer.Kind != reply.Error:
		if answer.Kind == reply.Error {
			if s.rejected == nil {
				s.rejected = map[int]reply.Value{}
			}
			s.rejected[len(s.queued)] = answer
		}
		s.queued = append(s.queued, args)
	}
	return err
}
