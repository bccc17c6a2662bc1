package grade

import (
	"context"
	"encoding/json"
	"errors"
	"maps"
	"sync"
	"time"

	"github.com/rehearse/rehearse/harness/internal/proxy"
	"github.com/rehearse/rehearse/harness/internal/server"
	"github.com/rehearse/rehearse/harness/judge"
)

// startLimit is how long a program may take to answer its first request. It is
// generous because Node strips types and loads the client as it starts.
const startLimit = 20 * time.Second

// callsAllowed is how many times the limit of one call all the calls may take together.
const callsAllowed = 24

// stragglers is how long a command that was left to the background takes to arrive.
const stragglers = 3 * time.Millisecond

// A bench is a student's program wired to a server. It implements judge.Program.
type bench struct {
	built     executable
	callLimit time.Duration
	// spent is the program's own time in all its calls so far.
	spent    time.Duration
	observer *observer
	proxy    *proxy.Proxy
	// disconnect ends the proxy's and the observer's connections, wherever they are stuck.
	disconnect context.CancelFunc
	// program is nil until the first call, and after Restart.
	program *program
	// latest is the last call, even if it got no answer.
	latest *judge.Call

	// mu is held for the length of each step.
	mu sync.Mutex
	// recording is nil between calls.
	recording *recording
	// empty is set while the database is known to hold nothing.
	empty bool
	// late names a command that came after its call had been answered, if one has.
	late string
}

func openBench(ctx context.Context, lease *server.Server, built executable, callLimit time.Duration) (_ *bench, err error) {
	b := &bench{built: built, callLimit: callLimit}
	ctx, b.disconnect = context.WithCancel(ctx)
	if b.observer, err = openObserver(ctx, lease); err == nil {
		b.proxy, err = proxy.Start(ctx, lease, b.handle)
	}
	if err != nil {
		b.disconnect()
		return nil, err
	}
	return b, nil
}

func (b *bench) close() {
	b.Restart()
	b.disconnect()
	b.proxy.Close()
}

func (b *bench) handle(step *proxy.Step) error {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.empty = false; b.recording != nil {
		return b.recording.step(step)
	}
	b.late = step.Commands[len(step.Commands)-1][0]
	_, err := step.Run()
	return err
}

// explain returns a mistake, or its cause if the program answers before its work
// is done. What else goes wrong then is a matter of luck.
func (b *bench) explain(mistake *judge.Mistake) *judge.Mistake {
	time.Sleep(stragglers)
	if !b.mu.TryLock() { // a step may never end
		return mistake
	}
	defer b.mu.Unlock()
	if b.late == "" || mistake.Call == nil {
		return mistake
	}
	return &judge.Mistake{Message: "your code returned before it had sent its " + b.late +
		". Wait for each reply: work that is left to the background can be lost, and its error is never seen"}
}

func (b *bench) Language() string           { return b.built.language }
func (b *bench) Sources() map[string]string { return b.built.sources }

func (b *bench) Restart() {
	if b.program != nil {
		b.program.stop()
		b.program = nil
	}
}

func (b *bench) Call(ctx context.Context, request judge.Request) (*judge.Call, error) {
	if b.program != nil && (b.program.tap != nil) != (request.Random != nil) {
		b.Restart()
	}
	call := &judge.Call{Op: request.Op, Prefix: request.Prefix, First: b.program == nil}
	b.latest = call
	err := b.ready(ctx, request)
	if err == nil {
		err = b.exchange(ctx, request, call)
	}
	if b.program != nil {
		call.Log = b.program.output.excerpt()
	}
	if err != nil {
		b.close() // the program may be stuck inside a command, which holds up the proxy
		return nil, err
	}
	return call, nil
}

func (b *bench) ready(ctx context.Context, request judge.Request) (err error) {
	if b.program != nil {
		b.program.output.forget()
	} else if b.program, err = startProgram(ctx, b.built, b.proxy.URL(), request.Random != nil); err != nil {
		return err
	} else if _, err = b.program.ask(ctx, "hello", judge.Args{}, max(startLimit, b.callLimit), nil); err != nil {
		return err // any answer will do, even an error: this only keeps start-up off the clock
	}
	if request.Random != nil {
		return b.program.tap.feed(request.Random)
	}
	return nil
}

func (b *bench) exchange(ctx context.Context, request judge.Request, call *judge.Call) error {
	ctx, abort := context.WithCancelCause(ctx)
	defer abort(nil)
	r := &recording{observer: b.observer, request: request, abort: abort, call: call}
	if err := b.exclusively(func() error { return b.seed(r) }); err != nil {
		return err
	}
	args := judge.Args{"prefix": request.Prefix}
	maps.Copy(args, request.Args)
	asked := time.Now()
	answer, err := b.program.ask(ctx, request.Op, args, b.callLimit, r.notTheStudents)
	if err != nil {
		return err
	}
	if b.spent += time.Since(asked) - r.notTheStudents(); b.spent > callsAllowed*b.callLimit {
		return judge.Mistakef("your calls took more than %v together, and your program was stopped. Look for a sleep", callsAllowed*b.callLimit)
	}
	err = b.exclusively(func() (err error) {
		b.recording, call.Took = nil, time.Since(r.started)
		call.Probed, err = b.observer.probe(request.Probes)
		return err
	})
	if call.Result = answer.Result; len(call.Result) == 0 {
		call.Result = json.RawMessage("null")
	}
	if answer.Error != "" {
		call.Failure = b.built.explainError(answer.Error)
	}
	if request.Random != nil {
		call.Drawn = b.program.tap.drawn()
	}
	return err
}

// seed sets the server up for a recording's request, and starts to record.
func (b *bench) seed(r *recording) (err error) {
	given := r.request.Given
	if !r.request.Continues && !b.empty {
		given = append([]judge.Command{{"FLUSHDB"}}, given...)
	}
	if r.started = time.Now(); len(given) > 0 || !b.empty {
		r.call.Before, err = b.observer.stateAfter(given...)
	} else {
		r.call.Before = judge.State{At: b.observer.now()}
	}
	b.recording, r.call.After = r, r.call.Before
	b.empty = len(r.call.Before.Keys) == 0 && len(r.request.Probes) == 0
	return err
}

// exclusively does the grader's own work between two steps. A step that never
// ends, although its call has, would otherwise hold that up for ever.
func (b *bench) exclusively(work func() error) error {
	watchdog := time.AfterFunc(b.callLimit, b.disconnect)
	b.mu.Lock()
	defer b.mu.Unlock()
	if !watchdog.Reset(startLimit) {
		watchdog.Stop()
		return judge.Mistakef("your code returned, but left a command running that does not end")
	}
	err := work()
	if !watchdog.Stop() {
		return errors.New("a command of the judge's does not end")
	}
	return err
}
