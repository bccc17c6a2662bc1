package grade

import (
	"context"
	"encoding/json"
	"errors"
	"io/fs"
	"maps"
	"os"
	"time"

	"github.com/rehearse/rehearse/harness/internal/server"
	"github.com/rehearse/rehearse/harness/judge"
)

// startLimit is how long a program may take to answer its first request. It is
// generous because Node strips types and loads the client as it starts.
const startLimit = 20 * time.Second

// A bench is a student's program wired to a server. It implements judge.Program.
type bench struct {
	built     executable
	callLimit time.Duration
	observer  *observer
	proxy     *proxy
	// program is nil until the first call, and after Restart.
	program *program
	prefix  string
}

func openBench(ctx context.Context, lease *server.Server, built executable, callLimit time.Duration) (*bench, error) {
	observer, err := openObserver(ctx, lease)
	if err != nil {
		return nil, err
	}
	proxy, err := startProxy(ctx, lease, observer)
	if err != nil {
		observer.close()
		return nil, err
	}
	return &bench{built: built, callLimit: callLimit, observer: observer, proxy: proxy}, nil
}

func (b *bench) close() {
	b.Restart()
	b.proxy.close()
	b.observer.close()
}

func (b *bench) run(ctx context.Context, check judge.Check) error {
	b.prefix = judge.Word()[:3] + ":"
	return check.Run(ctx, &judge.T{Program: b, Prefix: b.prefix})
}

func (b *bench) log() string {
	if b.program == nil {
		return ""
	}
	return b.program.output.excerpt()
}

func (b *bench) Restart() {
	if b.program != nil {
		b.program.stop()
		b.program = nil
	}
}

func (b *bench) Call(ctx context.Context, request judge.Request) (*judge.Call, error) {
	if b.program == nil {
		if err := b.start(ctx); err != nil {
			return nil, err
		}
	} else {
		b.program.output.forget()
	}
	args := judge.Args{"prefix": b.prefix}
	maps.Copy(args, request.Args)

	ctx, abort := context.WithCancelCause(ctx)
	defer abort(nil)
	if err := b.proxy.record(ctx, request, abort); err != nil {
		return nil, err
	}
	answer, err := b.program.ask(ctx, request.Op, args, b.callLimit)
	if err != nil {
		// The program may be stuck inside a command, which holds up the proxy.
		b.program.stop()
		b.proxy.close()
		return nil, err
	}
	call, err := b.proxy.finish(ctx)
	if err != nil {
		return nil, err
	}
	if call.Probed, err = b.observer.probe(ctx, request.Probes); err != nil {
		return nil, err
	}
	call.Prefix, call.Result = b.prefix, answer.Result
	if len(call.Result) == 0 {
		call.Result = json.RawMessage("null")
	}
	if answer.Error != "" {
		call.Failure = b.built.explainError(answer.Error)
	}
	return call, nil
}

func (b *bench) start(ctx context.Context) (err error) {
	if b.program, err = startProgram(ctx, b.built, b.proxy.url()); err != nil {
		return err
	}
	// Any answer will do, even an error: this only keeps start-up off the clock.
	_, err = b.program.ask(ctx, "hello", judge.Args{}, max(startLimit, b.callLimit))
	return err
}

func (b *bench) Sources() (map[string]string, error) {
	sources, folder := map[string]string{}, os.DirFS(b.built.dir)
	err := fs.WalkDir(folder, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.Type().IsRegular() {
			return err
		}
		content, err := fs.ReadFile(folder, name)
		sources[name] = string(content)
		if errors.Is(err, fs.ErrNotExist) { // an editor's temporary file
			return nil
		}
		return err
	})
	return sources, err
}
