package judge

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
)

// endsAs explains how the keys after the call differ from those of a world.
func (c *Call) endsAs(want *World, keys []string) error {
	// What should be there comes first: it is what the student was trying to do.
	for _, key := range keys {
		if want.Exists(key) {
			if err := c.checkKey(key, want.keys[key]); err != nil {
				return err
			}
		}
	}
	for _, key := range keys {
		switch got := c.After.Keys[key]; {
		case want.Exists(key) || !got.Exists():
		case got.Deadline.IsZero():
			return Mistakef("%s must be gone, but it is still there, and never expires", key)
		default:
			return Mistakef("%s must be gone, but it is still there for %d s", key, c.After.Left(got.Deadline))
		}
	}
	return nil
}

func (c *Call) checkKey(key string, want entry) error {
	got := c.After.Keys[key]
	switch {
	case !got.Exists():
		return c.missing(key)
	case got.Type != want.kind:
		return Mistakef("%s is a %s; it must be a %s", key, got.Type, want.kind)
	case got.Value != want.value:
		return &Mistake{Message: key + " does not hold the value that it should", Want: quote(want.value), Got: quote(got.Value)}
	}
	names := slices.Sorted(maps.Keys(want.fields))
	for _, name := range names {
		if err := c.checkField(key, name, want.fields[name]); err != nil {
			return err
		}
	}
	for _, name := range slices.Sorted(maps.Keys(got.Fields)) {
		if _, wanted := want.fields[name]; !wanted {
			return Mistakef("%s has a field %q that does not belong there", key, name)
		}
	}
	if err := c.checkTTL(key, want.timer); err != nil {
		return err
	}
	for _, name := range names {
		if err := c.checkFieldTimer(key, name, want.fieldTimers[name]); err != nil {
			return err
		}
	}
	return nil
}

func (c *Call) checkField(key, name, want string) error {
	type slot struct {
		value string
		found bool
	}
	field := func(s State) slot {
		value, found := s.Keys[key].Fields[name]
		return slot{value, found}
	}
	got, wanted := field(c.After), slot{want, true}
	if got == wanted {
		return nil
	}
	undone, wasRight := c.FirstStep(func(s Step) bool { return field(s.Before) == wanted && field(s.After) != wanted })
	mistake := &Mistake{Message: fmt.Sprintf("the field %q has the wrong value", name), Want: quote(want), Got: quote(got.value)}
	switch {
	case wasRight && !got.found:
		return Mistakef("your %s removed the field %q", undone.Name(), name)
	case !got.found:
		return Mistakef("%s lacks the field %q", key, name)
	case wasRight:
		mistake.Message = fmt.Sprintf("your %s overwrote the field %q, which had the right value", undone.Name(), name)
	case got == field(c.Before):
		mistake.Message = fmt.Sprintf("the field %q still has its old value", name)
	}
	return mistake
}

// missing explains why a key that should exist does not.
func (c *Call) missing(key string) error {
	if len(c.Steps) == 0 {
		return Mistakef("%s does not exist: your code sent no command to Redis", key)
	}
	if deleter := culprit(c, func(s State) bool { return s.Keys[key].Exists() }); deleter != "code" {
		return Mistakef("your %s deleted %s", deleter, key)
	}
	return Mistakef("%s does not exist after your code ran", key)
}

// shownLetters is how much of a value a message shows.
const shownLetters = 300

func quote(value string) string { return clip(strconv.Quote(value)) }

func clip(text string) string {
	if short := fmt.Sprintf("%.*s", shownLetters, text); short != text {
		return fmt.Sprintf("%s... (%d bytes)", short, len(text))
	}
	return text
}

const (
	noTTLBetween = "after your %s the key exists with no TTL; a crash before the next command would leave it for ever. " +
		"Separate commands, even in a pipeline, are not atomic"
	crashThere = "; a crash or another request at that moment would find it so"
)

// liesBetween explains why a step left a key in a state that no crash may
// leave, on its way from one entry to another.
func (c *Call) liesBetween(step Step, key string, from, to entry) error {
	got := step.After.Keys[key]
	switch {
	case !got.Exists() && from.exists() && to.exists():
		return Mistakef("after your %s, %s is gone"+crashThere, step.Name(), key)
	case !got.Exists():
		return nil
	case got.Deadline.IsZero() && (from.timer.isSet() || !from.exists() && to.timer.isSet()):
		return Mistakef(noTTLBetween, step.Name())
	case !to.exists() && !from.exists():
		return Mistakef("your %s created the key %s", step.Name(), key)
	case !to.exists():
		return nil
	case from.exists() && from.timer == to.timer && !c.fits(to.timer, got.Deadline):
		return Mistakef("after your %s the TTL is not what it was"+crashThere, step.Name())
	}
	for _, name := range slices.Sorted(maps.Keys(to.fields)) {
		was, existed := from.fields[name]
		is, exists := got.Fields[name]
		asBefore := exists == existed && is == was && c.fits(from.fieldTimers[name], got.FieldDeadlines[name])
		switch {
		case asBefore:
		case exists && to.fieldTimers[name].isSet() && got.FieldDeadlines[name].IsZero():
			return Mistakef("after your %s %s is set with no timer; a crash before the next command would make it permanent", step.Name(), name)
		case existed && to.fieldTimers[name].Length == 0 && (!exists || is != was && is != to.fields[name]):
			return Mistakef("after your %s the field %q is lost or changed"+crashThere, step.Name(), name)
		}
	}
	return nil
}
