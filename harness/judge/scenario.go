package judge

import (
	"slices"
)

// A Trait is one way in which a scenario differs from the plain one. It
// completes the sentence "It goes wrong when ...".
type Trait string

// An Axis is traits that exclude each other.
type Axis []Trait

// A Case is the traits of one scenario. With none, it is the plain one.
type Case []Trait

// Each returns a case for each trait of the axes.
func Each(axes ...Axis) (cases []Case) {
	for _, trait := range slices.Concat(axes...) {
		cases = append(cases, Case{trait})
	}
	return cases
}

// Cross returns every case that takes at most one trait from each axis, the simplest first.
func Cross(axes ...Axis) []Case {
	cases := []Case{{}}
	for _, axis := range axes {
		for _, base := range cases {
			for _, trait := range axis {
				cases = append(cases, append(slices.Clone(base), trait))
			}
		}
	}
	slices.SortStableFunc(cases, func(a, b Case) int { return len(a) - len(b) })
	return cases
}

// mixes returns random cases in which every two traits of different axes meet.
func mixes(axes []Axis, dice Dice) (cases []Case) {
	met := map[[2]Trait]bool{}
	for i, axis := range axes {
		for _, first := range axis {
			for _, second := range slices.Concat(axes[i+1:]...) {
				if !met[[2]Trait{first, second}] {
					cases = append(cases, mix(Case{first, second}, axes, met, dice))
				}
			}
		}
	}
	return cases
}

// mix adds to a case, from each other axis, the trait that meets the most new ones.
func mix(chosen Case, axes []Axis, met map[[2]Trait]bool, dice Dice) Case {
	for _, a := range dice.Perm(len(axes)) {
		if slices.ContainsFunc(axes[a], func(t Trait) bool { return slices.Contains(chosen, t) }) {
			continue
		}
		best, most := Trait(""), 0
		for _, i := range dice.Perm(len(axes[a])) {
			trait := axes[a][i]
			if strangers := len(slices.DeleteFunc(slices.Clone(chosen), func(t Trait) bool { return met[[2]Trait{t, trait}] })); strangers > most {
				best, most = trait, strangers
			}
		}
		if most > 0 {
			chosen = append(chosen, best)
		}
	}
	for _, a := range chosen {
		for _, b := range chosen {
			met[[2]Trait{a, b}] = true
		}
	}
	return chosen
}

// A Draw is what a scenario is made from.
type Draw struct {
	Dice
	// Names draws the prefix and the ids, which a second call shares with the first.
	Names    Dice
	Language string
	// Literals returns T.Literals.
	Literals func() []string
	// World is empty, for the scenario to put its keys in.
	World  *World
	traits Case
}

// Has reports whether the scenario is to have the trait.
func (d *Draw) Has(trait Trait) bool { return slices.Contains(d.traits, trait) }

// A Scenario is one call, with what it must do.
type Scenario struct {
	Op, Prefix string
	Args       Args
	// Keys are those that the call may change.
	Keys []string
	// Model does what the task promises. Any of Alternatives may be done instead.
	Model        Model
	Alternatives []Model
	// Atomic, if set, demands that Redis is at every moment as before the call or
	// as after it. It is the message for a step that leaves it otherwise, which %s names.
	Atomic string
	// Events are what other clients may do in a gap between two steps. The first
	// is also what spoils a WATCH time after time, so it must leave the key there.
	Events []Event
	// Rules are what the task demands besides its effect.
	Rules []Expectation
	// Diagnoses may have better words for a right answer with the wrong keys. They decide nothing.
	Diagnoses []Expectation
}

// A Model does to a world what a call should do to Redis.
type Model func(*World) Outcome

// An Outcome is what a call should answer. The zero value takes any result.
type Outcome struct {
	Result any
	// Otherwise is what the student is told of another result.
	Otherwise string
	// MayFail lets the answer be an error too.
	MayFail bool
}

// An Event is something that another client, or the clock, does during a call.
type Event struct {
	// Story completes "after your HGET, ...".
	Story string
	Do    func(*World)
	// Lesson follows the message of a mistake that the event brings out.
	Lesson string
	// Routine marks an event that the task says is no error. After any other, and
	// after a transaction that WATCH aborted, a call may give up with one.
	Routine bool
}
