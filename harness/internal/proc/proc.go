// Package proc runs child processes that leave nothing behind. A child and all
// that it starts end with its context, with the child itself, and with this
// process, even when that is killed outright.
package proc

import (
	"context"
	"errors"
	"os/exec"
	"sync"
	"time"
)

// outputGrace bounds the wait for output that a child's own children hold open.
const outputGrace = 500 * time.Millisecond

// Process is a running child together with its descendants.
type Process struct {
	pid  int
	done chan struct{}
	err  error

	mu    sync.Mutex
	group *group // nil once the child has ended, since its id may be reused
}

// Start starts cmd, which must come from exec.Command, in a process group of
// its own. The caller must not call cmd.Wait. Since the child is waited for at
// once, use os.Pipe or writers for its output, not cmd.StdoutPipe.
func Start(ctx context.Context, cmd *exec.Cmd) (*Process, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	if cmd.WaitDelay == 0 {
		cmd.WaitDelay = outputGrace
	}
	group, err := startGroup(cmd)
	if err != nil {
		return nil, err
	}
	p := &Process{pid: cmd.Process.Pid, group: group, done: make(chan struct{})}
	stop := context.AfterFunc(ctx, p.signal)
	go func() {
		defer close(p.done)
		if p.err = cmd.Wait(); errors.Is(p.err, exec.ErrWaitDelay) {
			p.err = nil
		}
		if cancelled := !stop(); cancelled && p.err != nil {
			p.err = context.Cause(ctx)
		}
		p.mu.Lock()
		defer p.mu.Unlock()
		p.group.kill()
		p.group.release()
		p.group = nil
	}()
	return p, nil
}

// Run starts cmd and waits for it.
func Run(ctx context.Context, cmd *exec.Cmd) error {
	p, err := Start(ctx, cmd)
	if err != nil {
		return err
	}
	return p.Wait()
}

// Pid is the child's process id.
func (p *Process) Pid() int { return p.pid }

// Done is closed when the child has ended.
func (p *Process) Done() <-chan struct{} { return p.done }

// Wait returns what cmd.Wait did, or the context's cause if that ended the child.
func (p *Process) Wait() error {
	<-p.done
	return p.err
}

// Kill ends the child and its descendants, and waits for the child.
func (p *Process) Kill() {
	p.signal()
	<-p.done
}

func (p *Process) signal() {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.group != nil {
		p.group.kill()
	}
}
