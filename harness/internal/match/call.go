package match

import (
	"slices"

	"github.com/rehearse/rehearse/harness/internal/command"
	"github.com/rehearse/rehearse/harness/internal/lifetime"
	"github.com/rehearse/rehearse/harness/internal/replay"
	"github.com/rehearse/rehearse/harness/internal/reply"
	"github.com/rehearse/rehearse/harness/internal/transcript"
)

// call is one run of a command, with its real reply.
type call struct {
	replay.Call
	command *command.Command
	args    []string
	db      int
	got     *reply.Value
	// targets and deadlines are what a lifetime command read, as they were then.
	targets   []command.Target
	deadlines []*lifetime.Deadline
	// inner are the calls that EXEC ran.
	inner []call
}

// collectCalls pairs each real reply with its evidence, and follows deadlines through them.
func (j *judge) collectCalls() {
	step, seen := &j.steps[j.at], &j.seen[j.at]
	j.calls = j.calls[:0]
	evidence := seen.Calls
	for i := range seen.Replies {
		got, own := &seen.Replies[i], replay.Call{Step: j.at}
		if step.Command.Name == "EXEC" && got.Kind == reply.Array {
			exec := call{Call: own, command: step.Command, args: step.Args, got: got}
			for n := 0; n < len(got.Items) && len(got.Items) == len(evidence); n++ {
				exec.inner = append(exec.inner, j.newCall(evidence[n], &got.Items[n]))
			}
			j.calls = append(j.calls, exec)
			continue
		}
		if got.Kind != reply.Push && len(evidence) > 0 {
			own, evidence = evidence[0], evidence[1:]
		}
		j.calls = append(j.calls, j.newCall(own, got))
	}
}

func (j *judge) newCall(evidence replay.Call, got *reply.Value) call {
	step := &j.steps[evidence.Step]
	c := call{Call: evidence, command: step.Command, args: step.Args, db: j.seen[evidence.Step].DB, got: got}
	if sent := j.seen[evidence.Step].Args; sent != nil {
		c.args = sent
	}
	if evidence.Queued || got.Kind == reply.Push || step.Invalid || len(c.args) == 0 {
		c.command = command.Unknown
		return c
	}
	if !j.ledger.Empty() {
		j.noteSightings(&c)
	}
	if c.command.Lifetime != nil && got.Kind != reply.Error {
		c.targets = c.command.Targets(c.args)
		for _, target := range c.targets {
			c.deadlines = append(c.deadlines, j.ledger.Of(c.db, target))
		}
	}
	j.ledger.Apply(j.at, c.db, c.command, c.args, got)
	return c
}

func (j *judge) firstError() *reply.Value {
	for i := range j.calls {
		for v := range j.calls[i].got.Walk() {
			if v.Kind == reply.Error {
				return v
			}
		}
	}
	return nil
}

// shownCalls leaves out what a page may omit without claiming anything: messages
// that came after the command's own reply, and invalidations.
func (j *judge) shownCalls(want []reply.Value) []call {
	calls := j.calls
	if own := len(calls) - j.seen[j.at].Late; len(want) == own {
		calls = calls[:own]
	}
	for len(calls) > len(want) && j.steps[j.at].Action == transcript.Send && reply.IsInvalidation(*calls[0].got) && !reply.Contains(want, reply.Push) {
		calls = calls[1:]
	}
	return calls
}

func (j *judge) fitsCall(want *reply.Value, c *call) bool {
	switch {
	case c.inner != nil && want.Kind == reply.Array:
		return j.sequence(want.Items, len(c.inner), 1, func(item *reply.Value, at int) bool { return j.fitsCall(item, &c.inner[at]) })
	case c.command.Pick != nil:
		return j.fitsPick(want, c)
	case c.command.Scan != nil:
		return j.fitsScan(want, c)
	case c.command.Ranked:
		return j.fitsRanking(want, c)
	case c.command.Lifetime != nil:
		return j.fitsLifetimes(want, c)
	case c.Unsteerable != "":
		return j.reject(c.Unsteerable)
	case (c.command.Name == "ACL CAT" || c.command.Name == "COMMAND LIST") && !slices.ContainsFunc(c.got.Items, isMigrate):
		shown := *want // our own servers run without MIGRATE
		shown.Items = slices.DeleteFunc(slices.Clone(want.Items), isMigrate)
		return j.fits(&shown, c.got, c.command.Shape(c.args))
	}
	return j.fits(want, c.got, c.command.Shape(c.args))
}

func isMigrate(v reply.Value) bool { return v.Text == "migrate" }
