package exercises

import (
	"fmt"
	"time"

	"github.com/rehearse/rehearse/harness/judge"
	"github.com/rehearse/rehearse/labs/internal/scenario"
)

// How long ago the last activity was.
const (
	tooQuiet     judge.Trait = "the session has been idle too long"
	atIdle       judge.Trait = "the session is exactly at the idle limit, where it still lives"
	justPastIdle judge.Trait = "the session is one millisecond past the idle limit"
	justActive   judge.Trait = "the last activity was a millisecond ago"
	activeNow    judge.Trait = "the last activity was at this very moment"
	activeLater  judge.Trait = "the last activity is after now, as another server's clock may make it"
	longQuiet    judge.Trait = "the last activity was years ago"
)

// How old the session is.
const (
	tooOld       judge.Trait = "the session is older than the cap"
	atCap        judge.Trait = "the session is exactly at the cap, where it still lives"
	justPastCap  judge.Trait = "the session is one millisecond past the cap"
	justCreated  judge.Trait = "the session was created at this very moment"
	neverUsed    judge.Trait = "the session has had no activity since its creation"
	createdLater judge.Trait = "the creation is after now, as another server's clock may make it"
)

// What the limits are.
const (
	idleOff        judge.Trait = "idle is zero, which switches it off"
	fractionalIdle judge.Trait = "idle is not a whole number of seconds"
	tinyIdle       judge.Trait = "idle is under a second"
	longIdle       judge.Trait = "idle is months long"

	capOff        judge.Trait = "absolute is zero, which switches it off"
	fractionalCap judge.Trait = "absolute is not a whole number of seconds"
	tinyCap       judge.Trait = "absolute is under a second"
	longCap       judge.Trait = "absolute is years long"
	capAsIdle     judge.Trait = "absolute is the same as idle"
	capBelowIdle  judge.Trait = "absolute is shorter than idle"
)

var (
	idleEdges  = judge.Axis{atIdle, justPastIdle}
	capEdges   = judge.Axis{atCap, justPastCap}
	quietness  = judge.Axis{tooQuiet, atIdle, justPastIdle, justActive, activeNow, activeLater, longQuiet}
	ages       = judge.Axis{tooOld, atCap, justPastCap, justCreated, neverUsed, createdLater}
	idleLimits = judge.Axis{idleOff, fractionalIdle, tinyIdle, longIdle}
	capLimits  = judge.Axis{capOff, fractionalCap, tinyCap, longCap, capAsIdle, capBelowIdle}
)

// A situation is a session of some age and quietness, under two limits.
type situation struct {
	now                        time.Time
	age, quiet, idle, absolute time.Duration
}

func drawSituation(d *judge.Draw) situation {
	const ms = time.Millisecond
	pick := func(plain time.Duration, byTrait map[judge.Trait]time.Duration) (_ time.Duration, picked bool) {
		for trait, duration := range byTrait {
			if d.Has(trait) {
				return duration, true
			}
		}
		return plain, false
	}
	s := situation{now: scenario.Now(d, 1000*scenario.Day)}
	idle, absolute, fraction := d.Unusual(10*time.Hour, 20*time.Hour), d.Unusual(100*time.Hour, 160*time.Hour), d.Between(100*ms, 900*ms)
	s.idle, _ = pick(idle, map[judge.Trait]time.Duration{fractionalIdle: time.Second + fraction, tinyIdle: fraction, longIdle: idle + 90*scenario.Day})
	s.absolute, _ = pick(absolute+s.idle.Truncate(time.Second), map[judge.Trait]time.Duration{
		fractionalCap: absolute + fraction, tinyCap: fraction, longCap: absolute + 900*scenario.Day,
		capAsIdle: s.idle, capBelowIdle: (s.idle / 2).Truncate(ms),
	})
	s.quiet, _ = pick(min(s.idle, s.absolute)/3, map[judge.Trait]time.Duration{
		tooQuiet: s.idle * 3 / 2, atIdle: s.idle, justPastIdle: s.idle + ms, justActive: ms, activeNow: 0,
		activeLater: -2*s.idle - ms, longQuiet: 1500 * scenario.Day,
	})
	age, aged := pick(max(s.absolute/2, s.quiet+min(time.Hour, s.absolute/8)), map[judge.Trait]time.Duration{
		tooOld: s.absolute * 3 / 2, atCap: s.absolute, justPastCap: s.absolute + ms, justCreated: 0, createdLater: -2*s.absolute - ms, neverUsed: s.quiet,
	})
	if aged { // no session is active before it is created
		s.quiet = min(s.quiet, age)
	}
	s.age, s.quiet = age.Truncate(ms), s.quiet.Truncate(ms)
	if d.Has(idleOff) {
		s.idle = 0
	}
	if d.Has(capOff) {
		s.absolute = 0
	}
	return s
}

func (s situation) pastIdle() bool { return s.idle > 0 && s.quiet > s.idle }

// decide is the policy.
func (s situation) decide() judge.Outcome {
	pastCap := s.absolute > 0 && s.age > s.absolute
	reason, rule := allowed, "a session within its limits was refused"
	switch {
	case pastCap && s.pastIdle():
		reason, rule = absoluteTimeout, "both limits are passed, and the cap must be checked first"
	case pastCap:
		reason, rule = absoluteTimeout, "a session older than the cap must end with absolute_timeout, however active it is"
	case s.pastIdle():
		reason, rule = idleTimeout, "a session past the idle limit must end with idle_timeout"
	}
	return judge.Outcome{Result: reason, Otherwise: fmt.Sprintf("%s (created %v ago, last active %v ago, idle = %v, absolute = %v)", rule, s.age, s.quiet, s.idle, s.absolute)}
}

// idleChecks are the checks of the idle limit alone.
func idleChecks(contract judge.Contract) judge.Judge {
	return judge.Judge{
		contract.Holds("measures from the now that it is given", "policy", judge.Cross(scenario.Clocks, judge.Axis{tooQuiet})...),
		contract.Holds("is exact at the idle limit", "policy", append(judge.Cross(idleEdges, idleLimits[1:]), judge.Case{neverUsed, justPastIdle})...),
		contract.Holds("takes an idle limit of zero to mean off", "off", judge.Case{idleOff}, judge.Case{idleOff, tooQuiet}),
	}
}

// capChecks are the checks of the cap, and of both limits together.
func capChecks(contract judge.Contract) judge.Judge {
	return judge.Judge{
		contract.Holds("is exact at the cap", "cap", judge.Cross(capEdges, capLimits[1:])...),
		contract.Holds("checks the cap first", "policy", judge.Cross(judge.Axis{tooOld, atCap, justPastCap}, judge.Axis{tooQuiet, atIdle, justPastIdle})...),
		contract.Holds("switches each limit off by itself", "off",
			judge.Cross(judge.Axis{capOff}, judge.Axis{idleOff}, judge.Axis{tooOld}, judge.Axis{tooQuiet})...),
	}
}
