package match

import (
	"fmt"
	"slices"
	"strings"

	"github.com/rehearse/rehearse/harness/internal/command"
	"github.com/rehearse/rehearse/harness/internal/replay"
	"github.com/rehearse/rehearse/harness/internal/reply"
	"github.com/rehearse/rehearse/harness/internal/require"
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
		if near := command.Nearest(step.Args); near != "" && step.Command == command.Unknown {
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

// setups are errors that speak of how a server is run, and not of the page.
var setups = []struct{ sign, needs string }{
	{"cluster support disabled", "a cluster"},
	{"not allowed in cluster mode", "a server outside a cluster"},
	{"without any password configured", "a server with a password"},
	{"no password is set", "a server with a password"},
	{"appendonly is disabled", "a server with an append-only file"},
	{"not configured to use an ACL file", "a server with an ACL file"},
	{"OOM command not allowed", "more memory than the server is allowed"},
	{"invalid username-password pair", "a server with that user"},
	{"NOAUTH ", "a server with a password"},
	{"MOVED ", "a cluster"},
	{"ASK ", "a cluster"},
	{"CROSSSLOT ", "a cluster"},
	{"CLUSTERDOWN ", "a cluster"},
	{"READONLY You can't write", "a replica"},
	{"MISCONF ", "a server that cannot save"},
	{"LOADING ", "a server that is starting"},
	{"BUSY Redis is busy", "a script that is still running"},
}

// beyondServer returns why this run can give no verdict on a mismatch, or "".
func (j *judge) beyondServer(problem *reply.Value) (reason, needs string) {
	step := &j.steps[j.at]
	if problem != nil {
		if reason, needs := j.newerThanServer(*problem); reason != "" {
			return reason, needs
		}
	}
	for _, setup := range setups {
		tells := func(v reply.Value) bool {
			return v.Kind == reply.Error && (strings.HasPrefix(v.Text, setup.sign) || setup.sign[1] >= 'a' && strings.Contains(v.Text, setup.sign))
		}
		if shown, got := slices.ContainsFunc(step.Want, tells), problem != nil && tells(*problem); shown != got && !j.setsUpServer() {
			return "needs " + setup.needs, setup.needs
		} else if got && !shown && setup.sign[0] == 'O' {
			return "the server ran out of memory", setup.needs
		}
	}
	switch {
	case step.Command.Needs != "" && problem == nil && describesReplicas(step):
		return step.Command.Name + " describes " + step.Command.Needs + ", and this server has none", step.Command.Needs
	case command.ModuleOfSetting(step.Command, step.Args) != "" && (problem != nil || len(j.calls[0].got.Items) == 0):
		module := command.ModuleOfSetting(step.Command, step.Args)
		return "this setting needs " + module, module
	case strings.HasPrefix(step.Command.Name, "COMMAND ") && command.IndexOf(step.Args, 2, "MIGRATE") > 0 && j.Server.Kind != "url":
		return "this server runs without MIGRATE, so that no script can reach another host", ""
	case j.awaitsOutsider():
		return "no step on the page causes what is shown arriving; another client must", ""
	case problem == nil && j.scriptVaries():
		return "the script's reply depends on the clock or on chance", ""
	case len(j.calls) == 1 && len(j.calls[0].args) > 1 && j.ranOutOnUs(&j.calls[0]):
		return "the key expired first: this machine was too slow for so short a lifetime", ""
	case step.Command.Name == "DUMP" && len(step.Want) == 1 && isPayload(step.Want[0].Text) && !sameFormat(step.Want[0].Text, j.seen[j.at].Replies):
		return "the payload is valid, but in another version's format", ""
	}
	return "", ""
}

func sameFormat(payload string, replies []reply.Value) bool {
	version := func(p string) string { return p[len(payloadBody(p)):max(0, len(p)-payloadChecksum)] }
	return len(replies) != 1 || !isPayload(replies[0].Text) || version(payload) == version(replies[0].Text)
}

func describesReplicas(step *transcript.Step) bool {
	for v := range new(reply.List(step.Want...)).Walk() {
		if n, _ := v.AsInt(); n > 0 && step.Command.Timeout != nil || v.Text == "slave" || v.Text == "sentinel" || strings.Count(v.Text, ".") == 3 {
			return true
		}
	}
	return false
}

func (j *judge) newerThanServer(problem reply.Value) (reason, needs string) {
	step := &j.steps[j.at]
	c, version := step.Command, require.RedisVersion(j.Server)
	needsRedis := func(what, since string) (string, string) {
		server := j.Server.Version
		if j.Server.Name == "valkey" {
			server = "Valkey " + server
		}
		return fmt.Sprintf("%s needs Redis %s; this is %s", what, since, server), since
	}
	if len(step.Args) == 0 || step.Invalid {
		return "", ""
	}
	if replay.IsUnknownCommand(problem) {
		switch {
		case showsUnknown(step.Want):
		case c.Provider != "":
			return c.Name + " needs " + c.Provider, c.Provider
		case command.Older(version, c.Since):
			return needsRedis(c.Name, c.Since)
		case c != command.Unknown:
			return "this server has no " + c.Name, c.Name
		case strings.Contains(strings.Trim(step.Args[0], "."), ".") && command.Nearest(step.Args) == "":
			return strings.ToUpper(step.Args[0]) + " needs a module that this server lacks", "a module"
		}
		return "", ""
	}
	if c.Script != nil {
		for _, called := range command.ScriptCalls(c.Script(step.Args)) {
			if strings.Contains(problem.Text, "Unknown") && called.Provider != "" {
				return called.Name + " needs " + called.Provider, called.Provider
			} else if strings.Contains(problem.Text, "Unknown") && command.Older(version, called.Since) {
				return needsRedis(called.Name, called.Since)
			}
		}
	}
	if !strings.HasPrefix(problem.Text, "ERR ") {
		return "", ""
	}
	if option, since := c.NewestOption(step.Args); command.Older(version, since) {
		return needsRedis(c.Name+" with "+option, since)
	}
	// Some additions are noted only in a command's history. If the newest Redis
	// would take these arguments, that is the likely cause.
	rejectsForm := strings.Contains(problem.Text, "wrong number of arguments") || strings.Contains(problem.Text, "syntax error") && c.HasUndatedOption(step.Args)
	if rejectsForm && c.Accepts(len(step.Args)) && command.Older(version, c.Changed) && c.Repeats == 0 {
		return needsRedis("this form of "+c.Name, c.Changed)
	}
	return "", ""
}

// awaitsOutsider reports whether the step shows messages on a page that has no sender.
func (j *judge) awaitsOutsider() bool {
	step, seen := &j.steps[j.at], &j.seen[j.at]
	if step.Command.Name == "MONITOR" && len(step.Want) > 1 {
		return !j.sendsAnyOf(step.Want[1:])
	}
	listens := strings.HasSuffix(step.Command.Name, "SUBSCRIBE") && !strings.Contains(step.Command.Name, "UN")
	if !listens || seen.Late > 0 || len(step.Want) <= len(seen.Replies) || !j.try(step.Want[:len(seen.Replies)]) {
		return false
	}
	return !slices.ContainsFunc(j.steps[j.at+1:], func(later transcript.Step) bool {
		return later.Conn != step.Conn || strings.HasSuffix(later.Command.Name, "PUBLISH")
	})
}

// scriptVaries reports whether the step runs Lua whose result no two runs share.
func (j *judge) scriptVaries() bool {
	step := &j.steps[j.at]
	runs := strings.HasPrefix(step.Command.Name, "EVAL") || strings.HasPrefix(step.Command.Name, "FCALL")
	switch {
	case !runs:
		return false
	case step.Command.Script != nil:
		return isChancy(step.Command.Script(step.Args))
	}
	return j.pastOf().loadsChancyScript
}

func isChancy(source string) bool {
	return strings.Contains(source, "math.random") || strings.Contains(source, "REDIS_VERSION") || strings.Contains(source, "os.clock") ||
		slices.ContainsFunc(command.ScriptCalls(source), func(c *command.Command) bool {
			return c.Name == "XADD" || c.Name != "HGETALL" && c.Varies([]string{c.Name, "key"})
		})
}
