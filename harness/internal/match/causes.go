package match

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/rehearse/rehearse/harness/internal/command"
	"github.com/rehearse/rehearse/harness/internal/replay"
	"github.com/rehearse/rehearse/harness/internal/reply"
	"github.com/rehearse/rehearse/harness/internal/transcript"
	"github.com/rehearse/rehearse/harness/result"
)

// A cause is a step that did not do what the page takes it to have done.
type cause struct {
	step int
	// fieldsOnly causes changed a hash's fields, and left the key's own life alone.
	fieldsOnly bool
	// chance causes did run, but made a choice that the page does not show.
	chance bool
}

// causes follows what each cause leaves in doubt, so that later steps are
// folded under it and not blamed on their own.
type causes struct {
	keys map[string]*cause
	// latest is in force for commands that read the whole keyspace.
	latest *cause
	// server holds the missed changes to the server and the writes to keys
	// unknown: the first for each command.
	server []*cause
	// transactions holds, by connection, a cause that the next EXEC suffers from.
	transactions map[string]*cause
	// firstNeeding is the line of the first step that lacked each thing.
	firstNeeding map[string]int
}

func (c *causes) doubt(keys []string, why *cause) {
	for _, key := range keys {
		if c.keys == nil {
			c.keys = map[string]*cause{}
		}
		c.keys[key], c.latest = why, why
	}
}

// noteMissing records that this step had no effect.
func (j *judge) noteMissing(check *result.Check) {
	step := &j.steps[j.at]
	if check.Needs != "" && check.Status == result.Unverified {
		if j.causes.firstNeeding == nil {
			j.causes.firstNeeding = map[string]int{}
		}
		if check.Cause = j.causes.firstNeeding[check.Needs]; check.Cause == 0 {
			j.causes.firstNeeding[check.Needs] = check.Line
		}
	}
	meant := step.Command
	if meant == command.Unknown && len(step.Args) > 0 {
		if near := command.Lookup(strings.Fields(j.nearest())); near.Group != "" {
			meant = near
		}
	}
	why := &cause{step: j.at, fieldsOnly: meant.Fields != nil && meant.Name != "HSETEX" && meant.Name != "HSET"}
	if meant.Writes || meant.Group == "scripting" {
		j.causes.doubt(meant.Keys(step.Args), why)
	}
	if step.Unrunnable.Reason != "" && meant.Writes || meant.Name != "EVAL" && meant != command.Unknown && meant.Scope != command.KeysOnly && meant.Provider == "" && changesServer(meant) {
		if !slices.ContainsFunc(j.causes.server, func(c *cause) bool { return j.steps[c.step].Command == step.Command }) {
			j.causes.server = append(j.causes.server, why)
		}
	}
	if j.inTransaction() {
		if j.causes.transactions == nil {
			j.causes.transactions = map[string]*cause{}
		}
		j.causes.transactions[step.Conn] = why
	}
}

func changesServer(c *command.Command) bool {
	switch c.Name {
	case "SAVE", "BGSAVE", "BGREWRITEAOF", "BACKUP", "CONFIG REWRITE", "ACL SAVE", "AUTH":
		return false
	case "SELECT", "HELLO", "MULTI", "WATCH":
		return true
	}
	return c.Scope >= command.LeavesTrace && c.Group != "cluster"
}

// transactionStart returns the MULTI that is open at this step, or -1.
func (j *judge) transactionStart() int {
	const reach = 1000
	for i := j.at - 1; i >= max(j.freshAt, j.at-reach); i-- {
		if step := &j.steps[i]; step.Conn == j.steps[j.at].Conn {
			if step.Command.Name == "MULTI" {
				return i
			}
			if replies := j.seen[i].Replies; step.Command.Name == "EXEC" || len(replies) > 0 && replies[0].Kind != reply.Error && replies[0].Text != "QUEUED" {
				break
			}
		}
	}
	return -1
}

func (j *judge) inTransaction() bool { return j.transactionStart() >= 0 }

// keysOfStep returns the keys that this step names, or for EXEC its transaction.
func (j *judge) keysOfStep() (keys []string) {
	step := &j.steps[j.at]
	if step.Command.Name != "EXEC" {
		return step.Command.Keys(step.Args)
	}
	for i := j.transactionStart(); i >= 0 && i < j.at; i++ {
		if queued := &j.steps[i]; queued.Conn == step.Conn {
			keys = queued.Command.AppendKeys(keys, queued.Args)
		}
	}
	return keys
}

// causeOnKeys returns the cause that leaves one of this step's keys in doubt.
func (j *judge) causeOnKeys(keys []string) *cause {
	if why := j.causes.transactions[j.steps[j.at].Conn]; why != nil && j.steps[j.at].Command.Name == "EXEC" {
		return why
	}
	for _, key := range keys {
		if why := j.causes.keys[key]; why != nil && (!why.chance || !replay.GuidesPop(j.steps[j.at].Command)) {
			return why
		}
	}
	return nil
}

// causeOf returns the earlier step that could explain any surprise at this one.
func (j *judge) causeOf(keys []string) *cause {
	step := &j.steps[j.at]
	why := j.causeOnKeys(keys)
	if why == nil && len(keys) == 0 && (step.Command.ReadOnly || step.Command.Name == "INFO" || step.Action == transcript.Listen) {
		why = j.causes.latest
	}
	for _, missed := range j.causes.server {
		if why == nil && j.bearsOn(missed, keys) {
			why = missed
		}
	}
	return why
}

