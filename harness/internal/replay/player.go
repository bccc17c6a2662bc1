package replay

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/rehearse/rehearse/harness/internal/command"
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

// guarded turns a failure into an observation. Nothing is ever sent again.
func (p *player) guarded(action func() error) {
	if p.broken {
		return
	}
	if err := action(); err != nil {
		p.broken = true
		for _, waiting := range slices.Concat(p.flight, p.batch) {
			if seen := &p.seen[waiting.call.Step]; waiting.call.Step > p.current {
				seen.end(Abandoned, "")
			}
		}
		for _, c := range p.open {
			if c.blocked {
				p.seen[c.latest].end(Abandoned, "")
			}
		}
		p.seen[p.current].end(Broken, p.explain(err))
	}
}

func (p *player) explain(err error) string {
	switch {
	case errors.Is(err, os.ErrDeadlineExceeded):
		why := fmt.Sprintf("no reply within the step limit of %v", p.StepTimeout)
		if p.pausedBy > 0 {
			why += fmt.Sprintf(": the CLIENT PAUSE on line %d holds the server", p.pausedBy)
		} else if p.steps[p.current].Command.Group == "scripting" {
			why += ": the script did not end"
		}
		return why
	case errors.Is(err, io.EOF), errors.Is(err, io.ErrUnexpectedEOF), errors.Is(err, syscall.ECONNRESET), errors.Is(err, syscall.EPIPE):
		return "the connection was lost: the server stopped, or closed it"
	}
	return p.pool.Redact(err.Error())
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

// prepare does what precedes an unusual step, and reports whether that was all of it.
func (p *player) prepare(i int) (done bool, err error) {
	step, seen := &p.steps[i], &p.seen[i]
	for _, requirement := range step.Requires {
		if needs := requirement.Lacking(p.pool.Info()); needs != "" {
			seen.end(Skipped, "@require "+requirement.String())
			seen.Needs = needs
			return true, nil
		}
	}
	if step.Wait+step.Pause > 0 || step.Action != transcript.Send {
		if err := p.barrier(i); err != nil {
			return true, err
		}
		if err := p.passTime(i); err != nil {
			return true, err
		}
	}
	switch {
	case step.Skip != "":
		seen.end(Skipped, step.Skip)
	case step.Unrunnable != "":
		seen.end(Refused, step.Unrunnable)
	case step.Invalid:
		seen.Replies = []reply.Value{{Kind: reply.Status, Text: transcript.InvalidArguments}}
	case step.Action == transcript.Listen:
		return true, p.listen(i)
	case step.Action == transcript.Quit:
		return true, p.hangUp(step.Conn)
	case step.Action == transcript.Local:
	default:
		return false, nil
	}
	return true, nil
}

// admit returns the arguments to send, or nil if the step must not be sent.
func (p *player) admit(i int) ([]string, error) {
	step, seen := &p.steps[i], &p.seen[i]
	args, c := step.Args, step.Command
	if p.names != nil || p.ids.toActual != nil || strings.Contains(step.Text, "<@") {
		if err := p.barrier(i); err != nil {
			return nil, err
		}
		var missing string
		if args, missing = p.substitute(step); missing != "" {
			seen.end(Refused, missing+" is a placeholder that no earlier reply captured")
			return nil, nil
		}
		seen.details().Args, c = args, command.Lookup(args) // a captured value may be the command's name
	}
	if c.Scope == command.KeysOnly && c.Outside == nil {
		return args, nil
	}
	why := c.Refusal(args, p.server.Borrowed())
	if c == command.Unknown && p.server.Borrowed() {
		if exists, err := p.serverHas(i, args); err != nil {
			return nil, err
		} else if exists {
			why = "rehearse does not know what this command does, so a server given by URL does not get it"
		}
	}
	if why != "" {
		seen.end(Refused, "not sent: "+why)
		return nil, nil
	}
	if c.Scope == command.ServerWide && c != command.Unknown {
		// The page may be about to set a password, which a new connection would need.
		if _, err := p.controlAt(i); err != nil {
			return nil, err
		}
	}
	return args, nil
}

func (p *player) serverHas(i int, args []string) (bool, error) {
	name := args[0]
	if command.IsName(name) {
		name += "|" + args[1]
	}
	control, err := p.controlAt(i)
	if err != nil {
		return false, err
	}
	info, err := control.askOne("COMMAND", "INFO", name)
	return len(info.Items) != 1 || info.Items[0].Kind != reply.Nil, err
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

// follow keeps track of what an answered command changed.
func (p *player) follow(c *conn, i int, args []string) {
	step, replies := &p.steps[i], p.seen[i].Replies
	if len(replies) == 0 {
		return
	}
	last := replies[len(replies)-1]
	if step.Command.Scope >= command.LeavesTrace && !IsUnknownCommand(last) {
		p.dirty = true
	}
	if p.Bind != nil && namesValues(step) {
		for name, value := range p.Bind(step, replies) {
			if p.names == nil {
				p.names = map[string]string{}
			}
			p.names[name] = value
		}
	}
	if last.Kind != reply.Error && !last.IsStatus("QUEUED") {
		p.changeState(c, step, args)
	}
	if step.Launch != nil && step.Launch.Once && !c.listening {
		p.drop(c)
	}
}

func (p *player) changeState(c *conn, step *transcript.Step, args []string) {
	switch step.Command.Name {
	case "SELECT":
		c.db, _ = strconv.Atoi(args[1])
	case "HELLO":
		c.resp3 = len(args) > 1 && args[1] == "3" || len(args) == 1 && c.resp3
	case "RESET":
		c.db, c.resp3, c.inMulti, c.queued, c.listening, c.subscribed = 0, false, false, nil, false, false
	case "MONITOR":
		c.listening, c.subscribed = true, true
	case "CLIENT PAUSE":
		p.pausedBy = step.Line
	case "QUIT":
		p.drop(c)
	}
}

// IsUnknownCommand reports whether v says that the server lacks the command.
func IsUnknownCommand(v reply.Value) bool {
	return v.Kind == reply.Error && (strings.HasPrefix(v.Text, "ERR unknown command") ||
		strings.HasPrefix(v.Text, "ERR unknown subcommand") || strings.HasPrefix(v.Text, "ERR Unknown subcommand"))
}
