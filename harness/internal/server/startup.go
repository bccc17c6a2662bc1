package server

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"time"
)

const (
	// startTimeout is how long a server process may take to listen.
	startTimeout = 20 * time.Second
	// memoryCeiling bounds what maxmemory does not: scripts and reply buffers.
	memoryCeiling = 4 << 30
)

// settings are the departures from a stock server, apart from where it listens.
// MIGRATE is removed because a script could call it to reach another host.
func settings() []string {
	return []string{"--save", "", "--maxmemory", "1gb", "--rename-command", "MIGRATE", ""}
}

var (
	errPortTaken = errors.New("its port is in use")
	errBroken    = errors.New("it did not start")
)

// startLog reads a server's log until that says it is ready, and then ignores it.
type startLog struct {
	ready chan struct{}

	mu      sync.Mutex
	text    string
	isReady bool
}

func newStartLog() *startLog { return &startLog{ready: make(chan struct{})} }

func (l *startLog) Write(data []byte) (int, error) {
	const kept = 8 << 10
	l.mu.Lock()
	defer l.mu.Unlock()
	if !l.isReady {
		l.text = l.text[max(0, len(l.text)-kept):] + string(data)
		if l.isReady = strings.Contains(strings.ToLower(l.text), "ready to accept connections"); l.isReady {
			close(l.ready)
		}
	}
	return len(data), nil
}

// wait returns when the server is ready, or says why it will not be.
func (l *startLog) wait(ctx context.Context, exited <-chan struct{}) error {
	problem := errBroken
	select {
	case <-l.ready:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	case <-exited:
	case <-time.After(startTimeout):
		problem = fmt.Errorf("it was not ready after %s", startTimeout)
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	if strings.Contains(strings.ToLower(l.text), "already in use") {
		return errPortTaken
	}
	return fmt.Errorf("%w%s", problem, lastLines(l.text))
}

// pid is the process id that leads the line saying that the server is ready.
func (l *startLog) pid() string {
	l.mu.Lock()
	defer l.mu.Unlock()
	lines := strings.Split(strings.TrimSpace(l.text), "\n")
	pid, _, _ := strings.Cut(lines[len(lines)-1], ":")
	return pid
}

// lastLines quotes the end of a program's output, to follow a message.
func lastLines(output string) string {
	const shown = 4
	if output = strings.TrimSpace(output); output == "" {
		return ""
	}
	lines := strings.Split(output, "\n")
	return ":\n    " + strings.Join(lines[max(0, len(lines)-shown):], "\n    ")
}
