package labrun

import (
	"context"
	"crypto/rand"
	"slices"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/rehearse/rehearse/harness/internal/proxy"
	"github.com/rehearse/rehearse/harness/internal/server"
	"github.com/rehearse/rehearse/harness/internal/timeline"
	"github.com/rehearse/rehearse/harness/result"
)

// catchUpLimit is how long a timeline may lag behind a program that has ended.
const catchUpLimit = time.Second

// greetings are what client libraries send of their own accord.
var greetings = []string{"HELLO", "AUTH", "CLIENT", "INFO", "COMMAND"}

// An eavesdropper hears a program's commands through MONITOR, which unlike a
// proxy leaves its timing and its subscriptions alone.
type eavesdropper struct {
	// monitor is nil if the server refuses one. The timeline then shows only the keys.
	monitor *proxy.Monitor
	hangUp  context.CancelFunc
	redact  func(string) string
}

// overhear must be called before the program starts.
func overhear(ctx context.Context, lease *server.Server, redact func(string) string) eavesdropper {
	e := eavesdropper{redact: redact}
	ctx, e.hangUp = context.WithCancel(ctx)
	if monitor, err := proxy.Watch(ctx, lease); err == nil {
		e.monitor = monitor
	}
	return e
}

// tell adds each command to a timeline, until catchUp is called.
func (e eavesdropper) tell(ctx context.Context, recorder *timeline.Recorder, client *redis.Client) (catchUp func()) {
	if e.monitor == nil {
		return func() {}
	}
	last, done := []string{"ECHO", rand.Text()}, make(chan struct{})
	go func() {
		defer close(done)
		defer e.hangUp()
		e.follow(recorder, last)
	}()
	return func() {
		defer time.AfterFunc(catchUpLimit, e.hangUp).Stop()
		ctx, cancel := context.WithTimeout(ctx, catchUpLimit)
		defer cancel()
		client.Echo(ctx, last[1])
		<-done
	}
}

func (e eavesdropper) follow(recorder *timeline.Recorder, last []string) {
	for told, ours := 0, false; told < timeline.MaxEvents; {
		ran, err := e.monitor.Next()
		if err != nil || slices.Equal(ran.Args, last) {
			return
		}
		indent := "  "
		if !ran.InScript {
			indent, ours = "", timeline.IsSample(ran.Args) || slices.Contains(greetings, ran.Args[0])
		}
		if ours {
			continue
		}
		for i, word := range ran.Args[1:] {
			ran.Args[i+1] = e.redact(word)
		}
		recorder.Add(result.Event{Command: indent + timeline.Spell(ran.Args)})
		told++
	}
}
