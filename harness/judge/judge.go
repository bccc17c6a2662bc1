// Package judge is what a course compiled into a binary imports to say when an
// exercise is solved. A judge sets Redis up, calls the student's program and
// looks at Redis after each of its commands. It never asks which commands were
// used, so every correct solution passes.
package judge

import (
	"context"
	"fmt"
	"math/rand/v2"
	"strconv"
	"time"
)

// Judge is the checks of one exercise. They run in order until one fails.
type Judge []Check

// Check is one thing that a solution must do. It starts on an empty server.
type Check struct {
	Title string
	// Claim is the bare id of the course's claim that the check rests on.
	Claim string
	// Line is where a judge read from a file has the check.
	Line int
	// Run returns a *Mistake if the solution is wrong. Any other error means
	// that grading itself broke down.
	Run func(ctx context.Context, t *T) error
}

// Mistake says what the student's program did wrong.
type Mistake struct {
	Message   string
	Want, Got string
	// File and Line locate a compile error or a crash.
	File string
	Line int
}

func (m *Mistake) Error() string { return m.Message }

// Mistakef returns a *Mistake with that message.
func Mistakef(format string, args ...any) error {
	return &Mistake{Message: fmt.Sprintf(format, args...)}
}

// Program is the student's program together with the server that it uses.
type Program interface {
	// Call makes one request. A crash or a program that hangs is a *Mistake.
	Call(ctx context.Context, request Request) (*Call, error)
	// Restart makes the next call start a new process.
	Restart()
	// Sources returns the text of the program's source files, by name.
	Sources() (map[string]string, error)
}

// T is what a check works with.
type T struct {
	Program
	// Prefix is the random start of every key. Each request carries it.
	Prefix string
}

// Args are the arguments of a request. They must marshal as JSON.
type Args map[string]any

// Command is a Redis command with its arguments.
type Command []any

// Request is one call to the student's program.
type Request struct {
	Op   string
	Args Args
	// Given is run on an emptied server before the call.
	Given []Command
	// Probes are run after the call. Their replies go in Call.Probed.
	Probes []Command
	// Interruption is nil unless another client acts in the middle of the call.
	Interruption *Interruption
}

// Interruption is what another client does between two of the student's steps.
type Interruption struct {
	// Story says what happens, such as "the user logs out".
	Story    string
	Commands []Command
	// AfterStep counts from 1. Race sets it.
	AfterStep int
}

// Expectation judges a finished call.
type Expectation func(*Call) error

// Try makes a call, which must not end in an error, and returns the first
// expectation that it breaks.
func (t *T) Try(ctx context.Context, request Request, expectations ...Expectation) error {
	call, err := t.Call(ctx, request)
	if err != nil {
		return err
	}
	if call.Failure != nil {
		return call.Failure
	}
	return call.Meets(expectations...)
}

// Race repeats a call with the interruption in each gap between its steps. A
// call of one step has no gap and passes. An interrupted call may end in an
// error, as WATCH does, so the expectations should be about Redis.
func (t *T) Race(ctx context.Context, request Request, meanwhile Interruption, expectations ...Expectation) error {
	request.Interruption = &meanwhile
	for meanwhile.AfterStep = 1; ; meanwhile.AfterStep++ {
		call, err := t.Call(ctx, request)
		if err != nil || call.InterruptedAfter == 0 {
			return err
		}
		if err := call.Meets(expectations...); err != nil {
			return err
		}
	}
}

// Hash returns the commands that create a hash with a TTL.
func Hash(key string, fields map[string]string, ttl time.Duration) []Command {
	hset := Command{"HSET", key}
	for name, value := range fields {
		hset = append(hset, name, value)
	}
	return []Command{hset, {"PEXPIRE", key, ttl.Milliseconds()}}
}

// Unusual returns a random whole number of seconds between low and high that
// is never near a whole minute, so that no hard-coded duration can match it.
// The bounds must be at least a minute apart.
func Unusual(low, high time.Duration) time.Duration {
	return (low + rand.N(high-low)).Truncate(time.Minute) + time.Duration(7+rand.N(47))*time.Second
}

// Word returns six random letters and digits, for an id or a value.
func Word() string {
	const smallest = 36 * 36 * 36 * 36 * 36
	return strconv.FormatInt(10*smallest+rand.Int64N(26*smallest), 36)
}
