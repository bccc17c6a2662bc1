package harness

import (
	"context"
	"path/filepath"
	"slices"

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

// ServerSpecs lists the servers to run on: those in Servers, else those in the
// configuration, else "auto".
func (o Options) ServerSpecs() []string {
	if len(o.Servers) > 0 {
		return o.Servers
	}
	if len(o.Config.Servers) == 0 {
		return []string{"auto"}
	}
	specs := slices.Clone(o.Config.Servers)
	for i, spec := range specs {
		if !server.IsPath(spec) || filepath.Base(spec) == spec {
			continue
		}
		// Absolute, since a cleaned relative path could read as an image.
		if path, err := filepath.Abs(o.Config.Resolve(spec)); err == nil {
			specs[i] = path
		}
	}
	return specs
}

func (o Options) serverOptions(spec string) server.Options {
	return server.Options{Spec: spec, Image: o.Config.Image, Accept: string(o.Config.Accept), Log: o.Log}
}
