// Package gateway is a small, real sign-in system for the lifetime course to
// study. Four HTTP servers listen on loopback:
//
//	browser ──cookie──▶ front door ──token──▶ backend
//	                        │
//	                 session service ──▶ identity provider
//	                        │
//	       Redis: ticket, registry, vault    (PostgreSQL: a copy of the registry)
//
// Read policy.go and sessions.go first. The system is correct as it stands;
// bugs.go holds the switches that break it, and no other file knows of them.
package gateway

import (
	"context"
	"crypto/rand"
	"errors"
	"log/slog"
	"net"
	"net/http"
	"net/url"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/redis/go-redis/v9"
)

// Options say what a System runs on.
type Options struct {
	Config Config
	Redis  *redis.Client // 7.0 or later
	// Prefix starts every key, so that several systems can share one Redis.
	Prefix string
	// Postgres, if set, keeps a copy of the registry.
	Postgres *pgxpool.Pool
	// Log, if set, receives the start-up warning.
	Log *slog.Logger
	// Observe, if set, sees each request as it reaches one of the servers.
	Observe func(server string, r *http.Request)
	Faults  Faults
}

// System is the four servers, running.
type System struct {
	// URL is the front door's.
	URL      string
	Provider *Provider
	Backend  *Backend

	config   atomic.Pointer[Config]
	log      *slog.Logger
	sessions *sessions
	door     *door
	stop     context.CancelFunc
}

// Start brings a system up. It runs until Close, or until ctx ends.
func Start(ctx context.Context, opts Options) (_ *System, err error) {
	ctx, stop := context.WithCancel(ctx)
	defer func() {
		if err != nil {
			stop()
		}
	}()
	s := &System{log: opts.Log, stop: stop}
	if s.log == nil {
		s.log = slog.New(slog.DiscardHandler)
	}
	door, doorErr := listen(ctx, "front door")
	sessions, sessionsErr := listen(ctx, "session service")
	provider, providerErr := listen(ctx, "identity provider")
	backend, backendErr := listen(ctx, "backend")
	copied := replica{db: opts.Postgres, log: s.log}
	if err := errors.Join(doorErr, sessionsErr, providerErr, backendErr, copied.prepare(ctx)); err != nil {
		return nil, err
	}

	// Not the default transport, which would honour a proxy in the environment.
	client := &http.Client{Transport: &http.Transport{}}
	context.AfterFunc(ctx, client.CloseIdleConnections)
	key := signingKey(rand.Text())
	s.URL = door.url.String()
	s.Provider = newProvider(key, s.URL+"/callback", s.Config)
	s.Backend = newBackend(backend.url.String(), key)
	s.door = newDoor(client, sessions.url, backend.url)
	s.sessions = newSessions(s.Config, store{redis: opts.Redis, prefix: opts.Prefix}, copied,
		providerClient{client: client, tokenURL: provider.url.String() + "/provider/token"})
	if err := errors.Join(opts.Faults.apply(s), s.Reconfigure(opts.Config)); err != nil {
		return nil, err
	}

	door.serve(ctx, s.door.routes(), opts.Observe)
	sessions.serve(ctx, service{s.sessions, provider.url.String() + "/provider/authorize"}.routes(), opts.Observe)
	provider.serve(ctx, s.Provider.routes(), opts.Observe)
	backend.serve(ctx, s.Backend.routes(), opts.Observe)
	return s, nil
}

// Close stops the servers. What is in Redis stays.
func (s *System) Close() { s.stop() }

// Config returns the configuration in force.
func (s *System) Config() Config { return *s.config.Load() }

// Reconfigure is a restart with new settings: existing sessions carry on.
func (s *System) Reconfigure(config Config) error {
	if err := config.validate(); err != nil {
		return err
	}
	if warning := config.warning(); warning != "" {
		s.log.Warn(warning, "environment", config.Environment)
	}
	s.config.Store(&config)
	return nil
}

// Keys returns where the session behind a cookie is stored.
func (s *System) Keys(cookie string) Keys { return s.sessions.store.keys(sessionID(cookie)) }

// port is an address taken before its server exists, since each server needs
// to know the others'.
type port struct {
	name     string
	listener net.Listener
	url      *url.URL
}

func listen(ctx context.Context, name string) (port, error) {
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", "127.0.0.1:0")
	if err != nil {
		return port{}, err
	}
	context.AfterFunc(ctx, func() { _ = listener.Close() })
	return port{name, listener, &url.URL{Scheme: "http", Host: listener.Addr().String()}}, nil
}

func (p port) serve(ctx context.Context, routes http.Handler, observe func(string, *http.Request)) {
	server := &http.Server{
		Handler: http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if observe != nil {
				observe(p.name, r)
			}
			routes.ServeHTTP(w, r)
		}),
		BaseContext:       func(net.Listener) context.Context { return ctx },
		ReadHeaderTimeout: time.Minute,
	}
	context.AfterFunc(ctx, func() { _ = server.Close() })
	go func() { _ = server.Serve(p.listener) }() // returns when ctx ends
}
