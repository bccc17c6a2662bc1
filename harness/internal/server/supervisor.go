package server

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/rehearse/rehearse/harness/internal/engine"
)

// supervisor starts and kills servers inside a container, on orders from its
// input. Each line of its output leads with the id of the server concerned. It
// needs nothing but a POSIX shell.
const supervisor = `
serve() {
	if mkdir -m 777 "$id" 2>/dev/null; then cd "$id"; else set -- "$@" --dbfilename "$id.rdb"; fi
	ulimit -d "$MEMORY_KB" 2>/dev/null
	exec "$@" --port "$value"
}
while read -r order id value; do
	case $order in
	start) {
		serve "$@" 2>&1 | while read -r line; do printf '%s log %s\n' "$id" "$line"; done
		rm -rf "$id" 2>/dev/null
		echo "$id exit"
	} & ;;
	kill) kill -9 "$value" 2>/dev/null ;;
	esac
done`

// A host is a container that runs the supervisor.
type host struct {
	*engine.Container

	mu      sync.Mutex
	lastID  int
	running map[string]*guest // nil once the container has stopped
}

// A guest is a server inside a host.
type guest struct {
	log    *startLog
	exited chan struct{}
}

func newHost(container *engine.Container) *host {
	h := &host{Container: container, running: map[string]*guest{}}
	go h.listen()
	return h
}

func (h *host) isGone() bool {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.running == nil
}

// listen hands the supervisor's output to the guests, until the container stops.
func (h *host) listen() {
	output := bufio.NewReader(h.Output)
	for {
		line, err := output.ReadString('\n')
		if err != nil {
			break
		}
		id, event, _ := strings.Cut(line, " ")
		h.mu.Lock()
		if g := h.running[id]; g != nil && event == "exit\n" {
			delete(h.running, id)
			close(g.exited)
		} else if g != nil {
			_, _ = io.WriteString(g.log, strings.TrimPrefix(event, "log "))
		}
		h.mu.Unlock()
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	for _, g := range h.running {
		close(g.exited)
	}
	h.running = nil
}

// serve starts a server and waits until it is ready.
func (h *host) serve(ctx context.Context, port int) (kill func(), err error) {
	g := &guest{log: newStartLog(), exited: make(chan struct{})}
	h.mu.Lock()
	if h.running == nil {
		h.mu.Unlock()
		return nil, errors.New("the container has stopped")
	}
	h.lastID++
	id := strconv.Itoa(h.lastID)
	h.running[id] = g
	h.mu.Unlock()

	if _, err := fmt.Fprintln(h.Input, "start", id, port); err != nil {
		return nil, fmt.Errorf("the container has stopped: %w", err)
	}
	if err := g.log.wait(ctx, g.exited); err != nil {
		return nil, err
	}
	return func() { h.kill(id, g) }, nil
}

func (h *host) kill(id string, g *guest) {
	select {
	case <-g.exited: // its process id may be another's by now
		return
	default:
	}
	_, _ = fmt.Fprintln(h.Input, "kill", id, g.log.pid())
	select {
	case <-g.exited:
	case <-time.After(controlTimeout):
	}
}
