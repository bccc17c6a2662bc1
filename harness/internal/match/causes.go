package match

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/rehearse/rehearse/harness/internal/command"
	"github.com/rehearse/rehearse/harness/internal/rule"
	"github.com/rehearse/rehearse/harness/internal/state"
	"github.com/rehearse/rehearse/harness/internal/transcript"
	"github.com/rehearse/rehearse/harness/result"
)

// causes follows the steps that did not do what the page takes them to have done,
// so that later steps are folded under them and not blamed on their own. Doubt
// about keys is in the model; the rest is here.
type causes struct {
	judge *judge
	// server holds the missed changes to the server and the writes to keys
	// unknown: the first for each command.
	server []*state.Doubt
	// transactions holds, by connection, what the next EXEC suffers from.
	transactions map[string]*state.Doubt
	// firstNeeding is the line of the first step that lacked each thing.
	firstNeeding map[string]int
}

// noteMissed records that the current step did not have its effect.
func (c *causes) noteMissed() {
	j := c.judge
	meant := j.step.Command
	if meant == command.Unknown && len(j.step.Args) > 0 {
		if near := command.Lookup(strings.Fields(j.hints.nearest())); near.Group != "" {
			meant = near
		}
	}
	why := &state.Doubt{Step: j.at, FieldsOnly: rule.LeavesKeyAlive(meant)}
	if meant.MayWrite() && len(j.step.Args) > 0 {
		names := meant.Keys(j.step.Args)
		if j.check.Status == result.Fail && len(names) == 1 && isKeyword(meant, names[0]) { // its key is out of place
			names = j.step.Args[1:]
		}
		j.model.Doubt(state.KeysIn(int(j.seen.DB), names), why)
	}
	if meant.Name == "EXEC" {
		j.model.Doubt(j.model.Keys(j.at), why)
	}
	if rule.ChangesServer(j.step, meant) && !slices.ContainsFunc(c.server, func(d *state.Doubt) bool { return j.run.Steps[d.Step].Command == j.step.Command }) {
		c.server = append(c.server, why)
	}
	c.noteRefusedOnPage()
}

func isKeyword(c *command.Command, word string) bool {
	is, _ := c.IsOption(word)
	return is
}

// noteRefusedOnPage records a step that has no verdict, and left the keys as the page has them.
func (c *causes) noteRefusedOnPage() {
	j := c.judge
	if check := j.check; check.Needs != "" && check.Status == result.Unverified {
		if c.firstNeeding == nil {
			c.firstNeeding = map[string]int{}
		}
		if check.Cause = c.firstNeeding[check.Needs]; check.Cause == 0 {
			c.firstNeeding[check.Needs] = check.Line
		}
	}
	if j.seen.InMulti && j.step.Command.Name != "EXEC" && len(j.step.Args) > 0 {
		if c.transactions == nil {
			c.transactions = map[string]*state.Doubt{}
		}
		c.transactions[j.step.Conn] = &state.Doubt{Step: j.at}
	}
}

// onKeys returns what leaves one of the current step's keys in doubt.
func (c *causes) onKeys() *state.Doubt {
	j := c.judge
	if why := c.transactions[j.step.Conn]; why != nil && j.step.Command.Name == "EXEC" {
		return why
	}
	var why *state.Doubt
	if len(j.calls) > 0 && !j.calls[0].Queued {
		why = j.calls[0].Doubt
	} else if len(j.calls) == 0 {
		why = j.model.DoubtOn(j.model.Keys(j.at))
	}
	if why != nil && why.Kind == state.Guessed && rule.GuidesPop(j.step.Command) {
		return nil
	}
	return why
}

