package grade

import (
	"context"
	"slices"
	"sync/atomic"
	"time"

	"github.com/rehearse/rehearse/harness/internal/command"
	"github.com/rehearse/rehearse/harness/internal/proxy"
	"github.com/rehearse/rehearse/harness/internal/reply"
	"github.com/rehearse/rehearse/harness/judge"
)

// maxCommands is the most that one call may send: enough to take the largest
// hash of any scenario field by field.
const maxCommands = 5000

// injectedFault is the error of a step that a request makes fail.
const injectedFault = "the grader made this command fail, as a full server or a key of the wrong type would"

// A recording is what happens on the server during one call. The bench's lock
// guards it.
type recording struct {
	observer *observer
	request  judge.Request
	abort    context.CancelCauseFunc

	call    *judge.Call
	started time.Time
	sent    int
	// overhead is the time spent in the grader's part of the steps, in nanoseconds.
	overhead atomic.Int64
}

func (r *recording) notTheStudents() time.Duration { return time.Duration(r.overhead.Load()) }

// step lets one of the student's steps run, and records its effect. An error
// also ends the call.
func (r *recording) step(sent *proxy.Step) (err error) {
	began, inRedis := time.Now(), time.Duration(0)
	defer func() {
		if r.overhead.Add(int64(time.Since(began) - inRedis)); err != nil {
			r.abort(err)
		}
	}()
	if r.sent += len(sent.Commands); r.sent > maxCommands {
		return judge.Mistakef("your code sent more than %d commands in one call, and was stopped. Is there an endless loop?", maxCommands)
	}
	step := judge.Step{Commands: sent.Commands, Before: r.call.After}
	if err := r.interrupt(&step); err != nil {
		return err
	}
	step.After = step.Before
	if step.Failed = len(r.call.Steps)+1 == r.request.FailStep; step.Failed {
		step.Error, err = injectedFault, sent.Fail(injectedFault)
	} else {
		inRedis, err = r.run(sent, &step)
	}
	if err != nil {
		return err
	}
	step.Took = time.Since(r.started)
	r.call.Steps, r.call.After = append(r.call.Steps, step), step.After
	return nil
}

func (r *recording) interrupt(next *judge.Step) (err error) {
	if r.request.Meanwhile == nil || len(r.call.Steps) == 0 {
		return nil
	}
	if other := r.request.Meanwhile(r.call, *next); len(other.Commands) > 0 {
		next.Meanwhile = other.Story
		next.Before, err = r.observer.stateAfter(other.Commands...)
	}
	return err
}

// run also returns how long Redis took, which for a command that blocks is the student's time.
func (r *recording) run(sent *proxy.Step, step *judge.Step) (inRedis time.Duration, err error) {
	step.Commands, err = r.observer.withScripts(sent.Commands, func() error {
		began := time.Now()
		answer, err := sent.Run()
		if inRedis = time.Since(began); err != nil {
			return judge.Mistakef("the connection to Redis ended during your %s", step.Name())
		}
		if answer.Kind == reply.Error {
			step.Error = answer.Text
		}
		step.Aborted = len(sent.Commands) > 1 && answer.Kind == reply.Nil
		return nil
	})
	if err == nil && slices.ContainsFunc(step.Commands, func(args []string) bool { return command.Lookup(args).Writes }) {
		step.After, err = r.observer.stateAfter()
	}
	return inRedis, err
}
