package server

import (
	"bufio"
	"context"
	"io"
	"net"
	"slices"
	"strings"

	"github.com/rehearse/rehearse/harness/internal/reply"
)

// relay passes one client's commands on to the borrowed server, and the replies
// back. It hangs up rather than write after someone else has.
func (l *loan) relay(ctx context.Context, client net.Conn) {
	defer func() { _ = client.Close() }()
	defer context.AfterFunc(ctx, func() { _ = client.Close() })()
	label := l.witness.label()
	upstream, err := l.dialUpstream(ctx, label)
	if err != nil {
		_, _ = io.WriteString(client, "-ERR "+strings.Join(strings.Fields(err.Error()), " ")+"\r\n")
		return
	}
	defer func() { _ = upstream.Close() }()
	defer context.AfterFunc(ctx, func() { _ = upstream.Close() })()

	l.relaying.Go(func() {
		l.forward(ctx, bufio.NewReaderSize(client, 64<<10), upstream)
		// The server runs what it has been sent, and then hangs up too.
		_ = upstream.(interface{ CloseWrite() error }).CloseWrite()
	})
	_, _ = io.Copy(client, upstream)
	_ = client.Close()
	if _, err := io.Copy(io.Discard, upstream); err == nil && l.witness.catchUp(ctx) == nil {
		l.witness.forget(label)
	}
}

// forward sends commands on in the batches in which they arrive.
func (l *loan) forward(ctx context.Context, commands *bufio.Reader, upstream io.Writer) {
	const largestBatch = 1 << 20
	var batch []byte
	for writes := false; ; {
		args, wire, err := readCommand(commands)
		if err != nil {
			return
		}
		if len(args) > 0 && l.mayWrite(args) {
			writes = true
			if wire, err = l.guard(ctx, args, wire); err != nil {
				return
			}
		}
		if batch = append(batch, wire...); commands.Buffered() > 0 && len(batch) < largestBatch {
			continue
		}
		if writes && (l.witness.catchUp(ctx) != nil || l.witness.intruder() != nil) {
			return
		}
		if _, err := upstream.Write(batch); err != nil {
			return
		}
		batch, writes = batch[:0], false
	}
}

// readCommand reads a command in RESP, or as the plain line that Redis also takes.
func readCommand(from *bufio.Reader) (args []string, wire []byte, err error) {
	if first, err := from.Peek(1); err == nil && first[0] != '*' {
		line, err := from.ReadBytes('\n')
		for word := range strings.FieldsSeq(string(line)) {
			args = append(args, strings.Trim(word, `"'`))
		}
		return args, line, err
	}
	frame, _, err := reply.Read(from)
	for _, item := range frame.Items {
		args = append(args, item.Text)
	}
	return args, reply.AppendCommand(nil, args), err
}

func (l *loan) mayWrite(args []string) bool {
	return l.witness.writers.include(args) || slices.Contains([]string{"EVAL", "EVALSHA", "FCALL", "EXEC", "SCRIPT"}, strings.ToUpper(args[0]))
}
