package exercises

import (
	"fmt"
	"time"

	"github.com/rehearse/rehearse/harness/judge"
	"github.com/rehearse/rehearse/labs/internal/scenario"
)

const (
	neverSeen   judge.Trait = "the session has no lastSeen yet"
	seenJustNow judge.Trait = "lastSeen is only a moment before now"
	seenLater   judge.Trait = "lastSeen is after now, as another server's clock may make it"
	numericUser judge.Trait = "the userId is a long number that starts with 0"
	zeroUser    judge.Trait = "the userId is 0"
	oddUser     judge.Trait = "the userId has capitals, spaces and quotes"
)

func keepalive() judge.Judge {
	contract := middleware(judge.Axis{neverSeen, seenJustNow, seenLater})
	return contract.Judge(middlewareChecks(contract)...)
}

// resurrection is keepalive, and a logout at any moment.
func resurrection() judge.Judge {
	contract := middleware(judge.Axis{seenJustNow, seenLater}, func(s scenario.Session) judge.Event {
		logout := s.Logout("The check and the write must be one step")
		logout.Routine = false
		return logout
	})
	contract.RaceClaim = "resurrection"
	return contract.Judge(middlewareChecks(contract)...)
}

func middlewareChecks(contract judge.Contract) judge.Judge {
	return judge.Judge{
		contract.Holds("keeps an active session alive", "hset-no-slide", judge.Cross(judge.Axis{scenario.JustRenewed, scenario.LongerLeft})...),
		contract.Holds("writes nothing for an unknown id", "resurrection", missing),
		contract.Holds("leaves the other fields alone", "field-timer-cleared", judge.Case{scenario.Timed}),
	}
}

func middleware(visits judge.Axis, dangers ...func(scenario.Session) judge.Event) judge.Contract {
	return judge.Contract{
		Axes:  sessionAxes(scenario.Durations, scenario.Clocks, visits, judge.Axis{scenario.Missing, scenario.Bare, numericUser, zeroUser, oddUser}),
		Heavy: heavy, Paths: []judge.Case{missing},
		Scenario: func(d *judge.Draw) judge.Scenario {
			s, idle := scenario.Name(d), drawIdle(d)
			now := scenario.Now(d, idle.Length/3) // now + idle must still be to come
			idle.From = now
			s.Store(s.Fields(visitor(d, now)), idle.Length)
			events := append(s.Writes(), s.Visit("lastSeen", now), s.Login())
			for _, danger := range dangers {
				events = append(events, danger(s))
			}
			return judge.Scenario{
				Op: "authenticate", Prefix: s.Prefix, Keys: []string{s.Key},
				Args: judge.Args{"id": s.ID, "now_ms": now.UnixMilli(), "idle_ms": idle.Length.Milliseconds()},
				Model: func(w *judge.World) judge.Outcome {
					if !w.Exists(s.Key) {
						return judge.Outcome{Result: "", Otherwise: "there is no such session, so the result must be an empty string"}
					}
					w.SetField(s.Key, "lastSeen", scenario.UnixMS(now))
					w.Expire(s.Key, idle)
					return judge.Outcome{Result: w.Fields(s.Key)["userId"], Otherwise: "the session is live, but you did not return its userId"}
				},
				Events:    events,
				Diagnoses: []judge.Expectation{s.Stamp("lastSeen", now, "lastSeen was not set: every visit must be recorded")},
			}
		},
	}
}

// visitor draws the fields that the middleware works with.
func visitor(d *judge.Draw, now time.Time) map[string]string {
	fields := map[string]string{"lastSeen": scenario.UnixMS(now.Add(-d.Between(10*time.Minute, 15*time.Minute)))}
	switch {
	case d.Has(neverSeen):
		delete(fields, "lastSeen")
	case d.Has(seenJustNow):
		fields["lastSeen"] = scenario.UnixMS(now.Add(-time.Millisecond))
	case d.Has(seenLater):
		fields["lastSeen"] = scenario.UnixMS(now.Add(2 * time.Second))
	}
	switch {
	case d.Has(numericUser):
		fields["userId"] = fmt.Sprintf("0%d", d.Int64()|1<<62)
	case d.Has(zeroUser):
		fields["userId"] = "0"
	case d.Has(oddUser):
		fields["userId"] = ` Ann O'Brien:"` + d.Word() + `" แอน`
	}
	return fields
}
