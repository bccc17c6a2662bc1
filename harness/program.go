package harness

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/url"
	"os/exec"
	"strings"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/rehearse/rehearse/harness/internal/proc"
	"github.com/rehearse/rehearse/harness/internal/timeline"
	"github.com/rehearse/rehearse/harness/lab"
	"github.com/rehearse/rehearse/harness/result"
)

const (
	// maxProgramOutput bounds a program's stdout, and its stderr.
	maxProgramOutput = 1 << 20
	// stderrShown is how much of a failed program's stderr is reported.
	stderrShown = 2000
)

// errProgramFailed is the Err of an outcome whose one check says how the program failed.
var errProgramFailed = errors.New("the program failed")

// A program is a lab in any language: a command whose stdout is its output.
type program struct {
	command []string
	dir     string
	stdin   string
	limit   time.Duration
	// file and line are where the program is declared.
	file string
	line int
}

// execute is lab.Execute for a program. The caller has seen that it is allowed.
func (p program) execute(ctx context.Context, env lab.Env) lab.Outcome {
	options, err := timeline.ClientOptions(env.RedisURL)
	if err != nil {
		return lab.Outcome{Err: err}
	}
	watcher := redis.NewClient(options)
	defer func() { _ = watcher.Close() }()

	limited, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	defer time.AfterFunc(p.limit, func() { stop(fmt.Errorf("it did not end within %s", lab.Spell(p.limit))) }).Stop()
	hide := hidePasswords(env.RedisURL, env.PostgresURL)
	stdout := &capture{stop: stop, hide: hide, echo: env.Stdout}
	stderr := &capture{stop: stop, hide: hide}

	cmd := exec.Command(p.command[0], p.command[1:]...)
	cmd.Dir, cmd.Stdin, cmd.Stdout, cmd.Stderr = p.dir, strings.NewReader(p.stdin), stdout, stderr
	// Each is set even when empty, so that the user's own value never gets through.
	cmd.Env = append(cmd.Environ(), "REDIS_URL="+env.RedisURL, "POSTGRES_URL="+env.PostgresURL,
		"REHEARSE_VARIANT="+env.Variant, "NO_COLOR=1", "FORCE_COLOR=")
	process, err := proc.Start(limited, cmd)
	if err != nil {
		return lab.Outcome{Err: err}
	}
	recorder := timeline.Start(ctx, watcher, env.Observe)
	if err = process.Wait(); err == nil && (stdout.flooded || stderr.flooded) {
		err = errFlood
	}

	outcome := lab.Outcome{Output: stdout.finish(), Timeline: result.Timeline{Events: recorder.Stop()}, Err: ctx.Err()}
	if err != nil && ctx.Err() == nil {
		complaint := strings.TrimSpace(stderr.finish())
		outcome.Err = errProgramFailed
		outcome.Checks = []result.Check{{
			File: p.file, Line: p.line, Title: strings.Join(p.command, " "), Status: result.Fail,
			Reason: fmt.Sprintf("%v: %v", errProgramFailed, err),
			Got:    strings.ToValidUTF8(complaint[max(0, len(complaint)-stderrShown):], ""),
		}}
	}
	return outcome
}

// hidePasswords keeps a program that prints its URL from putting the password in a report.
func hidePasswords(urls ...string) *strings.Replacer {
	var pairs []string
	for _, raw := range urls {
		if u, err := url.Parse(raw); err == nil {
			if password, _ := u.User.Password(); password != "" {
				pairs = append(pairs, raw, u.Redacted(), password, "xxxxx")
			}
		}
	}
	return strings.NewReplacer(pairs...)
}

var errFlood = fmt.Errorf("it printed more than %d MiB", maxProgramOutput>>20)

// capture keeps a program's output, and stops a program that prints too much.
type capture struct {
	stop context.CancelCauseFunc
	hide *strings.Replacer
	// echo, if set, gets whole lines, so that no password is cut in two.
	echo    io.Writer
	text    []byte
	echoed  int
	flooded bool
}

func (c *capture) Write(p []byte) (int, error) {
	if c.flooded = c.flooded || len(c.text)+len(p) > maxProgramOutput; c.flooded {
		c.stop(errFlood)
		return len(p), nil
	}
	if end := bytes.LastIndexByte(p, '\n'); end >= 0 {
		defer c.echoTo(len(c.text) + end + 1)
	}
	c.text = append(c.text, p...)
	return len(p), nil
}

func (c *capture) echoTo(end int) {
	if c.echo != nil {
		_, _ = io.WriteString(c.echo, c.hide.Replace(string(c.text[c.echoed:end]))) // a lost viewer changes no verdict
	}
	c.echoed = end
}

func (c *capture) finish() string {
	c.echoTo(len(c.text))
	return c.hide.Replace(string(c.text))
}
