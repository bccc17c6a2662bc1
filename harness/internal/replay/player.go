package replay

import (
	"context"
	"time"

	"github.com/rehearse/rehearse/harness/internal/lifetime"
	"github.com/rehearse/rehearse/harness/internal/reply"
	"github.com/rehearse/rehearse/harness/internal/server"
	"github.com/rehearse/rehearse/harness/internal/transcript"
)

// Options adjust a replay.
type Options struct {
	// StepTimeout is the longest wait for one reply.
	StepTimeout time.Duration
	// TypingDelay is the longest that a reader may take between two steps.
	TypingDelay time.Duration
	// IsolateBlocks gives each block an empty server.
	IsolateBlocks bool
	// StepByStep turns pipelining off. It must change no verdict.
	StepByStep bool
	// Bind returns the values that a step's replies give to the page's names for
	// them: placeholders as "<@name>", and client ids as documented.
	Bind func(step *transcript.Step, replies []reply.Value) map[string]string
}

// Run replays a page on a clean server. The error is for a replay that could
// not start or was cancelled; a failure on the way is in the observations.
func Run(ctx context.Context, pool *server.Pool, page *transcript.Page, options Options) ([]Observation, error) {
	p := newPlayer(ctx, pool, options)
	p.steps, p.strict = page.Steps, page.Strict
	p.seen = make([]Observation, len(page.Steps))
	for i := range p.seen {
		p.seen[i].Details = noDetails
	}
	defer func() { p.release() }()
	for i := range p.steps {
		if err := p.play(i); err != nil {
			return nil, err
		}
	}
	p.guarded(p.finish)
	return p.seen, ctx.Err()
}

type player struct {
	Options
	ctx    context.Context
	pool   *server.Pool
	steps  []transcript.Step
	seen   []Observation
	strict bool
	start  time.Time
	// current is the step that a failure is laid to.
	current int
	// broken is true once the server can no longer be trusted.
	broken   bool
	received int
	streams  streamIndex
	// hasPlaceholders is nil until a command seems to hold one.
	hasPlaceholders *bool

	lease
}

// lease is everything that starts anew with a fresh server.
type lease struct {
	server *server.Server
	// dirty servers hold more than keys, and cannot be reused.
	dirty   bool
	open    []*conn
	named   map[string]*conn
	control *conn
	// batch is queued on batchConn, and flight was sent there and is not yet answered.
	batch, flight []plan
	batchConn     *conn
	flightSent    time.Duration

	// pausedBy is the line of a CLIENT PAUSE.
	pausedBy int
	names    map[string]string
	ledger   lifetime.Ledger
	// delivered is the step that first read from a consumer group.
	delivered int
	ids       streamIDs
}

func newPlayer(ctx context.Context, pool *server.Pool, options Options) *player {
	return &player{Options: options, ctx: ctx, pool: pool, start: time.Now()}
}

func (p *player) acquire() (err error) {
	p.lease = lease{named: map[string]*conn{}, delivered: -1}
	p.server, err = p.pool.Acquire(p.ctx)
	return err
}

func (p *player) release() {
	for _, c := range p.open {
		c.close()
	}
	switch {
	case p.server == nil:
	case p.dirty || p.broken:
		p.server.Discard()
	default:
		p.server.Release()
	}
	p.lease = lease{}
}

func (p *player) play(i int) error {
	step, seen := &p.steps[i], &p.seen[i]
	if i > 0 && (step.Fresh || p.IsolateBlocks && step.Group != p.steps[i-1].Group) {
		p.guarded(p.finish)
		p.release()
		p.broken, seen.details().Fresh = false, true
	}
	if p.server == nil {
		if err := p.acquire(); err != nil {
			return err
		}
	}
	if p.broken {
		seen.end(Abandoned, "")
		return p.ctx.Err()
	}
	p.guarded(func() error { return p.step(i) })
	if p.broken && seen.Outcome == Replied && seen.Replies == nil {
		seen.end(Abandoned, "")
	}
	return nil
}

func (p *player) step(i int) error {
	step, seen := &p.steps[i], &p.seen[i]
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
	if alone || c != p.batchConn {
		if err := p.barrier(i); err != nil {
			return err
		}
	}
	seen.DB, c.latest = c.db, i
	if !c.inMulti {
		if err := p.catchUpWithPage(c, i, args); err != nil {
			return err
		}
	}
	p.ledger.Apply(i, c.db, step.Command, args, nil)
	if err := p.send(c, i, args); err != nil {
		return err
	}
	if !alone && len(p.batch) < batchLength && len(c.unsent) < batchBytes {
		return nil
	}
	if !alone {
		return p.dispatch()
	}
	if err := p.flush(); err != nil {
		return err
	}
	p.follow(c, i, args)
	return nil
}

// barrier waits for every earlier step, so that step i can depend on them.
func (p *player) barrier(i int) error {
	err := p.flush()
	if err == nil {
		p.current = i
	}
	return err
}

// controlConn is our own connection, for questions that the page must not see.
func (p *player) controlConn() (c *conn, err error) {
	if p.control == nil {
		p.control, err = p.dial()
	}
	return p.control, err
}

// controlAt returns the control connection once every step before i has run.
func (p *player) controlAt(i int) (*conn, error) {
	if err := p.barrier(i); err != nil {
		return nil, err
	}
	return p.controlConn()
}
