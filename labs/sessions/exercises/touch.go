package exercises

import (
	"github.com/rehearse/rehearse/harness/judge"
	"github.com/rehearse/rehearse/labs/internal/scenario"
)

func touch() judge.Judge {
	contract := judge.Contract{
		Axes:  sessionAxes(scenario.Durations, judge.Axis{scenario.Missing, scenario.Anonymous, scenario.Bare}),
		Heavy: heavy, Paths: []judge.Case{missing}, RaceClaim: "sliding",
		Scenario: func(d *judge.Draw) judge.Scenario {
			idle := drawIdle(d)
			s := stored(d, idle.Length)
			return judge.Scenario{
				Op: "touch", Prefix: s.Prefix, Args: judge.Args{"id": s.ID, "idle_ms": idle.Length.Milliseconds()}, Keys: []string{s.Key},
				Model: func(w *judge.World) judge.Outcome {
					if !w.Exists(s.Key) {
						return judge.Outcome{Otherwise: "there is no such session, but you returned one"}
					}
					w.Expire(s.Key, idle)
					return judge.Outcome{Result: w.Fields(s.Key), Otherwise: "the session exists, but you did not return its fields"}
				},
				Rules: []judge.Expectation{notEmpty},
				Events: append(s.Writes(),
					s.Expiry("Renew it in the same step as you read it, or look at what the renewal answers"), s.Logout("")),
			}
		},
	}
	return contract.Judge(
		contract.Holds("returns the session and restarts its countdown", "sliding", judge.Cross(judge.Axis{scenario.JustRenewed, scenario.LongerLeft})...),
		contract.Holds("finds nothing under an unknown id", "expire-missing", missing),
		contract.Holds("leaves the fields' timers alone", "field-timer-cleared", judge.Case{scenario.Timed}),
	)
}

func notEmpty(c *judge.Call) error {
	if string(c.Result) == "{}" && c.Failure == nil {
		return judge.Mistakef("you returned an empty session, which passes for a live one. HGETALL answers with an empty hash for a missing key")
	}
	return nil
}
