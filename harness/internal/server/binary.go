package server

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"

	"github.com/rehearse/rehearse/harness/internal/proc"
	"github.com/rehearse/rehearse/harness/result"
)

const (
	loopback = "127.0.0.1"
	// maxSocketPath is the longest unix socket path that macOS and Linux both take.
	maxSocketPath = 103
)

// binarySource runs a server program on this machine.
type binarySource struct {
	path      string
	modules   []string
	dir       string
	removeDir func()
	started   atomic.Int64
}

func openBinary(ctx context.Context, path, kind string) (*Pool, error) {
	absolute, err := filepath.Abs(path)
	if err != nil {
		return nil, err
	}
	dir, removeDir, err := proc.TempDir()
	if err != nil {
		return nil, fmt.Errorf("make a folder for the server: %w", err)
	}
	return startPool(ctx, &binarySource{path: absolute, modules: moduleOptions(absolute), dir: dir, removeDir: removeDir}, result.Server{Kind: kind, Source: path})
}

// moduleOptions loads the modules that Redis's own packages put beside the
// server, and load through a configuration file that is not read here.
func moduleOptions(program string) (options []string) {
	program, err := filepath.EvalSymlinks(program)
	if err != nil {
		return nil
	}
	dir := filepath.Join(filepath.Dir(program), "..", "lib", "redis", "modules")
	for _, name := range []string{"redisbloom.so", "redisearch.so", "redistimeseries.so", "rejson.so"} {
		module := filepath.Join(dir, name)
		if _, err := os.Stat(module); err == nil && strings.HasPrefix(filepath.Base(program), "redis") {
			options = append(options, "--loadmodule", module)
		}
	}
	return options
}

func (b *binarySource) close() error {
	b.removeDir()
	return nil
}

// start tries again when another process takes the port first. Readiness comes
// from the child's own log, so that other process is never mistaken for it.
func (b *binarySource) start(ctx context.Context, address string) (in *instance, err error) {
	const attempts = 10
	for range attempts {
		var port string
		if address == "" {
			port = freePort()
		} else {
			_, port, _ = net.SplitHostPort(address)
		}
		if in, err = b.startOn(ctx, port); !errors.Is(err, errPortTaken) {
			break
		}
	}
	if err != nil {
		return nil, fmt.Errorf("start %s: %w", b.path, err)
	}
	return in, nil
}

func (b *binarySource) startOn(ctx context.Context, port string) (*instance, error) {
	// A folder each, so that no server loads what another has saved.
	dir := filepath.Join(b.dir, strconv.FormatInt(b.started.Add(1), 10))
	if err := os.Mkdir(dir, 0o700); err != nil {
		return nil, err
	}
	address := net.JoinHostPort(loopback, port)
	network, target := "tcp", address
	args := slices.Concat(settings(), b.modules, []string{"--bind", loopback, "--port", port})
	if socket := filepath.Join(dir, "sock"); runtime.GOOS != "windows" && len(socket) <= maxSocketPath {
		network, target = "unix", socket
		args = append(args, "--unixsocket", socket)
	}

	log := newStartLog()
	cmd := exec.Command(b.path, args...)
	cmd.Dir, cmd.Stdout, cmd.Stderr = dir, log, log
	process, err := proc.Start(context.WithoutCancel(ctx), cmd)
	if err != nil {
		return nil, fmt.Errorf("%w: %w", errBroken, err)
	}
	process.LimitMemory(memoryCeiling)
	kill := func() {
		process.Kill()
		_ = os.RemoveAll(dir)
	}
	if err := log.wait(ctx, process.Done()); err != nil {
		kill()
		return nil, err
	}
	return &instance{address: address, peer: address, url: "redis://" + address, dial: dialer(network, target), kill: kill}, nil
}

func dialer(network, address string) func(context.Context) (net.Conn, error) {
	return func(ctx context.Context) (net.Conn, error) {
		return (&net.Dialer{Timeout: controlTimeout}).DialContext(ctx, network, address)
	}
}

// freePort returns "0", which turns TCP off, where there is no loopback interface.
func freePort() string {
	listener, err := net.ListenTCP("tcp4", &net.TCPAddr{IP: net.ParseIP(loopback)})
	if err != nil {
		return "0"
	}
	defer listener.Close()
	_, port, _ := net.SplitHostPort(listener.Addr().String())
	return port
}
