package proxy

import (
	"bufio"
	"bytes"
	"context"
	"io"
	"net"

	"github.com/rehearse/rehearse/harness/internal/reply"
	"github.com/rehearse/rehearse/harness/internal/server"
)

// A Link is a plain connection to the server.
type Link struct {
	conn    net.Conn
	replies *bufio.Reader
}

// Dial opens a link that lasts as long as ctx.
func Dial(ctx context.Context, lease *server.Server) (*Link, error) {
	return dial(ctx, lease, nil)
}

// dial also copies the bytes of the replies to raw, unless that is nil.
func dial(ctx context.Context, lease *server.Server, raw *bytes.Buffer) (*Link, error) {
	conn, err := lease.Dial(ctx)
	if err != nil {
		return nil, err
	}
	context.AfterFunc(ctx, func() { _ = conn.Close() })
	var from io.Reader = conn
	if raw != nil {
		from = io.TeeReader(conn, raw)
	}
	return &Link{conn: conn, replies: bufio.NewReader(from)}, nil
}

// Exchange sends one command and returns its reply.
func (l *Link) Exchange(args ...string) (reply.Value, error) {
	answers, err := l.Pipeline([][]string{args})
	if err != nil {
		return reply.Value{}, err
	}
	return answers[0], nil
}

// Pipeline sends commands together, and returns a reply for each.
func (l *Link) Pipeline(commands [][]string) (answers []reply.Value, err error) {
	var wire []byte
	for _, args := range commands {
		wire = reply.AppendCommand(wire, args)
	}
	if _, err := l.conn.Write(wire); err != nil {
		return nil, err
	}
	for len(answers) < len(commands) {
		answer, _, err := reply.Read(l.replies)
		if err != nil {
			return nil, err
		}
		if answer.Kind != reply.Push {
			answers = append(answers, answer)
		}
	}
	return answers, nil
}
