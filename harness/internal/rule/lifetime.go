package rule

import (
	"fmt"
	"math"
	"strconv"
	"time"

	"github.com/rehearse/rehearse/harness/internal/compare"
	"github.com/rehearse/rehearse/harness/internal/observe"
	"github.com/rehearse/rehearse/harness/internal/reply"
	"github.com/rehearse/rehearse/harness/internal/state"
)

func (*lifetimes) Fits(t *Trial, want *reply.Value, c *state.Call) bool {
	if !c.Got.IsAggregate() {
		return fitsLifetime(t, want, c.Got, c, 0)
	}
	return compare.SameAggregate(want, c.Got) && t.Sequence(want.Items, len(c.Got.Items), 1, func(item *reply.Value, at int) bool {
		return fitsLifetime(t, item, &c.Got.Items[at], c, at)
	})
}

func fitsLifetime(t *Trial, want, got *reply.Value, c *state.Call, at int) bool {
	shown, isNumber := compare.WholeNumber(want)
	if !isNumber || want.Kind == reply.Bulk || want.Kind == reply.Double || shown < 0 || at >= len(c.Readings) || c.Readings[at].Actual < 0 {
		return t.Fits(want, got, nil)
	}
	r, m := &c.Readings[at], t.State
	if c.Command.Lifetime.Absolute {
		return fitsDate(t, shown, got, r)
	}
	stated, longest := m.Clock.Between(r.SetAt, m.Now())
	if !r.Known() { // counted from the author's day, not ours
		if least, most := r.Actual-r.Rounding.Of(longest-stated)-1, r.Rounding.Of(r.Date-compare.FirstRedisMS); shown < least || shown > most {
			return t.Reject(fmt.Sprintf("it can be from %d to %d here", max(0, least), most))
		}
	}
	claim := Claim{m.Claimed(r, shown), *r}
	if by, refuted := m.Refuted[m.Now()]; refuted && claim.Span.Least > stated {
		return t.Reject(explainConflict(t, &state.Conflict{Span: claim.Span, Against: by, TooLong: true}, r.Deadline))
	}
	known := r.Known()
	conflict, undo := m.Believe(r, shown)
	if conflict != nil {
		t.Conflict = conflict
		return t.Reject(explainConflict(t, conflict, r.Deadline))
	}
	claims := len(t.Claims)
	if known {
		t.Claims = append(t.Claims, claim)
	}
	t.OnUndo(func() {
		undo()
		t.Claims = t.Claims[:claims]
	})
	return true
}

func explainConflict(t *Trial, c *state.Conflict, d *state.Deadline) string {
	setOn := t.Run.Steps[c.From].Line
	least, most := t.State.Clock.Between(c.From, c.To)
	switch {
	case c.Against == c.To:
		return "the lifetimes in this reply do not fit one moment"
	case c.Against >= 0 && c.TooLong:
		return fmt.Sprintf("for this reply at least %v passed since line %d, which the reply on line %d rules out", Millis(c.Least), setOn, t.Run.Steps[c.Against].Line)
	case c.Against >= 0:
		return fmt.Sprintf("for this reply at most %v passed since line %d, which the reply on line %d rules out", Millis(c.Most), setOn, t.Run.Steps[c.Against].Line)
	case c.Most < 0:
		return fmt.Sprintf("that is more than the %v set on line %d", Millis(d.Least), setOn)
	case c.Most < least:
		return fmt.Sprintf("%v has passed since line %d set the lifetime", Millis(least), setOn)
	case t.Run.Strict:
		return fmt.Sprintf("that needs %v to pass since line %d, and under @clock strict only %v does", Millis(c.Least), setOn, Millis(most))
	}
	return fmt.Sprintf("that needs %v to pass since line %d, and typing allows %v at most", Millis(c.Least), setOn, Millis(most))
}

// Millis returns milliseconds as a duration that is short to print.
func Millis(n int64) time.Duration {
	d := time.Duration(min(n, math.MaxInt64/int64(time.Millisecond))) * time.Millisecond
	if d > 10*time.Second {
		return d.Round(time.Second / 10)
	}
	return d
}

// fitsDate checks a deadline given as a Unix time. One that was set as a
// lifetime counts from the author's clock, but must then stay the same.
func fitsDate(t *Trial, shown int64, got *reply.Value, r *state.Reading) bool {
	d, unit := r.Deadline, r.Rounding.Unit
	if d != nil && d.Date != 0 { // a stated pause has moved the real one
		t.Correct(got, strconv.FormatInt(r.Rounding.Of(d.Date), 10))
		return shown == r.Rounding.Of(d.Date)
	}
	if d != nil && d.ShownDate != 0 {
		t.Correct(got, strconv.FormatInt(r.Rounding.Of(d.ShownDate), 10))
	}
	least, most := r.Rounding.Bounds(shown)
	if life := r.Actual*unit - t.NowMS; most-life < compare.FirstRedisMS || least-life > t.NowMS+compare.ClockSkewMS {
		return t.Reject("that is not the Unix time of a lifetime set on any day since Redis began")
	}
	if d == nil {
		return true
	}
	// A reading in seconds and one in milliseconds agree only to the second.
	const second = 1000
	before := d.ShownDate
	gap := max(before-shown*unit, shown*unit-before)
	if coarse := unit == second || before%second == 0; before != 0 && gap != 0 && (!coarse || gap >= second) {
		return t.Reject("the page has already shown this deadline, with another date")
	}
	d.ShownDate = shown * unit
	t.OnUndo(func() { d.ShownDate = before })
	return true
}

// Truth gives each lifetime as it is on the page's clock.
func (*lifetimes) Truth(t *Trial, _ *reply.Value, c *state.Call) reply.Value {
	truth := t.Corrected(c.Got)
	for i, r := range c.Readings {
		if r.Deadline == nil || !r.Known() || c.Command.Lifetime.Absolute {
			continue
		}
		value := &truth
		if truth.IsAggregate() {
			value = &truth.Items[i]
		}
		if left := t.State.Left(r.Deadline); left < 0 {
			value.Text = strconv.Itoa(observe.Missing)
		} else {
			value.Text = strconv.FormatInt(r.Rounding.Of(left-r.Most+r.Least), 10)
		}
	}
	return truth
}
