package rule

import (
	"fmt"
	"slices"
	"strings"

	"github.com/rehearse/rehearse/harness/internal/command"
	"github.com/rehearse/rehearse/harness/internal/reply"
	"github.com/rehearse/rehearse/harness/internal/state"
	"github.com/rehearse/rehearse/harness/internal/transcript"
	"github.com/rehearse/rehearse/harness/result"
)

// descriptions is the rule for replies in which sizes and times stand beside facts.
type descriptions struct{ plain }

func (descriptions) Truth(t *Trial, want *reply.Value, c *state.Call) reply.Value {
	return t.Nearest(want, c.Got, c.Command.Shape(c.Args))
}

// moduleVersion returns the version of a command's module, if the server has it.
func moduleVersion(c *command.Command, server result.Server) (version string, loaded bool) {
	at := slices.IndexFunc(server.Modules, func(name string) bool { return command.ModuleName(name) == c.Module })
	if at < 0 {
		return "", false
	}
	return server.ModuleVersions[server.Modules[at]], true
}

// laterModule explains a difference by syntax that the server's module is too old for.
// That may be no error: an old module takes some new paths to match nothing.
func laterModule(step *transcript.Step, server result.Server) result.Excuse {
	version, _ := moduleVersion(step.Command, server)
	if version == "" {
		return result.Excuse{}
	}
	what, since := step.Command.NewestSyntax(step.Args)
	if !command.Older(version, since) {
		return result.Excuse{}
	}
	return result.Excuse{Category: result.Version, Reason: fmt.Sprintf("%s needs %s of %s; this is %s", what, since, step.Command.Provider, version), Needs: since}
}

// LacksIndex reports whether an error says, in any version's words, that there is no such index.
func LacksIndex(problem string) bool {
	problem = strings.ToLower(problem)
	return slices.ContainsFunc([]string{"no such index", "unknown index", "index not found"}, func(sign string) bool { return strings.Contains(problem, sign) })
}

// LeftToChance returns why no two runs need share the reply to a step, or "".
// With a documented reply, that must also be one that chance could give.
func (s *Set) LeftToChance(t *Trial, want []reply.Value, calls []state.Call) string {
	for i := range calls {
		c, shown := &calls[i], (*reply.Value)(nil)
		if len(want) == len(calls) {
			shown = &want[i]
		}
		if c.Command.Family == command.HeavyHitters && s.topK.mayBeChance(t, shown, c) {
			return "the Top-K is so narrow that its items share counters, which decay at random"
		}
		if q := queryOf(c.Command, c.Args); q != nil && c.Got.IsAggregate() && q.usesSample() {
			return "the query works on a random sample"
		}
		var inner []reply.Value
		if shown != nil {
			inner = shown.Items
		}
		if why := s.LeftToChance(t, inner, c.Inner); why != "" {
			return why
		}
	}
	if step := t.step(); want == nil && step.Command.RunsScript && s.scriptVaries(step) && slices.ContainsFunc(s.run.Steps[s.from:t.State.Now()+1], callsVaryingModule) {
		return "the script's reply depends on the clock or on chance"
	}
	if want == nil && turnsOnIndexing(calls, s.run.Steps[s.from:t.State.Now()]) {
		return "the reply may depend on the order in which the keys were indexed, which differs from run to run"
	}
	if want != nil && bucketsGuessedTimes(t.step(), s.run.Steps[s.from:t.State.Now()]) {
		return "the buckets depend on when the samples were added, which the page does not show"
	}
	return ""
}

// callsVaryingModule reports whether a step holds Lua that calls a module's command whose reply varies.
func callsVaryingModule(step transcript.Step) bool {
	return step.Command.Script != nil && slices.ContainsFunc(command.ScriptCalls(step.Command.Script(step.Args)), func(c *command.Command) bool {
		return c.Module != "" && c.Family != command.Plain
	})
}
