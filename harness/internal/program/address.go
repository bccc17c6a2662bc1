package program

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os/exec"
	"runtime"
	"syscall"

	"github.com/rehearse/rehearse/harness/internal/proc"
)

const defaultPort = "6379"

// defaultEnv points a program that asks its environment to the default address,
// whatever the user's own variables say.
var defaultEnv = []string{"REDIS_URL=redis://localhost:" + defaultPort, "REDIS_HOST=localhost", "REDIS_PORT=" + defaultPort}

// ErrAddressTaken is returned for a program that could have reached somebody's own Redis.
var ErrAddressTaken = errors.New("something listens on localhost:" + defaultPort + ", and this system gives a program no network of its own")

var errNoNamespace = errors.New("there are no network namespaces")

// addressTurn is held by the one program that has the machine's own address.
var addressTurn = make(chan struct{}, 1)

// startAtDefaultAddress gives the program a network of its own, or failing that
// holds the machine's address for as long as it runs.
func startAtDefaultAddress(ctx context.Context, cmd *exec.Cmd, serve func(...net.Listener) func()) (_ *proc.Process, release func(), err error) {
	process, listeners, err := startInNamespace(ctx, cmd)
	if err == nil {
		return process, serve(listeners...), nil
	} else if !errors.Is(err, errNoNamespace) {
		return nil, nil, err
	}
	select {
	case addressTurn <- struct{}{}:
	case <-ctx.Done():
		return nil, nil, ctx.Err()
	}
	if listeners, err = listenAtDefaultAddress(); err != nil {
		<-addressTurn
		return nil, nil, err
	}
	stop := serve(listeners...)
	release = func() { stop(); <-addressTurn }
	if process, err = proc.Start(ctx, cmd); err != nil {
		release()
	}
	return process, release, err
}

// listenAtDefaultAddress takes both of the addresses that "localhost" can mean.
func listenAtDefaultAddress() (listeners []net.Listener, err error) {
	// Other systems would let us take over from a server that listens on every address.
	if runtime.GOOS != "linux" {
		if conn, err := net.Dial("tcp", "localhost:"+defaultPort); err == nil {
			_ = conn.Close()
			return nil, ErrAddressTaken
		}
	}
	v4, err := net.Listen("tcp4", "127.0.0.1:"+defaultPort)
	if err != nil {
		return nil, fmt.Errorf("%w: %w", ErrAddressTaken, err)
	}
	v6, err := net.Listen("tcp6", "[::1]:"+defaultPort)
	switch {
	case err == nil:
		return []net.Listener{v4, v6}, nil
	case errors.Is(err, syscall.EADDRINUSE):
		_ = v4.Close()
		return nil, ErrAddressTaken
	}
	return []net.Listener{v4}, nil // the machine has no IPv6
}
