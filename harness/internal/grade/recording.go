package grade

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/rehearse/rehearse/harness/internal/reply"
	"github.com/rehearse/rehearse/harness/judge"
	"github.com/rehearse/rehearse/harness/result"
)

const (
	// maxCommands is the most that one call may send.
	maxCommands = 500
	// maxEvents is where a call's timeline is cut short.
	maxEvents = 30
)

// A recording is what happens on the server during one call. The proxy's lock
// guards it.
type recording struct {
	observer     *observer
	interruption *judge.Interruption
	abort        context.CancelCauseFunc

	call     judge.Call
	events   []result.Event
	sent     int
	finished bool
}

func startRecording(ctx context.Context, o *observer, request judge.Request, abort context.CancelCauseFunc) (*recording, error) {
	if err := o.do(ctx, slices.Concat([]judge.Command{{"FLUSHDB"}}, request.Given)...); err != nil {
		return nil, err
	}
	before, err := o.state(ctx)
	if err != nil {
		return nil, err
	}
	r := &recording{observer: o, interruption: request.Interruption, abort: abort, call: judge.Call{Before: before}}
	r.note(result.Event{Note: "the grader calls " + request.Op}, before)
	return r, nil
}

// command lets one of the student's commands run, and records its effect. An
// error also ends the call.
func (r *recording) command(ctx context.Context, args []string, send func() (reply.Value, error)) (err error) {
	defer func() {
		if err != nil {
			r.abort(err)
		}
	}()
	if r.sent++; r.sent > maxCommands {
		return judge.Mistakef("your code sent more than %d commands in one call, and was stopped. Is there an endless loop?", maxCommands)
	}
	if err := r.interrupt(ctx); err != nil {
		return err
	}
	if _, err := r.observer.ran(ctx); err != nil { // the grader's own commands
		return err
	}
	answer, err := send()
	if err != nil {
		return judge.Mistakef("the connection to Redis ended during your %s", args[0])
	}
	if args[0] == "MULTI" || answer.IsStatus("QUEUED") {
		return nil // nothing runs before EXEC
	}
	ran, err := r.observer.ran(ctx)
	if err != nil {
		return err
	}
	if len(ran) == 0 {
		ran = [][]string{args} // MONITOR leaves out what Redis rejects
	}
	if args[0] == "EXEC" {
		ran = slices.Insert(ran, 0, []string{"MULTI"})
	}
	after, err := r.observer.state(ctx)
	if err != nil {
		return err
	}
	r.noteStep(judge.Step{Commands: ran, After: after}, answer)
	return nil
}

func (r *recording) interrupt(ctx context.Context) error {
	if r.interruption == nil || r.call.InterruptedAfter > 0 || len(r.call.Steps) != r.interruption.AfterStep {
		return nil
	}
	if err := r.observer.do(ctx, r.interruption.Commands...); err != nil {
		return err
	}
	state, err := r.observer.state(ctx)
	r.call.InterruptedAfter = len(r.call.Steps)
	r.note(result.Event{Note: "meanwhile, " + r.interruption.Story}, state)
	return err
}

func (r *recording) finish(ctx context.Context) (call *judge.Call, err error) {
	r.finished = true
	r.call.After, err = r.observer.state(ctx)
	r.note(result.Event{Note: "your code returns"}, r.call.After)
	return &r.call, err
}

// noteStep shows the commands of a step one below the other, and their joint
// effect after the last.
func (r *recording) noteStep(step judge.Step, answer reply.Value) {
	r.call.Steps = append(r.call.Steps, step)
	for i, command := range step.Commands {
		text := spell(command)
		if i > 0 && command[0] != "EXEC" {
			text = "  " + text
		}
		if i < len(step.Commands)-1 {
			// No time passes inside a step, so the keys are as they were.
			last := r.events[len(r.events)-1]
			r.add(result.Event{AtMS: last.AtMS, Command: text, Lives: last.Lives})
			continue
		}
		if answer.Kind == reply.Error {
			text += "  → " + answer.Text
		} else if command[0] == "EXEC" && answer.Kind == reply.Nil {
			text += "  → aborted by WATCH"
		}
		r.note(result.Event{Command: text}, step.After)
	}
}

func (r *recording) note(event result.Event, state judge.State) {
	event.AtMS, event.Lives = state.At.Sub(r.call.Before.At).Milliseconds(), []result.Life{}
	for _, name := range slices.Sorted(maps.Keys(state.Keys)) {
		key, life := state.Keys[name], result.Life{Key: name, RemainingMS: result.NoExpiry}
		if !key.Deadline.IsZero() {
			life.RemainingMS = key.Deadline.Sub(state.At).Milliseconds()
		}
		event.Lives = append(event.Lives, life)
		for _, field := range slices.Sorted(maps.Keys(key.FieldDeadlines)) {
			event.Lives = append(event.Lives, result.Life{Key: name, Field: field, RemainingMS: key.FieldDeadlines[field].Sub(state.At).Milliseconds()})
		}
	}
	r.add(event)
}

func (r *recording) add(event result.Event) {
	switch {
	case len(r.events) < maxEvents:
		r.events = append(r.events, event)
	case len(r.events) == maxEvents:
		event.Command, event.Note = "", "later commands are left out"
		r.events = append(r.events, event)
	}
}

// spell writes a command as one would type it. A script's text and arguments
// are left out, since the commands that it runs follow.
func spell(command []string) string {
	if strings.HasPrefix(command[0], "EVAL") {
		return command[0] + " (your script)"
	}
	words := slices.Clone(command)
	for i, word := range words {
		if words[i] = reply.Quote(word); word != "" && words[i] == `"`+word+`"` && !strings.ContainsAny(word, " '") {
			words[i] = word
		}
	}
	return strings.Join(words, " ")
}
