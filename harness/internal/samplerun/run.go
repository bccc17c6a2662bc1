package samplerun

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"runtime"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/semaphore"

	"github.com/rehearse/rehearse/harness/course"
	"github.com/rehearse/rehearse/harness/internal/proc"
	"github.com/rehearse/rehearse/harness/internal/program"
	"github.com/rehearse/rehearse/harness/internal/proxy"
	"github.com/rehearse/rehearse/harness/internal/reply"
	"github.com/rehearse/rehearse/harness/internal/sample"
	"github.com/rehearse/rehearse/harness/lab"
)

const (
	// mostOutput bounds a sample's records, which are longer than what it prints.
	mostOutput = 16 << 20
	// buildLimit is how long a sample may take to its first command or output.
	buildLimit = 5 * time.Minute
	// watchEvery is how often a running sample is looked at.
	watchEvery = 25 * time.Millisecond
)

var errFlood = fmt.Errorf("it printed more than %d MiB", mostOutput>>20)

// starting lets few samples start at once. Starting takes the processor, and would
// slow the short lifetimes of those that run; after it, they mostly wait.
var starting = semaphore.NewWeighted(int64(runtime.GOMAXPROCS(0)))

// A run is what one run of a sample showed.
type run struct {
	records []sample.Record
	calls   []call
	// stopped is why it ended early, and complaint its stderr.
	stopped   error
	complaint string
}

// execute runs the sample once on an empty server. An error means that it did not run.
func (j *job) execute(ctx context.Context, wishes map[callID]reply.Value) (*run, error) {
	if err := starting.Acquire(ctx, 1); err != nil {
		return nil, err
	}
	started := sync.OnceFunc(func() { starting.Release(1) })
	defer started()
	dir, remove, err := proc.TempDir()
	if err != nil {
		return nil, err
	}
	defer remove()
	// A file's size tells at any moment what came before a command; a pipe would not.
	output, err := os.OpenFile(filepath.Join(dir, "output"), os.O_CREATE|os.O_WRONLY|os.O_APPEND, 0o600)
	if err != nil {
		return nil, err
	}
	defer output.Close()
	lease, err := j.Pool.Acquire(ctx)
	if err != nil {
		return nil, err
	}
	defer lease.Discard() // a sample can do anything to its server

	t := &tap{wishes: wishes, leeway: j.TypingDelay, spells: j.Spells, printed: func() int { return sizeOf(output) }}
	if j.Typed {
		t.typing = j.TypingDelay
	}
	t.start(j.Pool.Info())
	var connected atomic.Bool
	serve := func(listeners ...net.Listener) func() {
		return proxy.Serve(ctx, lease, func(step *proxy.Step) error {
			connected.Store(true)
			started()
			return t.handle(step)
		}, listeners...).Close
	}
	r := &run{}
	for _, code := range j.Programs() {
		connected.Store(false)
		before := sizeOf(output)
		life, stop := context.WithCancelCause(ctx)
		running, err := program.Start(life, program.Program{
			Command: j.command, Dir: j.file.Dir, Code: code, File: j.file, Stdout: output, AtDefaultAddress: serve,
		})
		if err != nil {
			stop(nil)
			return nil, err
		}
		go j.watch(life, stop, output, started, func() bool { return connected.Load() || sizeOf(output) > before })
		_, r.complaint, r.stopped = running.Wait()
		if stop(nil); r.stopped != nil {
			break
		}
	}
	printed, err := os.ReadFile(output.Name())
	if len(printed) > mostOutput {
		printed, r.stopped = printed[:mostOutput], errFlood
	}
	r.records, r.calls = sample.Records(printed), t.calls
	return r, errors.Join(err, ctx.Err())
}

func sizeOf(file *os.File) int {
	info, err := file.Stat()
	if err != nil {
		return 0
	}
	return int(info.Size())
}

// watch stops a program that prints too much or takes too long. A compiler's time does not count.
func (j *job) watch(ctx context.Context, stop context.CancelCauseFunc, output *os.File, started func(), hasBegun func() bool) {
	limit, begun := buildLimit, false
	if j.Language == sample.Python || j.Language == sample.JavaScript || j.Language == sample.TypeScript {
		limit = max(j.limit, course.DefaultTimeout)
	}
	for since, tick := time.Now(), time.Tick(watchEvery); ; {
		select {
		case <-ctx.Done():
			return
		case <-tick:
		}
		if !begun && hasBegun() {
			started()
			since, limit, begun = time.Now(), j.limit, true
		}
		if sizeOf(output) > mostOutput {
			stop(errFlood)
		} else if time.Since(since) > limit {
			stop(fmt.Errorf("%w within %s", program.ErrDidNotEnd, lab.Spell(limit)))
		}
	}
}
