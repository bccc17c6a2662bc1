package judge

import (
	"maps"
	"slices"
	"time"
)

// A World is a model of the database. A scenario builds its keys in one, a
// model does to one what the task promises, and so does another client.
type World struct {
	keys map[string]entry
	// seeded is what Redis held when the call began.
	seeded State
	// commands do to Redis what has been done to the world.
	commands []Command
	// shortest is the shortest countdown that has been started, or 0.
	shortest time.Duration
}

// An entry is one key of a world. The zero value is a key that does not exist.
type entry struct {
	kind, value string
	fields      map[string]string
	timer       timer
	fieldTimers map[string]timer
}

func (e entry) exists() bool { return e.kind != "" }

func worldOf(state, seeded State) *World {
	w := &World{keys: map[string]entry{}, seeded: seeded}
	for name, key := range state.Keys {
		e := entry{kind: key.Type, value: key.Value, fields: maps.Clone(key.Fields), timer: timer{deadline: key.Deadline}, fieldTimers: map[string]timer{}}
		for field, deadline := range key.FieldDeadlines {
			e.fieldTimers[field] = timer{deadline: deadline}
		}
		w.keys[name] = e
	}
	return w
}

// Exists reports whether the key is there.
func (w *World) Exists(key string) bool { return w.keys[key].exists() }

// Fields returns a copy of a hash; nil if there is none.
func (w *World) Fields(key string) map[string]string { return maps.Clone(w.keys[key].fields) }

// Set makes the key a string with no TTL.
func (w *World) Set(key, value string) {
	w.keys[key] = entry{kind: "string", value: value}
	w.commands = append(w.commands, Command{"SET", key, value})
}

// SetFields is HSET: it creates a missing hash, and clears the timers of the fields that it writes.
func (w *World) SetFields(key string, fields map[string]string) {
	if !w.Exists(key) {
		w.keys[key] = entry{kind: "hash", fields: map[string]string{}, fieldTimers: map[string]timer{}}
	}
	hset := Command{"HSET", key}
	for _, name := range slices.Sorted(maps.Keys(fields)) {
		w.keys[key].fields[name] = fields[name]
		delete(w.keys[key].fieldTimers, name)
		hset = append(hset, name, fields[name])
	}
	w.commands = append(w.commands, hset)
}

// SetField is SetFields for one field.
func (w *World) SetField(key, field, value string) {
	w.SetFields(key, map[string]string{field: value})
}

// DeleteField removes a field, which must not be the last.
func (w *World) DeleteField(key, field string) {
	if _, found := w.keys[key].fields[field]; found {
		delete(w.keys[key].fields, field)
		delete(w.keys[key].fieldTimers, field)
		w.commands = append(w.commands, Command{"HDEL", key, field})
	}
}

// Delete removes a key, if it is there.
func (w *World) Delete(key string) {
	if w.Exists(key) {
		delete(w.keys, key)
		w.commands = append(w.commands, Command{"DEL", key})
	}
}

// Rename moves a key that exists, with every timer.
func (w *World) Rename(from, to string) {
	w.keys[to] = w.keys[from]
	delete(w.keys, from)
	w.commands = append(w.commands, Command{"RENAME", from, to})
}

// Expire starts the key's countdown, if the key is there.
func (w *World) Expire(key string, countdown Countdown) {
	if e := w.keys[key]; e.exists() {
		e.timer = w.start(countdown)
		w.keys[key] = e
		w.commands = append(w.commands, Command{"PEXPIRE", key, countdown.Length.Milliseconds()})
	}
}

// ExpireField starts the countdown of a field that exists.
func (w *World) ExpireField(key, field string, countdown Countdown) {
	w.keys[key].fieldTimers[field] = w.start(countdown)
	w.commands = append(w.commands, Command{"HPEXPIRE", key, countdown.Length.Milliseconds(), "FIELDS", 1, field})
}

func (w *World) start(countdown Countdown) timer {
	if w.shortest == 0 || countdown.Length < w.shortest {
		w.shortest = countdown.Length
	}
	return timer{Countdown: countdown}
}

// RunOut lets the TTL that the key had before the call come to its end. A key
// that has been renewed lives on.
func (w *World) RunOut(key string) {
	if left := w.keys[key].timer; left.isSet() && left.deadline.Equal(w.seeded.Keys[key].Deadline) && left.Length == 0 {
		w.Delete(key)
	}
}

// RunOutField is RunOut for the timer of a field.
func (w *World) RunOutField(key, field string) {
	if left := w.keys[key].fieldTimers[field]; left.isSet() && left.deadline.Equal(w.seeded.Keys[key].FieldDeadlines[field]) && left.Length == 0 {
		w.DeleteField(key, field)
	}
}
