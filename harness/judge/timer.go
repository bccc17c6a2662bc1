package judge

import (
	"fmt"
	"strconv"
	"strings"
	"time"
)

// rounding is what a deadline may lose or gain by being set in whole seconds,
// or by being read with TTL and written back.
const rounding = time.Second

// A Countdown is a timer that starts during a call.
type Countdown struct {
	Length time.Duration
	// Setting names the argument that Length came from.
	Setting string
	// From, if set, is a time given to the program, from which it may count
	// instead of from the real one.
	From time.Time
}

// A timer is what a model wants of a deadline: a countdown, a deadline that was
// there before, or none.
type timer struct {
	Countdown
	deadline time.Time
}

func (t timer) isSet() bool { return t.Length > 0 || !t.deadline.IsZero() }

// fits reports whether a deadline, zero for none, is the one wanted.
func (c *Call) fits(want timer, deadline time.Time) bool {
	switch {
	case !want.isSet() || deadline.IsZero():
		return !want.isSet() && deadline.IsZero()
	case want.Length == 0: // one that was read and written back may slip by the length of the call
		return deadline.Sub(want.deadline).Abs() <= rounding+c.length()
	}
	countsFrom := func(start, earliest time.Time) bool {
		return !deadline.Before(earliest.Add(want.Length.Truncate(rounding))) && !deadline.After(start.Add(c.length()+want.Length+rounding))
	}
	// EXPIREAT with whole seconds cuts both the start and the length. From a given
	// time, EXPIRE may also cut what is left until the deadline.
	return countsFrom(c.Before.At, c.Before.At.Truncate(rounding)) || !want.From.IsZero() && countsFrom(want.From, want.From.Add(-rounding))
}

func (c *Call) length() time.Duration { return c.After.At.Sub(c.Before.At) }

// wrongCountdown explains a timer that is set, but did not start from want.
// what names it, and was is its deadline before the call.
func (c *Call) wrongCountdown(what string, want Countdown, was, is time.Time) error {
	setting := fmt.Sprintf("%s, %s s", want.Setting, strconv.FormatFloat(want.Length.Seconds(), 'f', -1, 64))
	left := c.After.Left(is)
	isAbout := func(length time.Duration) bool {
		start := is.Add(-length.Truncate(time.Millisecond))
		return !start.Before(c.Before.At) && !start.After(c.After.At)
	}
	cause := ""
	switch {
	case is.Equal(was):
		writer := "code"
		if sent := c.Sent("HSET", "HMSET", "HSETEX", "HEXPIRE", "HPEXPIRE", "HGETEX", "SET", "SETEX", "PSETEX", "EXPIRE", "PEXPIRE"); sent != nil {
			if writer = sent[0]; strings.HasSuffix(writer, "EXPIRE") && len(sent) > 3 && len(sent[3]) == len("NX") {
				writer += " with " + strings.ToUpper(sent[3])
			}
		}
		return Mistakef("your %s left %s counting down: %d s remain, where it should have started again from %s", writer, what, left, setting)
	case c.fits(timer{deadline: was}, is):
		return Mistakef("you set %s to what it had left, %d s, where it should have started again from %s", what, left, setting)
	case !was.IsZero() && c.fits(timer{deadline: was.Add(want.Length)}, is):
		cause = ": you added to the time that was left, and so it grows with every call"
	case isAbout(want.Length * 1000):
		cause = ": milliseconds were passed where seconds are expected"
	case isAbout(want.Length.Truncate(time.Second) / 1000):
		cause = ": seconds were passed where milliseconds are expected"
	case isAbout(is.Sub(c.Before.At).Round(time.Minute)):
		cause = ": use the value that you are given, not a round number"
	}
	return Mistakef("%s is %d s, where it should start from %s%s", what, left, setting, cause)
}

// checkTTL explains how the deadline of a key that exists is not the one wanted.
func (c *Call) checkTTL(key string, want timer) error {
	before, after := c.Before.Keys[key], c.After.Keys[key]
	if c.fits(want, after.Deadline) {
		return nil
	}
	mover := culprit(c, func(s State) time.Time { return s.Keys[key].Deadline })
	expire := c.Sent("EXPIRE", "PEXPIRE", "EXPIREAT", "PEXPIREAT")
	switch {
	case !want.isSet():
		return Mistakef("your %s gave %s a TTL of %d s. It had none, and must stay so", mover, key, c.After.Left(after.Deadline))
	case after.Deadline.IsZero() && mover != "code":
		return Mistakef("your %s removed the TTL of %s, so it never expires", mover, key)
	case after.Deadline.IsZero() && len(after.FieldDeadlines) == len(after.Fields) && len(after.Fields) > 0:
		return Mistakef("the fields have timers but the key has no TTL: any field written later would keep %s for ever", key)
	case after.Deadline.IsZero() && expire != nil && len(expire) > 3:
		return Mistakef("%s has no TTL: your %s with %s had no effect on a key without one", key, expire[0], expire[3])
	case after.Deadline.IsZero() && expire != nil && !before.Exists():
		return Mistakef("%s has no TTL: your %s had no effect. On a key that does not exist yet it does nothing", key, expire[0])
	case after.Deadline.IsZero():
		return Mistakef("%s has no TTL, so it never expires", key)
	case want.Length > 0:
		return c.wrongCountdown("the TTL", want.Countdown, before.Deadline, after.Deadline)
	}
	return Mistakef("the TTL of the key moved, by your %s: %d → %d s. It must stay as it was", mover, c.After.Left(want.deadline), c.After.Left(after.Deadline))
}

// checkFieldTimer explains how the timer of a field that exists is not the one wanted.
func (c *Call) checkFieldTimer(key, field string, want timer) error {
	deadline := func(s State) time.Time { return s.Keys[key].FieldDeadlines[field] }
	is := deadline(c.After)
	switch {
	case c.fits(want, is):
		return nil
	case !want.isSet():
		return Mistakef("your %s gave the field %q a timer of its own, so it will vanish from a live key", culprit(c, deadline), field)
	case want.Length == 0 && is.IsZero():
		return Mistakef("the field %q lost its timer, and now lasts as long as the key. Writing a field, even with the same value, leaves it without one", field)
	case want.Length == 0:
		return Mistakef("your %s moved the timer of the field %q: %d → %d s", culprit(c, deadline), field, c.After.Left(want.deadline), c.After.Left(is))
	case is.IsZero() && c.Sent("HEXPIRE", "HPEXPIRE", "HEXPIREAT", "HPEXPIREAT") != nil:
		return Mistakef("%s has no timer, although you set one. A timer needs an existing field, XX and GT need an existing timer, and a later HSET clears it", field)
	case is.IsZero():
		return Mistakef("%s has no timer, so it lasts as long as the key", field)
	}
	return c.wrongCountdown("the timer of "+field, want.Countdown, deadline(c.Before), is)
}
