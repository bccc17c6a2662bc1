// Package lab is what a Go lab imports: a Redis client, printing, named checks
// and probes on a real clock.
//
// A lab reads from top to bottom without error handling, because a run stops
// itself. After an error on T.Redis, an error given to T.Must or a missed
// window, the lab's context is cancelled, waits return at once, and later
// checks and output are dropped.
package lab

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"sync"

	"github.com/redis/go-redis/v9"

	"github.com/rehearse/rehearse/harness/internal/timeline"
	"github.com/rehearse/rehearse/harness/result"
)

// Func is a lab.
type Func func(ctx context.Context, t *T) error

// Env is what the harness gives one run of a lab.
type Env struct {
	RedisURL    string
	PostgresURL string
	// Variant is the broken variant to run; empty for the lab as it should be.
	Variant string
	// Restart kills the server and starts it again at the same URL.
	Restart func(context.Context) error
	// Stdout, if set, receives the lab's output as it is printed.
	Stdout io.Writer
	// Observe, if set, is told of each timeline event as it happens.
	Observe func(result.Event)
}

// Outcome is what one run of a lab established.
type Outcome struct {
	// Checks cite bare claim ids, and source files as they were compiled.
	Checks   []result.Check
	Output   string
	Timeline result.Timeline
	// Err is why the run stopped early: a *MissedWindow, or what broke it.
	Err error
}

// T is one run of a lab. Its methods may be called from several goroutines.
type T struct {
	// Redis is connected to a clean server. Its commands appear on the
	// timeline, and any error but a nil reply stops the run, so Val is safe.
	Redis *redis.Client

	env      Env
	options  redis.Options
	ctx      context.Context
	cancel   context.CancelFunc
	recorder *timeline.Recorder
	scripts  sync.Map // the name of each Lua script, by its hash

	mu      sync.Mutex
	err     error
	checks  []result.Check
	output  bytes.Buffer
	shown   int // how much of output has gone to env.Stdout
	probes  int // how many probes are open
	scale   Scale
	clients []*redis.Client
	helpers []string
}

// Execute runs a lab once. It is for harnesses; a lab never calls it.
func Execute(ctx context.Context, run Func, env Env) Outcome {
	options, err := timeline.ClientOptions(env.RedisURL)
	if err != nil {
		return Outcome{Err: err}
	}
	t := &T{env: env, options: *options}
	t.ctx, t.cancel = context.WithCancel(ctx)
	defer t.cancel()

	t.recorder = timeline.Start(ctx, t.connect(nil), env.Observe)
	t.Redis = t.connect(hook{t: t, strict: true})
	// Connecting now keeps the handshake out of the first window.
	t.Must(t.Redis.Ping(Quiet(t.ctx)).Err())
	t.guard(func() { t.Must(run(t.ctx, t)) })
	t.Must(ctx.Err())
	events := t.recorder.Stop()

	t.mu.Lock()
	defer t.mu.Unlock()
	for _, client := range t.clients {
		_ = client.Close() // the lab may have closed it already
	}
	return Outcome{
		Checks: slices.Clone(t.checks), Output: t.output.String(), Err: t.err,
		Timeline: result.Timeline{Scale: t.scale.String(), Events: events},
	}
}

// guard turns a panic into the run's error, so that the labs beside it go on.
func (t *T) guard(f func()) {
	defer func() {
		if cause := recover(); cause != nil {
			t.Must(fmt.Errorf("the lab panicked: %v", cause))
		}
	}()
	f()
}

// Must stops the run if err is not nil. It returns all the same.
func (t *T) Must(err error) {
	if err == nil {
		return
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.err == nil {
		t.err = err
		t.cancel()
	}
}

// Together runs the stories at the same time and waits for them all. Print
// after it, so that the output has one order.
func (t *T) Together(stories ...func()) {
	var group sync.WaitGroup
	for _, story := range stories {
		group.Go(func() { t.guard(story) })
	}
	group.Wait()
}

// Broken reports whether the named broken variant is the one being run.
func (t *T) Broken(variant string) bool { return t.env.Variant == variant }

// Variant is the name of the broken variant being run, or "".
func (t *T) Variant() string { return t.env.Variant }

// PostgresURL is the database of a lab that requires "postgres".
func (t *T) PostgresURL() string { return t.env.PostgresURL }

// Restart kills the server and starts it again at the same address. The lab
// must require "own-server".
func (t *T) Restart() {
	if t.env.Restart == nil {
		t.Must(errors.New(`a lab that restarts its server needs requires = ["own-server"]`))
		return
	}
	t.Must(t.env.Restart(t.ctx))
	t.Note("the server was killed and started again")
}

// Printf adds to the lab's output, which is held against its golden file.
func (t *T) Printf(format string, args ...any) { t.print(fmt.Sprintf(format, args...)) }

// Println is Printf in the manner of fmt.Println.
func (t *T) Println(args ...any) { t.print(fmt.Sprintln(args...)) }

func (t *T) print(text string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.ctx.Err() == nil {
		t.output.WriteString(text)
		t.show()
	}
}

// show passes output on, except while a probe that may yet void it is open.
func (t *T) show() {
	if t.probes > 0 || t.shown >= t.output.Len() {
		return
	}
	if t.env.Stdout != nil {
		_, _ = t.env.Stdout.Write(t.output.Bytes()[t.shown:]) // a lost viewer changes no verdict
	}
	t.shown = t.output.Len()
}

// Note puts a remark on the timeline. It is not part of the output, so it may
// hold values that differ from run to run.
func (t *T) Note(format string, args ...any) {
	if t.ctx.Err() == nil {
		t.recorder.Add(result.Event{Note: fmt.Sprintf(format, args...)})
	}
}
