package harness

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/redis/go-redis/v9"
	"golang.org/x/sync/semaphore"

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

// programSlots keeps a site's worth of programs from starting at once. Most of
// them sleep on a TTL, so there are many more slots than cores.
var programSlots = semaphore.NewWeighted(16)

// executeProgram is lab.Execute for a lab in any language: a command whose
// stdout is its output.
func (r *labRun) executeProgram(ctx context.Context, env lab.Env) lab.Outcome {
	options, err := timeline.ClientOptions(env.RedisURL)
	if err != nil {
		return lab.Outcome{Err: err}
	}
	watcher := redis.NewClient(options)
	defer func() { _ = watcher.Close() }()

	cmd, cleanUp, err := r.command()
	if err != nil {
		return lab.Outcome{Err: err}
	}
	defer cleanUp()

	limit := r.lab.Timeout.Duration
	limited, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	defer time.AfterFunc(limit, func() { stop(fmt.Errorf("it did not end within %s", lab.Spell(limit))) }).Stop()
	stdout := &capture{stop: stop, echo: env.Stdout, hide: r.session.pool.Redact}
	stderr := &capture{stop: stop}
	cmd.Dir, cmd.Stdout, cmd.Stderr = r.dir, stdout, stderr
	// Each is set even when empty, so that the user's own value never gets through.
	cmd.Env = append(cmd.Environ(), "REDIS_URL="+env.RedisURL, "POSTGRES_URL="+env.PostgresURL,
		"REHEARSE_VARIANT="+env.Variant, "NO_COLOR=1", "FORCE_COLOR=0")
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
			File: r.file, Line: r.lab.Line, Title: strings.Join(r.lab.Run, " "), Varies: true, Status: result.Fail,
			Reason: fmt.Sprintf("%v: %v", errProgramFailed, err),
			Got:    strings.ToValidUTF8(complaint[max(0, len(complaint)-stderrShown):], ""),
		}}
	}
	return outcome
}

// fileArgument stands in a runner for the path of a file that holds the code.
const fileArgument = "{file}"

// command prepares the program. A block's code goes to its runner's stdin,
// unless the runner asks for a file.
func (r *labRun) command() (cmd *exec.Cmd, cleanUp func(), err error) {
	args := slices.Clone(r.lab.Run)
	if r.code == "" || !slices.ContainsFunc(args, func(arg string) bool { return strings.Contains(arg, fileArgument) }) {
		cmd = exec.Command(args[0], args[1:]...)
		cmd.Stdin = strings.NewReader(r.code)
		return cmd, func() {}, nil
	}
	dir, cleanUp, err := proc.TempDir()
	if err != nil {
		return nil, nil, err
	}
	file := filepath.Join(dir, r.lab.Name)
	if err := os.WriteFile(file, []byte(r.code), 0o600); err != nil {
		cleanUp()
		return nil, nil, err
	}
	for i := range args {
		args[i] = strings.ReplaceAll(args[i], fileArgument, file)
	}
	return exec.Command(args[0], args[1:]...), cleanUp, nil
}

var errFlood = fmt.Errorf("it printed more than %d MiB", maxProgramOutput>>20)

// capture keeps a program's output, and stops a program that prints too much.
type capture struct {
	stop context.CancelCauseFunc
	// echo, if set, gets whole lines, so that no password is cut in two.
	echo    io.Writer
	hide    func(string) string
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
		_, _ = io.WriteString(c.echo, c.hide(string(c.text[c.echoed:end]))) // a lost viewer changes no verdict
	}
	c.echoed = end
}

func (c *capture) finish() string {
	c.echoTo(len(c.text))
	return string(c.text)
}
