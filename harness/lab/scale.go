package lab

import (
	"errors"
	"fmt"
	"math"
	"strconv"
	"time"
)

// Day is 24 hours, for a scale that counts in days.
const Day = 24 * time.Hour

// A Scale maps a story's long durations to short real ones, linearly. Hand the
// code under study Real durations; it need know nothing of the scale.
type Scale struct{ story, actual time.Duration }

// Scale sets the lab's one scale, such as an hour to 200 ms, and prints it.
// The timeline's story clock starts now.
func (t *T) Scale(story, actual time.Duration) Scale {
	scale, start := Scale{story, actual}, time.Now()
	t.mu.Lock()
	first := t.scale == Scale{}
	t.scale = scale
	t.mu.Unlock()
	if !first {
		t.Must(errors.New("a lab has one scale"))
	}
	t.recorder.SetStory(func(at time.Time) string { return scale.clock(at.Sub(start)) })
	t.Printf("clock: %s\n", scale)
	return scale
}

// Real is how long a duration of the story really takes.
func (s Scale) Real(story time.Duration) time.Duration {
	return time.Duration(math.Round(float64(story) / float64(s.story) * float64(s.actual)))
}

// Story is the inverse of Real.
func (s Scale) Story(actual time.Duration) time.Duration {
	return time.Duration(math.Round(float64(actual) / float64(s.actual) * float64(s.story)))
}

// Both spells a duration of the story with its real length: "25 h (5 s)".
func (s Scale) Both(story time.Duration) string {
	return fmt.Sprintf("%s (%s)", s.spell(story), Spell(s.Real(story)))
}

// String is such as "1 h = 200 ms", and empty for the zero Scale.
func (s Scale) String() string {
	if s == (Scale{}) {
		return ""
	}
	return s.spell(s.story) + " = " + Spell(s.actual)
}

// spell counts in days only on a scale of days: 720 h stays 720 h on one of hours.
func (s Scale) spell(story time.Duration) string {
	if s.story >= Day && story >= Day {
		return count(story, Day, "d")
	}
	return Spell(story)
}

// clock names a moment of the story, such as "hour 25".
func (s Scale) clock(actual time.Duration) string {
	unit, name := time.Second, "second"
	switch {
	case s.story >= Day:
		unit, name = Day, "day"
	case s.story >= time.Hour:
		unit, name = time.Hour, "hour"
	case s.story >= time.Minute:
		unit, name = time.Minute, "minute"
	}
	return fmt.Sprintf("%s %d", name, s.Story(actual)/unit)
}

// Spell writes a duration as prose does: "200 ms", "1.55 s", "5 min", "720 h".
func Spell(d time.Duration) string {
	switch {
	case d >= time.Hour && d%(time.Hour/2) == 0:
		return count(d, time.Hour, "h")
	case d >= time.Minute && d%(time.Minute/2) == 0:
		return count(d, time.Minute, "min")
	case d >= time.Second:
		return count(d, time.Second, "s")
	}
	return count(d, time.Millisecond, "ms")
}

func count(d, unit time.Duration, symbol string) string {
	return strconv.FormatFloat(math.Round(float64(d)/float64(unit)*1000)/1000, 'f', -1, 64) + " " + symbol
}
