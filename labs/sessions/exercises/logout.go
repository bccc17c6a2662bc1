package exercises

import (
	"strconv"

	"github.com/rehearse/rehearse/harness/judge"
	"github.com/rehearse/rehearse/labs/internal/scenario"
)

func logout() judge.Judge {
	contract := judge.Contract{
		Axes:  sessionAxes(judge.Axis{scenario.Missing, scenario.Anonymous, scenario.Bare}),
		Heavy: heavy, Paths: []judge.Case{missing}, RaceClaim: "logout",
		Scenario: func(d *judge.Draw) judge.Scenario {
			idle := drawIdle(d).Length
			s := stored(d, idle)
			return judge.Scenario{
				Op: "logout", Prefix: s.Prefix, Args: judge.Args{"id": s.ID}, Keys: []string{s.Key},
				Model: func(w *judge.World) judge.Outcome {
					w.Delete(s.Key)
					return judge.Outcome{}
				},
				Events:    append(s.Writes(), s.Renewal(idle), s.Logout("")),
				Rules:     []judge.Expectation{notLeftToATimer},
				Diagnoses: []judge.Expectation{stillThere(s.Key)},
			}
		},
	}
	return contract.Judge(
		contract.Holds("ends the session at once", "logout"),
		contract.Holds("leaves other sessions alone", "logout", judge.Case{scenario.Neighbours}),
		contract.Holds("can be done twice", "logout", missing),
	)
}

// notLeftToATimer catches a TTL so short that it may have run out before the grader looked.
func notLeftToATimer(c *judge.Call) error {
	last := c.Sent("PEXPIRE", "PEXPIREAT", "EXPIRE", "EXPIREAT", "DEL", "UNLINK", "HDEL", "HGETDEL")
	if len(last) > 2 && last[0] == "PEXPIRE" {
		if ms, _ := strconv.Atoi(last[2]); ms > 0 {
			return judge.Mistakef("the session is still there for %d ms: a request in that time renews it", ms)
		}
	}
	return nil
}

func stillThere(key string) judge.Expectation {
	return func(c *judge.Call) error {
		switch before, after := c.Before.Keys[key], c.After.Keys[key]; {
		case !after.Exists():
			return nil
		case len(after.Fields) < len(before.Fields):
			return judge.Mistakef("you removed fields from the session, but the key is still there with the rest of its data")
		case after.Deadline.Before(before.Deadline) && !after.Deadline.IsZero():
			return judge.Mistakef("the session is still there for %d s: a copied cookie works, and each use of it renews the TTL", c.After.Left(after.Deadline))
		}
		return nil
	}
}
