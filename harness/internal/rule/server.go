package rule

import (
	"math"
	"slices"
	"strings"

	"github.com/rehearse/rehearse/harness/internal/command"
	"github.com/rehearse/rehearse/harness/internal/compare"
	"github.com/rehearse/rehearse/harness/internal/reply"
	"github.com/rehearse/rehearse/harness/internal/state"
	"github.com/rehearse/rehearse/harness/internal/transcript"
	"github.com/rehearse/rehearse/harness/result"
)

// A setting is an error that speaks of how a server is run, and not of the page.
type setting struct {
	sign, needs string
	// elsewhere is true if no command that we send can make our server give it.
	elsewhere bool
}

const outOfMemory = "OOM command not allowed"

var settings = []setting{
	{"cluster support disabled", "a cluster", true},
	{"not allowed in cluster mode", "a server outside a cluster", true},
	{"MOVED ", "a cluster", true},
	{"ASK ", "a cluster", true},
	{"CROSSSLOT ", "a cluster", true},
	{"CLUSTERDOWN ", "a cluster", true},
	{"TRYAGAIN ", "a cluster", true},
	{"REDIRECT ", "a replica", true},
	{"READONLY ", "a replica", true},
	{"MASTERDOWN ", "a replica", true},
	{"MISCONF ", "a server that cannot save", true},
	{"LOADING ", "a server that is starting", true},
	{"DENIED Redis is running in protected mode", "a client on another host", true},
	{"NOREPLICAS ", "a server that needs replicas", false},
	{"without any password configured", "a server with a password", false},
	{"no password is set", "a server with a password", false},
	{"NOAUTH ", "a server with a password", false},
	{"NOPERM ", "a server with that user", false},
	{"invalid username-password pair", "a server with that user", false},
	{"appendonly is disabled", "a server with an append-only file", false},
	{"not configured to use an ACL file", "a server with an ACL file", false},
	{outOfMemory, "more memory than the server is allowed", false},
	{"BUSY Redis is busy", "a script that is still running", false},
}

// toldBy reports whether a reply, real or documented, is that error.
func (s setting) toldBy(v reply.Value) bool {
	if v.Kind != reply.Error && v.Kind != reply.Status {
		return false
	}
	text := strings.TrimPrefix(v.Text, "-")
	return strings.HasPrefix(text, s.sign) || v.Kind == reply.Error && s.sign[1] >= 'a' && strings.Contains(text, s.sign)
}

func (s setting) excuse() result.Excuse {
	return result.Excuse{Category: result.Topology, Reason: "needs " + s.needs, Needs: s.needs}
}

// serverPast is what a page's steps do to their server, gathered on first use.
type serverPast struct {
	// configuredAt is the first step that changes its settings or users.
	configuredAt      int
	loadsChancyScript bool
}

func (s *Set) serverPast() *serverPast {
	if s.past != nil {
		return s.past
	}
	s.past = &serverPast{configuredAt: math.MaxInt}
	for i := s.from; i < len(s.run.Steps) && (i == s.from || !s.run.Steps[i].Fresh); i++ {
		step := &s.run.Steps[i]
		c := step.Command
		s.past.loadsChancyScript = s.past.loadsChancyScript || c.Script != nil && isChancy(c.Script(step.Args))
		if (c.Name == "CONFIG SET" || c.Name == "ACL SETUSER") && c.Refusal(step.Args, false) == "" {
			s.past.configuredAt = min(s.past.configuredAt, i)
		}
	}
	return s.past
}

func (s *Set) canBeSetUp(at int, found setting) bool {
	return !found.elsewhere && s.serverPast().configuredAt < at
}

// Withholds returns why a write must not be sent: the page shows a replica or the
// like refusing it, and ours would carry it out.
func (s *Set) Withholds(at int) (result.Excuse, bool) {
	step := &s.run.Steps[at]
	if len(step.Want) != 1 || !step.Command.Writes || step.Want[0].Kind != reply.Error && len(step.Want[0].Text) < len("ASK 1") {
		return result.Excuse{}, false
	}
	for _, found := range settings {
		if found.toldBy(step.Want[0]) && !s.canBeSetUp(at, found) {
			return found.excuse(), true
		}
	}
	return result.Excuse{}, false
}

