package match

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/rehearse/rehearse/harness/internal/command"
	"github.com/rehearse/rehearse/harness/internal/observe"
	"github.com/rehearse/rehearse/harness/internal/reply"
	"github.com/rehearse/rehearse/harness/internal/rule"
	"github.com/rehearse/rehearse/harness/internal/state"
	"github.com/rehearse/rehearse/harness/internal/transcript"
	"github.com/rehearse/rehearse/harness/result"
)

// explainSilence gives the verdict on a step that got no reply.
func (j *judge) explainSilence() {
	seen, check := j.seen, j.check
	check.Excuse(seen.Why)
	switch seen.Outcome {
	case observe.Skipped:
		check.Status = result.Skipped
		j.causes.noteMissed()
	case observe.Refused:
		j.causes.noteMissed()
	case observe.Withheld:
		j.causes.noteRefusedOnPage()
	case observe.Forever:
		j.explainEndlessWait()
	case observe.Broken:
		j.Broken, j.brokenAt = true, check.Line
	case observe.Abandoned, observe.Replied:
		if j.brokenAt == 0 { // it was still waiting when a later step broke
			later := slices.IndexFunc(j.run.Seen[j.at:], func(o observe.Observation) bool { return o.Outcome == observe.Broken })
			j.brokenAt = j.run.Steps[j.at+max(0, later)].Line
		}
		check.Excuse(result.Excuse{Category: result.Broken, Reason: fmt.Sprintf("the replay broke off at line %d", j.brokenAt)})
		check.Cause = j.brokenAt
	}
}

func (j *judge) explainEndlessWait() {
	step, check := j.step, j.check
	switch needs := step.Command.Needs; {
	case step.ShowsBlocked && step.Want == nil:
		check.Status, check.Want, check.Got = result.Pass, "(blocks)", "(blocks)"
	case needs != "":
		check.Excuse(result.Excuse{Category: result.Topology, Reason: step.Command.Name + " waits for " + needs + ", and this server has none", Needs: needs})
	case j.assume():
	default:
		check.Status, check.Reason = result.Fail, "this would block for ever: it has no timeout, and no other client wakes it"
		check.Hint = "give it a timeout, or show the other client with @conn or a prompt such as redis2>"
		j.mender.refuse("it has no reply")
		j.causes.inherit()
	}
}

// assume excuses the step by a premise, if one was given for it.
func (j *judge) assume() bool {
	assumption, ok := j.Assumed[j.at]
	if ok {
		j.check.Excuse(assumption.Excuse)
		j.check.Hint = assumption.Hint
		j.model.Doubt(assumption.Keys, &state.Doubt{Step: j.at, Kind: state.Assumed})
	}
	return ok
}

// explainMismatch decides whether a difference makes the page false, or only
// shows that this server cannot tell. why is what the comparison said of it.
func (j *judge) explainMismatch(why string) {
	step, check, problem := j.step, j.check, j.firstError()
	if j.excuse(problem) || j.assume() {
		return
	}
	unknown := problem != nil && rule.IsUnknownCommand(*problem)
	check.Status, check.Reason, check.Varies = result.Fail, why, slices.ContainsFunc(j.calls, varies)
	switch {
	case step.Invalid:
		check.Reason = "redis-cli rejects this line: a quote is not closed, or is not followed by a space"
	case unknown && !rule.ShowsUnknown(step):
		check.Reason = "Redis has no such command"
		if near := j.hints.nearest(); near != "" && step.Command == command.Unknown {
			check.Reason += "; did you mean " + near + "?"
		}
	case step.Want == nil:
		check.Reason = "the page shows no reply, but the command gives an error"
	case step.Unreadable != "":
		check.Reason = "the documented reply is unreadable: " + step.Unreadable
	case why == "":
		check.Reason = cmp.Or(Unprintable(step.Want), j.explainLapse())
	}
	found := j.hints.find(problem)
	check.Hint = found.text
	missed := step.Invalid || unknown || problem != nil && !showsError(step)
	j.mender.mend(found, problem, missed)
	switch {
	case step.Unreadable == "" && j.causes.inherit():
	case missed:
		j.causes.noteMissed()
	case problem == nil && step.Command.Writes && (showsError(step) || found.blamesPage): // it did not do what the page takes it to do
		j.causes.noteMissed()
	case j.trial.Conflict != nil && j.trial.Conflict.Against >= 0 && !j.trial.Conflict.TooLong:
		j.Conflicts = append(j.Conflicts, *j.trial.Conflict)
	}
}

