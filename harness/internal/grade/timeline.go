package grade

import (
	"maps"
	"slices"
	"time"

	"github.com/rehearse/rehearse/harness/internal/timeline"
	"github.com/rehearse/rehearse/harness/judge"
	"github.com/rehearse/rehearse/harness/result"
)

// What a timeline shows of a call.
const (
	maxEvents      = 30
	maxKeys        = 4
	maxTimedFields = 3
)

// A story is the timeline of one call, as it is being told.
type story struct {
	call   *judge.Call
	named  map[string]bool // the words of the call's commands
	events []result.Event
}

func timelineOf(call *judge.Call) *result.Timeline {
	if call == nil || len(call.Steps) == 0 {
		return nil
	}
	s := story{call: call, named: map[string]bool{}}
	for _, step := range call.Steps {
		for _, word := range slices.Concat(step.Commands...) {
			s.named[word] = true
		}
	}
	s.add(result.Event{Note: "the grader calls " + call.Op}, 0, call.Before)
	for _, step := range call.Steps {
		s.tell(step)
	}
	if call.Result != nil {
		s.add(result.Event{Note: "your code returns"}, call.Steps[len(call.Steps)-1].Took, call.After)
	}
	return &result.Timeline{Events: s.events}
}

// tell shows the commands of a step one below the other, and their joint effect after the last.
func (s *story) tell(step judge.Step) {
	if step.Meanwhile != "" {
		s.add(result.Event{Note: "meanwhile, " + step.Meanwhile}, step.Took, step.Before)
	}
	for i, args := range step.Commands {
		text, state := timeline.Spell(args), step.Before
		if i > 0 && args[0] != "EXEC" {
			text = "  " + text
		}
		if i == len(step.Commands)-1 {
			if state = step.After; step.Error != "" {
				text += "  → " + step.Error
			} else if step.Aborted {
				text += "  → aborted by WATCH"
			}
		}
		s.add(result.Event{Command: text}, step.Took, state)
	}
}

func (s *story) add(event result.Event, at time.Duration, state judge.State) {
	if len(s.events) > maxEvents {
		return
	} else if len(s.events) == maxEvents {
		event = result.Event{Note: "later commands are left out"}
	}
	event.AtMS, event.Lives = at.Milliseconds(), []result.Life{}
	names := slices.Sorted(maps.Keys(state.Keys))
	if len(s.call.Before.Keys) > maxKeys {
		names = slices.DeleteFunc(names, func(name string) bool { return !s.named[name] })
	}
	for _, name := range names[:min(len(names), 2*maxKeys)] {
		key, life := state.Keys[name], result.Life{Key: name, RemainingMS: result.NoExpiry}
		if !key.Deadline.IsZero() {
			life.RemainingMS = key.Deadline.Sub(state.At).Milliseconds()
		}
		event.Lives = append(event.Lives, life)
		fields := slices.Sorted(maps.Keys(key.FieldDeadlines))
		for _, field := range fields[:min(len(fields), maxTimedFields)] {
			event.Lives = append(event.Lives, result.Life{Key: name, Field: field, RemainingMS: key.FieldDeadlines[field].Sub(state.At).Milliseconds()})
		}
	}
	s.events = append(s.events, event)
}
