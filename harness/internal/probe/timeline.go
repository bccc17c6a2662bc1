package probe

import (
	"github.com/rehearse/rehearse/harness/result"
)

// appendScene adds the moments of one story to a timeline, under a title.
func (l *layout) appendScene(events []result.Event, title string, moments []moment) []result.Event {
	var offset int64
	if len(events) > 0 {
		offset = events[len(events)-1].AtMS
	}
	events = append(events, result.Event{AtMS: offset, Note: title, Lives: []result.Life{}})
	for _, m := range moments {
		event := result.Event{AtMS: offset + m.at.Sub(moments[0].at).Milliseconds(), Note: m.note, Command: m.http, Lives: l.lives(m)}
		if m.commands != nil {
			event.Command = "  " + m.step()
		}
		if m.by != nil {
			event.Story = m.by.label
		}
		if event.Note+event.Command != "" {
			events = append(events, event)
		}
	}
	return events
}

func (l *layout) lives(m moment) []result.Life {
	lives := []result.Life{}
	for _, t := range l.parts(m.view) {
		left := m.view.left(t)
		if left != result.NoExpiry {
			left = max(0, left-m.at.Sub(m.view.at).Milliseconds())
		}
		lives = append(lives, result.Life{Key: t.key, Field: t.field, RemainingMS: left})
	}
	return lives
}
