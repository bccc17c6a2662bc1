package exercises

import (
	"slices"
	"time"

	"github.com/rehearse/rehearse/harness/judge"
	"github.com/rehearse/rehearse/labs/internal/scenario"
)

const bareRecord judge.Trait = "the record has only the fields that the task names"

func order() judge.Judge {
	contract := validation(false, []judge.Case{{tooQuiet}}, quietness, idleLimits)
	return contract.Judge(slices.Concat(judge.Judge{
		contract.Holds("refuses an idle session", "order", judge.Case{tooQuiet}),
		contract.Holds("stamps an active session", "idle"),
	}, idleChecks(contract), judge.Judge{
		contract.Holds("writes nothing for an unknown id", "logout", judge.Case{scenario.Missing}, judge.Case{scenario.Missing, idleOff}),
	})...)
}

func absoluteCap() judge.Judge {
	contract := validation(true, []judge.Case{{tooQuiet}, {tooOld}}, quietness, ages, idleLimits, capLimits)
	return contract.Judge(slices.Concat(judge.Judge{
		contract.Holds("ends an old session, however active", "cap", judge.Case{tooOld}),
		contract.Holds("does not let activity move the cap", "keepalive"),
		contract.Holds("keeps the idle limit under a cap", "idle", judge.Case{tooQuiet}),
	}, idleChecks(contract), capChecks(contract), judge.Judge{
		contract.Holds("writes nothing for an unknown id", "logout", judge.Cross(judge.Axis{scenario.Missing}, judge.Axis{idleOff}, judge.Axis{capOff})...),
	})...)
}

// validation is the contract of validate, with or without a cap.
func validation(capped bool, refusals []judge.Case, axes ...judge.Axis) judge.Contract {
	return judge.Contract{
		Axes: append(axes, scenario.Clocks, scenario.Names, scenario.Contents, scenario.TimeLeft,
			judge.Axis{scenario.Missing, scenario.Neighbours, bareRecord}),
		Heavy: []judge.Trait{scenario.Large}, Paths: append(refusals, judge.Case{scenario.Missing}, judge.Case{idleOff}), RaceClaim: "logout",
		Scenario: func(d *judge.Draw) judge.Scenario {
			s, at, life := scenario.Name(d), drawSituation(d), d.Unusual(400*time.Hour, 500*time.Hour)
			record := map[string]string{"createdAt": scenario.UnixMS(at.now.Add(-at.age)), "lastActivity": scenario.UnixMS(at.now.Add(-at.quiet))}
			if !capped {
				at.absolute = 0
			}
			if !d.Has(bareRecord) {
				record = s.Fields(record)
			} else if !capped {
				delete(record, "createdAt")
			}
			s.Store(record, life)
			return validate(s, at, life)
		},
	}
}

func validate(s scenario.Session, at situation, life time.Duration) judge.Scenario {
	decision := at.decide()
	call := judge.Scenario{
		Op: "validate", Prefix: s.Prefix, Keys: []string{s.Key},
		Args: judge.Args{"id": s.ID, "now_ms": at.now.UnixMilli(), "idle_ms": at.idle.Milliseconds(), "absolute_ms": at.absolute.Milliseconds()},
		Model: func(w *judge.World) judge.Outcome {
			switch {
			case !w.Exists(s.Key):
				return judge.Outcome{Result: noSession, Otherwise: "there is no record, so the result must be no_session"}
			case decision.Result == allowed:
				w.SetField(s.Key, "lastActivity", scenario.UnixMS(at.now))
			default:
				w.Delete(s.Key)
			}
			return decision
		},
		Events: append(s.Writes(), s.Renewal(life), s.Logout("A plain HSET makes the hash that it does not find, with no TTL; stamp does not")),
	}
	if decision.Result == allowed {
		call.Events = append(call.Events, s.Visit("lastActivity", at.now))
		call.Diagnoses = []judge.Expectation{keepsCreatedAt(s.Key),
			s.Stamp("lastActivity", at.now, "you let the request through without stamping lastActivity, so an active user will be taken for idle")}
		return call
	}
	if decision.Result == idleTimeout {
		call.Rules = []judge.Expectation{neverStamped(s.Key)}
	}
	call.Diagnoses = []judge.Expectation{func(c *judge.Call) error {
		if c.After.Keys[s.Key].Exists() {
			return judge.Mistakef("you refused the session but left its record in Redis; it must be deleted")
		}
		return nil
	}}
	return call
}

func keepsCreatedAt(key string) judge.Expectation {
	return func(c *judge.Call) error {
		if after := c.After.Keys[key]; after.Exists() && after.Fields["createdAt"] != c.Before.Keys[key].Fields["createdAt"] {
			return judge.Mistakef("the request rewrote createdAt, so an active session never grows old enough to reach a cap")
		}
		return nil
	}
}

func neverStamped(key string) judge.Expectation {
	return func(c *judge.Call) error {
		step, found := c.FirstStep(func(s judge.Step) bool {
			stamp, exists := s.After.Keys[key].Fields["lastActivity"]
			return exists && stamp != c.Before.Keys[key].Fields["lastActivity"]
		})
		if found {
			return judge.Mistakef("your %s stamped a session that had already been idle too long, so it looks active to every check after that", step.Name())
		}
		return nil
	}
}
