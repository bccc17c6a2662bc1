// Package match decides whether a real Redis could have given each reply that a
// page documents. It is pure: it reads a replay's observations and nothing else.
package match

import (
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/rehearse/rehearse/harness/internal/command"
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
		Options: options, steps: page.Steps, seen: seen, strict: page.Strict, comparer: comparer{nowMS: options.Now.UnixMilli()},
		checks: make([]result.Check, len(seen)), movedMS: make([]int64, len(seen)),
		fixes: map[int]Fix{}, readings: map[int][]reply.Value{}, walks: map[string]walk{},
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

// Bind returns the values that replies give to the page's names for them.
func Bind(step *transcript.Step, replies []reply.Value) map[string]string {
	c := comparer{nowMS: time.Now().UnixMilli()}
	c.sequence(step.Want, len(replies), 1, func(want *reply.Value, at int) bool {
		if step.Command.Pick != nil || step.Command.Scan != nil { // only the placeholders can agree
			bindByPosition(&c, want, &replies[at])
			return true
		}
		return c.fits(want, &replies[at], step.Command.Shape(step.Args))
	})
	for i := range min(len(step.Want), len(replies)) { // a wrong value beside a placeholder must not lose it
		bindByPosition(&c, &step.Want[i], &replies[i])
	}
	c.accept()
	return c.bound
}

func bindByPosition(c *comparer, want, got *reply.Value) {
	if want.Kind == reply.Placeholder {
		c.fitsPlaceholder(want, got)
	}
	for i := 0; want.IsAggregate() && i < min(len(want.Items), len(got.Items)) && !isElision(want.Items[i]); i++ {
		bindByPosition(c, &want.Items[i], &got.Items[i])
	}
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

	causes  causes
	history history
	audit
}

// call is one run of a command, with its real reply.
type call struct {
	replay.Call
	command *command.Command
	args    []string
	db      int
	got     *reply.Value
	// targets and deadlines are what a lifetime command read, as they were then.
	targets   []command.Target
	deadlines []*lifetime.Deadline
	// inner are the calls that EXEC ran.
	inner []call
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
	case step.Filtered != "":
		check.Status, check.Reason = result.Unverified, step.Filtered
	case step.Want != nil && (step.Action == transcript.Local || step.Action == transcript.Quit):
		check.Status, check.Reason = result.Unverified, "redis-cli answers this itself; no server does"
	case step.Want == nil && (step.Invalid || j.firstError() != nil):
		j.explainMismatch(check)
	case step.Want == nil:
		check.Status = result.Ran
	case j.holds():
		check.Status = result.Pass
	default:
		j.explainMismatch(check)
	}
	j.followCauses(check)
}

// collectCalls pairs each real reply with its evidence, and follows deadlines through them.
func (j *judge) collectCalls() {
	step, seen := &j.steps[j.at], &j.seen[j.at]
	j.calls = j.calls[:0]
	evidence := seen.Calls
	for i := range seen.Replies {
		got, own := &seen.Replies[i], replay.Call{Step: j.at}
		if step.Command.Name == "EXEC" && got.Kind == reply.Array {
			exec := call{Call: own, command: step.Command, args: step.Args, got: got}
			for n := 0; n < len(got.Items) && len(got.Items) == len(evidence); n++ {
				exec.inner = append(exec.inner, j.newCall(evidence[n], &got.Items[n]))
			}
			j.calls = append(j.calls, exec)
			continue
		}
		if got.Kind != reply.Push && len(evidence) > 0 {
			own, evidence = evidence[0], evidence[1:]
		}
		j.calls = append(j.calls, j.newCall(own, got))
	}
}

func (j *judge) newCall(evidence replay.Call, got *reply.Value) call {
	step := &j.steps[evidence.Step]
	c := call{Call: evidence, command: step.Command, args: step.Args, db: j.seen[evidence.Step].DB, got: got}
	if sent := j.seen[evidence.Step].Args; sent != nil {
		c.args = sent
	}
	if evidence.Queued || got.Kind == reply.Push || step.Invalid || len(c.args) == 0 {
		c.command = command.Unknown
		return c
	}
	if !j.ledger.Empty() {
		j.noteSightings(&c)
	}
	if c.command.Lifetime != nil && got.Kind != reply.Error {
		c.targets = c.command.Targets(c.args)
		for _, target := range c.targets {
			c.deadlines = append(c.deadlines, j.ledger.Of(c.db, target))
		}
	}
	j.ledger.Apply(j.at, c.db, c.command, c.args, got)
	return c
}

func (j *judge) firstError() *reply.Value {
	for i := range j.calls {
		for v := range j.calls[i].got.Walk() {
			if v.Kind == reply.Error {
				return v
			}
		}
	}
	return nil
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

// shownCalls leaves out what a page may omit without claiming anything: messages
// that came after the command's own reply, and invalidations.
func (j *judge) shownCalls(want []reply.Value) []call {
	calls := j.calls
	if own := len(calls) - j.seen[j.at].Late; len(want) == own {
		calls = calls[:own]
	}
	for len(calls) > len(want) && j.steps[j.at].Action == transcript.Send && reply.IsInvalidation(*calls[0].got) && !reply.Contains(want, reply.Push) {
		calls = calls[1:]
	}
	return calls
}

func (j *judge) fitsCall(want *reply.Value, c *call) bool {
	switch {
	case c.inner != nil && want.Kind == reply.Array:
		return j.sequence(want.Items, len(c.inner), 1, func(item *reply.Value, at int) bool { return j.fitsCall(item, &c.inner[at]) })
	case c.command.Pick != nil:
		return j.fitsPick(want, c)
	case c.command.Scan != nil:
		return j.fitsScan(want, c)
	case c.command.Ranked:
		return j.fitsRanking(want, c)
	case c.command.Lifetime != nil:
		return j.fitsLifetimes(want, c)
	case c.Unsteerable != "":
		return j.reject(c.Unsteerable)
	case (c.command.Name == "ACL CAT" || c.command.Name == "COMMAND LIST") && !slices.ContainsFunc(c.got.Items, isMigrate):
		shown := *want // our own servers run without MIGRATE
		shown.Items = slices.DeleteFunc(slices.Clone(want.Items), isMigrate)
		return j.fits(&shown, c.got, c.command.Shape(c.args))
	}
	return j.fits(want, c.got, c.command.Shape(c.args))
}

func isMigrate(v reply.Value) bool { return v.Text == "migrate" }
