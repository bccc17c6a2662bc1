package exercises

import (
	"github.com/rehearse/rehearse/harness/judge"
	"github.com/rehearse/rehearse/labs/internal/scenario"
)

func create() judge.Judge {
	contract := judge.Contract{
		Axes:  []judge.Axis{scenario.Names, {scenario.OddValues, scenario.MoreFields, scenario.Anonymous, scenario.Bare}, scenario.Durations, {scenario.Neighbours}},
		Heavy: heavy, Unshared: true, CrashClaim: "atomic-create",
		Scenario: func(d *judge.Draw) judge.Scenario {
			s, idle := scenario.Name(d), drawIdle(d)
			fields := s.Fields(nil)
			s.StoreOthers(fields["userId"])
			return judge.Scenario{
				Op: "create", Prefix: s.Prefix, Args: judge.Args{"id": s.ID, "fields": fields, "idle_ms": idle.Length.Milliseconds()}, Keys: []string{s.Key},
				Model: func(w *judge.World) judge.Outcome {
					w.SetFields(s.Key, fields)
					w.Expire(s.Key, idle)
					return judge.Outcome{}
				},
				Atomic: "after your %s the session is there, but is not yet what it should be; a crash would leave it so",
			}
		},
	}
	return contract.Judge(contract.Holds("stores the session as a hash with a TTL", "hash"))
}
