package judge

import (
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"slices"
)

// Returns expects a result that equals want as JSON.
func Returns(want any, mistake string) Expectation {
	return func(c *Call) error {
		encoded, err := json.Marshal(want)
		if err != nil {
			return err
		}
		var wanted, got any
		if json.Unmarshal(encoded, &wanted) == nil && json.Unmarshal(c.Result, &got) == nil && reflect.DeepEqual(wanted, got) {
			return nil
		}
		return &Mistake{Message: mistake + firstDifference(wanted, got), Want: clip(string(encoded)), Got: clip(string(c.Result))}
	}
}

// firstDifference points into two objects, which may be too large to show.
func firstDifference(wanted, got any) string {
	a, _ := wanted.(map[string]any)
	b, _ := got.(map[string]any)
	if len(a) == 0 || len(b) == 0 {
		return ""
	}
	for _, name := range slices.Sorted(maps.Keys(a)) {
		if value, found := b[name]; !found {
			return fmt.Sprintf(": %q is missing", name)
		} else if !reflect.DeepEqual(value, a[name]) {
			return fmt.Sprintf(": %q differs", name)
		}
	}
	return ": there is more than there should be"
}

func hasTTL(key string, want func(*Call) timer) Expectation {
	return func(c *Call) error {
		if !c.After.Keys[key].Exists() {
			return c.missing(key)
		}
		return c.checkTTL(key, want(c))
	}
}

// Expires expects the key's countdown to start during the call.
func Expires(key string, countdown Countdown) Expectation {
	return hasTTL(key, func(*Call) timer { return timer{Countdown: countdown} })
}

// KeepsDeadline expects the key to end when it would have.
func KeepsDeadline(key string) Expectation {
	return hasTTL(key, func(c *Call) timer { return timer{deadline: c.Before.Keys[key].Deadline} })
}

// Atomic expects at most one step to change anything.
func Atomic(c *Call) error {
	var changing []string
	for _, step := range c.Steps {
		if step.changed() {
			changing = append(changing, step.Name())
		}
	}
	if len(changing) > 1 {
		return Mistakef("your %s and your %s are separate steps; a crash between them would leave the change half made", changing[0], changing[1])
	}
	return nil
}

// NeverImmortal expects that no step leaves a key without a TTL, if the key ends with one.
func NeverImmortal(c *Call) error {
	immortal := func(key Key) bool { return key.Exists() && key.Deadline.IsZero() }
	for _, step := range c.Steps {
		for name, key := range step.After.Keys {
			if immortal(key) && !immortal(step.Before.Keys[name]) && !c.After.Keys[name].Deadline.IsZero() {
				return Mistakef(noTTLBetween, step.Name())
			}
		}
	}
	return nil
}
