package rule

import (
	"fmt"
	"slices"
	"strings"

	"github.com/rehearse/rehearse/harness/internal/command"
	"github.com/rehearse/rehearse/harness/internal/reply"
	"github.com/rehearse/rehearse/harness/internal/require"
	"github.com/rehearse/rehearse/harness/internal/transcript"
	"github.com/rehearse/rehearse/harness/result"
)

// IsUnknownCommand reports whether v says that the server lacks the command.
func IsUnknownCommand(v reply.Value) bool {
	return v.Kind == reply.Error && (strings.HasPrefix(v.Text, "ERR unknown command") ||
		strings.HasPrefix(v.Text, "ERR unknown subcommand") || strings.HasPrefix(v.Text, "ERR Unknown subcommand"))
}

// ShowsUnknown reports whether the page itself shows that there is no such command.
func ShowsUnknown(step *transcript.Step) bool {
	return len(step.Want) == 1 && IsUnknownCommand(step.Want[0])
}

// lacks explains an error by a version or a module that the server is not or has not.
func lacks(step *transcript.Step, problem reply.Value, server result.Server) result.Excuse {
	c := step.Command
	switch {
	case len(step.Args) == 0 || step.Invalid || ShowsUnknown(step):
		return result.Excuse{}
	case IsUnknownCommand(problem):
		return lacksCommand(c, step.Args, server)
	case strings.Contains(problem.Text, "nonexistent global variable 'server'"):
		return result.Excuse{Category: result.OtherServer, Reason: "a script's \"server\" needs Valkey", Needs: "Valkey"}
	case strings.Contains(problem.Text, "HIGHLIGHT/SUMMARIZE is not supported with JSON indexes") && !reply.Contains(step.Want, reply.Error):
		return result.Excuse{Category: result.Version, Reason: "highlighting JSON needs 8.10 of " + c.Provider, Needs: "8.10"}
	case c.Script != nil && strings.Contains(problem.Text, "Unknown"):
		for _, called := range command.ScriptCalls(c.Script(step.Args)) {
			if called.Provider != "" || isLater(called.Since, server) {
				return lacksCommand(called, nil, server)
			}
		}
	}
	if !strings.HasPrefix(problem.Text, "ERR ") || c.Module != "" {
		return result.Excuse{}
	}
	if option, since := c.NewestOption(step.Args); isLater(since, server) {
		return needsRedis(c.Name+" with "+option, since, server)
	}
	// Some additions are noted only in a command's history. If the newest Redis
	// would take these arguments, that is the likely cause.
	rejectsForm := strings.Contains(problem.Text, "wrong number of arguments") || strings.Contains(problem.Text, "syntax error") && c.HasUndatedOption(step.Args)
	if rejectsForm && c.Accepts(len(step.Args)) && isLater(c.Changed, server) && c.Repeats == 0 {
		return needsRedis("this form of "+c.Name, c.Changed, server)
	}
	return result.Excuse{}
}

func lacksCommand(c *command.Command, args []string, server result.Server) result.Excuse {
	switch _, loaded := moduleVersion(c, server); {
	case loaded:
		return result.Excuse{Category: result.Version, Reason: c.Name + " needs another version of " + c.Provider, Needs: c.Name}
	case c.Provider != "":
		category := result.OtherServer
		if c.Module != "" {
			category = result.Module
		} else if strings.HasSuffix(c.Provider, "Sentinel") {
			category = result.Topology
		}
		return result.Excuse{Category: category, Reason: c.Name + " needs " + c.Provider, Needs: c.Provider}
	case isLater(c.Since, server):
		return needsRedis(c.Name, c.Since, server)
	case c != command.Unknown:
		return result.Excuse{Category: result.Version, Reason: "this server has no " + c.Name, Needs: c.Name}
	case strings.Contains(strings.Trim(args[0], "."), ".") && command.Nearest(args) == "":
		return result.Excuse{Category: result.Module, Reason: strings.ToUpper(args[0]) + " needs a module that this server lacks", Needs: "a module"}
	}
	return result.Excuse{}
}

func isLater(since string, server result.Server) bool {
	return command.Older(require.RedisVersion(server), since)
}

func needsRedis(what, since string, server result.Server) result.Excuse {
	version := server.Version
	if server.Name == "valkey" {
		version = "Valkey " + version
	}
	return result.Excuse{Category: result.Version, Reason: fmt.Sprintf("%s needs Redis %s; this is %s", what, since, version), Needs: since}
}

// OtherServer explains an error by the product that a step's prompt names: it
// may word errors differently, and have commands and options of its own.
func OtherServer(step *transcript.Step, problem reply.Value, server result.Server) result.Excuse {
	product, c := step.Server.Product, step.Command
	if product == "" || product == server.Name || step.Invalid || len(step.Args) == 0 {
		return result.Excuse{}
	}
	excuse := func(what string) result.Excuse {
		return result.Excuse{Category: result.OtherServer, Reason: fmt.Sprintf("the prompt names %s, which may %s", product, what)}
	}
	isOwnOption := func(arg string) bool {
		is, _ := c.IsOption(arg)
		return !is && len(arg) > 1 && strings.Trim(arg, "ABCDEFGHIJKLMNOPQRSTUVWXYZ_-") == "" && !c.ResemblesOption(arg)
	}
	switch refusal := strings.ToLower(problem.Text); {
	case IsUnknownCommand(problem):
		if command.Nearest(step.Args) == "" {
			return excuse("have this command")
		}
	case reply.Contains(step.Want, reply.Error):
		return excuse("word this error differently")
	case c.Name == "CONFIG SET" && strings.Contains(refusal, "unknown option"):
		return excuse("have this setting")
	case strings.Contains(refusal, "syntax") || strings.Contains(refusal, "option") || strings.Contains(refusal, "argument"):
		if slices.ContainsFunc(step.Args[min(len(step.Args), max(c.Arity, -c.Arity)):], isOwnOption) {
			return excuse("have this option")
		}
	}
	return result.Excuse{}
}
