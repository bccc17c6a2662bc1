package match

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/rehearse/rehearse/harness/internal/command"
	"github.com/rehearse/rehearse/harness/internal/reply"
	"github.com/rehearse/rehearse/harness/internal/rule"
	"github.com/rehearse/rehearse/harness/internal/state"
	"github.com/rehearse/rehearse/harness/result"
)

// Fix is a true reply for a step, or the reason why none may be recorded.
type Fix struct {
	Replies []reply.Value
	Refusal string
}

// mender works out what a step's reply should be, where the server's is the truth.
type mender struct {
	judge *judge
	// unmended holds the line of a failure that is left as it is, for each key that it names.
	unmended map[state.Key]int
}

// refuse leaves the current step as it is, and with it the later ones on its keys.
func (m *mender) refuse(why string) {
	j := m.judge
	if !j.Mend {
		return
	}
	j.Fixes[j.at] = Fix{Refusal: why}
	if j.check.Status != result.Fail {
		return
	}
	if m.unmended == nil {
		m.unmended = map[state.Key]int{}
	}
	for _, key := range j.model.Keys(j.at) {
		m.unmended[key] = cmp.Or(m.unmended[key], j.step.Line)
		if meant, isSlip := j.hints.vocabulary().NearMiss(key); isSlip && j.step.Command.Writes && !AreSiblings(key, meant) {
			m.unmended[meant] = cmp.Or(m.unmended[meant], j.step.Line)
		}
	}
}

// unmendedBefore returns the line of a failure that was left, on a key of the current step, or 0.
func (m *mender) unmendedBefore() int {
	j := m.judge
	if len(m.unmended) == 0 {
		return 0
	}
	for _, key := range j.model.Keys(j.at) {
		if line := m.unmended[key]; line != 0 {
			return line
		}
	}
	return 0
}

// mend finds the true reply for a step that fails. missed is true if the command did not do its work.
func (m *mender) mend(found hint, problem *reply.Value, missed bool) {
	j := m.judge
	if !j.Mend {
		return
	}
	switch line := m.unmendedBefore(); {
	case j.step.Invalid:
		m.refuse("the command itself needs mending")
	case problem != nil && rule.IsUnknownCommand(*problem):
		m.refuse(`"unknown command" is never recorded`)
	case missed && j.step.Want != nil:
		m.refuse("an error is never recorded in place of a documented success")
	case j.Casual && m.blanksIllustration():
		m.refuse(illustration)
	case found.blamesPage:
		m.refuse("the commands or their set-up may be what is wrong, and not the reply")
	case m.turnsOnVaguePause():
		m.refuse(vaguePause)
	case line != 0:
		m.refuse(fmt.Sprintf("mend line %d first", line))
	case len(j.calls) == 0:
		m.refuse("nothing arrived")
	case j.rules.LeftToChance(&j.trial, nil, j.calls) != "":
		m.refuse("the real reply is only one of several that chance allows")
	default:
		j.Fixes[j.at] = Fix{Replies: j.rules.Truth(&j.trial, j.step.Want, j.calls)}
	}
}

const illustration = "the page does not create the data, so it may be an illustration"

const vaguePause = "the page hints that time passes; say how much in a comment, such as # wait 10 seconds"

// turnsOnVaguePause reports whether the step reads a lifetime, or a key, that a hinted pause may have changed.
func (m *mender) turnsOnVaguePause() bool {
	j := m.judge
	for _, key := range j.model.Keys(j.at) {
		for _, d := range j.model.Deadlines(key) {
			if j.model.Clock.VagueSince(d.SetAt) && d.Known() && (j.step.Command.Lifetime != nil || j.model.Clock.Test(j.model.Over(d)) == nil) {
				return true
			}
		}
	}
	return false
}

// blanksIllustration reports whether the real reply is only the lack of data that the page never made.
func (m *mender) blanksIllustration() bool {
	j := m.judge
	if len(j.calls) != 1 || j.calls[0].Queued || j.step.Hidden() {
		return false
	}
	c, keys := &j.calls[0], j.model.Keys(j.at)
	shown := c.Got
	if c.Command.Scan != nil && len(shown.Items) == 2 {
		shown = &shown.Items[1]
	}
	tellsOfData := func(v reply.Value) bool { return !c.Command.IsNothing(&v) && (v.Text != "" || v.IsAggregate()) }
	switch {
	case shown.Kind == reply.Error: // of a bare command, that is seldom what the page is about
		return j.step.Want == nil && j.step.Promptless
	case c.Command.RunsScript || slices.ContainsFunc(shown.Listed(), tellsOfData):
		return false
	case len(keys) == 0:
		return j.step.Want != nil && c.Command.Scope != command.KeysOnly || !j.model.Wrote()
	}
	return !slices.ContainsFunc(keys, func(key state.Key) bool {
		_, written := j.model.LastWrite(key)
		return written || j.model.Flushed(key.DB) || slices.Contains(c.Command.Creates(c.Args), key.Name)
	})
}

// fillIn finds the reply for a step that shows none.
func (m *mender) fillIn() {
	j := m.judge
	if why := j.causes.any(); why != nil && why.Kind != state.Guessed && why.Step != j.at {
		m.refuse(fmt.Sprintf("it depends on line %d, which did not run as written", j.run.Steps[why.Step].Line))
	} else if line := m.unmendedBefore(); line != 0 {
		m.refuse(fmt.Sprintf("mend line %d first", line))
	} else if j.Casual && m.blanksIllustration() {
		m.refuse(illustration)
	} else if m.turnsOnVaguePause() {
		m.refuse(vaguePause)
	} else if why := j.rules.LeftToChance(&j.trial, nil, j.calls); why != "" {
		m.refuse(why)
	} else if slices.ContainsFunc(j.calls, varies) || j.step.Command.Listens {
		// A comparison with itself finds the values that the page has named otherwise.
		j.trial.Suppose(func() bool { return j.rules.Holds(&j.trial, j.seen.Replies, j.calls) })
		j.Fixes[j.at] = Fix{Replies: j.rules.Truth(&j.trial, nil, j.calls)}
	}
}