// bearsOn reports whether a missed change to the server could show in this step.
func (j *judge) bearsOn(missed *cause, keys []string) bool {
	change, step := &j.steps[missed.step], &j.steps[j.at]
	family := func(c *command.Command) string {
		word, _, _ := strings.Cut(c.Name, " ")
		return cmp.Or(map[string]string{"FCALL": "FUNCTION", "FCALL_RO": "FUNCTION", "EVALSHA": "SCRIPT", "EVALSHA_RO": "SCRIPT", "AUTH": "ACL"}[word], word)
	}
	sameFamily := family(change.Command) == family(step.Command) && change.Command != command.Unknown
	switch {
	case family(change.Command) == "FUNCTION" || family(change.Command) == "SCRIPT" || j.checks[missed.step].Status == result.Fail:
		return sameFamily
	case change.Command.Name == "SHUTDOWN", change.Command.Scope == command.OwnConnection:
		return true
	case step.Command.ReadOnly && !slices.ContainsFunc(keys, j.pastOf().wroteBefore(j.at)): // it may have brought data
		return change.Unrunnable.Reason != "" || change.Command.Name != "CONFIG SET" && change.Command.Outside != nil
	case change.Command.Scope != command.ServerWide || change.Command == command.Unknown:
		return false
	}
	describesServer := step.Command.Group == "server" || step.Command.Group == "pubsub" || step.Action == transcript.Listen || family(step.Command) == "OBJECT"
	return sameFamily || describesServer || reply.Contains(step.Want, reply.Error)
}

// inheritCause folds a mismatch under an earlier cause, if one explains it.
func (j *judge) inheritCause(check *result.Check) bool {
	step, keys := &j.steps[j.at], j.keysOfStep()
	why := j.causeOf(keys)
	if why == nil || step.Command == command.Unknown && len(step.Args) > 0 { // a typo is one wherever it stands
		return false
	}
	j.foldUnder(check, why)
	if step.Command.Writes || step.Command.Name == "EXEC" || step.Command.Group == "scripting" {
		j.causes.doubt(keys, why)
	}
	return true
}

func (j *judge) foldUnder(check *result.Check, why *cause) {
	root := &j.checks[why.step]
	check.Cause, check.Hint, check.Needs = root.Line, "", root.Needs
	if root.Cause != 0 {
		check.Cause = root.Cause
	}
	switch {
	case why.chance:
		check.Status, check.Cause = result.Unverified, 0
		check.Reason = fmt.Sprintf("depends on the random choice on line %d, which the page does not show", root.Line)
	case root.Status == result.Fail:
		check.Reason = fmt.Sprintf("follows from the failure on line %d", root.Line)
	case root.Status == result.Skipped && root.Needs != "":
		check.Status, check.Reason = result.Skipped, fmt.Sprintf("depends on line %d, which this server is excused from", root.Line)
	default:
		check.Status, check.Reason = result.Unverified, fmt.Sprintf("depends on line %d, which did not run", root.Line)
	}
	if delete(j.fixes, j.at); check.Status == result.Fail {
		j.fixes[j.at] = Fix{Refusal: fmt.Sprintf("mend line %d first", root.Line)}
	}
}

// followCauses carries doubt through a step that ran, or clears it.
func (j *judge) followCauses(check *result.Check) {
	step := &j.steps[j.at]
	if step.Command.Pick != nil && step.Want == nil && len(j.calls) > 0 && j.calls[0].Guessed {
		j.causes.doubt(step.Command.Keys(step.Args), &cause{step: j.at, chance: true})
		return
	}
	if check.Status == result.Ran && (j.causes.latest != nil || j.causes.server != nil) {
		if why := j.causeOf(j.keysOfStep()); why != nil && !why.chance {
			j.fixes[j.at] = Fix{Refusal: fmt.Sprintf("it depends on line %d, which did not run as written", j.steps[why.step].Line)}
		}
	}
	if len(j.causes.keys)+len(j.causes.transactions) == 0 || len(j.calls) == 0 || j.calls[0].Queued {
		return
	}
	keys, got := j.keysOfStep(), j.calls[0].got
	why := j.causeOnKeys(keys)
	if step.Command.Name == "EXEC" || step.Command.Name == "DISCARD" {
		delete(j.causes.transactions, step.Conn)
	}
	// Agreeing with a key in the wrong state proves nothing.
	if why != nil && check.Status == result.Pass && j.checks[why.step].Status == result.Unverified && !why.chance &&
		!got.IsStatus("OK") && (!why.fieldsOnly || step.Command.Group != "generic") {
		j.foldUnder(check, why)
	}
	if why != nil && step.Command.Writes {
		j.causes.doubt(keys, why)
	}
	for _, effect := range step.Command.AppendEffects(nil, j.calls[0].args, got) {
		switch effect.Op {
		case command.Replace, command.Move:
			delete(j.causes.keys, effect.Key)
		case command.Flush:
			j.causes.keys, j.causes.latest = nil, nil
		default:
		}
	}
}
