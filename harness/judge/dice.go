package judge

import (
	"strconv"
	"time"
)

// Unusual returns a whole number of seconds between low and high that is never
// near a whole minute, so that no hard-coded duration can match it. The bounds
// must be at least a minute apart.
func (d Dice) Unusual(low, high time.Duration) time.Duration {
	return d.Between(low, high).Truncate(time.Minute) + time.Duration(7+d.IntN(47))*time.Second
}

// Between returns a whole number of milliseconds from low up to high.
func (d Dice) Between(low, high time.Duration) time.Duration {
	return (low + time.Duration(d.Int64N(int64(high-low)))).Truncate(time.Millisecond)
}

// Word returns six lower-case letters and digits that start with a letter.
func (d Dice) Word() string {
	const smallest = 36 * 36 * 36 * 36 * 36
	return strconv.FormatInt(10*smallest+d.Int64N(26*smallest), 36)
}

// Prefix returns a start for keys.
func (d Dice) Prefix() string { return d.Word()[:3] + ":" }
