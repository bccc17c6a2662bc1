package state

import (
	"github.com/rehearse/rehearse/harness/internal/command"
	"github.com/rehearse/rehearse/harness/internal/observe"
)

// Deadline is when a key or a field ends, on the page's clock.
type Deadline struct {
	// SetAt is the step from which Least to Most were left. The two differ where
	// the lifetime is known only from a look at it.
	SetAt       int
	Least, Most int64
	// Date is the Unix time, if it was given as one. How far off that was for the
	// author is unknown until the page shows it, and until then Most is Forever.
	Date int64
	// ShownDate is the Unix time that the page has given for a lifetime.
	ShownDate int64
	// Seen is true once the page has shown the target alive.
	Seen bool

	// due bounds when our server ends it, on the server's own time.
	due interval
}

type interval struct{ from, to int64 }

// tickMS allows for the server's clock ticking on each side of a measurement.
const tickMS = 2

// serverTime bounds when our server ran the current step.
func (m *Model) serverTime() interval {
	seen := &m.run.Seen[m.now]
	return interval{seen.Sent.Milliseconds() + m.moved - tickMS, seen.Received.Milliseconds() + m.moved + tickMS}
}

func (m *Model) dueIn(ms int64) interval {
	now := m.serverTime()
	return interval{now.from + ms, now.to + ms}
}

func (m *Model) newDeadline(effect *command.Effect) *Deadline {
	if effect.Absolute {
		return &Deadline{SetAt: m.now, Most: Forever, Date: effect.MS, due: interval{-Forever, Forever}}
	}
	return &Deadline{SetAt: m.now, Least: effect.MS, Most: effect.MS, due: m.dueIn(effect.MS)}
}

// stands reports whether our server can have from least to most left of d.
func (m *Model) stands(d *Deadline, least, most int64) bool {
	now := m.serverTime()
	return d != nil && d.due.from <= now.to+most && d.due.to >= now.from+least
}

// Known reports whether the page has told how long the lifetime is.
func (d *Deadline) Known() bool { return d.Most < Forever }

// Left returns what d has left at the current step, in the clock's own timing.
func (m *Model) Left(d *Deadline) int64 { return d.Most - m.Clock.Passed(d.SetAt, m.now) }

// Alive is the claim that d has not passed by the current step.
func (m *Model) Alive(d *Deadline) Span { return Span{From: d.SetAt, To: m.now, Most: d.Most} }

// Over is the claim that d has passed by the current step.
func (m *Model) Over(d *Deadline) Span {
	return Span{From: d.SetAt, To: m.now, Least: d.Least, Most: Forever}
}

// Compared is the claim that d has less left than ms, or else more.
func (m *Model) Compared(d *Deadline, ms int64, less bool) Span {
	if less {
		return Span{From: d.SetAt, To: m.now, Least: d.Least - ms + 1, Most: d.Most}
	}
	return Span{From: d.SetAt, To: m.now, Most: d.Most - ms - 1} // nobody types two commands in one millisecond
}

// Lapse is a deadline that passed before a call.
type Lapse struct {
	Target command.Target
	*Deadline
	// Proof is why it must have passed, if a reply proves that.
	Proof *Conflict
	// Slow is true if it may have passed only because this run was slower than a reader need be.
	Slow bool
}

// steered follows what steering did to a deadline ahead of the current step.
func (m *Model) steered(lapsed []Lapse, l observe.Lifetime) []Lapse {
	d := m.DeadlineOf(l.DB, l.Target)
	switch {
	case d == nil:
	case l.Ended:
		lapsed = append(lapsed, Lapse{Target: l.Target, Deadline: d, Proof: m.Clock.Test(m.Alive(d))})
		m.Clock.admit(m.Over(d))
		m.expire(l.DB, l.Target)
	case l.LeftMS < 0:
		m.setDeadline(l.DB, l.Target, nil)
	default:
		shortened := *d // it may share d with others
		if shortened.due = m.dueIn(l.LeftMS); m.now > 0 {
			shortened.due.from = m.run.Seen[m.now-1].Sent.Milliseconds() + m.moved + l.LeftMS - tickMS
		}
		m.setDeadline(l.DB, l.Target, &shortened)
	}
	return lapsed
}

// lookedUp follows what the server says of a deadline that the step may have changed.
func (m *Model) lookedUp(l observe.Lifetime) {
	now := m.serverTime()
	switch {
	case l.LeftMS < 0:
		m.setDeadline(l.DB, l.Target, nil)
	case !m.stands(m.DeadlineOf(l.DB, l.Target), l.LeftMS, l.LeftMS):
		m.setDeadline(l.DB, l.Target, &Deadline{SetAt: m.now, Least: l.LeftMS, Most: l.LeftMS + now.to - now.from, due: m.dueIn(l.LeftMS)})
	}
}

// dropIfOver forgets a deadline that has passed on our server by itself.
func (m *Model) dropIfOver(c *Call, target command.Target) {
	d := m.DeadlineOf(c.DB, target)
	if d == nil || d.SetAt == m.now || d.Date != 0 {
		return
	}
	stated, _ := m.Clock.Between(d.SetAt, m.now)
	if now := m.serverTime(); stated >= d.Most || d.due.from <= now.to {
		c.Lapsed = append(c.Lapsed, Lapse{Target: target, Deadline: d, Slow: stated < d.Least})
		if stated >= d.Most || d.due.to < now.from {
			m.expire(c.DB, target)
		}
	}
}

// noteAlive bounds the time that has passed by the keys that a call found.
func (m *Model) noteAlive(c *Call) {
	for _, sighting := range c.Command.Sightings(c.Args, c.Got) {
		for _, target := range []command.Target{sighting.Target, {Key: sighting.Target.Key}} {
			if d := m.DeadlineOf(c.DB, target); d != nil && d.Known() && !sighting.Gone {
				d.Seen = true
				m.Clock.admit(m.Alive(d))
			}
		}
	}
}

// noteComparison bounds the time that has passed by the outcome of a GT or an LT.
func (m *Model) noteComparison(c *Call) {
	comparison, compares := c.Command.Compares(c.Args)
	if !compares {
		return
	}
	outcomes := c.Got.Listed()
	for i, target := range c.Command.Targets(c.Args) {
		if d := m.DeadlineOf(c.DB, target); d != nil && d.Known() && d.SetAt < m.now && i < len(outcomes) {
			m.Clock.admit(m.Compared(d, comparison.MS, comparison.Greater == (outcomes[i].Text == "1")))
		}
	}
}
