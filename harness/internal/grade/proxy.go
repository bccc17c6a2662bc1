package grade

import (
	"bufio"
	"bytes"
	"context"
	"io"
	"net"
	"slices"
	"strings"
	"sync"

	"github.com/rehearse/rehearse/harness/internal/command"
	"github.com/rehearse/rehearse/harness/internal/reply"
	"github.com/rehearse/rehearse/harness/internal/server"
	"github.com/rehearse/rehearse/harness/internal/transcript"
	"github.com/rehearse/rehearse/harness/judge"
	"github.com/rehearse/rehearse/harness/result"
)

// A proxy stands between the student's program and the server, and passes
// commands on one at a time, pipelined or not. That lets the grader look at
// Redis in every gap where a crash could come, and act there as another client.
// Races are thus found every time, with no luck involved.
type proxy struct {
	lease    *server.Server
	observer *observer
	listener net.Listener
	cancel   context.CancelFunc
	serving  sync.WaitGroup

	// mu is held for the length of each command.
	mu sync.Mutex
	// latest is the recording of the call in progress, or else of the last one.
	latest *recording
}

func startProxy(ctx context.Context, lease *server.Server, observer *observer) (*proxy, error) {
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithCancel(ctx)
	p := &proxy{lease: lease, observer: observer, listener: listener, cancel: cancel}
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

func (p *proxy) url() string { return "redis://" + p.listener.Addr().String() }

func (p *proxy) close() {
	p.cancel()
	_ = p.listener.Close()
	p.serving.Wait()
}

// record sets the server up for a request, and starts to record. abort is told
// if the call cannot go on.
func (p *proxy) record(ctx context.Context, request judge.Request, abort context.CancelCauseFunc) (err error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.latest, err = startRecording(ctx, p.observer, request, abort)
	return err
}

// finish ends the recording.
func (p *proxy) finish(ctx context.Context) (*judge.Call, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.latest.finish(ctx)
}

func (p *proxy) timeline() *result.Timeline {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.latest == nil || len(p.latest.call.Steps) == 0 {
		return nil
	}
	return &result.Timeline{Events: slices.Clone(p.latest.events)}
}

// A link is a plain connection to the server.
type link struct {
	conn    net.Conn
	replies *bufio.Reader
	// raw holds the bytes that replies has taken from conn.
	raw bytes.Buffer
}

// dial opens a link that lasts as long as ctx.
func dial(ctx context.Context, lease *server.Server) (*link, error) {
	conn, err := lease.Dial(ctx)
	if err != nil {
		return nil, err
	}
	context.AfterFunc(ctx, func() { _ = conn.Close() })
	l := &link{conn: conn}
	l.replies = bufio.NewReader(io.TeeReader(conn, &l.raw))
	return l, nil
}

func (p *proxy) serve(ctx context.Context, client net.Conn) {
	ctx, hangUp := context.WithCancel(ctx)
	defer hangUp()
	context.AfterFunc(ctx, func() { _ = client.Close() })
	upstream, err := dial(ctx, p.lease)
	if err != nil {
		return
	}
	for commands := bufio.NewReader(client); ; {
		args, err := readCommand(commands)
		if err != nil || len(args) > 0 && p.pass(ctx, upstream, args) != nil {
			return
		}
		if _, err := upstream.raw.WriteTo(client); err != nil {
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

// pass runs one command, and leaves its reply in upstream.raw.
func (p *proxy) pass(ctx context.Context, upstream *link, args []string) error {
	p.mu.Lock()
	defer p.mu.Unlock()
	args[0] = strings.ToUpper(args[0])
	if reason := command.Lookup(args).Refusal(args, p.lease.Borrowed()); reason != "" {
		// A line break would end the error early.
		upstream.raw.WriteString("-ERR the grader does not pass this on: " + strings.Join(strings.Fields(reason), " ") + "\r\n")
		return nil
	}
	send := func() (reply.Value, error) { return upstream.exchange(args) }
	// What a client library sends of its own accord is no step of the student's.
	housekeeping := slices.Contains([]string{"HELLO", "CLIENT", "PING", "INFO", "COMMAND"}, args[0])
	if p.latest == nil || p.latest.finished || housekeeping {
		_, err := send()
		return err
	}
	return p.latest.command(ctx, args, send)
}

func (l *link) exchange(args []string) (reply.Value, error) {
	if _, err := l.conn.Write(reply.AppendCommand(nil, args)); err != nil {
		return reply.Value{}, err
	}
	for {
		if answer, _, err := reply.Read(l.replies); err != nil || answer.Kind != reply.Push {
			return answer, err
		}
	}
}
