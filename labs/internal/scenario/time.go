package scenario

import (
	"strconv"
	"time"

	"github.com/rehearse/rehearse/harness/judge"
)

// Day is 24 hours.
const Day = 24 * time.Hour

// Duration draws a TTL, which in a plain scenario is whole seconds between low and high.
func Duration(d *judge.Draw, low, high time.Duration) time.Duration {
	switch {
	// TypeScript's starters are given seconds, for EXPIRE, which takes only whole ones.
	case d.Has(fractional) && d.Language != "ts":
		return d.Unusual(low, high) + d.Between(100*time.Millisecond, 900*time.Millisecond)
	case d.Has(brief):
		return d.Between(21*time.Second, 29*time.Second).Truncate(time.Second)
	case d.Has(lasting):
		return d.Unusual(400*Day, 500*Day)
	}
	return d.Unusual(low, high)
}

// Now draws the time that a call is given. It is never quite the real one, and
// before it by at most behind.
func Now(d *judge.Draw, behind time.Duration) time.Time {
	// The fraction of a second is never near a whole one, so a time cut to seconds always shows.
	now := time.Now().Truncate(time.Second).Add(d.Between(100*time.Millisecond, 900*time.Millisecond))
	switch {
	case d.Has(NowAhead):
		return now.Add(d.Unusual(5000*Day, 9000*Day))
	case d.Has(NowBehind):
		return now.Add(-behind.Truncate(time.Second))
	}
	return now.Add(4 * time.Second)
}

// UnixMS spells a time as the courses store it.
func UnixMS(at time.Time) string { return strconv.FormatInt(at.UnixMilli(), 10) }

// Stamp explains a field of the session that was to be set to now, and was not.
// unstamped is the message for one that still has its old value.
func (s Session) Stamp(field string, now time.Time, unstamped string) judge.Expectation {
	return func(c *judge.Call) error {
		was, is := c.Before.Keys[s.Key].Fields[field], c.After.Keys[s.Key].Fields[field]
		mistake := &judge.Mistake{Message: field + " must be the now that you are given, in Unix milliseconds", Want: UnixMS(now), Got: is}
		stamped, err := strconv.ParseInt(is, 10, 64)
		switch {
		case is == mistake.Want || !c.After.Keys[s.Key].Exists():
			return nil
		case is == was:
			return judge.Mistakef("%s", unstamped)
		case err == nil && stamped/1000 != now.Unix() && time.UnixMilli(stamped).Sub(c.Before.At).Abs() < time.Minute:
			mistake.Message += ". Yours comes from another clock"
		}
		return mistake
	}
}
