package proxy

import (
	"context"
	"fmt"
	"strings"

	"github.com/rehearse/rehearse/harness/internal/reply"
	"github.com/rehearse/rehearse/harness/internal/server"
)

// A Monitor tells what the server runs, in order. It sees what a proxy cannot:
// the commands inside a script.
type Monitor struct{ link *Link }

// Ran is one command that the server ran.
type Ran struct {
	// Args has the command's name in upper case.
	Args     []string
	InScript bool
}

// Watch opens a monitor that lasts as long as ctx.
func Watch(ctx context.Context, lease *server.Server) (*Monitor, error) {
	link, err := Dial(ctx, lease)
	if err != nil {
		return nil, err
	}
	answer, err := link.Exchange("MONITOR")
	if err == nil && answer.Kind == reply.Error {
		err = fmt.Errorf("the server refuses MONITOR: %s", answer.Text)
	}
	return &Monitor{link}, err
}

// Next waits for the next command.
func (m *Monitor) Next() (ran Ran, err error) {
	for len(ran.Args) == 0 {
		// A line is such as: 1700000000.123456 [0 lua] "hset" "k" "f" "v"
		line, _, err := reply.Read(m.link.replies)
		if err != nil {
			return ran, err
		}
		source, rest, _ := strings.Cut(line.Text, `] "`)
		ran.InScript = strings.HasSuffix(source, " lua")
		for rest = `"` + rest; len(rest) > 1 && rest[0] == '"'; rest = strings.TrimPrefix(rest, " ") {
			var word string
			word, rest, _ = reply.Unquote(rest)
			ran.Args = append(ran.Args, word)
		}
	}
	ran.Args[0] = strings.ToUpper(ran.Args[0])
	return ran, nil
}
