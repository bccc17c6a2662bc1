package replay

import (
	"github.com/rehearse/rehearse/harness/internal/command"
	"github.com/rehearse/rehearse/harness/internal/observe"
	"github.com/rehearse/rehearse/harness/internal/reply"
	"github.com/rehearse/rehearse/harness/internal/transcript"
	"github.com/rehearse/rehearse/harness/result"
)

// prepare does what precedes an unusual step, and reports whether that was all of it.
func (p *player) prepare(i int) (done bool, err error) {
	step, seen := &p.Steps[i], &p.Seen[i]
	for _, requirement := range step.Requires {
		if needs := requirement.Lacking(p.Server); needs != "" {
			seen.End(observe.Skipped, result.Excuse{Reason: "@require " + requirement.String(), Needs: needs})
			return true, nil
		}
	}
	if step.Wait+step.Pause > 0 || step.Action == transcript.Listen || step.Action == transcript.Quit {
		if err := p.pipe.barrier(i); err != nil {
			return true, err
		}
		if err := p.passTime(i); err != nil {
			return true, err
		}
	}
	switch {
	case step.Skip != "":
		seen.End(observe.Skipped, result.Excuse{Reason: step.Skip})
	case step.Action == transcript.Unread:
		seen.End(observe.Refused, result.Excuse{Category: result.Unread, Reason: step.Unreadable})
	case step.Unrunnable.Reason != "":
		seen.End(observe.Refused, step.Unrunnable)
	case step.Invalid:
		seen.Replies = []reply.Value{{Kind: reply.Status, Text: transcript.InvalidArguments}}
	case step.Action == transcript.Listen:
		return true, p.listen(i)
	case step.Action == transcript.Quit:
		return true, p.hangUp(step.Conn)
	case step.Action == transcript.Local:
	default:
		return false, nil
	}
	return true, nil
}

// admit returns the arguments to send, or nil if the step must not be sent.
func (p *player) admit(i int) ([]string, error) {
	step, seen := &p.Steps[i], &p.Seen[i]
	args, c := step.Args, step.Command
	if filled, missing := p.rules.Substitute(step); missing != "" {
		seen.End(observe.Refused, result.Excuse{Category: result.Placeholder, Reason: missing + " is a placeholder that no earlier reply captured"})
		return nil, nil
	} else if filled != nil {
		args, c, seen.Note().Args = filled, command.Lookup(filled), filled // a captured value may be the command's name
	}
	if why, withheld := p.rules.Withholds(i); withheld {
		seen.End(observe.Withheld, why)
		return nil, nil
	}
	if c.Scope == command.KeysOnly && c.Outside == nil {
		return args, nil
	}
	why := c.Refusal(args, p.server.Borrowed())
	if c == command.Unknown && p.server.Borrowed() {
		if exists, err := p.serverHas(i, args); err != nil {
			return nil, err
		} else if exists {
			why = "rehearse does not know what this command does, so a server given by URL does not get it"
		}
	}
	if why != "" {
		seen.End(observe.Refused, result.Excuse{Category: result.Unsafe, Reason: "not sent: " + why})
		return nil, nil
	}
	if c.Scope == command.ServerWide && c != command.Unknown {
		// The page may be about to set a password, which a new connection would need.
		if _, err := p.controlAt(i); err != nil {
			return nil, err
		}
	}
	return args, nil
}

func (p *player) serverHas(i int, args []string) (bool, error) {
	name := args[0]
	if command.IsName(name) {
		name += "|" + args[1]
	}
	control, err := p.controlAt(i)
	if err != nil {
		return false, err
	}
	info, err := control.askOne("COMMAND", "INFO", name)
	return len(info.Items) != 1 || info.Items[0].Kind != reply.Nil, err
}
