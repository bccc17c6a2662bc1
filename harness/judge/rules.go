package judge

import (
	"context"
	"errors"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/rehearse/rehearse/harness/internal/command"
)

// This file holds the rules that every exercise shares.

// SparesServer expects no command that walks or empties the whole server.
func SparesServer(c *Call) error {
	for _, step := range c.Steps {
		for _, args := range step.Commands {
			switch name := command.Lookup(args).Name; {
			case name == "KEYS":
				return Mistakef("KEYS walks every key of the server, and holds up all other clients meanwhile. Name the key that you mean")
			case strings.Contains(name, "FLUSH"):
				return Mistakef("%s also throws away what belongs to everyone else. Name the key that you mean", name)
			case name == "MOVE" || name == "SWAPDB" || namesOtherDatabase(name, args):
				return Mistakef("your %s reaches into another database; the task's keys are all in this one", name)
			}
		}
	}
	return nil
}

func namesOtherDatabase(name string, args []string) bool {
	at := map[string]int{"SELECT": 1, "COPY": command.IndexOf(args, 3, "DB") + 1}[name]
	return at > 0 && at < len(args) && args[at] != "0"
}

// TouchesOnly expects that no step changes a key but those that the task is
// about, nor tries to. A key that one step both makes and removes harms nobody.
func TouchesOnly(owns func(key string) bool) Expectation {
	return func(c *Call) error {
		for _, step := range c.Steps {
			if err := c.changesOnly(step, owns); err != nil {
				return err
			}
			var aimedAt, made []string
			for _, args := range step.Commands {
				if known := command.Lookup(args); known.Writes && known != command.Unknown && known.Accepts(len(args)) {
					aimedAt, made = known.AppendKeys(aimedAt, args), append(made, known.Creates(args)...)
				}
			}
			for _, key := range aimedAt {
				if !owns(key) && !slices.Contains(made, key) {
					return c.stray("your "+step.Name()+" is aimed at the key", key)
				}
			}
		}
		return nil
	}
}

func (c *Call) changesOnly(step Step, owns func(key string) bool) error {
	for _, key := range slices.Sorted(maps.Keys(step.Before.Keys)) {
		if !owns(key) && !reflect.DeepEqual(step.Before.Keys[key], step.After.Keys[key]) {
			return Mistakef("your %s changed or deleted %s, which this call must leave alone", step.Name(), key)
		}
	}
	for _, key := range slices.Sorted(maps.Keys(step.After.Keys)) {
		if !owns(key) && !step.Before.Keys[key].Exists() {
			return c.stray("your "+step.Name()+" wrote the key", key)
		}
	}
	return nil
}

func (c *Call) stray(deed, key string) error {
	if !strings.HasPrefix(key, c.Prefix) {
		return Mistakef("%s %s, which does not start with the prefix that you were given, %s", deed, key, c.Prefix)
	}
	return Mistakef("%s %s, which the task does not ask for", deed, key)
}

// mostSteps is how many of a call's steps are interrupted, or made to fail, in turn.
const mostSteps = 24

// EachFault makes each step of a call fail in turn. try makes the call with
// that Request.FailStep, and judges it: an error must reach the caller, unless
// the program did its whole job in spite of it.
func EachFault(try func(failStep int) (*Call, error)) error {
	for failStep := 1; failStep <= mostSteps; failStep++ {
		call, err := try(failStep)
		switch {
		case call == nil:
			return Reword(err, "when Redis answered a command with an error, ", "")
		case len(call.Steps) < failStep:
			return err
		case err != nil && call.Failure == nil:
			return Reword(err, "Redis answered your "+call.Steps[failStep-1].Name()+" with an error, and you did not pass it on: ", "")
		case err != nil:
			return Reword(err, "Redis answered your "+call.Steps[failStep-1].Name()+" with an error, and then ", "")
		}
	}
	return nil
}

// freshTries keeps a mistake that shows only by luck from being put down to memory.
const freshTries = 3

// BlameMemory takes the mistake that try has just made, and tries again in new
// processes. If those pass, it says that the program remembers, and reports true.
func (t *T) BlameMemory(ctx context.Context, mistaken error, try func() error) (remembers bool, _ error) {
	mistake, ok := errors.AsType[*Mistake](mistaken)
	if !ok || mistake.Call == nil || mistake.Call.First {
		return false, mistaken
	}
	for range freshTries {
		if t.Restart(); try() != nil || ctx.Err() != nil {
			return false, mistaken
		}
	}
	return true, Reword(mistake, "your program carries something over from an earlier call, such as a variable, a cache, a WATCH or unfinished work. "+
		"Only Redis may remember, since other processes change it too. A new process gets this call right, but here ", "")
}