// Excuse returns why this server can give no verdict on a step that differs from
// the page. problem is the first error that it gave, if any.
func (s *Set) Excuse(t *Trial, calls []state.Call, problem *reply.Value) result.Excuse {
	step := t.step()
	if problem != nil {
		if lack := lacks(step, *problem, s.run.Server); lack.Reason != "" {
			return lack
		}
	}
	if later := laterModule(step, s.run.Server); later.Reason != "" {
		return later
	}
	for _, found := range settings {
		shown, got := slices.ContainsFunc(step.Want, found.toldBy), problem != nil && found.toldBy(*problem)
		if shown != got && !s.canBeSetUp(t.State.Now(), found) {
			return found.excuse()
		} else if got && !shown && found.sign == outOfMemory {
			return result.Excuse{Category: result.Topology, Reason: "the server ran out of memory", Needs: found.needs}
		}
	}
	if why := s.LeftToChance(t, step.Want, calls); why != "" && problem == nil {
		return result.Excuse{Category: result.Chance, Reason: why}
	}
	c, owner := step.Command, command.ModuleOfSetting(step.Command, step.Args)
	_, loaded := moduleVersion(owner, s.run.Server)
	switch {
	case len(calls) == 0:
	case problem == nil && describesReplicas(step):
		return result.Excuse{Category: result.Topology, Reason: c.Name + " describes replicas, and this server has none", Needs: "replicas"}
	case owner.Module != "" && !loaded && (problem != nil || len(calls[0].Got.Items) == 0):
		return result.Excuse{Category: result.Module, Reason: "this setting needs " + owner.Provider, Needs: owner.Provider}
	case c.Family == command.Catalogue && listsModules(step.Want, calls[0].Got):
		return result.Excuse{Category: result.Module, Reason: "the page lists what modules add, and this server lacks them", Needs: "modules"}
	case strings.HasPrefix(c.Name, "COMMAND ") && command.IndexOf(step.Args, 2, "MIGRATE") > 0 && s.run.Server.Kind != "url":
		return result.Excuse{Category: result.Unsafe, Reason: "this server runs without MIGRATE, so that no script can reach another host"}
	case problem == nil && s.scriptVaries(step):
		return result.Excuse{Category: result.Chance, Reason: "the script's reply depends on the clock or on chance"}
	case slices.ContainsFunc(calls[0].Lapsed, func(l state.Lapse) bool { return l.Slow }):
		return result.Excuse{Category: result.SlowMachine, Reason: "the key expired first: this machine was too slow for so short a lifetime"}
	case c.Name == "DUMP" && len(step.Want) == 1 && compare.InOtherFormats(step.Want[0].Text, calls[0].Got.Text):
		return result.Excuse{Category: result.Version, Reason: "the payload is valid, but in another version's format"}
	}
	return result.Excuse{}
}

// listsModules reports whether a documented list has a module's command or category that the real one lacks.
func listsModules(want []reply.Value, got *reply.Value) bool {
	actual := shownTexts(got)
	return slices.ContainsFunc(shownTexts(new(reply.List(want...))), func(name string) bool {
		return (command.IsKnownModule(name) || command.Lookup([]string{name}).Module != "") && !slices.Contains(actual, name)
	})
}

func describesReplicas(step *transcript.Step) bool {
	for v := range new(reply.List(step.Want...)).Walk() {
		n, _ := v.AsInt()
		switch {
		case step.Command.Name == "INFO":
			if slices.ContainsFunc([]string{"role:slave", "role:replica", "slave0:", "cluster_enabled:1", "redis_mode:cluster", "redis_mode:sentinel"}, func(sign string) bool {
				return strings.Contains(v.Text, sign)
			}) {
				return true
			}
		case step.Command.Needs == "":
			return false
		case n > 0 && step.Command.Timeout != nil, v.Text == "slave", v.Text == "sentinel", strings.Count(v.Text, ".") == 3:
			return true
		}
	}
	return false
}

// scriptVaries reports whether a step runs Lua whose result no two runs share.
func (s *Set) scriptVaries(step *transcript.Step) bool {
	if step.Command.RunsScript && step.Command.Script != nil {
		return isChancy(step.Command.Script(step.Args))
	}
	return step.Command.RunsScript && s.serverPast().loadsChancyScript
}

func isChancy(source string) bool {
	return strings.Contains(source, "math.random") || strings.Contains(source, "REDIS_VERSION") || strings.Contains(source, "os.clock") ||
		slices.ContainsFunc(command.ScriptCalls(source), func(c *command.Command) bool {
			return c.Name == "XADD" || c.Family == command.Samples || c.Name != "HGETALL" && c.Varies([]string{c.Name, "key"})
		})
}
