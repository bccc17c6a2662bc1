package judge

import (
	"context"
	"errors"
	"slices"
	"strings"
)

// An examiner runs the trials of one check.
type examiner struct {
	ctx      context.Context
	t        *T
	contract Contract
}

// A trial is all that it takes to make a call again.
type trial struct {
	traits      Case
	names, seed uint64
	// effectOnly leaves the states between steps to a later check.
	effectOnly bool
	failStep   int
	// conflicts is how many transactions under WATCH another client spoils.
	conflicts int
	// event, by its index from 1, takes place after the step afterStep.
	event, afterStep int
}

// each examines the cases in turn, and explains the first mistake.
func (e *examiner) each(cases []Case, examine func(trial) error) error {
	for _, traits := range cases {
		if err := e.explain(trial{traits: traits, names: e.t.Uint64(), seed: e.t.Uint64()}, examine); err != nil {
			return err
		}
	}
	return nil
}

// explain examines a trial. After a mistake it drops every trait that the
// mistake does not need, and names those that remain.
func (e *examiner) explain(t trial, examine func(trial) error) error {
	remembers, err := e.t.BlameMemory(e.ctx, examine(t), func() error { return examine(t) })
	if err == nil {
		return nil
	}
	for i := len(t.traits) - 1; i >= 0 && !remembers && canGoOn(err); i-- {
		simpler := t
		simpler.traits = slices.Delete(slices.Clone(t.traits), i, i+1)
		if still := examine(simpler); still != nil {
			t, err = simpler, still
		}
	}
	if len(t.traits) == 0 {
		return err
	}
	var traits []string
	for _, trait := range t.traits {
		traits = append(traits, string(trait))
	}
	return Reword(err, "", ".\nIt goes wrong when "+strings.Join(traits, ", and ")+".")
}

// canGoOn reports whether err is a mistake of a program that is still running.
func canGoOn(err error) bool {
	mistake, ok := errors.AsType[*Mistake](err)
	return ok && mistake.Call != nil
}

func (e *examiner) plainly(t trial) error {
	_, err := e.try(t)
	return err
}

func (e *examiner) failEachStep(t trial) error {
	return EachFault(func(failStep int) (*Call, error) {
		t.failStep = failStep
		return e.try(t)
	})
}

// callAgain takes one id through every path, to and fro, and with the very same
// arguments twice, while Redis changes behind the program's back.
func (e *examiner) callAgain(paths []Case) error {
	first := trial{names: e.t.Uint64(), seed: e.t.Uint64()}
	trials := []trial{first}
	for _, traits := range paths {
		trials = append(trials, trial{traits: traits, names: first.names, seed: first.seed}, trial{names: first.names, seed: e.t.Uint64()})
	}
	// A path that is taken first may be remembered too, such as an id that was unknown.
	for _, traits := range paths[1:] {
		names, seed := e.t.Uint64(), e.t.Uint64()
		trials = append(trials, trial{traits: traits, names: names, seed: seed}, trial{names: names, seed: seed})
	}
	for _, t := range trials {
		if _, err := e.t.BlameMemory(e.ctx, e.plainly(t), func() error { return e.plainly(t) }); err != nil {
			return err
		}
	}
	return nil
}

func (e *examiner) draw(t trial) (Scenario, *World) {
	d := &Draw{
		Dice: NewDice(t.seed), Names: NewDice(t.names), Language: e.t.Language(), Literals: e.t.Literals,
		World: worldOf(State{}, State{}), traits: t.traits,
	}
	return e.contract.Scenario(d), d.World
}

// try makes a trial's call and judges it. There is no call if the program did not answer.
func (e *examiner) try(t trial) (*Call, error) {
	scenario, seeded := e.draw(t)
	h := hearing{Scenario: scenario, crashes: !t.effectOnly}
	request := Request{Op: h.Op, Prefix: h.Prefix, Args: h.Args, Given: seeded.commands, FailStep: t.failStep, Meanwhile: t.interrupter(&h)}
	call, err := e.t.Call(e.ctx, request)
	if err != nil {
		return nil, h.tellEvents(err)
	}
	h.call = call
	mistake, ok := errors.AsType[*Mistake](h.verdict())
	if !ok || h.outranTimers(seeded) {
		return call, nil
	}
	shown := *mistake
	shown.Call = call
	return call, h.tellEvents(&shown)
}

// outranTimers reports whether a timer may really have run out during the call,
// which the model knows nothing of. A slow machine then decides nothing.
func (h hearing) outranTimers(seeded *World) bool {
	took, started := h.call.Took, h.orders(0)[0].world.shortest
	return seeded.shortest > 0 && took >= seeded.shortest || started > 0 && took >= started-2*rounding
}
