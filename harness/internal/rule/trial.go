package rule

import (
	"github.com/rehearse/rehearse/harness/internal/compare"
	"github.com/rehearse/rehearse/harness/internal/observe"
	"github.com/rehearse/rehearse/harness/internal/reply"
	"github.com/rehearse/rehearse/harness/internal/state"
	"github.com/rehearse/rehearse/harness/internal/transcript"
)

// Trial is the judging of one step.
type Trial struct {
	compare.Comparer
	State *state.Model
	Run   *observe.Run
	// Conflict is set when a lifetime does not fit the page's clock.
	Conflict *state.Conflict
	// Claims are what the lifetimes that fit say of the clock.
	Claims []Claim
}

// Claim is a documented lifetime's claim about the clock.
type Claim struct {
	Span state.Span
	state.Reading
}

func (t *Trial) step() *transcript.Step { return &t.Run.Steps[t.State.Now()] }

// Holds reports whether Redis could have given want for a step's calls.
func (s *Set) Holds(t *Trial, want []reply.Value, calls []state.Call) bool {
	switch {
	case len(want) == 1 && len(calls) == 1:
		return s.fits(t, &want[0], &calls[0])
	case isMonitoring(calls):
		return fitsMonitor(want, calls)
	case fitsUnsubscribed(t, want, calls):
		return true
	}
	return s.fitAll(t, want, calls)
}

func (s *Set) fitAll(t *Trial, want []reply.Value, calls []state.Call) bool {
	return t.Sequence(want, len(calls), 1, func(item *reply.Value, at int) bool { return s.fits(t, item, &calls[at]) })
}

func (s *Set) fits(t *Trial, want *reply.Value, c *state.Call) bool {
	if c.Inner != nil && want.Kind == reply.Array {
		return s.fitAll(t, want.Items, c.Inner)
	}
	return s.byFamily[c.Command.Family].Fits(t, want, c)
}

// Truth returns replies that Redis could have given for a step's calls, with the
// page's own choices where they are legal.
func (s *Set) Truth(t *Trial, want []reply.Value, calls []state.Call) []reply.Value {
	replies := make([]reply.Value, len(calls))
	for i := range calls {
		c, shown := &calls[i], (*reply.Value)(nil)
		if len(want) == len(calls) {
			shown = &want[i]
		}
		if c.Inner == nil {
			replies[i] = s.byFamily[c.Command.Family].Truth(t, shown, c)
		} else if shown == nil {
			replies[i] = reply.List(s.Truth(t, nil, c.Inner)...)
		} else {
			replies[i] = reply.List(s.Truth(t, shown.Items, c.Inner)...)
		}
	}
	if isMonitoring(calls) {
		hideSockets(replies)
	}
	return replies
}

// Nesting returns the real replies whose nesting a page that has lost its own may borrow.
func Nesting(calls []state.Call) []reply.Value {
	replies := make([]reply.Value, len(calls))
	for i, c := range calls {
		if replies[i] = *c.Got; len(c.Got.Items) == 2 {
			if whole, ok := c.Evidence.(collection); ok {
				replies[i] = reply.List(c.Got.Items[0], whole.elements)
			}
		}
	}
	return replies
}
