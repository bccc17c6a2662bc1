package timeline

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/rehearse/rehearse/harness/result"
)

const (
	// MaxEvents is where a timeline stops growing.
	MaxEvents = 2000
	// patience is the longest that Add holds up its caller. A sample usually
	// takes far less; a late one blurs the timeline instead of the lab.
	patience = 2 * time.Millisecond
	// lookEvery is how often the keys are looked at when nothing happens.
	lookEvery = 250 * time.Millisecond
)

// A Recorder builds a timeline from a connection and a goroutine of its own.
type Recorder struct {
	client  redis.Scripter
	started time.Time
	observe func(result.Event)
	queue   chan entry
	stop    chan struct{}
	stopped sync.WaitGroup

	events []result.Event // owned by the goroutine until Stop

	mu    sync.Mutex
	story func(time.Time) string
}

type entry struct {
	at      time.Time
	event   result.Event
	sampled chan struct{}
}

// Start begins to record. observe, if not nil, is told of each event.
func Start(ctx context.Context, client redis.Scripter, observe func(result.Event)) *Recorder {
	r := &Recorder{
		client: client, started: time.Now(), observe: observe,
		queue: make(chan entry, MaxEvents), stop: make(chan struct{}),
	}
	r.stopped.Go(func() { r.record(ctx) })
	return r
}

// SetStory gives later events a time on a scaled clock too.
func (r *Recorder) SetStory(story func(time.Time) string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.story = story
}

// Add records a command that has just been answered, or a note.
func (r *Recorder) Add(event result.Event) {
	e := entry{at: time.Now(), event: event, sampled: make(chan struct{})}
	select {
	case r.queue <- e:
	default:
		return
	}
	select {
	case <-e.sampled:
	case <-time.After(patience):
	}
}

// Stop ends the recording and returns its events.
func (r *Recorder) Stop() []result.Event {
	close(r.stop)
	r.stopped.Wait()
	return r.events
}

func (r *Recorder) record(ctx context.Context) {
	var lives []result.Life
	for stopping := false; !stopping; {
		var batch []entry
		select {
		case e := <-r.queue:
			batch = append(batch, e)
		case <-time.After(nextLook(lives)):
		case <-r.stop:
			stopping = true
		}
		for len(r.queue) > 0 {
			batch = append(batch, <-r.queue)
		}
		before := lives
		if len(r.events) < MaxEvents {
			// A server that is restarting cannot be sampled: the last sample stands.
			if now, err := sampleAfter(ctx, r.client, before); err == nil {
				lives = now
			}
		}
		if len(batch) == 0 && changed(before, lives) {
			r.append(time.Now(), result.Event{}, lives)
		}
		for _, e := range batch {
			close(e.sampled)
			r.append(e.at, e.event, lives)
		}
	}
}

func (r *Recorder) append(at time.Time, event result.Event, lives []result.Life) {
	switch len(r.events) {
	case MaxEvents:
		return
	case MaxEvents - 1:
		event = result.Event{Note: "the timeline is full; later events are left out"}
	}
	event.AtMS, event.Lives = at.Sub(r.started).Milliseconds(), append([]result.Life{}, lives...)
	if n := len(r.events); n > 0 {
		event.AtMS = max(event.AtMS, r.events[n-1].AtMS)
	}
	r.mu.Lock()
	if r.story != nil {
		event.Story = r.story(at)
	}
	r.mu.Unlock()
	r.events = append(r.events, event)
	if r.observe != nil {
		r.observe(event)
	}
}

// nextLook is timed to see the next expiry as it happens.
func nextLook(lives []result.Life) time.Duration {
	wait := lookEvery.Milliseconds()
	for _, life := range lives {
		if life.RemainingMS != result.NoExpiry {
			wait = min(wait, life.RemainingMS+2)
		}
	}
	return time.Duration(wait) * time.Millisecond
}

// changed reports whether more happened between two samples than counting down.
func changed(before, after []result.Life) bool {
	return !slices.EqualFunc(before, after, func(a, b result.Life) bool {
		return a.Key == b.Key && a.Field == b.Field && b.RemainingMS <= a.RemainingMS &&
			(a.RemainingMS == result.NoExpiry) == (b.RemainingMS == result.NoExpiry)
	})
}
