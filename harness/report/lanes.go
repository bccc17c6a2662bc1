package report

import "github.com/rehearse/rehearse/harness/result"

// A lane is the history of one key or field, ready to draw.
type lane struct {
	id        lifeID
	longestMS int64
	stretches []stretch
}

// A stretch is a time through which something existed, always with a deadline
// or always without.
type stretch struct {
	points []point
	ending string // empty if it lived on
}

// The two endings.
const (
	expired = "expired"
	removed = "removed"
)

type point struct{ atMS, leftMS int64 }

func (s *stretch) last() point { return s.points[len(s.points)-1] }

// lanesOf turns samples into lines. Between two samples a lifetime runs down
// with the clock, so only the moments at which its deadline moves are kept.
func lanesOf(events []result.Event) []*lane {
	var lanes []*lane
	byID := map[lifeID]*lane{}
	alive := map[lifeID]*lane{}
	for _, e := range events {
		still := make(map[lifeID]*lane, len(e.Lives))
		for _, life := range e.Lives {
			id := idOf(life)
			if byID[id] == nil {
				byID[id] = &lane{id: id}
				lanes = append(lanes, byID[id])
			}
			still[id] = byID[id]
			still[id].observe(point{e.AtMS, life.RemainingMS}, alive[id] != nil)
		}
		for id, l := range alive {
			if still[id] == nil {
				l.extend(e.AtMS, true)
			}
		}
		alive = still
	}
	for _, l := range alive {
		l.extend(events[len(events)-1].AtMS, false)
	}
	return lanes
}

func (l *lane) observe(now point, wasAlive bool) {
	l.longestMS = max(l.longestMS, now.leftMS)
	if wasAlive {
		s := &l.stretches[len(l.stretches)-1]
		before := s.last()
		if !deadlineMoved(before.leftMS, now.leftMS, now.atMS-before.atMS) {
			return
		}
		l.extend(now.atMS, false)
		if s.ending == "" && before.leftMS != result.NoExpiry && now.leftMS != result.NoExpiry {
			s.points = append(s.points, now)
			return
		}
	}
	l.stretches = append(l.stretches, stretch{points: []point{now}})
}

// extend runs the last stretch on to a moment, or to its deadline if that
// comes first.
func (l *lane) extend(toMS int64, gone bool) {
	s := &l.stretches[len(l.stretches)-1]
	from := s.last()
	to := point{toMS, result.NoExpiry}
	if gone {
		s.ending = removed
	}
	if from.leftMS != result.NoExpiry {
		to.leftMS = from.leftMS - (toMS - from.atMS)
		if to.leftMS < -jitterMS || gone && to.leftMS <= jitterMS {
			to.atMS, s.ending = min(toMS, from.atMS+from.leftMS), expired
		}
		to.leftMS = max(0, to.leftMS)
	}
	s.points = append(s.points, to)
}
