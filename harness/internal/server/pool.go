// Package server finds a real Redis and lends out clean, isolated instances of it.
package server

import (
	"context"
	"errors"
	"fmt"
	"sync"

	"github.com/rehearse/rehearse/harness/result"
)

// ErrClosed is returned for a pool that has been closed.
var ErrClosed = errors.New("the session is closed")

// A source is where one kind of server comes from.
type source interface {
	// start returns a running server: at address, if that is not empty.
	start(ctx context.Context, address string) (*instance, error)
	// close frees what remains once every instance has been stopped.
	close() error
}

// Pool lends out servers of one version. It is safe for concurrent use.
type Pool struct {
	source     source
	info       result.Server
	passedOver []Refusal
	// redact hides the password of a borrowed server; nil otherwise.
	redact func(string) string
	// turn holds a token while the one borrowed server is leased; nil otherwise.
	turn chan struct{}

	// lifetime ends at Close, and with it any start that is under way.
	lifetime context.Context
	end      context.CancelFunc
	starting sync.WaitGroup
	closing  sync.Once

	mu      sync.Mutex
	running map[*instance]bool
	idle    []*instance
}

func newPool(source source, info result.Server) *Pool {
	p := &Pool{source: source, info: info, running: map[*instance]bool{}}
	p.lifetime, p.end = context.WithCancel(context.Background())
	return p
}

// startPool starts the first server, to learn what it is. It takes over source.
func startPool(ctx context.Context, source source, info result.Server) (*Pool, error) {
	p := newPool(source, info)
	first, err := p.start(ctx, "")
	if err == nil {
		err = first.control.identify(ctx, &p.info)
	}
	if err != nil {
		return nil, errors.Join(err, p.Close())
	}
	p.putBack(first)
	return p, nil
}

// Info names the server.
func (p *Pool) Info() result.Server { return p.info }

// Borrowed reports whether the pool holds just one server, given by URL.
func (p *Pool) Borrowed() bool { return p.turn != nil }

// Redact hides a borrowed server's password in text, such as a program's output.
func (p *Pool) Redact(text string) string {
	if p.redact == nil {
		return text
	}
	return p.redact(text)
}

// Acquire leases an empty server, and starts one if none is free. A borrowed
// server is waited for. The lease must end in Release or Discard.
func (p *Pool) Acquire(ctx context.Context) (*Server, error) {
	if err := p.takeTurn(ctx); err != nil {
		return nil, err
	}
	for in := p.takeIdle(); in != nil; in = p.takeIdle() {
		if in.alive() {
			return &Server{pool: p, instance: in}, nil
		}
		p.retire(in)
	}
	in, err := p.start(ctx, "")
	if err != nil {
		p.endTurn()
		return nil, err
	}
	return &Server{pool: p, instance: in}, nil
}

// Close stops every server, leased or not. For a borrowed one, it says if
// someone else wrote to it during a lease, or if keys are left.
func (p *Pool) Close() (err error) {
	p.closing.Do(func() {
		p.mu.Lock()
		p.end()
		running := p.running
		p.running, p.idle = nil, nil
		p.mu.Unlock()

		var stopping sync.WaitGroup
		for in := range running {
			stopping.Go(in.stop)
		}
		stopping.Wait()
		p.starting.Wait()
		err = p.source.close()
	})
	return err
}

func (p *Pool) takeTurn(ctx context.Context) error {
	if ctx.Err() != nil || !p.Borrowed() {
		return ctx.Err()
	}
	select {
	case p.turn <- struct{}{}:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	case <-p.lifetime.Done():
		return ErrClosed
	}
}

func (p *Pool) endTurn() {
	if p.Borrowed() {
		<-p.turn
	}
}

func (p *Pool) takeIdle() *instance {
	p.mu.Lock()
	defer p.mu.Unlock()
	last := len(p.idle) - 1
	if last < 0 {
		return nil
	}
	in := p.idle[last]
	p.idle = p.idle[:last]
	return in
}

func (p *Pool) putBack(in *instance) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.running[in] {
		p.idle = append(p.idle, in)
	}
}

func (p *Pool) start(ctx context.Context, address string) (*instance, error) {
	p.mu.Lock()
	if p.running == nil {
		p.mu.Unlock()
		return nil, ErrClosed
	}
	p.starting.Add(1)
	p.mu.Unlock()
	defer p.starting.Done()

	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(p.lifetime, cancel)()
	in, err := p.source.start(ctx, address)
	if err != nil {
		return nil, err
	}
	if !p.Borrowed() {
		if in.control, err = connect(ctx, in.dial); err != nil {
			in.kill()
			return nil, fmt.Errorf("connect to the server: %w", err)
		}
	}

	p.mu.Lock()
	defer p.mu.Unlock()
	if p.running == nil {
		in.stop()
		return nil, ErrClosed
	}
	p.running[in] = true
	return in, nil
}

// retire stops a server and gives up its address.
func (p *Pool) retire(in *instance) {
	p.stop(in)
	if in.vacate != nil {
		in.vacate()
	}
}

func (p *Pool) stop(in *instance) {
	in.stop()
	p.mu.Lock()
	defer p.mu.Unlock()
	delete(p.running, in)
}
