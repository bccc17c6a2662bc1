package judge

import (
	"encoding/json"
	"reflect"
	"slices"
	"strings"
	"time"
)

// Call is everything observed during one request.
type Call struct {
	Op, Prefix string
	// Result is the program's answer as JSON; "null" if it gave none.
	Result json.RawMessage
	// Failure is the error that the program answered with, if any.
	Failure       *Mistake
	Before, After State
	Steps         []Step
	// Probed holds the reply to each probe, as redis-cli prints it.
	Probed []string
	// Took is the real time from the first of the given commands to the answer.
	Took time.Duration
	// Log is the start of what the program printed.
	Log string
	// First is set for the first call that a process gets.
	First bool
	// Drawn is how many bytes the process has taken from the secure generator so
	// far. It is known only for a request with Random, and is -1 in a language
	// whose generator the grader cannot watch.
	Drawn int
}

// Step is what Redis ran without a gap: one command, a whole transaction or a
// whole script. A crash or another client can come between two steps.
type Step struct {
	// Commands have their names in upper case. A script is followed by those that it ran.
	Commands      [][]string
	Before, After State
	// Meanwhile is the story of the interruption just before the step, if any.
	Meanwhile string
	// Error is the error that the step got. Failed marks one that the grader caused.
	Error  string
	Failed bool
	// Aborted marks a transaction that WATCH kept from running.
	Aborted bool
	// Took is the time from the start of the call to the end of the step.
	Took time.Duration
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

// Sent returns the last command that was sent among those named, or nil.
func (c *Call) Sent(names ...string) (last []string) {
	for _, step := range c.Steps {
		for _, args := range step.Commands {
			if slices.Contains(names, args[0]) {
				last = args
			}
		}
	}
	return last
}

// FirstStep finds the first step that matches.
func (c *Call) FirstStep(matches func(Step) bool) (step Step, found bool) {
	if i := slices.IndexFunc(c.Steps, matches); i >= 0 {
		return c.Steps[i], true
	}
	return step, false
}

// culprit names the last step that changed what part picks out, or else "code".
func culprit[Part comparable](c *Call, part func(State) Part) string {
	for _, step := range slices.Backward(c.Steps) {
		if part(step.Before) != part(step.After) {
			return step.Name()
		}
	}
	return "code"
}

// Name is how a message refers to the step: "HSET", "transaction" or "script".
func (s Step) Name() string {
	switch name := s.Commands[0][0]; {
	case strings.HasPrefix(name, "EVAL") || strings.HasPrefix(name, "FCALL"):
		return "script"
	case name == "MULTI":
		return "transaction"
	default:
		return name
	}
}

func (s Step) changed() bool { return !reflect.DeepEqual(s.Before.Keys, s.After.Keys) }

// Left is the number of seconds from this state until a deadline, as TTL rounds it.
func (s State) Left(deadline time.Time) int64 {
	return int64(deadline.Sub(s.At).Round(time.Second) / time.Second)
}