// any returns the earlier step that could explain a surprise at the current one.
func (c *causes) any() *state.Doubt {
	j := c.judge
	step, keys := j.step, j.model.Keys(j.at)
	why := c.onKeys()
	if why == nil && len(keys) == 0 && (step.Command.ReadsKeyspace(step.Args) || step.Action == transcript.Listen) {
		why = j.model.DoubtIn(int(j.seen.DB))
	}
	if missed := j.model.DoubtIn(int(j.seen.DB)); why == nil && missed != nil && rule.FeedsIndex(j.run.Steps[missed.Step].Command) && step.Command.ReadsIndex {
		why = missed
	}
	if why != nil && why.Step != j.at || len(c.server) == 0 {
		return why
	}
	unwritten := !slices.ContainsFunc(keys, func(key state.Key) bool {
		_, written := j.model.LastWrite(key)
		return written
	})
	for _, missed := range c.server {
		if missed.Kind == state.Elsewhere || rule.Reaches(&j.run.Steps[missed.Step], step, j.Checks[missed.Step].Status == result.Fail, unwritten) {
			return missed
		}
	}
	return nil
}

// inherit folds a mismatch under an earlier cause, if one explains it.
func (c *causes) inherit() bool {
	j := c.judge
	why := c.any()
	if why == nil || j.step.Command == command.Unknown && len(j.step.Args) > 0 { // a typo is one wherever it stands
		return false
	}
	c.foldUnder(why)
	if j.step.Command.MayWrite() || j.step.Command.Name == "EXEC" {
		j.model.Doubt(j.model.Keys(j.at), why)
	}
	return true
}

func (c *causes) foldUnder(why *state.Doubt) {
	j := c.judge
	check, root := j.check, &j.Checks[why.Step]
	excuse := result.Excuse{Category: root.Category, Reason: fmt.Sprintf("depends on line %d, which did not run", root.Line), Needs: root.Needs}
	check.Cause, check.Hint = cmp.Or(root.Cause, root.Line), ""
	switch {
	case why.Kind == state.Guessed:
		check.Cause, excuse = 0, result.Excuse{Category: result.Chance, Reason: fmt.Sprintf("depends on the random choice on line %d, which the page does not show", root.Line)}
	case why.Kind == state.Elsewhere:
		check.Cause, excuse = 0, result.Excuse{Category: result.Topology, Reason: fmt.Sprintf("line %d wrote on another server, and a page has only one", root.Line), Needs: "a second server"}
	case why.Kind == state.Assumed:
		excuse.Reason = fmt.Sprintf("rests on the premise of line %d", root.Line)
	case root.Status == result.Fail:
		check.Reason = fmt.Sprintf("follows from the failure on line %d", root.Line)
		j.mender.refuse(fmt.Sprintf("mend line %d first", root.Line))
		return
	case root.Status == result.Skipped && root.Needs != "":
		check.Status, check.Needs, check.Reason = result.Skipped, root.Needs, fmt.Sprintf("depends on line %d, which this server is excused from", root.Line)
		return
	case root.Status == result.Skipped:
		excuse.Category = result.AfterSkip
	}
	check.Excuse(excuse)
}

// follow notes the doubt that a step which ran brings, or meets.
func (c *causes) follow() {
	j := c.judge
	step := j.step
	if len(j.calls) == 0 || j.calls[0].Queued {
		return
	}
	if step.Command.Pick != nil && step.Want == nil && j.calls[0].Guessed {
		j.model.Doubt(j.model.Keys(j.at), &state.Doubt{Step: j.at, Kind: state.Guessed})
		return
	}
	why := c.onKeys()
	if step.Command.Name == "EXEC" || step.Command.Name == "DISCARD" {
		delete(c.transactions, step.Conn)
	}
	// Agreeing with a key in the wrong state proves nothing.
	if why != nil && why.Kind == state.Missed && j.check.Status == result.Pass && j.Checks[why.Step].Status == result.Unverified &&
		!j.calls[0].Got.IsStatus("OK") && (!why.FieldsOnly || step.Command.Group != "generic") {
		c.foldUnder(why)
	}
	if step.Server.Node != "" && (step.Command.MayWrite() || step.Command.Name == "EXEC") && j.firstError() == nil {
		elsewhere, keys := &state.Doubt{Step: j.at, Kind: state.Elsewhere}, j.model.Keys(j.at)
		if j.model.Doubt(keys, elsewhere); len(keys) == 0 && step.Command.Writes { // a flush
			c.server = append(c.server, elsewhere)
		}
	}
}
