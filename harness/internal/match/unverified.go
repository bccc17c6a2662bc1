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
)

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
		case strings.Contains(strings.Trim(step.Args[0], "."), ".") && j.nearest() == "":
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
