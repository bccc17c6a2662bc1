package judge

import (
	"cmp"
	"encoding/json"
	"slices"
)

// A hearing holds one call against its scenario. The call is right if it did
// what the model does at some one moment between the events that interrupted it.
type hearing struct {
	Scenario
	call   *Call
	events []Event // in the order in which they took place
	// lastGap names the step that the last event followed.
	lastGap string
	// crashes says whether the states between steps are judged too.
	crashes bool
}

// An order is the model's effect at one place among the events.
type order struct {
	world   *World
	outcome Outcome
	// possible is false if an event, which did change Redis, would have found nothing to change.
	possible bool
}

// orders returns each way to place a model among the first events, the latest place first.
func (h hearing) orders(events int) (orders []order) {
	for _, model := range append([]Model{h.Model}, h.Alternatives...) {
		for place := events; place >= 0; place-- {
			o := order{world: h.after(place), possible: true}
			o.outcome = model(o.world)
			for _, event := range h.events[place:events] {
				done := len(o.world.commands)
				event.Do(o.world)
				o.possible = o.possible && len(o.world.commands) > done
			}
			orders = append(orders, o)
		}
	}
	return orders
}

// after returns the world as the first events alone would leave it.
func (h hearing) after(events int) *World {
	w := worldOf(h.call.Before, h.call.Before)
	for _, event := range h.events[:events] {
		event.Do(w)
	}
	return w
}

func (h hearing) verdict() error {
	owns := func(key string) bool { return slices.Contains(h.Keys, key) }
	if err := h.call.Meets(slices.Concat([]Expectation{SparesServer, TouchesOnly(owns), h.createsNothing}, h.Rules)...); err != nil {
		return err
	}
	if !h.mayGiveUp() {
		if err := h.matchesModel(); err != nil {
			return err
		}
	}
	if h.crashes {
		return h.survivesCrashes()
	}
	return nil
}

// mayGiveUp reports whether the call ended in an error for which it had cause.
func (h hearing) mayGiveUp() bool {
	_, failed := h.call.FirstStep(func(s Step) bool { return s.Failed || s.Aborted && len(h.events) > 0 })
	return h.call.Failure != nil && (failed || slices.ContainsFunc(h.events, func(e Event) bool { return !e.Routine }))
}

func (h hearing) matchesModel() error {
	var wrongKeys, wrongAnswer, unfitAnswer error
	reached, answered, answerFits := false, false, false
	for _, o := range h.orders(len(h.events)) {
		answer := h.answers(o.outcome)
		answerFits, unfitAnswer = answerFits || answer == nil, cmp.Or(unfitAnswer, answer)
		if err := h.call.endsAs(o.world, h.Keys); err != nil {
			wrongKeys = cmp.Or(wrongKeys, err)
			continue
		}
		// An answer may be stale, as long as it goes with the same keys.
		reached, answered, wrongAnswer = reached || o.possible, answered || answer == nil, cmp.Or(wrongAnswer, answer)
	}
	switch {
	case reached && answered:
		return nil
	case reached:
		return wrongAnswer
	case !answerFits:
		return unfitAnswer
	case len(h.events) == 0:
		return cmp.Or(h.call.Meets(h.Diagnoses...), wrongKeys)
	}
	return wrongKeys
}

func (h hearing) answers(want Outcome) error {
	switch failure := h.call.Failure; {
	case failure != nil && want.MayFail, failure == nil && want.Otherwise == "":
		return nil
	case failure != nil && want.Otherwise != "":
		result, _ := json.Marshal(want.Result) // Returns reports one that cannot be spelt
		return Reword(failure, "", ", where the result should be "+clip(string(result)))
	case failure != nil:
		return failure
	}
	return Returns(want.Result, want.Otherwise)(h.call)
}

// eachStep judges every step, knowing the world without the call and the worlds that the call may lead to.
func (h hearing) eachStep(judge func(step Step, without *World, with []order) error) error {
	events, without, with := 0, h.after(0), h.orders(0)
	for _, step := range h.call.Steps {
		if step.Meanwhile != "" {
			events++
			without, with = h.after(events), slices.DeleteFunc(h.orders(events), func(o order) bool { return !o.possible })
		}
		if err := judge(step, without, with); err != nil {
			return err
		}
	}
	return nil
}

// createsNothing expects that a key which should not come to be never does, not even for a moment.
func (h hearing) createsNothing(*Call) error {
	return h.eachStep(func(step Step, without *World, with []order) error {
		for _, key := range h.Keys {
			switch {
			case !step.After.Keys[key].Exists() || without.Exists(key):
			case slices.ContainsFunc(with, func(o order) bool { return o.world.Exists(key) }):
			case h.call.Before.Keys[key].Exists():
				return Mistakef("your %s brought the key back", step.Name())
			default:
				return Mistakef("your %s created the key %s, although there was nothing to write to", step.Name(), key)
			}
		}
		return nil
	})
}

func (h hearing) survivesCrashes() error {
	return h.eachStep(func(step Step, without *World, with []order) (err error) {
		if !step.changed() {
			return nil
		}
		for _, o := range with {
			mistake := h.between(step, without, o.world)
			if mistake == nil {
				return nil
			}
			err = cmp.Or(err, mistake)
		}
		return err
	})
}

func (h hearing) between(step Step, from, to *World) error {
	for _, key := range h.Keys {
		if err := h.call.liesBetween(step, key, from.keys[key], to.keys[key]); err != nil {
			return err
		}
	}
	crashed := &Call{Before: h.call.Before, After: step.After}
	if h.Atomic != "" && crashed.endsAs(from, h.Keys) != nil && crashed.endsAs(to, h.Keys) != nil {
		return Mistakef(h.Atomic, step.Name())
	}
	return nil
}
