package match

import (
	"fmt"
	"slices"
	"strings"

	"github.com/rehearse/rehearse/harness/internal/command"
	"github.com/rehearse/rehearse/harness/internal/replay"
	"github.com/rehearse/rehearse/harness/internal/reply"
	"github.com/rehearse/rehearse/harness/internal/transcript"
	"github.com/rehearse/rehearse/harness/result"
)

// explainSilence gives the verdict on a step that got no reply.
func (j *judge) explainSilence(check *result.Check) {
	seen := &j.seen[j.at]
	check.Status, check.Reason = result.Unverified, seen.Why
	switch seen.Outcome {
	case replay.Skipped:
		check.Status, check.Needs = result.Skipped, seen.Needs
		j.noteMissing(check)
	case replay.Refused:
		if j.steps[j.at].Action == transcript.Unread {
			check.Category = result.Unread
		}
		j.noteMissing(check)
	case replay.Forever:
		if step := &j.steps[j.at]; step.ShowsBlocked && step.Want == nil {
			check.Status, check.Want, check.Got = result.Pass, "(blocks)", "(blocks)"
			return
		} else if step.Command.Needs != "" {
			check.Reason, check.Needs = step.Command.Name+" waits for "+step.Command.Needs+", and this server has none", step.Command.Needs
			return
		}
		check.Status, check.Reason = result.Fail, "this would block for ever: it has no timeout, and no other client wakes it"
		check.Hint = "give it a timeout, or show the other client with @conn or a prompt such as redis2>"
		j.fixes[j.at] = Fix{Refusal: "it has no reply"}
		j.inheritCause(check)
	case replay.Broken:
		j.brokenAt = check.Line
	case replay.Abandoned, replay.Replied:
		broken := slices.IndexFunc(j.seen[j.at:], func(o replay.Observation) bool { return o.Outcome == replay.Broken })
		if j.brokenAt == 0 && broken >= 0 { // it was still waiting when a later step broke
			j.brokenAt = j.steps[j.at+broken].Line
		}
		check.Reason, check.Cause = fmt.Sprintf("the replay broke off at line %d", j.brokenAt), j.brokenAt
	}
}

// explainMismatch decides whether a difference makes the page false, or only
// shows that this server cannot tell.
func (j *judge) explainMismatch(check *result.Check) {
	step, problem := &j.steps[j.at], j.firstError()
	why := j.why
	if reason, needs := j.beyondServer(problem); reason != "" {
		check.Status, check.Reason, check.Needs = result.Unverified, reason, needs
		j.noteMissing(check)
		return
	}
	check.Status, check.Reason, check.Varies = result.Fail, why, j.varies()
	failsOutright := step.Invalid || problem != nil && (!reply.Contains(step.Want, reply.Error) && !j.showsBareError() || replay.IsUnknownCommand(*problem))
	switch {
	case step.Invalid:
		check.Reason = "redis-cli rejects this line: a quote is not closed, or is not followed by a space"
	case problem != nil && replay.IsUnknownCommand(*problem) && failsOutright && !showsUnknown(step.Want):
		check.Reason = "Redis has no such command"
		if near := j.nearest(); near != "" && step.Command == command.Unknown {
			check.Reason += "; did you mean " + near + "?"
		}
	case step.Want == nil:
		check.Reason = "the page shows no reply, but the command gives an error"
	case step.Unreadable != "":
		check.Reason = "the documented reply is unreadable: " + step.Unreadable
	case why == "":
		check.Reason = unprintable(step.Want)
	}
	check.Hint = j.hint(problem)
	j.fixes[j.at] = j.fix(failsOutright, problem)
	if (step.Unreadable != "" || !j.inheritCause(check)) && failsOutright {
		j.noteMissing(check)
	}
}

func showsUnknown(want []reply.Value) bool { return len(want) == 1 && replay.IsUnknownCommand(want[0]) }

func (j *judge) showsBareError() bool {
	want := j.steps[j.at].Want
	return len(want) > 0 && want[0].Kind == reply.Status && (strings.HasPrefix(strings.TrimPrefix(want[0].Text, "-"), "ERR ") || strings.Contains(want[0].Text, "WRONGTYPE "))
}

// unprintable names a documented line that redis-cli could not have printed.
func unprintable(want []reply.Value) string {
	for v := range new(reply.List(want...)).Walk() {
		if v.Kind == reply.Status && (strings.HasPrefix(v.Text, "(") || strings.HasPrefix(v.Text, `"`)) {
			return fmt.Sprintf("the documented reply is unreadable: redis-cli never prints %.40s", v.Text)
		}
	}
	return ""
}

func (j *judge) varies() bool {
	varies := func(c call) bool {
		return c.command.Varies(c.args) || c.command.Group == "stream" || c.command.Group == "scripting"
	}
	return slices.ContainsFunc(j.calls, func(c call) bool { return varies(c) || slices.ContainsFunc(c.inner, varies) })
}

func (j *judge) fix(failsOutright bool, problem *reply.Value) Fix {
	step, replies := &j.steps[j.at], j.seen[j.at].Replies
	switch {
	case step.Invalid:
		return Fix{Refusal: "the command itself needs mending"}
	case problem != nil && replay.IsUnknownCommand(*problem):
		return Fix{Refusal: `"unknown command" is never recorded`}
	case failsOutright && step.Want != nil:
		return Fix{Refusal: "an error is never recorded in place of a documented success"}
	case len(j.calls) == 1 && j.calls[0].command.Scan != nil && len(step.Want) > 0:
		return Fix{Replies: []reply.Value{j.scanFix(&step.Want[0], &j.calls[0])}}
	case len(replies) == 0:
		return Fix{Refusal: "nothing arrived"}
	}
	fix := Fix{Replies: reply.Clone(replies)}
	if j.isMonitoring() {
		hideSockets(fix.Replies)
	}
	replaceTwin(replies, fix.Replies, j.corrections)
	return fix
}

// nearest returns the command that this step most likely misspells, or "".
func (j *judge) nearest() string {
	args := j.steps[j.at].Args
	typo := args[0]
	if command.IsName(typo) && len(args) > 1 {
		typo += " " + args[1]
	}
	near, known := j.meant[typo]
	if !known {
		near = command.Nearest(args)
		j.meant[typo] = near
	}
	return near
}
