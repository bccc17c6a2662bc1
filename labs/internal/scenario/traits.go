// Package scenario draws what the exercises of both courses are tried on: ids,
// sessions, durations and times, plain or odd, and what other clients do to them.
package scenario

import "github.com/rehearse/rehearse/harness/judge"

// The traits that Name reads.
const (
	mixedCaseID  judge.Trait = "the id has capitals, - and _"
	starredID    judge.Trait = "the id ends in *, which is no pattern here"
	punctuatedID judge.Trait = "the id has brackets, an apostrophe and other marks"
	prefixedID   judge.Trait = "the id itself starts with the prefix"
	longID       judge.Trait = "the id is 200 characters long"
	oddPrefix    judge.Trait = "the prefix has capitals, and does not end in a colon"
)

// The traits that Session.Fields and Session.Store read.
const (
	Missing judge.Trait = "there is no such key"
	Timed   judge.Trait = "some fields have timers of their own"
	Large   judge.Trait = "the hash has over a thousand fields"
	Crowded judge.Trait = "Redis holds many other sessions"

	OddValues   judge.Trait = "names and values have quotes, backslashes, capitals or line breaks, or are empty"
	fieldEnding judge.Trait = "a field's own timer has less than half a second left"
	Bare        judge.Trait = "the hash has as few fields as can be"
	MoreFields  judge.Trait = "the hash has more fields, some of them named like strings in your code"
	Anonymous   judge.Trait = "the hash has no userId"
	JustRenewed judge.Trait = "the key was renewed only a second ago"
	LongerLeft  judge.Trait = "the key has more time left than it is to get"
	aboutToEnd  judge.Trait = "the key has less than half a second left"
	noTTL       judge.Trait = "the key has no TTL"
	Neighbours  judge.Trait = "other keys have names like this one's, and the same user"
)

// The traits that Duration and Now read.
const (
	fractional judge.Trait = "the duration is not a whole number of seconds"
	brief      judge.Trait = "the duration is under a minute"
	lasting    judge.Trait = "the duration is months long"
	NowAhead   judge.Trait = "now is years after the real time, so no other clock will do"
	NowBehind  judge.Trait = "now is well before the real time, so no other clock will do"
)

// The axes that most exercises have.
var (
	Names     = judge.Axis{mixedCaseID, starredID, punctuatedID, prefixedID, longID, oddPrefix}
	Contents  = judge.Axis{OddValues, MoreFields, Timed, fieldEnding}
	TimeLeft  = judge.Axis{JustRenewed, LongerLeft, aboutToEnd, noTTL}
	Durations = judge.Axis{fractional, brief, lasting}
	Clocks    = judge.Axis{NowAhead, NowBehind}
)
