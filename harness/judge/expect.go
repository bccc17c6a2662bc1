package judge

import (
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"
)

// rounding is what a deadline may lose or gain by being set in whole seconds,
// as EXPIREAT does, or by being read with TTL and written back.
const rounding = time.Second

// Returns expects a result that equals want as JSON.
func Returns(want any, mistake string) Expectation {
	return func(c *Call) error {
		wanted, err := json.Marshal(want)
		if err != nil {
			return err
		}
		var a, b any
		if json.Unmarshal(wanted, &a) == nil && json.Unmarshal(c.Result, &b) == nil && reflect.DeepEqual(a, b) {
			return nil
		}
		return &Mistake{Message: mistake, Want: string(wanted), Got: string(c.Result)}
	}
}

// Holds expects a hash with exactly these fields.
func Holds(key string, fields map[string]string) Expectation {
	return func(c *Call) error {
		got := c.After.Keys[key]
		switch {
		case !got.Exists():
			return missing(c, key)
		case got.Type != "hash":
			return Mistakef("%s is a %s; it must be a hash", key, got.Type)
		}
		for _, name := range slices.Sorted(maps.Keys(fields)) {
			value, found := got.Fields[name]
			if !found {
				return Mistakef("%s lacks the field %q", key, name)
			}
			if value != fields[name] {
				return &Mistake{
					Message: fmt.Sprintf("the field %q has the wrong value", name),
					Want:    strconv.Quote(fields[name]), Got: strconv.Quote(value),
				}
			}
		}
		for _, name := range slices.Sorted(maps.Keys(got.Fields)) {
			if _, wanted := fields[name]; !wanted {
				return Mistakef("%s has a field %q that does not belong there", key, name)
			}
		}
		return nil
	}
}

// missing explains why a key that should exist does not.
func missing(c *Call, key string) error {
	if len(c.Steps) == 0 {
		return Mistakef("%s does not exist: your code sent no command to Redis", key)
	}
	existed := c.Before.Keys[key].Exists()
	for _, step := range c.Steps {
		exists := step.After.Keys[key].Exists()
		if existed && !exists {
			return Mistakef("your %s deleted %s", step.Name(), key)
		}
		existed = exists
	}
	return Mistakef("%s does not exist after your code ran", key)
}

// Restarted reports whether the deadline is ttl after some moment of the call.
func (c *Call) Restarted(deadline time.Time, ttl time.Duration) bool {
	set := deadline.Add(-ttl)
	return !set.Before(c.Before.At.Add(-rounding)) && !set.After(c.After.At.Add(rounding))
}

// IsNow reports whether text is a time in Unix milliseconds that is about the
// time of the call. It leaves a minute for the clocks of Redis and the student's
// program to differ, so a judge should seed times further off than that.
func (c *Call) IsNow(text string) bool {
	ms, err := strconv.ParseInt(text, 10, 64)
	return err == nil && time.UnixMilli(ms).Sub(c.Before.At).Abs() < time.Minute
}

// Kept reports whether a deadline stayed where it was. One that was read and
// written back may have slipped by the length of the call.
func (c *Call) Kept(before, after time.Time) bool {
	if before.IsZero() || after.IsZero() {
		return before.IsZero() == after.IsZero()
	}
	return after.Sub(before).Abs() <= rounding+c.After.At.Sub(c.Before.At)
}

// Expires expects the key's countdown to start from ttl during the call.
// setting names the argument that ttl came from.
func Expires(key string, ttl time.Duration, setting string) Expectation {
	return func(c *Call) error {
		before, after := c.Before.Keys[key], c.After.Keys[key]
		switch {
		case !after.Exists():
			return missing(c, key)
		case after.Deadline.IsZero():
			return noTTL(c, key)
		case c.Restarted(after.Deadline, ttl):
			return nil
		case c.Kept(before.Deadline, after.Deadline):
			culprit := c.Sent("HSET", "HMSET", "HSETEX", "HEXPIRE", "HPEXPIRE", "HGETEX", "SET", "SETEX", "PSETEX", "EXPIRE", "PEXPIRE")
			if culprit == "" {
				culprit = "code"
			}
			return Mistakef("your %s left the TTL counting down: %d s remain, where it should have started again from %s, %d s",
				culprit, c.After.Left(after.Deadline), setting, ttl/time.Second)
		}
		return c.WrongDuration("the TTL", after.Deadline, ttl, setting)
	}
}

// WrongDuration explains a timer that was set, but not to want.
func (c *Call) WrongDuration(timer string, deadline time.Time, want time.Duration, setting string) error {
	cause := "use the value that you are given, not a number of your own"
	switch {
	case c.Restarted(deadline, want*1000):
		cause = "milliseconds were passed where seconds are expected"
	case c.Restarted(deadline, want/1000):
		cause = "seconds were passed where milliseconds are expected"
	}
	return Mistakef("%s is %d s, but %s is %d s: %s", timer, c.After.Left(deadline), setting, want/time.Second, cause)
}

