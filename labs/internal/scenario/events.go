package scenario

import (
	"fmt"
	"time"

	"github.com/rehearse/rehearse/harness/judge"
)

// whileAlive is another request of the same user. Like any good one, it writes only to a session that exists.
func (s Session) whileAlive(story, lesson string, do func(*judge.World)) judge.Event {
	return judge.Event{Story: story, Lesson: lesson, Do: func(w *judge.World) {
		if w.Exists(s.Key) {
			do(w)
		}
	}}
}

const staleRead = "What you read before that is out of date"

// Writes are other requests that add, change and remove a field.
func (s Session) Writes() []judge.Event {
	return []judge.Event{
		s.whileAlive(`another request adds the field "flash"`, staleRead, func(w *judge.World) { w.SetField(s.Key, "flash", "saved") }),
		s.whileAlive(fmt.Sprintf("another request changes the field %q", sharedField), staleRead, func(w *judge.World) { w.SetField(s.Key, sharedField, "changed") }),
		s.whileAlive(fmt.Sprintf("another request removes the field %q", sharedField), staleRead, func(w *judge.World) { w.DeleteField(s.Key, sharedField) }),
	}
}

// Login is another request that gives the session to another user.
func (s Session) Login() judge.Event {
	return s.whileAlive(`another request changes the field "userId"`, staleRead, func(w *judge.World) { w.SetField(s.Key, "userId", "another") })
}

// Visit is another request that sets a field to a slightly later time.
func (s Session) Visit(field string, now time.Time) judge.Event {
	return s.whileAlive("another request sets "+field, "", func(w *judge.World) { w.SetField(s.Key, field, UnixMS(now.Add(7*time.Millisecond))) })
}

// Renewal is another request that restarts the countdown.
func (s Session) Renewal(life time.Duration) judge.Event {
	return s.whileAlive("another request renews the session", staleRead, func(w *judge.World) {
		w.Expire(s.Key, judge.Countdown{Length: life, Setting: "what the other request gave it"})
	})
}

// Logout deletes the key, whatever has been done to it.
func (s Session) Logout(lesson string) judge.Event {
	return judge.Event{Story: "the user logs out in another tab", Lesson: lesson, Routine: true, Do: func(w *judge.World) { w.Delete(s.Key) }}
}

// Expiry ends the key, unless it has been renewed by then.
func (s Session) Expiry(lesson string) judge.Event {
	return judge.Event{Story: "the key expires", Lesson: lesson, Routine: true, Do: func(w *judge.World) { w.RunOut(s.Key) }}
}
