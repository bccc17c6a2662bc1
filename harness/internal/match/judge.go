// Package match decides whether a real Redis could have given each reply that a
// page documents. It is pure: it reads a replay's observations and nothing else.
package match

import (
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/rehearse/rehearse/harness/internal/lifetime"
	"github.com/rehearse/rehearse/harness/internal/replay"
	"github.com/rehearse/rehearse/harness/internal/reply"
	"github.com/rehearse/rehearse/harness/internal/transcript"
	"github.com/rehearse/rehearse/harness/result"
)

// Options are the circumstances of a replay.
type Options struct {
	File        string
	Server      result.Server
	Now         time.Time
	TypingDelay time.Duration
	// Audit also looks for what the page does not really prove.
	Audit bool
}

// Judgement is the verdict on one page.
type Judgement struct {
	// Checks has one entry for each step.
	Checks []result.Check
	// Fixes holds, by step, what a failing reply should be.
	Fixes map[int]Fix
	// Broken is true if the server or a connection failed.
	Broken bool
	// Weaknesses are found only under Options.Audit.
	Weaknesses []Weakness
}

// Fix is a true reply for a step, or the reason why none may be recorded.
type Fix struct {
	Replies []reply.Value
	Refusal string
}

// Judge holds a page against what its replay observed.
func Judge(page *transcript.Page, seen []replay.Observation, options Options) Judgement {
	j := judge{
		Options: options, steps: page.Steps, seen: seen, strict: page.Strict, nowMS: options.Now.UnixMilli(),
		clock: lifetime.NewClock(len(seen)), checks: make([]result.Check, len(seen)), movedMS: make([]int64, len(seen)),
		fixes: map[int]Fix{}, readings: map[int][]reply.Value{}, walks: map[string]walk{}, meant: map[string]string{},
	}
	for j.at = range j.steps {
		j.advance()
		j.judgeStep()
	}
	j.settleClock()
	if options.Audit {
		j.settleAlterations()
	}
	return Judgement{Checks: j.checks, Fixes: j.fixes, Broken: j.brokenAt > 0, Weaknesses: j.weaknesses}
}

type judge struct {
	Options
	comparer
	steps  []transcript.Step
	seen   []replay.Observation
	strict bool
	checks []result.Check
	fixes  map[int]Fix

	at       int // the step being judged
	freshAt  int // the first step on this server
	brokenAt int // a line
	calls    []call
	printed  []byte

	clock   lifetime.Clock
	ledger  lifetime.Ledger
	movedMS []int64
	claims  []timeClaim
	// readings are the documented values that claims point into.
	readings map[int][]reply.Value
	walks    map[string]walk

	// What a comparison would add, if it succeeds.
	trialClaims []timeClaim
	trialWalks  []namedWalk
	trialShown  []shownDeadline

	causes causes
	// meant remembers the nearest name to each typo, which is slow to find.
	meant   map[string]string
	history history
	audit
}

func (j *judge) advance() {
	step, seen := &j.steps[j.at], &j.seen[j.at]
	stated, slack := replay.Gap(step, j.strict, j.TypingDelay)
	if seen.Needs != "" {
		stated = 0
	}
	if j.movedMS[j.at] = seen.Moved.Milliseconds(); j.at > 0 {
		timedOut := j.seen[j.at-1].TimedOut
		stated += timedOut
		j.movedMS[j.at] += j.movedMS[j.at-1] + timedOut.Milliseconds()
	}
	j.clock.Advance(stated.Milliseconds(), slack.Milliseconds())
	if j.at > 0 && step.Group != j.steps[j.at-1].Group { // blocks are often pasted from different sessions
		maps.DeleteFunc(j.bound, func(name, _ string) bool { return !strings.HasPrefix(name, "<@") })
	}
	if seen.Fresh {
		j.freshAt, j.ledger, j.causes, j.bound = j.at, lifetime.Ledger{}, causes{}, nil
		clear(j.walks)
	}
}

func (j *judge) judgeStep() {
	step, seen, check := &j.steps[j.at], &j.seen[j.at], &j.checks[j.at]
	*check = result.Check{File: j.File, Line: step.Line, Title: step.Text, Want: step.Documented(), Claim: step.Claim, Steered: seen.Steered}
	if seen.Outcome != replay.Replied {
		j.explainSilence(check)
		return
	}
	if j.printed = reply.AppendFormat(slices.Grow(j.printed[:0], len(check.Want)), step.PrintStyle(), seen.Replies); string(j.printed) == check.Want {
		check.Got = check.Want // share it
	} else {
		check.Got = string(j.printed)
	}
	j.collectCalls()
	switch {
	case step.Filtered.Reason != "":
		check.Excuse(step.Filtered)
	case step.Want != nil && (step.Action == transcript.Local || step.Action == transcript.Quit):
		check.Status, check.Reason = result.Unverified, "redis-cli answers this itself; no server does"
	case step.Want == nil && (step.Invalid || j.firstError() != nil):
		j.explainMismatch(check)
	case step.Want == nil:
		check.Status = result.Ran
	case j.holds():
		check.Status = result.Pass
	case step.Certainty != transcript.Sure && j.firstError() == nil && j.settleDoubtfulReply(check):
	default:
		j.explainMismatch(check)
	}
	j.followCauses(check)
}

// holds tries each reading of the documented reply, and keeps what the first
// true one says of names, walks and the clock.
func (j *judge) holds() bool {
	step := &j.steps[j.at]
	clear(j.corrections)
	reading, ok := step.Want, step.Unreadable == "" && j.try(step.Want)
	if !ok {
		why := j.why
		for _, reading = range reply.OtherReadings(step.PrintStyle(), step.Lines(), j.shapesForReading()) {
			if ok = j.try(reading); ok {
				break
			}
		}
		if !ok {
			j.why = why
			return false
		}
	}
	if j.Audit {
		j.alter(reading)
		j.try(reading)
	}
	j.accept()
	for _, w := range j.trialWalks {
		j.walks[w.name] = w.walk
	}
	for _, shown := range j.trialShown {
		shown.deadline.Shown, shown.deadline.ShownMS = true, shown.ms
	}
	if len(j.trialClaims) > 0 {
		j.claims, j.readings[j.at] = append(j.claims, j.trialClaims...), reading
	}
	return true
}

// shapesForReading returns the replies whose nesting a page without its own may borrow.
func (j *judge) shapesForReading() []reply.Value {
	if len(j.calls) != 1 || j.calls[0].command.Scan == nil || len(j.calls[0].got.Items) != 2 {
		return j.seen[j.at].Replies
	}
	c := j.calls[0]
	return []reply.Value{reply.List(c.got.Items[0], c.Whole)}
}

func (j *judge) try(want []reply.Value) bool {
	j.why, j.trial, j.trialClaims, j.trialWalks, j.trialShown = "", j.trial[:0], j.trialClaims[:0], j.trialWalks[:0], j.trialShown[:0]
	calls := j.shownCalls(want)
	if len(want) == 1 && len(calls) == 1 {
		return j.fitsCall(&want[0], &calls[0])
	}
	if j.isMonitoring() {
		return fitsMonitor(want, j.seen[j.at].Replies)
	}
	return j.sequence(want, len(calls), 1, func(item *reply.Value, at int) bool { return j.fitsCall(item, &calls[at]) })
}
