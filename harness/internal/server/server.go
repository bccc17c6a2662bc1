package server

import (
	"context"
	"errors"
	"net"
	"slices"
	"strconv"
	"sync"
	"sync/atomic"
	"time"
)

// An instance is one running server process.
type instance struct {
	// address is its host:port as seen from here; peer, as seen by its siblings.
	address, peer string
	url           string
	dial          func(context.Context) (net.Conn, error)
	// kill ends the process and waits for that.
	kill func()
	// vacate, if set, lets another server have the address.
	vacate func()

	// A borrowed server has no control here, but watchers: the ids of our connections to it.
	control  *control
	watchers []string
	stopping sync.Once
}

func (in *instance) stop() {
	in.stopping.Do(func() {
		in.kill()
		if in.control != nil {
			in.control.close()
		}
	})
}

// alive spares the round trip if the server has only just answered.
func (in *instance) alive() bool {
	return time.Since(in.control.answered) < time.Millisecond || in.control.ping() == nil
}

// Server is the lease of one server.
type Server struct {
	pool  *Pool
	ended atomic.Bool

	mu       sync.Mutex
	instance *instance
}

func (s *Server) current() *instance {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.instance
}

// Dial opens a plain RESP2 connection, authenticated and on database 0, over
// the fastest transport.
func (s *Server) Dial(ctx context.Context) (net.Conn, error) { return s.current().dial(ctx) }

// URL is the server's address for client libraries and child programs. That of
// a borrowed server leads through a relay that lasts as long as the lease. It
// can hold a password, and must not be printed.
func (s *Server) URL() string { return s.current().url }

// PeerAddress is the host:port at which the pool's other servers reach this
// one, as REPLICAOF needs it. Inside a container it differs from URL's.
func (s *Server) PeerAddress() string { return s.current().peer }

// OwnClients returns the ids of the connections that the pool itself keeps to the server.
func (s *Server) OwnClients(ctx context.Context) []string {
	in := s.current()
	if in.control == nil {
		return slices.Clone(in.watchers)
	}
	return []string{strconv.FormatInt(in.control.client.ClientID(ctx).Val(), 10)}
}

// Borrowed reports whether the server was given by URL. Such a server must get
// no server-wide change.
func (s *Server) Borrowed() bool { return s.pool.Borrowed() }

// Restart kills the server and starts an empty one at the same URL.
func (s *Server) Restart(ctx context.Context) error {
	if s.Borrowed() {
		return errors.New("a server given by URL cannot be restarted")
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.pool.stop(s.instance)
	fresh, err := s.pool.start(ctx, s.instance.address)
	if err == nil {
		s.instance = fresh
	}
	return err
}

// Release ends a lease that touched only keys and its own connections. The
// server is emptied for the next lease, or replaced if that fails. Only the
// first call of Release or Discard has any effect.
func (s *Server) Release() {
	if s.ended.Swap(true) {
		return
	}
	defer s.pool.endTurn()
	if in := s.current(); !s.Borrowed() && in.control.reset() == nil {
		s.pool.putBack(in)
	} else {
		s.pool.retire(in)
	}
}

// Discard ends any other lease: the server is killed, and the next lease gets
// a fresh process. A borrowed server loses the lease's keys instead.
func (s *Server) Discard() {
	if s.ended.Swap(true) {
		return
	}
	defer s.pool.endTurn()
	s.pool.retire(s.current())
}
