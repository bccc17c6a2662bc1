// Package judge is what a course compiled into a binary imports to say when an
// exercise is solved. A judge sets Redis up, calls the student's program and
// looks at Redis after each of its steps. It judges effects, so every correct
// solution passes. Most judges are a [Contract]: a model of the task, which is
// held against the program over many scenarios.
package judge

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
)

// Judge is the checks of one exercise. They run in order until one fails.
type Judge []Check

// Check is one thing that a solution must do.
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
	// Call is the one to show with the message; nil for the latest.
	Call *Call
}

func (m *Mistake) Error() string { return m.Message }

// Mistakef returns a *Mistake with that message.
func Mistakef(format string, args ...any) error {
	return &Mistake{Message: fmt.Sprintf(format, args...)}
}

// Reword puts text before and after the message of a *Mistake, and returns any
// other error as it is.
func Reword(err error, before, after string) error {
	mistake, ok := errors.AsType[*Mistake](err)
	if !ok {
		return err
	}
	reworded := *mistake
	reworded.Message = before + mistake.Message + after
	return &reworded
}

// Program is the student's program together with the server that it uses.
type Program interface {
	// Call makes one request. A crash or a program that hangs is a *Mistake,
	// and no call can follow it.
	Call(ctx context.Context, request Request) (*Call, error)
	// Restart makes the next call start a new process.
	Restart()
	// Language is the extension of the program's main file, such as "go".
	Language() string
	// Sources returns the text of the program's source files, by name.
	Sources() map[string]string
}

// T is what a check works with.
type T struct {
	Program
	// Dice are seeded from the program's sources, so the same code gets the same grade.
	Dice
}

// Dice draw the random values of a check.
type Dice struct{ *rand.Rand }

// NewDice returns dice that always draw the same for the same seed.
func NewDice(seed uint64) Dice { return Dice{rand.New(rand.NewPCG(seed, 0))} }

// Args are the arguments of a request. They must marshal as JSON.
type Args map[string]any

// Command is a Redis command with its arguments.
type Command []any

// Request is one call to the student's program.
type Request struct {
	Op string
	// Prefix is the start of every key. It is sent as the argument "prefix".
	Prefix string
	Args   Args
	// Given is run before the call, on an emptied server unless Continues is set.
	Given     []Command
	Continues bool
	// Probes are run after the call. Their replies go in Call.Probed.
	Probes []Command
	// Meanwhile, if set, is asked in each gap between two steps what another
	// client does there. It gets the call so far, and the step that is to come.
	Meanwhile func(sofar *Call, next Step) Interruption
	// FailStep is the step, counted from 1, that gets an error in place of running.
	FailStep int
	// Random, if set, is what the program's secure generator gives first during the call.
	Random []byte
}

// Interruption is what another client does between two of the student's steps.
// With no commands, it does nothing.
type Interruption struct {
	// Story says what happens, such as "the user logs out".
	Story    string
	Commands []Command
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
