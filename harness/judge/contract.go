package judge

import (
	"context"
	"slices"
)

// A Contract is the whole promise of one exercise: a model, and the situations
// in which a solution must do what the model does.
type Contract struct {
	// Scenario makes the call for a draw's traits. Given the same dice, it makes the same.
	Scenario func(*Draw) Scenario
	// Axes hold the traits. Each is tried alone, and together with each trait of another axis.
	Axes []Axis
	// Heavy are traits that take long, and so are only tried alone.
	Heavy []Trait
	// Paths are the cases, besides the plain one, that take another way through
	// the task. Crashes, races, errors and second calls are tried on each.
	Paths []Case
	// Pure marks a task that needs no Redis, and Unshared one whose keys no other client knows.
	Pure, Unshared bool
	// CrashClaim and RaceClaim are the claims that those checks rest on, if any.
	CrashClaim, RaceClaim string
}

// Holds returns a check that the effect is right in each case, or else in the plain one.
func (c Contract) Holds(title, claim string, cases ...Case) Check {
	if len(cases) == 0 {
		cases = []Case{{}}
	}
	return c.check(title, claim, func(e *examiner) error {
		return e.each(cases, func(t trial) error { t.effectOnly = true; return e.plainly(t) })
	})
}

// Judge returns the checks given, and then those that every contract has.
func (c Contract) Judge(own ...Check) Judge {
	paths := append([]Case{{}}, c.Paths...)
	onPaths := func(title, claim string, examine func(*examiner, trial) error) Check {
		return c.check(title, claim, func(e *examiner) error {
			return e.each(paths, func(t trial) error { return examine(e, t) })
		})
	}
	forgets := c.check("remembers nothing between calls", "", func(e *examiner) error { return e.callAgain(paths) })
	unusual := c.check("holds for unusual input", "", func(e *examiner) error {
		return e.each(slices.Concat(Each(c.Axes...), mixes(c.Axes, e.t.Dice), Each(c.Heavy)), e.plainly)
	})
	if c.Pure {
		return slices.Concat(own, Judge{forgets, unusual})
	}
	common := Judge{onPaths("survives a crash between commands", c.CrashClaim, (*examiner).plainly), forgets}
	if !c.Unshared {
		common = append(common, onPaths("copes with other clients", c.RaceClaim, (*examiner).race))
	}
	return slices.Concat(own, common, Judge{unusual, onPaths("passes on an error from Redis", "", (*examiner).failEachStep)})
}

func (c Contract) check(title, claim string, run func(*examiner) error) Check {
	return Check{Title: title, Claim: claim, Run: func(ctx context.Context, t *T) error {
		return run(&examiner{ctx: ctx, t: t, contract: c})
	}}
}
