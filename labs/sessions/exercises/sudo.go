package exercises

import (
	"time"

	"github.com/rehearse/rehearse/harness/judge"
	"github.com/rehearse/rehearse/labs/internal/scenario"
)

const (
	grantedBefore judge.Trait = "sudo is already set, with part of its window left"
	grantedLonger judge.Trait = "sudo is already set, with more than the new window left"
	justGranted   judge.Trait = "sudo was granted only a second ago"
	permanent     judge.Trait = "sudo is already set, with no timer"
	revoked       judge.Trait = "sudo is there with the value 0"
)

func sudo() judge.Judge {
	grants := judge.Axis{grantedBefore, grantedLonger, justGranted, permanent, revoked}
	contract := judge.Contract{
		Axes:  sessionAxes(scenario.Durations, grants, judge.Axis{scenario.Anonymous, scenario.Bare}),
		Heavy: heavy, Paths: judge.Each(judge.Axis{grantedBefore, grantedLonger, revoked}), CrashClaim: "field-timer-cleared",
		Scenario: func(d *judge.Draw) judge.Scenario {
			idle := d.Unusual(40*time.Minute, 50*time.Minute)
			s := stored(d, idle)
			window := judge.Countdown{Length: scenario.Duration(d, 2*time.Minute, 4*time.Minute), Setting: "window"}
			earlierGrant(d, s.Key, window.Length)
			runsOut := judge.Event{Story: "the old sudo runs out", Routine: true, Do: func(w *judge.World) { w.RunOutField(s.Key, "sudo") }}
			return judge.Scenario{
				Op: "grant_sudo", Prefix: s.Prefix, Args: judge.Args{"id": s.ID, "window_ms": window.Length.Milliseconds()}, Keys: []string{s.Key},
				Model: func(w *judge.World) judge.Outcome {
					w.SetField(s.Key, "sudo", "1")
					w.ExpireField(s.Key, "sudo", window)
					return judge.Outcome{}
				},
				Events: append(s.Writes(), s.Renewal(idle), runsOut),
				Diagnoses: []judge.Expectation{func(c *judge.Call) error {
					if c.Meets(judge.Expires(s.Key, window)) != nil {
						return nil
					}
					return judge.Mistakef("you gave the window to the key. That is the whole session's timer; only the field should end early")
				}},
			}
		},
	}
	return contract.Judge(
		contract.Holds("sets a flag that ends by itself", "field-expiry"),
		contract.Holds("starts the window again", "field-timer-cleared", judge.Each(grants)...),
		contract.Holds("leaves the other fields alone", "field-timer-cleared", judge.Case{scenario.Timed}),
	)
}

func earlierGrant(d *judge.Draw, key string, window time.Duration) {
	for trait, left := range map[judge.Trait]time.Duration{grantedBefore: window / 2, grantedLonger: 3 * window, justGranted: window - scenario.JustNow} {
		if d.Has(trait) {
			d.World.SetField(key, "sudo", "1")
			d.World.ExpireField(key, "sudo", judge.Countdown{Length: left})
		}
	}
	switch {
	case d.Has(permanent):
		d.World.SetField(key, "sudo", "1")
	case d.Has(revoked):
		d.World.SetField(key, "sudo", "0")
	}
}
