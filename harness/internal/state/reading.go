package state

import (
	"math"
	"slices"

	"github.com/rehearse/rehearse/harness/internal/command"
	"github.com/rehearse/rehearse/harness/internal/reply"
)

// Reading is one lifetime in a real reply.
type Reading struct {
	// Deadline is nil where the target has none.
	*Deadline
	Actual   int64
	Rounding Rounding
}

// Rounding is how a reply is made from milliseconds: (ms + offset) / Unit.
type Rounding struct{ Unit, offset int64 }

// Of returns the reply for that many milliseconds.
func (r Rounding) Of(ms int64) int64 { return (max(0, ms) + r.offset) / r.Unit }

// Bounds returns the milliseconds that round to n.
func (r Rounding) Bounds(n int64) (least, most int64) {
	n = min(n, math.MaxInt64/16/r.Unit)
	return max(0, n*r.Unit-r.offset), (n+1)*r.Unit - r.offset - 1
}

func (m *Model) roundingOf(l *command.Lifetime) Rounding {
	unit := l.Unit.Milliseconds()
	if l.RoundsUp && m.run.Server.Name != "valkey" {
		return Rounding{unit, unit - 1}
	}
	return Rounding{unit, unit / 2}
}

// read pairs each lifetime in a real reply with its deadline.
func (m *Model) read(c *Call) {
	targets, values := c.Command.Targets(c.Args), c.Got.Listed()
	if c.Got.Kind == reply.Error || len(values) != len(targets) {
		return
	}
	c.Readings = make([]Reading, len(targets))
	for i, target := range targets {
		r := &c.Readings[i]
		r.Actual, _ = values[i].AsInt()
		r.Rounding, r.Deadline = m.roundingOf(c.Command.Lifetime), m.DeadlineOf(c.DB, target)
		least, most := r.Rounding.Bounds(r.Actual)
		switch {
		case r.Actual < 0:
			r.Deadline = nil
		case c.Command.Lifetime.Absolute || m.stands(r.Deadline, least, most):
			continue
		default: // set unseen, by a script or a module
			stated, _ := m.Clock.Between(m.opaqueAt, m.now)
			took := m.serverTime().to - m.moved - m.run.Seen[m.opaqueAt].Sent.Milliseconds()
			r.Deadline = &Deadline{SetAt: m.opaqueAt, Least: least + stated, Most: most + stated, due: interval{m.dueIn(least).from, m.dueIn(most).to}}
			if r.Rounding.Unit == 1 || took > r.Rounding.Unit/2 {
				r.Most += took
			}
		}
		m.setDeadline(c.DB, target, r.Deadline)
	}
}

// Claimed returns what a page that shows that value for a reading says of the clock.
func (m *Model) Claimed(r *Reading, shown int64) Span {
	least, most := r.Rounding.Bounds(shown)
	span := Span{From: r.SetAt, To: m.now, Least: r.Least - most, Most: r.Most - least}
	if stated, _ := m.Clock.Between(r.SetAt, m.now); shown >= r.Actual && r.Date == 0 { // what this run took, a reader may take
		span.Least = min(span.Least, stated)
	}
	return span
}

// Believe holds a documented lifetime against the clock. If it fits, the time
// that it proves has passed, for every key, until undo is called.
func (m *Model) Believe(r *Reading, shown int64) (conflict *Conflict, undo func()) {
	d, before, mark := r.Deadline, *r.Deadline, m.Clock.mark()
	if !d.Known() {
		d.SetAt = m.now
		d.Least, d.Most = r.Rounding.Bounds(shown)
	} else if conflict = m.Clock.admit(m.Claimed(r, shown)); conflict != nil {
		return conflict, nil
	}
	d.Seen = true
	return nil, func() {
		*d = before
		m.Clock.undo(mark)
	}
}

// BelieveAll is Believe for each lifetime that stands in the documented replies
// where one of the calls has it.
func (m *Model) BelieveAll(calls []Call, want []reply.Value) {
	if _, refuted := m.Refuted[m.now]; refuted {
		return
	}
	if !slices.ContainsFunc(calls, func(c Call) bool { return c.Inner != nil || c.Readings != nil }) {
		return
	}
	if want = upToDots(want); len(calls) == 1 && len(want) > 1 { // printed raw, one item a line
		want = []reply.Value{reply.List(want...)}
	}
	for i := range min(len(calls), len(want)) {
		if c := &calls[i]; c.Inner != nil {
			m.BelieveAll(c.Inner, want[i].Items)
		} else if c.Readings != nil {
			m.believeValues(c, upToDots(want[i].Listed()))
		}
	}
}

func (m *Model) believeValues(c *Call, shown []reply.Value) {
	for i := range min(len(c.Readings), len(shown)) {
		if n, ok := shown[i].AsInt(); ok && n >= 0 && c.Readings[i].Deadline != nil && !c.Command.Lifetime.Absolute {
			m.Believe(&c.Readings[i], n)
		}
	}
}

// upToDots returns the documented values whose positions are known.
func upToDots(values []reply.Value) []reply.Value {
	if at := slices.IndexFunc(values, func(v reply.Value) bool { return v.Kind == reply.Elision }); at >= 0 {
		return values[:at]
	}
	return values
}
