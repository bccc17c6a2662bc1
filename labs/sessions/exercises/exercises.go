// Package exercises holds the judges of the sessions course. Each exercise's
// task, starter and solution are in the folder of its name, which starts with _
// so that the go command leaves it to the student's module.
package exercises

import (
	"maps"
	"slices"
	"strconv"
	"time"

	"github.com/rehearse/rehearse/harness/judge"
)

// Judges returns the judges by the name of their exercise.
func Judges() map[string]judge.Judge {
	return map[string]judge.Judge{
		"create": create(), "ids": ids(), "touch": touch(), "keepalive": keepalive(),
		"resurrection": resurrection(), "rotation": rotation(), "logout": logout(), "sudo": sudo(),
	}
}

// session is a session with random content, most of whose time has run out.
type session struct {
	id, key    string
	fields     map[string]string
	idle, left time.Duration
}

func newSession(t *judge.T) session {
	id := judge.Word()
	return session{
		id: id, key: t.Prefix + id,
		// One field has a random name, so that no solution can list them all.
		fields: map[string]string{"userId": judge.Word(), "lastSeen": "1700000000000", judge.Word(): "on"},
		idle:   judge.Unusual(20*time.Minute, 50*time.Minute),
		left:   judge.Unusual(5*time.Minute, 10*time.Minute),
	}
}

// stored returns the commands that put the session in Redis, and then the extra ones.
func (s session) stored(extra ...judge.Command) []judge.Command {
	return slices.Concat(judge.Hash(s.key, s.fields, s.left), extra)
}

// with returns the session with one more field, or a new value in one.
func (s session) with(field, value string) session {
	s.fields = maps.Clone(s.fields)
	s.fields[field] = value
	return s
}

// request is a call about the session, made at a time that it also returns.
func (s session) request(op string, given []judge.Command) (request judge.Request, nowMS string) {
	now := time.Now().UnixMilli()
	args := judge.Args{"id": s.id, "idle_ms": s.idle.Milliseconds(), "now_ms": now}
	return judge.Request{Op: op, Args: args, Given: given}, strconv.FormatInt(now, 10)
}

// ends is the session going away in the middle of a call.
func (s session) ends(story string) judge.Interruption {
	return judge.Interruption{Story: story, Commands: []judge.Command{{"DEL", s.key}}}
}

func anyKey(state judge.State) bool { return len(state.Keys) > 0 }
