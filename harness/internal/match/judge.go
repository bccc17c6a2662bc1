// Package match decides whether a real Redis could have given each reply that a
// page documents. It is pure: it reads a replay's observations and nothing else.
package match

import (
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/rehearse/rehearse/harness/internal/command"
	"github.com/rehearse/rehearse/harness/internal/observe"
	"github.com/rehearse/rehearse/harness/internal/reply"
	"github.com/rehearse/rehearse/harness/internal/rule"
	"github.com/rehearse/rehearse/harness/internal/state"
	"github.com/rehearse/rehearse/harness/internal/transcript"
	"github.com/rehearse/rehearse/harness/result"
)

// Options are the circumstances of a replay.
type Options struct {
	state.Options
	File string
	Now  time.Time
	// Casual pages were not written for rehearse, and may leave things unsaid.
	Casual bool
	// Assumed holds the steps that a premise explains, if they turn out false.
	Assumed map[int]Assumption
	// Mend also works out the true replies. Audit also looks for what the page does not really prove.
	Mend, Audit bool
}

// Assumption is a premise that no set-up can stage.
type Assumption struct {
	result.Excuse
	Hint string
	// Keys are those that it leaves in doubt.
	Keys []state.Key
}

// Judgement is the verdict on one page.
type Judgement struct {
	// Checks has one entry for each step.
	Checks []result.Check
	// Broken is true if the server or a connection failed.
	Broken bool
	// Conflicts are the failures that an earlier reply's claim about time causes.
	Conflicts []state.Conflict
	// Fixes holds, by step and under Options.Mend, the true reply where that is not just the real one.
	Fixes map[int]Fix
	// Weaknesses are found only under Options.Audit.
	Weaknesses []Weakness
}

// Judge holds a page against what its replay observed.
func Judge(run *observe.Run, options Options) Judgement {
	j := judge{Options: options, Judgement: Judgement{Checks: make([]result.Check, len(run.Steps)), Fixes: map[int]Fix{}}}
	j.run, j.model = run, state.New(run, options.Options)
	j.hints.judge, j.audit.judge = &j, &j
	for at := range run.Steps {
		j.begin(at)
		j.judgeStep()
	}
	if options.Audit {
		j.Weaknesses = j.audit.conclude()
	}
	return j.Judgement
}

type judge struct {
	Options
	Judgement
	run   *observe.Run
	model *state.Model
	current

	// These start anew with each server.
	rules  *rule.Set
	trial  rule.Trial
	causes causes
	mender mender

	hints hinter
	audit auditor
	// brokenAt is the line at which the replay broke off.
	brokenAt int
	printed  []byte
}

// current is the step being judged.
type current struct {
	at    int
	step  *transcript.Step
	seen  *observe.Observation
	check *result.Check
	calls []state.Call
}

// firstError returns the first error in the step's real replies, or nil.
func (c *current) firstError() *reply.Value {
	for i := range c.calls {
		for v := range c.calls[i].Got.Walk() {
			if v.Kind == reply.Error {
				return v
			}
		}
	}
	return nil
}

func (j *judge) begin(at int) {
	step, seen := &j.run.Steps[at], &j.run.Seen[at]
	if at == 0 || seen.Fresh {
		j.rules, j.causes, j.mender = rule.NewSet(j.run, at), causes{judge: j}, mender{judge: j}
		j.trial = rule.Trial{State: j.model, Run: j.run, NowMS: j.Now.UnixMilli()}
	} else if step.Group != j.step.Group { // blocks are often pasted from different sessions
		maps.DeleteFunc(j.trial.Names(), func(name, _ string) bool { return !strings.HasPrefix(name, "<@") })
	}
	j.trial.Begin()
	j.trial.Conflict, j.trial.Claims = nil, j.trial.Claims[:0]
	j.current = current{at: at, step: step, seen: seen, check: &j.Checks[at], calls: j.model.Apply(at)}
	*j.check = result.Check{File: j.File, Line: step.Line, Title: step.Text, Want: step.Documented(), Claim: step.Claim, Steered: seen.Steered}
}

func (j *judge) judgeStep() {
	step, check := j.step, j.check
	if j.seen.Outcome != observe.Replied {
		j.explainSilence()
		return
	}
	if j.printed = reply.AppendFormat(slices.Grow(j.printed[:0], len(check.Want)), step.PrintStyle(), j.seen.Replies); string(j.printed) == check.Want {
		check.Got = check.Want // share it
	} else {
		check.Got = string(j.printed)
	}
	switch {
	case step.Filtered.Reason != "":
		check.Excuse(step.Filtered)
	case step.Want != nil && (step.Action == transcript.Local || step.Action == transcript.Quit):
		check.Excuse(result.Excuse{Category: result.Shell, Reason: "redis-cli answers this itself; no server does"})
	case step.Want == nil && (step.Invalid || j.firstError() != nil):
		j.explainMismatch("")
	case step.Want == nil:
		check.Status = result.Ran
	case check.Got == check.Want && !j.Audit && j.tellsNothingMore():
		check.Status = result.Pass
	default:
		j.compare()
	}
	j.causes.follow()
	if j.Mend && check.Status == result.Ran && step.Want == nil {
		j.mender.fillIn()
	}
}

// tellsNothingMore reports whether a reply that is spelt as the real one has no choice
// to be found legal, and says nothing of names or the clock.
func (c *current) tellsNothingMore() bool {
	return c.step.Plain() && len(c.calls) == 1 && c.calls[0].Inner == nil && c.calls[0].Evidence == nil &&
		c.step.Command.Family == command.Plain && c.step.Command.Shape(c.step.Args) == nil && !strings.Contains(c.check.Want, "<@")
}

// compare tries each reading of the documented reply, and keeps what the first
// true one says of names, walks and the clock.
func (j *judge) compare() {
	step := j.step
	holds := j.holds
	if j.Audit {
		holds = j.audit.holds
	}
	if step.Unreadable == "" && holds(step.Want) {
		j.check.Status = result.Pass
		return
	}
	why, conflict := j.trial.Why(), j.trial.Conflict
	if slices.ContainsFunc(reply.OtherReadings(step.PrintStyle(), step.Lines(), rule.Nesting(j.calls)), holds) {
		j.check.Status = result.Pass
		return
	}
	j.model.BelieveAll(j.calls, step.Want) // as the replay has
	j.trial.Conflict = conflict
	if step.Certainty == transcript.Sure && !j.mayShowNewValue() || j.firstError() != nil || !j.settleDoubtfulReply() {
		j.explainMismatch(why)
	}
}

func (j *judge) holds(want []reply.Value) bool {
	return j.trial.Attempt(func() bool { return j.rules.Holds(&j.trial, want, j.shownCalls(want)) })
}

// shownCalls leaves out what a page may omit without claiming anything: messages
// that came after the command's own reply, and invalidations.
func (c *current) shownCalls(want []reply.Value) []state.Call {
	calls := c.calls
	if own := len(calls) - c.seen.Late; len(want) == own {
		calls = calls[:own]
	}
	for len(calls) > len(want) && c.step.Action == transcript.Send && reply.IsInvalidation(*calls[0].Got) && !reply.Contains(want, reply.Push) {
		calls = calls[1:]
	}
	return calls
}
