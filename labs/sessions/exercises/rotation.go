package exercises

import (
	"github.com/rehearse/rehearse/harness/judge"
	"github.com/rehearse/rehearse/labs/internal/scenario"
)

func rotation() judge.Judge {
	const rotated judge.Trait = "the session has already moved to the new id, as after a double click"
	contract := judge.Contract{
		Axes:  sessionAxes(judge.Axis{scenario.Missing, scenario.Anonymous, scenario.Bare, rotated}),
		Heavy: heavy, Paths: []judge.Case{missing, {rotated}}, CrashClaim: "rotation", RaceClaim: "rotation",
		Scenario: func(d *judge.Draw) judge.Scenario {
			idle := drawIdle(d).Length
			old := stored(d, idle)
			next := old.Sibling()
			if d.Has(rotated) {
				d.World.Rename(old.Key, next.Key)
			}
			return judge.Scenario{
				Op: "rotate", Prefix: old.Prefix, Args: judge.Args{"old_id": old.ID, "new_id": next.ID}, Keys: []string{next.Key, old.Key},
				Model: func(w *judge.World) judge.Outcome {
					if !w.Exists(old.Key) {
						return judge.Outcome{Result: false, Otherwise: "there was no session to move, so the result must be false"}
					}
					w.Rename(old.Key, next.Key)
					return judge.Outcome{Result: true, Otherwise: "there was a session to move, so the result must be true"}
				},
				Atomic: "after your %s the move is half made; a crash there would leave it so",
				Events: append(old.Writes(), old.Renewal(idle),
					old.Expiry("An expired session gives false and no error, so the look and the move must be one step")),
				Rules: []judge.Expectation{oneIDAtATime(old.Key, next.Key)},
			}
		},
	}
	return contract.Judge(
		contract.Holds("moves the session to the new id", "fixation"),
		contract.Holds("carries every timer over", "rotation", judge.Case{scenario.Timed}),
		contract.Holds("copes with an expired session", "rotate-expired", missing, judge.Case{rotated}),
	)
}

func oneIDAtATime(old, next string) judge.Expectation {
	both := func(s judge.State) bool { return s.Keys[old].Exists() && s.Keys[next].Exists() }
	return func(c *judge.Call) error {
		if both(c.After) {
			return judge.Mistakef("the old id still works, so an attacker who planted it keeps a session")
		}
		if step, found := c.FirstStep(func(s judge.Step) bool { return both(s.After) }); found {
			return judge.Mistakef("after your %s both ids work; a crash there would leave the planted id alive", step.Name())
		}
		return nil
	}
}
