// Package console is a live redis-cli on a scratch server.
package console

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/rehearse/rehearse/harness/internal/observe"
	"github.com/rehearse/rehearse/harness/internal/replay"
	"github.com/rehearse/rehearse/harness/internal/server"
	"github.com/rehearse/rehearse/harness/internal/timeline"
	"github.com/rehearse/rehearse/harness/internal/transcript"
	"github.com/rehearse/rehearse/harness/result"
)

// Console is a redis-cli on a scratch server, under the same guard as a
// transcript. It is safe for concurrent use.
type Console struct {
	typing sync.Mutex // held for a whole command
	live   *replay.Console
	stop   context.CancelFunc
	// timed is true once a command has set a deadline, so that pauses matter.
	timed    bool
	lastType time.Time

	mu      sync.Mutex // guards the rest, which is read while a command runs
	closed  bool
	url     string
	db      int
	prompt  string
	history strings.Builder
	sampler *redis.Client
}

const consoleAddress = "127.0.0.1:6379"

// Open leases a server until the console is closed.
func Open(ctx context.Context, pool *server.Pool, options replay.Options) (*Console, error) {
	// The caller's context bounds the wait for a server, not the console's life.
	life, stop := context.WithCancel(context.WithoutCancel(ctx))
	defer context.AfterFunc(ctx, stop)()
	live, err := replay.NewConsole(life, pool, options)
	if err != nil {
		stop()
		return nil, err
	}
	return &Console{live: live, stop: stop, url: live.URL(), prompt: consoleAddress + "> "}, nil
}

// Type runs a line, and returns what redis-cli would print or else why it was not run.
func (c *Console) Type(ctx context.Context, line string) string {
	c.typing.Lock()
	defer c.typing.Unlock()
	step, err := transcript.Typed(line)
	switch {
	case step.Text == "":
		return ""
	case err != nil || ctx.Err() != nil:
		return "(not run) " + strings.TrimPrefix(errors.Join(err, ctx.Err()).Error(), "line 1: ")
	case strings.ContainsAny(step.Text, "\r\n"):
		return "(not run) type one command at a time"
	case step.Action == transcript.Local:
		return "(not run) redis-cli answers this itself; no server does"
	}
	seen, err := c.live.Play(step)
	if err != nil {
		return "(not run) " + err.Error()
	}
	var printed string
	switch seen.Outcome {
	case observe.Replied:
		if len(seen.Replies) > 0 {
			printed = strings.Join(transcript.PrintedLines(step.PrintStyle(), step.Command.PrintsRaw, seen.Replies), "\n")
		}
	case observe.Forever:
		printed = "(not run) this would block for ever: it has no timeout, and no other client wakes it"
	case observe.Broken:
		printed = "(stopped) " + seen.Why.Reason + "; the next command gets an empty server"
	default:
		printed = "(not run) " + strings.TrimPrefix(seen.Why.Reason, "not sent: ")
	}
	c.remember(step, seen, printed)
	return printed
}

func (c *Console) remember(step transcript.Step, seen observe.Observation, printed string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	switch seen.Outcome {
	case observe.Replied:
		if pause := int(time.Since(c.lastType).Seconds()); c.timed && pause > 0 {
			fmt.Fprintf(&c.history, "# wait %d s\n", pause)
		}
		c.history.WriteString(strings.TrimSuffix(c.prompt+step.Text+"\n"+printed, "\n") + "\n")
		c.lastType, c.timed = time.Now(), c.timed || c.live.Timed()
	case observe.Broken:
		c.history.WriteString("# @fresh\n")
	default:
	}
	db, inMulti, subscribed := c.live.State()
	if url := c.live.URL(); url != c.url || db != c.db {
		c.url, c.db = url, db
		c.dropSampler()
	}
	if c.prompt = consoleAddress; db != 0 {
		c.prompt += fmt.Sprintf("[%d]", db)
	}
	if inMulti {
		c.prompt += "(TX)"
	}
	if subscribed {
		c.prompt += "(subscribed mode)"
	}
	c.prompt += "> "
}

// Prompt is what redis-cli would show now, with its space.
func (c *Console) Prompt() string {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.prompt
}

// Transcript is the session so far, as a .redis file.
func (c *Console) Transcript() string {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.history.String()
}

// URL is the address of the console's server, for other clients of it. That of
// a server given by URL can hold a password.
func (c *Console) URL() string {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.url
}

// Lives lists the keys of the selected database with the time that each has left.
func (c *Console) Lives(ctx context.Context) ([]result.Life, error) {
	sampler, err := c.samplerClient()
	if err != nil {
		return nil, err
	}
	return timeline.Sample(ctx, sampler)
}

func (c *Console) samplerClient() (*redis.Client, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.closed {
		return nil, errors.New("the console is closed")
	}
	if c.sampler == nil {
		options, err := timeline.ClientOptions(c.url)
		if err != nil {
			return nil, err
		}
		options.DB = c.db
		c.sampler = redis.NewClient(options)
	}
	return c.sampler, nil
}

func (c *Console) dropSampler() {
	if c.sampler != nil {
		_ = c.sampler.Close() // it only reads
		c.sampler = nil
	}
}

// Close ends any running command, and gives the server back.
func (c *Console) Close() {
	c.stop()
	c.typing.Lock()
	defer c.typing.Unlock()
	c.mu.Lock()
	defer c.mu.Unlock()
	c.closed = true
	c.dropSampler()
	c.live.Close()
}
