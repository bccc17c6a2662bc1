package sample

import (
	"slices"
	"time"

	"github.com/rehearse/rehearse/harness/internal/transcript"
)

var sleeps = pattern(`(?i)sleep|setTimeout|delay|time\.After|\bwait\w*\(`)

// PauseBefore is the time that the words just above a claim let pass, where the code does not wait.
func (s *Sample) PauseBefore(c *Claim) (pause time.Duration) {
	const reach = 4 // lines of code
	for place, seen := c.To, 0; place > 0 && seen <= reach; place-- {
		l := s.line(place)
		if sleeps().MatchString(l.code) {
			return 0
		}
		if pause = max(pause, transcript.TimeToldIn(slices.Clone(l.lead)...)); l.hasCode() {
			seen++
		} else {
			pause = max(pause, transcript.TimeToldIn(l.comment()))
		}
	}
	return pause
}