// excuse gives no verdict where the server, and not the page, makes the difference.
func (j *judge) excuse(problem *reply.Value) bool {
	step, check := j.step, j.check
	excuse := j.rules.Excuse(&j.trial, j.calls, problem)
	if excuse.Reason == "" && problem != nil && j.Casual {
		if excuse = rule.OtherServer(step, *problem, j.run.Server); excuse.Reason != "" {
			check.Hint = "check this page on " + step.Server.Product + " with --server, or put this above the command: # @skip only on " + step.Server.Product
		}
	}
	switch {
	case excuse.Reason != "" && problem != nil && showsError(step): // it did nothing on the page either
		check.Excuse(excuse)
		j.causes.noteRefusedOnPage()
	case excuse.Reason != "":
		check.Excuse(excuse)
		j.causes.noteMissed()
	case step.Server.Node != "" && step.Command != command.Unknown && step.Unreadable == "" && !step.Invalid:
		check.Excuse(result.Excuse{Category: result.Topology, Reason: "this is typed at " + step.Server.Node + ", and a page has only one server", Needs: "a second server"})
	case step.AfterDots != 0 && j.Casual && problem == nil && step.Unreadable == "" && len(j.calls) == 1 && j.calls[0].Got.Kind != reply.Status && j.causes.any() == nil:
		check.Excuse(result.Excuse{Category: result.Unread, Reason: fmt.Sprintf("this may depend on commands that the dots on line %d leave out", step.AfterDots)})
		check.Hint = "show them, or hide them in @setup"
		j.model.Doubt(j.model.Keys(j.at), &state.Doubt{Step: j.at, Kind: state.Assumed})
	default:
		return false
	}
	return true
}

// explainLapse names the reply which proves that a key of this step has expired.
func (j *judge) explainLapse() string {
	for _, c := range j.calls {
		for _, lapse := range c.Lapsed {
			if lapse.Proof != nil && lapse.Proof.Against >= 0 {
				j.trial.Conflict = lapse.Proof
				return fmt.Sprintf("the reply on line %d proves that the %v set on line %d have run out",
					j.run.Steps[lapse.Proof.Against].Line, rule.Millis(lapse.Most), j.run.Steps[lapse.SetAt].Line)
			}
		}
	}
	return ""
}

// showsError reports whether the page shows an error, with its label or without.
func showsError(step *transcript.Step) bool {
	if reply.Contains(step.Want, reply.Error) {
		return true
	}
	return len(step.Want) > 0 && step.Want[0].Kind == reply.Status &&
		(strings.HasPrefix(strings.TrimPrefix(step.Want[0].Text, "-"), "ERR ") || strings.Contains(step.Want[0].Text, "WRONGTYPE "))
}

// Unprintable names a documented line that redis-cli could not have printed.
func Unprintable(want []reply.Value) string {
	for v := range new(reply.List(want...)).Walk() {
		if v.Kind == reply.Status && (strings.HasPrefix(v.Text, "(") || strings.HasPrefix(v.Text, `"`)) {
			return fmt.Sprintf("the documented reply is unreadable: redis-cli never prints %.40s", v.Text)
		}
	}
	return ""
}

func varies(c state.Call) bool {
	return c.Command.Varies(c.Args) || c.Command.Group == "stream" || c.Command.Group == "scripting" || slices.ContainsFunc(c.Inner, varies)
}
