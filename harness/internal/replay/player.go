// Package replay types a page's commands into a real server and records what
// happened. It owns connections and time. The rules steer the server to the
// page's choices through it, and it never judges.
package replay

import (
	"context"
	"time"

	"github.com/rehearse/rehearse/harness/internal/command"
	"github.com/rehearse/rehearse/harness/internal/observe"
	"github.com/rehearse/rehearse/harness/internal/reply"
	"github.com/rehearse/rehearse/harness/internal/rule"
	"github.com/rehearse/rehearse/harness/internal/server"
	"github.com/rehearse/rehearse/harness/internal/state"
	"github.com/rehearse/rehearse/harness/internal/transcript"
	"github.com/rehearse/rehearse/harness/result"
)

// Options adjust a replay.
type Options struct {
	state.Options
	// StepTimeout is the longest wait for one reply.
	StepTimeout time.Duration
	// StepByStep turns pipelining off. It must change no verdict.
	StepByStep bool
}

// Run replays a page on a clean server. The error is for a replay that could
// not start or was cancelled; a failure on the way is in the observations.
func Run(ctx context.Context, pool *server.Pool, page *transcript.Page, options Options) (*observe.Run, error) {
	p := newPlayer(ctx, pool, page, options)
	defer p.release()
	for i := range p.Steps {
		if err := p.play(i); err != nil {
			return nil, err
		}
	}
	p.guarded(p.finish)
	return p.Run, ctx.Err()
}

type player struct {
	Options
	*observe.Run
	ctx   context.Context
	pool  *server.Pool
	start time.Time
	// broken is true once the server can no longer be trusted.
	broken bool
	// waited and moved are time that has passed since the latest step was sent.
	waited, moved time.Duration
	wire          wire

	// These start anew with each server.
	*clients
	pipe  pipeline
	rules *rule.Set
	// pausedBy is the line of a CLIENT PAUSE.
	pausedBy int
}

func newPlayer(ctx context.Context, pool *server.Pool, page *transcript.Page, options Options) *player {
	p := &player{Options: options, Run: observe.NewRun(page, pool.Info()), ctx: ctx, pool: pool, start: time.Now()}
	p.wire.player = p
	return p
}

func (p *player) acquire(first int) error {
	leased, err := p.pool.Acquire(p.ctx)
	if err != nil {
		return err
	}
	p.clients = &clients{ctx: p.ctx, server: leased, timeout: p.StepTimeout, received: &p.wire.received, named: map[string]*conn{}}
	p.rules, p.pausedBy = rule.NewSet(p.Run, first), 0
	p.pipe = pipeline{run: p.Run, rules: p.rules, start: p.start, current: first}
	return nil
}

func (p *player) release() {
	if p.clients != nil {
		p.close(p.broken)
		p.clients = nil
	}
}

func (p *player) play(i int) error {
	seen := &p.Seen[i]
	if i > 0 && p.Steps[i].Fresh {
		p.guarded(p.finish)
		p.release()
		p.broken, seen.Note().Fresh = false, true
	}
	if p.clients == nil {
		if err := p.acquire(i); err != nil {
			return err
		}
	}
	p.guarded(func() error { return p.step(i) })
	if p.broken && seen.Outcome == observe.Replied && seen.Replies == nil {
		seen.End(observe.Abandoned, result.Excuse{})
		return p.ctx.Err()
	}
	return nil
}

func (p *player) step(i int) error {
	step, seen := &p.Steps[i], &p.Seen[i]
	if c := p.named[step.Conn]; c != nil {
		seen.DB, seen.InMulti = int32(c.db), c.inMulti
	}
	if !step.Plain() {
		if done, err := p.prepare(i); done || err != nil {
			return err
		}
	}
	args, err := p.admit(i)
	if args == nil || err != nil {
		return err
	}
	c, err := p.connFor(i)
	if err != nil {
		return err
	}
	alone := !p.pipelines(c, step)
	if alone || c != p.pipe.conn {
		if err := p.pipe.barrier(i); err != nil {
			return err
		}
	}
	seen.DB, seen.InMulti, c.latest = int32(c.db), c.inMulti, i
	if p.waited+p.moved > 0 {
		seen.Note().Waited, seen.Note().Moved, p.waited, p.moved = p.waited, p.moved, 0, 0
	}
	if err := p.send(c, p.wire.turnOf(c, i, args)); err != nil {
		return err
	}
	if !alone {
		return p.pipe.dispatchIfFull()
	}
	if err := p.pipe.flush(); err != nil {
		return err
	}
	p.follow(c, i, args)
	return nil
}

// pipelines reports whether a step can be sent before the ones above it are
// answered: nothing that we do next may depend on its reply, and it must not
// hold back their replies by running long.
func (p *player) pipelines(c *conn, step *transcript.Step) bool {
	if p.StepByStep || p.dirty || c.listening || c.once || !p.rules.Pipelines(step) {
		return false
	}
	switch step.Command.Name {
	case "MULTI", "DISCARD", "WATCH", "UNWATCH", "PING":
		return true
	case "EXEC":
		return !c.slowQueue
	}
	return step.Command.Scope == command.KeysOnly && step.Command.Timeout == nil
}

func (p *player) send(c *conn, turn *rule.Turn) error {
	step := &p.Steps[turn.At]
	if !c.inMulti && (c.listening || step.Command.Subscribes()) {
		return p.sendListening(c, turn.At, turn.Args)
	}
	if err := p.rules.Before(turn); err != nil {
		return err
	}
	limit, blocks := timeoutOf(step.Command, turn.Args)
	for run := range step.Times() {
		var err error
		if run > 0 {
			turn.Want = documented(p.Steps, c, turn.At, run)
		}
		if blocks && !c.inMulti {
			err = p.sendBlocking(c, turn.At, turn.Args, limit, run == step.Times()-1)
		} else {
			err = p.pipe.add(c, turn, run > 0)
		}
		if err != nil {
			return err
		}
	}
	return p.rules.After(turn)
}

// follow keeps track of what an answered command changed.
func (p *player) follow(c *conn, i int, args []string) {
	step, replies := &p.Steps[i], p.Seen[i].Replies
	if len(replies) == 0 {
		return
	}
	last := replies[len(replies)-1]
	p.dirty = p.dirty || step.Command.Scope >= command.LeavesTrace && !rule.IsUnknownCommand(last)
	p.rules.Capture(step, replies)
	ends := false
	if last.Kind != reply.Error && !last.IsStatus("QUEUED") {
		c.noteAnswered(step.Command, args)
		switch step.Command.Name {
		case "CLIENT PAUSE":
			p.pausedBy = step.Line
		case "QUIT":
			ends = true
		case "RESET": // it also logged out, of a password that is not the page's
			ends = p.server.Borrowed()
		}
	}
	if ends || c.once && !c.listening {
		p.drop(c)
	}
}
