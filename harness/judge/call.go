package judge

import (
	"encoding/json"
	"slices"
	"strings"
	"time"
)

// Call is everything observed during one request.
type Call struct {
	// Result is the program's answer as JSON; "null" if it gave none.
	Result json.RawMessage
	// Failure is the error that the program answered with, if any.
	Failure       *Mistake
	Before, After State
	Steps         []Step
	// Probed holds the reply to each probe, as redis-cli prints it.
	Probed []string
	// InterruptedAfter is how many steps came before the request's
	// interruption; 0 if it did not take place.
	InterruptedAfter int
	// Prefix is the start of the keys that the program was told to use.
	Prefix string
}

// Step is what Redis ran without a gap: one command, a whole transaction or a
// whole script. A crash or another client can come between two steps.
type Step struct {
	// Commands are those that MONITOR showed, with their names in upper case.
	Commands [][]string
	After    State
}

// State is the content of the database at one moment of Redis's clock.
type State struct {
	At   time.Time
	Keys map[string]Key
}

// Key is one key. The zero value is a key that does not exist.
type Key struct {
	Type   string
	Value  string            // of a string; a digest, for types other than string and hash
	Fields map[string]string // of a hash
	// Deadline is zero when the key has no TTL.
	Deadline time.Time
	// FieldDeadlines holds the fields that have a timer of their own.
	FieldDeadlines map[string]time.Time
}

// Exists reports whether the key is there.
func (k Key) Exists() bool { return k.Type != "" }

// Meets returns the first expectation that the call breaks.
func (c *Call) Meets(expectations ...Expectation) error {
	for _, expect := range expectations {
		if err := expect(c); err != nil {
			return err
		}
	}
	return nil
}

// Sent returns the name of the last command that ran among the given ones, or "".
func (c *Call) Sent(names ...string) (last string) {
	for _, step := range c.Steps {
		for _, command := range step.Commands {
			if slices.Contains(names, command[0]) {
				last = command[0]
			}
		}
	}
	return last
}

// FirstStep finds the first step that left Redis in a state that matches.
func (c *Call) FirstStep(matches func(State) bool) (step Step, found bool) {
	if i := slices.IndexFunc(c.Steps, func(s Step) bool { return matches(s.After) }); i >= 0 {
		return c.Steps[i], true
	}
	return step, false
}

// Name is how a message refers to the step: "HSET", "transaction" or "script".
func (s Step) Name() string {
	switch name := s.Commands[0][0]; {
	case strings.HasPrefix(name, "EVAL") || strings.HasPrefix(name, "FCALL"):
		return "script"
	case name == "MULTI" || len(s.Commands) > 1:
		return "transaction"
	default:
		return name
	}
}

// Left is the number of seconds from this state until a deadline, as TTL rounds it.
func (s State) Left(deadline time.Time) int64 {
	return int64(deadline.Sub(s.At).Round(time.Second) / time.Second)
}
