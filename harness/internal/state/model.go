// Package state is the one model of what a page has done so far: its keys, each
// with its deadline, its last writer and any doubt about it, on one clock. It is
// data, and does no I/O. Times are in milliseconds.
package state

import (
	"iter"
	"maps"
	"time"

	"github.com/rehearse/rehearse/harness/internal/command"
	"github.com/rehearse/rehearse/harness/internal/observe"
)

// Key names a key on the page's server.
type Key struct {
	DB   int
	Name string
}

// Options are the rules of the page's clock.
type Options struct {
	// TypingDelay is the longest that a reader may take between two steps.
	TypingDelay time.Duration
	// Refuted holds the steps whose lifetimes are not believed, each with the
	// later step that contradicts it.
	Refuted map[int]int
}

// Model follows a run. Steering and judging each apply the same observations to
// one, and so reach the same state.
type Model struct {
	Options
	Clock Clock

	run *observe.Run
	// keys holds only those with a deadline or a doubt.
	keys map[Key]*entry
	// now is the latest step reached, and freshAt the first on this server.
	now, freshAt int
	// opaqueAt is the latest step that may have set a deadline that nobody saw.
	opaqueAt int
	// moved is how far the server's deadlines have been brought forward in all.
	moved int64
	// latestDoubt is, for each database, what a read of all its keys suffers from.
	latestDoubt map[int]*Doubt
	history     history

	// Scratch space, since these are needed at every step.
	calls   []Call
	effects []command.Effect
	names   []string
}

type entry struct {
	own    *Deadline
	fields map[string]*Deadline
	doubt  *Doubt
}

// New returns the model of a run before its first step.
func New(run *observe.Run, options Options) *Model {
	return &Model{Options: options, Clock: newClock(len(run.Steps)), run: run, keys: map[Key]*entry{}, now: -1}
}

// Now is the latest step that the model has reached.
func (m *Model) Now() int { return m.now }

// Reach moves the clock on to the next step, unless it is there already.
func (m *Model) Reach(at int) {
	if at <= m.now {
		return
	}
	step, seen := &m.run.Steps[at], &m.run.Seen[at]
	m.now, m.moved = at, m.moved+seen.Moved.Milliseconds()
	if seen.Fresh {
		m.freshAt, m.opaqueAt, m.latestDoubt = at, at, nil
		clear(m.keys)
	}
	slack := step.MayPause + m.TypingDelay
	if m.run.Strict {
		slack = 0
	} else if step.MayPause > 0 {
		m.Clock.hintedAt, m.Clock.vagueAt = at, at
	} else if step.Pause > 0 {
		m.Clock.hintedAt = at
	}
	m.Clock.advance((seen.Waited + seen.Moved).Milliseconds(), slack.Milliseconds())
}

// DeadlineOf returns the target's own deadline, or nil.
func (m *Model) DeadlineOf(db int, target command.Target) *Deadline {
	switch e := m.keys[Key{db, target.Key}]; {
	case e == nil:
		return nil
	case target.IsField:
		return e.fields[target.Field]
	default:
		return e.own
	}
}

// Deadlines yields the deadlines of a key and of its fields.
func (m *Model) Deadlines(key Key) iter.Seq2[command.Target, *Deadline] {
	return func(yield func(command.Target, *Deadline) bool) {
		e := m.keys[key]
		if e == nil || e.own != nil && !yield(command.Target{Key: key.Name}, e.own) {
			return
		}
		for field, d := range e.fields {
			if !yield(command.Target{Key: key.Name, Field: field, IsField: true}, d) {
				return
			}
		}
	}
}

// TimedKeys yields the keys that have deadlines, in every database.
func (m *Model) TimedKeys() iter.Seq[Key] {
	return func(yield func(Key) bool) {
		for key, e := range m.keys {
			if (e.own != nil || len(e.fields) > 0) && !yield(key) {
				return
			}
		}
	}
}

func (m *Model) entryOf(key Key) *entry {
	e := m.keys[key]
	if e == nil {
		e = &entry{}
		m.keys[key] = e
	}
	return e
}

// setDeadline gives a target a deadline, or with nil takes its own away.
func (m *Model) setDeadline(db int, target command.Target, d *Deadline) {
	key := Key{db, target.Key}
	if d == nil && m.keys[key] == nil {
		return
	}
	e := m.entryOf(key)
	switch {
	case !target.IsField:
		e.own = d
	case d == nil:
		delete(e.fields, target.Field)
	case e.fields == nil:
		e.fields = map[string]*Deadline{target.Field: d}
	default:
		e.fields[target.Field] = d
	}
	if e.own == nil && len(e.fields) == 0 && e.doubt == nil {
		delete(m.keys, key)
	}
}

// expire forgets a target whose deadline has passed.
func (m *Model) expire(db int, target command.Target) {
	if e := m.keys[Key{db, target.Key}]; e != nil && !target.IsField {
		e.fields = nil
	}
	m.setDeadline(db, target, nil)
}

// carry gives one key the state of another.
func (m *Model) carry(from, to Key, keep bool) {
	e := m.keys[from]
	if delete(m.keys, to); !keep {
		delete(m.keys, from)
	}
	if e != nil {
		m.keys[to] = &entry{e.own, maps.Clone(e.fields), e.doubt}
	}
}

func (m *Model) swap(a, b int) {
	other := map[int]int{a: b, b: a}
	swapped := make(map[Key]*entry, len(m.keys))
	for key, e := range m.keys {
		if db, ok := other[key.DB]; ok {
			key.DB = db
		}
		swapped[key] = e
	}
	if m.keys = swapped; m.latestDoubt != nil {
		m.latestDoubt[a], m.latestDoubt[b] = m.latestDoubt[b], m.latestDoubt[a]
	}
}
