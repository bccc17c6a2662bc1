package judge

import (
	"slices"
	"time"
)

const (
	// mostConflicts is how many times in a row a program that retries is made to.
	mostConflicts = 12
	// backingOff is the length of a call that has begun to wait between its tries.
	// More conflicts would only run it out of time.
	backingOff = 200 * time.Millisecond
)

// race lets each event take place in each gap of the call. If the program uses
// WATCH, it does so again after one spoilt transaction, after two, and so on,
// since a retry may be less careful than the first try.
func (e *examiner) race(t trial) error {
	scenario, _ := e.draw(t)
	for ; t.conflicts <= mostConflicts && len(scenario.Events) > 0; t.conflicts++ {
		call, err := e.try(t)
		if err != nil || aborts(call) < t.conflicts {
			return err
		}
		// Only the gaps after the last conflict are new.
		first := 1
		for i, step := range call.Steps {
			if step.Aborted {
				first = i + 1
			}
		}
		// A try under WATCH is like the one before it.
		if t.conflicts < 2 || !watches(call.Steps[first:]) {
			if err := e.interruptEach(t, len(scenario.Events), first, len(call.Steps)); err != nil {
				return err
			}
		}
		if call.Sent("WATCH") == nil || call.Took > backingOff {
			break
		}
	}
	return nil
}

func (e *examiner) interruptEach(t trial, events, first, steps int) error {
	for t.afterStep = first; t.afterStep < min(steps, first+mostSteps); t.afterStep++ {
		for t.event = 1; t.event <= events; t.event++ {
			if err := e.plainly(t); err != nil {
				return err
			}
		}
	}
	return nil
}

func aborts(call *Call) (count int) {
	for _, step := range call.Steps {
		if step.Aborted {
			count++
		}
	}
	return count
}

func watches(steps []Step) bool {
	return slices.ContainsFunc(steps, func(s Step) bool { return s.Name() == "WATCH" })
}

// interrupter returns the trial's Request.Meanwhile, which tells the hearing of each event.
func (t trial) interrupter(h *hearing) func(*Call, Step) Interruption {
	return func(sofar *Call, next Step) Interruption {
		var event Event
		switch {
		case t.event > 0 && len(sofar.Steps) == t.afterStep:
			event = h.Events[t.event-1]
		case aborts(sofar) < t.conflicts && next.Name() == "transaction":
			event = h.Events[0]
		default:
			return Interruption{}
		}
		world := worldOf(next.Before, sofar.Before)
		if event.Do(world); len(world.commands) > 0 {
			h.events, h.lastGap = append(h.events, event), sofar.Steps[len(sofar.Steps)-1].Name()
		}
		return Interruption{Story: event.Story, Commands: world.commands}
	}
}

// tellEvents puts the last event that interrupted the call into a mistake's message.
func (h *hearing) tellEvents(err error) error {
	if len(h.events) == 0 {
		return err
	}
	last, retry, lesson := h.events[len(h.events)-1], "", ""
	if len(h.events) > 1 {
		retry = "another client made your transaction fail. On the next try, "
	}
	if last.Lesson != "" {
		lesson = ". " + last.Lesson
	}
	return Reword(err, retry+"after your "+h.lastGap+", "+last.Story+". Then ", lesson)
}
