package harness

import (
	"context"

	"github.com/rehearse/rehearse/harness/internal/console"
	"github.com/rehearse/rehearse/harness/internal/labrun"
	"github.com/rehearse/rehearse/harness/internal/page"
	"github.com/rehearse/rehearse/harness/internal/samplerun"
	"github.com/rehearse/rehearse/harness/internal/server"
	"github.com/rehearse/rehearse/harness/result"
)

// maxServersExpected keeps a large estimate from slowing a container's start.
const maxServersExpected = 32

// Session holds one version of the server ready, and gives each case a clean
// instance of it. It is safe for concurrent use.
type Session struct {
	opts Options
	pool *server.Pool
}

// Open starts a session on the server that spec names, as --server does. An
// empty spec means the first of opts.ServerSpecs. The caller must call Close.
func Open(ctx context.Context, spec string, opts Options) (*Session, error) {
	return OpenFor(ctx, spec, opts, opts.Jobs)
}

// OpenFor is Open for a caller that knows how many servers it will use at once.
// A container is made big enough for them, which spares starting a second one.
func OpenFor(ctx context.Context, spec string, opts Options, servers int) (*Session, error) {
	if spec == "" {
		spec = opts.ServerSpecs()[0]
	}
	wanted := opts.serverOptions(spec)
	wanted.AtOnce = min(servers, maxServersExpected)
	pool, err := server.Open(ctx, wanted)
	if err != nil {
		return nil, err
	}
	return &Session{opts: opts, pool: pool}, nil
}

// Server names the server that the session really uses.
func (s *Session) Server() result.Server { return s.pool.Info() }

// Close stops the session's servers. One given by URL is left running and empty.
func (s *Session) Close() error { return s.pool.Close() }

// Console is a redis-cli on a scratch server, under the same guard as a transcript.
type Console = console.Console

// Console leases a server until the console is closed.
func (s *Session) Console(ctx context.Context) (*Console, error) {
	return console.Open(ctx, s.pool, s.pages().ReplayOptions())
}

func (s *Session) pages() page.Checker { return page.Checker{Pool: s.pool, Config: s.opts.Config} }

func (s *Session) samples() samplerun.Runner {
	return samplerun.Runner{Pool: s.pool, Config: s.opts.Config, TypingDelay: s.pages().ReplayOptions().TypingDelay}
}

func (s *Session) labs() labrun.Runner {
	return labrun.Runner{Pool: s.pool, Config: s.opts.Config, Log: s.opts.log}
}
