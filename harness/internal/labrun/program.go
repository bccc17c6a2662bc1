package labrun

import (
	"context"
	"errors"
	"fmt"
	"net"
	"strings"

	"github.com/redis/go-redis/v9"
	"golang.org/x/sync/semaphore"

	"github.com/rehearse/rehearse/harness/internal/program"
	"github.com/rehearse/rehearse/harness/internal/proxy"
	"github.com/rehearse/rehearse/harness/internal/server"
	"github.com/rehearse/rehearse/harness/internal/timeline"
	"github.com/rehearse/rehearse/harness/lab"
	"github.com/rehearse/rehearse/harness/result"
)

// errProgramFailed is the Err of an outcome whose one check says how the program failed.
var errProgramFailed = errors.New("the program failed")

// programSlots keeps a site's worth of programs from starting at once. Most of
// them sleep on a TTL, so there are many more slots than cores.
var programSlots = semaphore.NewWeighted(16)

// executeProgram is lab.Execute for a lab in any language: a command whose
// stdout is its output.
func (r *labRun) executeProgram(ctx context.Context, env lab.Env, lease *server.Server) lab.Outcome {
	options, err := timeline.ClientOptions(env.RedisURL)
	if err != nil {
		return lab.Outcome{Err: err}
	}
	watcher := redis.NewClient(options)
	defer func() { _ = watcher.Close() }()
	commands := overhear(ctx, lease, r.Pool.Redact)
	defer commands.hangUp()

	p := program.Program{
		Command: r.lab.Run, Dir: r.dir, Limit: r.lab.Timeout.Duration, Echo: env.Stdout, Hide: r.Pool.Redact,
		Code: r.code, File: &program.File{Name: r.lab.Name, Dir: r.dir, Root: r.Config.Root()},
		// Each is set even when empty, so that the user's own value never gets through.
		Env: []string{"REDIS_URL=" + env.RedisURL, "POSTGRES_URL=" + env.PostgresURL, "REHEARSE_VARIANT=" + env.Variant},
	}
	defer p.File.Remove()
	if r.assumesDefaultAddress() {
		p.AtDefaultAddress = func(listeners ...net.Listener) func() {
			return proxy.Serve(ctx, lease, func(step *proxy.Step) error {
				_, err := step.Run()
				return err
			}, listeners...).Close
		}
	}
	running, err := program.Start(ctx, p)
	if err != nil {
		return lab.Outcome{Err: err}
	}
	recorder := timeline.Start(ctx, watcher, env.Observe)
	catchUp := commands.tell(ctx, recorder, watcher)
	stdout, complaint, err := running.Wait()
	catchUp()

	outcome := lab.Outcome{Output: stdout, Timeline: result.Timeline{Events: recorder.Stop()}, Err: ctx.Err()}
	if missing := program.Missing(complaint); err != nil && missing != "" && r.course == nil {
		outcome.Err = fmt.Errorf("%w: %s", program.ErrMissing, missing)
	} else if err != nil && ctx.Err() == nil {
		outcome.Err = errProgramFailed
		outcome.Checks = []result.Check{{
			File: r.file, Line: r.lab.Line, Title: strings.Join(r.lab.Run, " "), Varies: true, Status: result.Fail,
			Reason: fmt.Sprintf("%v: %v", errProgramFailed, err), Got: program.EndOf(complaint),
		}}
	}
	return outcome
}