func noTTL(c *Call, key string) error {
	before, after := c.Before.Keys[key], c.After.Keys[key]
	expire := c.Sent("EXPIRE", "PEXPIRE", "EXPIREAT", "PEXPIREAT")
	switch {
	case !before.Deadline.IsZero():
		step, _ := c.FirstStep(func(s State) bool { return s.Keys[key].Deadline.IsZero() })
		return Mistakef("your %s removed the TTL of %s, so it never expires", step.Name(), key)
	case len(after.FieldDeadlines) > 0:
		return Mistakef("the fields have timers but the key has no TTL: any field written later would keep %s for ever", key)
	case expire != "" && !before.Exists():
		return Mistakef("%s has no TTL: your %s had no effect. On a key that does not exist yet it does nothing", key, expire)
	}
	return Mistakef("%s has no TTL, so it never expires", key)
}

// KeepsDeadline expects the key to end when the key named from would have.
func KeepsDeadline(key, from, why string) Expectation {
	return func(c *Call) error {
		before, after := c.Before.Keys[from], c.After.Keys[key]
		switch {
		case !after.Exists():
			return missing(c, key)
		case c.Kept(before.Deadline, after.Deadline):
			return nil
		case after.Deadline.IsZero():
			return noTTL(c, key)
		}
		return Mistakef("the TTL of the key moved: %d → %d s. %s", c.Before.Left(before.Deadline), c.After.Left(after.Deadline), why)
	}
}

// KeepsFieldTimers expects the fields of key to have the timers that those of
// from had, but for the fields named.
func KeepsFieldTimers(key, from string, except ...string) Expectation {
	return func(c *Call) error {
		before, after := c.Before.Keys[from], c.After.Keys[key]
		for _, name := range slices.Sorted(maps.Keys(after.Fields)) {
			was, is := before.FieldDeadlines[name], after.FieldDeadlines[name]
			switch {
			case slices.Contains(except, name) || c.Kept(was, is):
			case was.IsZero():
				return Mistakef("the field %q got a timer of its own, and will vanish from a live session", name)
			case is.IsZero():
				return Mistakef("the field %q lost its timer, and now lasts as long as the key", name)
			default:
				return Mistakef("the timer of the field %q moved: %d → %d s", name, c.Before.Left(was), c.After.Left(is))
			}
		}
		return nil
	}
}

// Never expects that no step leaves Redis in a bad state, not even until the
// next step. A %s in mistake stands for the step's name.
func Never(bad func(State) bool, mistake string) Expectation {
	return func(c *Call) error {
		if step, found := c.FirstStep(bad); found {
			return &Mistake{Message: strings.Replace(mistake, "%s", step.Name(), 1)}
		}
		return nil
	}
}

// AlwaysExpiring expects that a crash after any step would leave no key
// without a TTL.
func AlwaysExpiring() Expectation {
	return Never(func(s State) bool {
		for _, key := range s.Keys {
			if key.Deadline.IsZero() {
				return true
			}
		}
		return false
	}, "after your %s the key exists with no TTL; a crash before the next command would leave it for ever. "+
		"Separate commands, even in a pipeline, are not atomic")
}

// Atomic expects at most one step to change anything.
func Atomic() Expectation {
	return func(c *Call) error {
		var changing []string
		before := c.Before
		for _, step := range c.Steps {
			if !reflect.DeepEqual(before.Keys, step.After.Keys) {
				changing = append(changing, step.Name())
			}
			before = step.After
		}
		if len(changing) > 1 {
			return Mistakef("your %s and your %s are separate steps; a crash between them would leave the change half made", changing[0], changing[1])
		}
		return nil
	}
}

// Gone expects that the key does not exist after the call.
func Gone(key, mistake string) Expectation {
	return func(c *Call) error {
		if c.After.Keys[key].Exists() {
			return &Mistake{Message: mistake}
		}
		return nil
	}
}

// TouchesOnly expects every other key to be as it was.
func TouchesOnly(keys ...string) Expectation {
	return func(c *Call) error {
		for _, name := range slices.Sorted(maps.Keys(c.After.Keys)) {
			switch {
			case slices.Contains(keys, name) || c.Before.Keys[name].Exists():
			case !strings.HasPrefix(name, c.Prefix):
				return Mistakef("you wrote the key %s, which does not start with the prefix that you were given, %s", name, c.Prefix)
			default:
				return Mistakef("you wrote the key %s, which the task does not ask for", name)
			}
		}
		for _, name := range slices.Sorted(maps.Keys(c.Before.Keys)) {
			if !slices.Contains(keys, name) && !reflect.DeepEqual(c.Before.Keys[name], c.After.Keys[name]) {
				return Mistakef("you changed or deleted %s, which this call must leave alone", name)
			}
		}
		return nil
	}
}
