package replay

import (
	"errors"
	"slices"
	"strconv"

	"github.com/rehearse/rehearse/harness/internal/command"
	"github.com/rehearse/rehearse/harness/internal/reply"
	"github.com/rehearse/rehearse/harness/internal/transcript"
)

// shownTexts returns each distinct string in a documented reply.
func shownTexts(want *reply.Value) (texts []string) {
	if want == nil {
		return nil
	}
	known := map[string]bool{}
	for v := range want.Walk() {
		if v.IsText() && !known[v.Text] {
			texts, known[v.Text] = append(texts, v.Text), true
		}
	}
	return texts
}

// planPick looks up each member that the page shows picked. The command's own
// reply then tells only how many there should be.
func (p *player) planPick(c *conn, i int, want *reply.Value, args []string) (plan, error) {
	pick, members := p.steps[i].Command.Pick, shownTexts(want)
	key := args[1:min(2, len(args))]
	removes := pick.Remove != "" && (len(args) == 2 || len(args) == 3 && isCount(args[2]))
	if want == nil && i == len(p.steps)-1 { // nothing depends on the choice, as at a console
		removes = false
	}
	first := args
	if removes && (!c.inMulti || len(members) > 0) {
		first = append([]string{pick.Peek}, args[1:]...)
	}
	commands := [][]string{first}
	for _, member := range members {
		commands = append(commands, slices.Concat([]string{pick.Lookup}, key, []string{member}))
	}
	gather := func(replies []reply.Value, call *Call) reply.Value {
		call.Found = make(map[string]reply.Value, len(members))
		for n, member := range members {
			call.Found[member] = replies[1+n]
		}
		return replies[0]
	}
	switch {
	case removes && !c.inMulti:
		return p.pop(c, i, want, commands, gather)
	case removes && len(members) > 0:
		commands = append(commands, slices.Concat([]string{pick.Remove}, key, members))
		p.seen[i].details().Steered = steeredPop
		lookups := gather
		gather = func(replies []reply.Value, call *Call) reply.Value { return c.asPopped(lookups(replies, call)) }
	}
	for _, args := range commands {
		c.queue(args...)
	}
	return plan{call: Call{Step: i, Guessed: removes && len(members) == 0}, count: len(commands), gather: gather}, nil
}

const steeredPop = "the documented members were removed"

var errSetChanged = errors.New("the set changed while SPOP was being steered")

func isCount(text string) bool {
	n, err := strconv.Atoi(text)
	return err == nil && n >= 0 && strconv.Itoa(n) == text
}

// asPopped gives a peek's reply the kind that SPOP's has.
func (c *conn) asPopped(v reply.Value) reply.Value {
	if c.resp3 && v.Kind == reply.Array {
		v.Kind = reply.Set
	}
	return v
}

// pop removes the documented members if they are there, and makes up the count
// with members that the rest of the page does not mention.
func (p *player) pop(c *conn, i int, want *reply.Value, commands [][]string, gather func([]reply.Value, *Call) reply.Value) (plan, error) {
	if err := p.barrier(i); err != nil {
		return plan{}, err
	}
	replies, err := c.ask(commands...)
	if err != nil {
		return plan{}, err
	}
	pick, key, call := p.steps[i].Command.Pick, commands[0][1], Call{Step: i}
	popped := c.asPopped(gather(replies, &call))
	done := plan{gather: func([]reply.Value, *Call) reply.Value { return popped }}
	count := len(popped.Listed())
	if done.call = call; popped.Kind == reply.Error || popped.Kind == reply.Nil || count == 0 {
		return done, nil
	}
	chosen := slices.DeleteFunc(shownTexts(want), func(member string) bool { return call.Found[member].Text != "1" })
	chosen = chosen[:min(len(chosen), count)]
	if done.call.Guessed = len(chosen) < count; done.call.Guessed {
		if chosen, err = p.makeUp(c, i, key, chosen, count); err != nil {
			return plan{}, err
		}
	} else {
		p.seen[i].details().Steered = steeredPop
	}
	if popped.Kind == reply.Bulk {
		popped.Text = chosen[0]
	}
	for n := range popped.Items {
		popped.Items[n].Text = chosen[n]
	}
	c.queue(slices.Concat([]string{pick.Remove, key}, chosen)...)
	done.count, done.gather = 1, func(removed []reply.Value, _ *Call) reply.Value {
		if removed[0].Kind == reply.Error {
			return removed[0]
		}
		return popped
	}
	return done, nil
}

// fate is what later steps show of a member.
type fate int

const (
	unmentioned fate = iota
	shownKept
	shownGone
)

// GuidesPop reports whether a later step of this kind is taken into account
// when a SPOP that shows no reply is steered.
func GuidesPop(c *command.Command) bool {
	return slices.Contains([]string{"SCARD", "SMEMBERS", "SPOP", "SRANDMEMBER", "SISMEMBER", "SADD", "SREM"}, c.Name)
}

// fates goes by the first mention of each member.
func fates(later []transcript.Step, key string) map[string]fate {
	known := map[string]fate{}
	for _, step := range slices.Backward(later) {
		if !GuidesPop(step.Command) || len(step.Args) < 2 || step.Args[1] != key || len(step.Want) == 0 {
			continue
		}
		members, shown := shownTexts(new(reply.List(step.Want...))), shownKept
		if name := step.Command.Name; name == "SISMEMBER" || name == "SADD" || name == "SREM" {
			if members = step.Args[2:]; (step.Want[0].Text == "0") != (name == "SADD") {
				shown = shownGone
			}
		}
		for _, member := range members {
			known[member] = shown
		}
	}
	return known
}

func (p *player) makeUp(c *conn, i int, key string, chosen []string, count int) ([]string, error) {
	const reach, spare = 50, 64
	mentioned := fates(p.steps[i+1:min(i+1+reach, len(p.steps))], key)
	sample, err := c.askOne(p.steps[i].Command.Pick.Peek, key, strconv.Itoa(count+len(mentioned)+spare))
	candidates := shownTexts(&sample)
	slices.Sort(candidates) // so that every run makes the same choice
	taken := map[string]bool{}
	for _, member := range chosen {
		taken[member] = true
	}
	for _, wanted := range []fate{shownGone, unmentioned, shownKept} {
		for _, member := range candidates {
			if len(chosen) < count && !taken[member] && mentioned[member] == wanted {
				chosen = append(chosen, member)
			}
		}
	}
	if err == nil && len(chosen) < count {
		err = errSetChanged
	}
	return chosen, err
}
