package serve

import (
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/rehearse/rehearse/harness"
	"github.com/rehearse/rehearse/harness/course"
	"github.com/rehearse/rehearse/harness/result"
)

// frameTime is how often a running lab's chart is redrawn.
const frameTime = 100 * time.Millisecond

func (s *Server) findLab(r *http.Request) (*shelf, course.Lab, error) {
	sh, err := s.findCourse(r)
	if err != nil {
		return nil, course.Lab{}, err
	}
	l, found := sh.course.Lab(r.PathValue("lab"))
	if !found {
		return nil, l, errNotFound
	}
	return sh, l, nil
}

// runLab streams a lab's output and chart, then its verdict.
func (s *Server) runLab(w http.ResponseWriter, r *http.Request) error {
	sh, l, err := s.findLab(r)
	if err != nil {
		return err
	}
	variant := r.PostFormValue("variant")
	release, err := s.reserve(r.Context())
	if err != nil {
		return err
	}
	defer release()

	live := &liveLab{}
	finished := make(chan result.Case)
	go func() {
		finished <- s.Session.RunLab(r.Context(), sh.course, l,
			harness.LabOptions{Variant: variant, Stdout: live, Observe: live.observe, Rerun: live.restart})
	}()
	events := openStream(w)
	frames := time.NewTicker(frameTime)
	defer frames.Stop()
	for {
		select {
		case <-frames.C:
			output, timeline := live.snapshot()
			events.send("output", output)
			events.sendView(s.views, "drawing", timeline)
		case outcome := <-finished:
			output, _ := live.snapshot()
			events.send("output", output)
			events.sendView(s.views, "drawing", outcome.Timeline)
			broken, _ := l.Variant(variant)
			events.sendView(s.views, "verdict", labVerdict{&outcome, s.Session.Server(), broken})
			return nil
		}
	}
}

type labVerdict struct {
	Case    *result.Case
	Server  result.Server
	Variant course.Variant
}

// A liveLab collects what a lab does between two frames, so that a slow browser
// never holds up the lab's clock.
type liveLab struct {
	mu       sync.Mutex
	unsent   strings.Builder
	events   []result.Event
	observed time.Time
}

func (l *liveLab) Write(p []byte) (int, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.unsent.Write(p)
}

func (l *liveLab) observe(e result.Event) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.events, l.observed = append(l.events, e), time.Now()
}

func (l *liveLab) restart(string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.events = nil
}

// snapshot returns the new output, and the timeline run on to this moment.
func (l *liveLab) snapshot() (output string, timeline *result.Timeline) {
	l.mu.Lock()
	defer l.mu.Unlock()
	output = l.unsent.String()
	l.unsent.Reset()
	if len(l.events) == 0 {
		return output, nil
	}
	last, elapsed := l.events[len(l.events)-1], time.Since(l.observed).Milliseconds()
	now := result.Event{AtMS: last.AtMS + elapsed, Lives: slices.Clone(last.Lives)}
	for i, life := range now.Lives {
		if life.RemainingMS != result.NoExpiry {
			now.Lives[i].RemainingMS = max(0, life.RemainingMS-elapsed)
		}
	}
	return output, &result.Timeline{Events: append(slices.Clip(l.events), now)}
}
