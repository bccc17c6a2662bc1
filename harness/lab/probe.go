package lab

import (
	"fmt"
	"math"
	"time"
)

// Forever is the end of a window that cannot be missed.
const Forever = time.Duration(math.MaxInt64)

// A Moment brackets something that happened on the server: no client knows
// the exact time, only that it lay between asking and being answered.
type Moment struct{ Earliest, Latest time.Time }

// MissedWindow says that a probe ended too late for its reading to mean
// anything. It is decided from timestamps alone, never from the reading.
type MissedWindow struct {
	File        string
	Line        int
	Until, Took time.Duration
}

func (m *MissedWindow) Error() string {
	return fmt.Sprintf("the machine was too slow: a probe had to end within %s and ended after %s",
		Spell(m.Until), Spell(m.Took.Round(time.Millisecond)))
}

// Timed runs act and returns when it happened.
func (t *T) Timed(act func()) Moment {
	earliest := time.Now()
	act()
	return Moment{earliest, time.Now()}
}

// Wait returns when at least d has certainly passed since the moment.
func (t *T) Wait(since Moment, d time.Duration) {
	select {
	case <-time.After(time.Until(since.Latest.Add(d))):
	case <-t.ctx.Done():
	}
}

// Probe runs read no sooner than from after the moment, and returns when it
// ran. If read may have ended later than until after the moment, the window is
// missed: the checks and output made inside it are void, and the run stops and
// is tried again. Nest probes to hold one reading against two moments.
func (t *T) Probe(since Moment, from, until time.Duration, read func()) Moment {
	file, line := t.caller(1)
	t.Wait(since, from)

	t.mu.Lock()
	running, checks, printed := t.err == nil, len(t.checks), t.output.Len()
	t.probes++
	t.mu.Unlock()

	defer func() {
		// The wall clock goes on while a laptop sleeps, and so do Redis's deadlines.
		took := max(time.Since(since.Earliest), time.Since(since.Earliest.Round(0)))
		t.mu.Lock()
		defer t.mu.Unlock()
		if running && took > until {
			// This replaces an error raised inside the probe, which lateness may have caused.
			t.err = &MissedWindow{File: file, Line: line, Until: until, Took: took}
			t.cancel()
			t.checks = t.checks[:min(checks, len(t.checks))]
			t.output.Truncate(min(printed, t.output.Len()))
		}
		t.probes--
		t.show()
	}()
	return t.Timed(read)
}
