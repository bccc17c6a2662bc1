package probe

import (
	"context"
	"fmt"
	"math/rand/v2"
	"net"
	"strconv"
	"sync"
	"sync/atomic"
	"time"

	"github.com/rehearse/rehearse/harness/internal/program"
	"github.com/rehearse/rehearse/harness/internal/proxy"
)

const (
	defaultStartTimeout = 30 * time.Second
	// slowStart is when the user starts to wonder.
	slowStart = 5 * time.Second
)

// An instance is one process of the app, behind a proxy of its own.
type instance struct {
	// label tells it from the other on a timeline. The first has none.
	label   string
	address string
	stop    func()
	// Once ended is closed, exit says how, and log holds what it printed.
	ended chan struct{}
	exit  error
	log   string
}

// startInstances starts the app twice at once, if a race is to be staged. Should
// they get in each other's way, whichever listens is the first.
func (p *prober) startInstances() (err error) {
	defer time.AfterFunc(slowStart, func() { p.app.Log("still waiting for the app to listen") }).Stop()
	var starting sync.WaitGroup
	if !p.spec.skips("resurrection") {
		starting.Go(func() { p.second, p.secondFailure = p.start() })
	}
	p.first, err = p.start()
	switch starting.Wait(); {
	case p.second == nil:
		return err
	case err != nil:
		p.first, p.second, p.secondFailure = p.second, nil, err
	default:
		p.second.label = "second instance"
	}
	return nil
}

// start runs the app until it listens. If it never does, the error says why.
func (p *prober) start() (*instance, error) {
	port, err := freePort()
	if err != nil {
		return nil, err
	}
	in := &instance{address: "127.0.0.1:" + port, ended: make(chan struct{})}
	redis, err := proxy.Start(p.ctx, p.lease, func(step *proxy.Step) error { return p.stage.pass(in, step) })
	if err != nil {
		return nil, err
	}
	ctx, kill := context.WithCancel(p.ctx)
	running, err := program.Start(ctx, program.Program{
		Command: p.app.Command, Dir: p.app.Dir,
		Env: append([]string{"PORT=" + port, "HOST=127.0.0.1", "REDIS_URL=" + redis.URL()}, p.app.Env...),
	})
	if err != nil {
		kill()
		redis.Close()
		return nil, p.spec.errorAt("run", "the app cannot be started: %v", err)
	}
	go func() {
		defer close(in.ended)
		var stdout, stderr string
		stdout, stderr, in.exit = running.Wait()
		in.log = lastOf(stdout) + stderr
	}()
	in.stop = func() {
		kill()
		<-in.ended
		redis.Close()
	}
	if problem := p.awaitListening(in); problem != "" {
		in.stop()
		return nil, p.spec.errorAt("run", "%s%s", problem, in.lastWords())
	}
	return in, nil
}

// The app binds its port a while after it is chosen. One that the system hands out
// could go to another program meanwhile, so it is taken from below those, and in turn.
const firstPort, ports = 20000, 12000

var (
	portOffset = rand.Uint32N(ports)
	portsTaken atomic.Uint32
)

func freePort() (port string, err error) {
	const attempts = 100
	for range attempts {
		port = strconv.Itoa(firstPort + int((portOffset+portsTaken.Add(1))%ports))
		var listener net.Listener
		if listener, err = net.Listen("tcp", "127.0.0.1:"+port); err == nil {
			return port, listener.Close()
		}
	}
	return "", err
}

func (p *prober) awaitListening(in *instance) (problem string) {
	limit := defaultStartTimeout
	if given := p.spec.StartTimeout; given != nil && given.Duration > 0 {
		limit = given.Duration
	}
	for timeout := time.After(limit); ; {
		select {
		case <-in.ended:
			return in.ending() + " before it listened"
		case <-timeout:
			return fmt.Sprintf("the app did not listen on 127.0.0.1 at $PORT within %v; if it needs longer, set start_timeout", limit)
		case <-time.After(10 * time.Millisecond):
		}
		if conn, err := net.DialTimeout("tcp", in.address, time.Second); err == nil {
			_ = conn.Close() // nothing was sent
			return ""
		}
	}
}

func (in *instance) ending() string {
	if in.exit == nil {
		return "the app ended"
	}
	return fmt.Sprintf("the app ended (%v)", in.exit)
}

func (in *instance) lastWords() string {
	if in.log == "" {
		return ""
	}
	return "\n" + in.log
}

func lastOf(output string) string {
	const shown = 2000
	runes := []rune(output)
	return string(runes[max(0, len(runes)-shown):])
}
