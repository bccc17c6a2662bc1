package replay

import (
	"fmt"
	"slices"
	"strconv"
	"time"

	"github.com/rehearse/rehearse/harness/internal/command"
	"github.com/rehearse/rehearse/harness/internal/lifetime"
	"github.com/rehearse/rehearse/harness/internal/reply"
)

// slackBetween returns how much time beyond the stated may pass between two
// steps, how much is stated, and whether the page hints at any more.
func (p *player) slackBetween(from, to int) (stated, slack time.Duration, hinted bool) {
	const reach = 1000 // by then a typist has had hours
	for i := max(from+1, to-reach); i <= to; i++ {
		least, more := Gap(&p.steps[i], p.strict, p.TypingDelay)
		stated, slack = stated+least+p.seen[i-1].TimedOut, min(slack+more, longestSlack)
		hinted = hinted || !p.strict && p.steps[i].MayPause+p.steps[i].Pause > 0
	}
	return stated, slack, hinted
}

const longestSlack = 100 * 365 * 24 * time.Hour

// catchUpWithPage lets time pass where step i shows that it has.
func (p *player) catchUpWithPage(c *conn, i int, args []string) error {
	step := &p.steps[i]
	if step.Command.Name == "XREADGROUP" && p.delivered < 0 {
		p.delivered = i
	}
	switch {
	case len(step.Want) != 1 || p.strict && step.Command.MinIdle == nil:
		return nil
	case step.Command.MinIdle != nil:
		return p.ageEntries(c, i, args)
	case (step.Command.ReadOnly || step.Command.IfMissing != "" || step.Command.Name == "SET") && !p.ledger.Empty() && p.ledger.Tracks(c.db, step.Command, args):
		return p.expireAsShown(c, i, args)
	}
	return nil
}

// expireAsShown ends the keys that the page shows gone, where a reader could
// have waited that long and the page gives some sign of having done so.
func (p *player) expireAsShown(c *conn, i int, args []string) error {
	step := &p.steps[i]
	var due []command.Target
	for _, sighting := range lifetime.Sightings(step.Command, args, step.Want[0]) {
		target, d := p.ledger.Ending(c.db, sighting.Target)
		switch {
		case d == nil || d.Absolute:
		case sighting.Gone && p.couldExpire(i, d):
			due = append(due, target)
		case !sighting.Gone:
			if left, ok := sighting.Value.AsInt(); ok && left >= 0 && step.Command.Lifetime != nil && !step.Command.Lifetime.Absolute {
				d.ShownMS = left * step.Command.Lifetime.Unit.Milliseconds()
			}
			d.Shown = true
		}
	}
	if due = append(due, p.fieldsShownGone(c, i, args)...); len(due) == 0 {
		return nil
	}
	control, err := p.controlAt(i)
	if err == nil {
		err = control.selectDB(c.db)
	}
	if err != nil {
		return err
	}
	if step.Command.ReadOnly && step.Command.Timeout == nil { // a live key may give that reply too
		trial, err := control.askOne(args...)
		if err != nil {
			return err
		}
		for _, sighting := range lifetime.Sightings(step.Command, args, trial) {
			if target, _ := p.ledger.Ending(c.db, sighting.Target); sighting.Gone {
				due = slices.DeleteFunc(due, func(t command.Target) bool { return t == target })
			}
		}
	}
	ended, err := shorten(control, due, longestSlack)
	if len(ended) > 0 {
		p.seen[i].details().Expired = ended
		p.seen[i].Steered = "the lifetime was made to run out, as it had on the page"
	}
	return err
}

// fieldsShownGone returns the timed fields that a read of the whole hash leaves out.
func (p *player) fieldsShownGone(c *conn, i int, args []string) (due []command.Target) {
	step := &p.steps[i]
	lists := step.Command.Name == "HGETALL" || step.Command.Name == "HKEYS"
	if !step.Command.ReadOnly || step.Command.Fields != nil || len(args) != 2 || reply.Contains(step.Want, reply.Elision) {
		return nil
	}
	if seen := lifetime.Sightings(step.Command, args, step.Want[0]); !lists && (len(seen) == 0 || !seen[0].Gone) {
		return nil
	}
	var shown map[string]bool
	for field, d := range p.ledger.FieldsOf(c.db, args[1]) {
		if d.Absolute || !p.couldExpire(i, d) {
			continue
		}
		if shown == nil {
			shown = map[string]bool{}
			for _, text := range shownTexts(&step.Want[0]) {
				shown[text] = true
			}
		}
		if !shown[field] {
			due = append(due, command.Target{Key: args[1], Field: field, IsField: true})
		}
	}
	return due
}

// briefLife is a lifetime that may well run out while the next command is typed.
const briefLife = 5 * time.Second

func (p *player) couldExpire(i int, d *lifetime.Deadline) bool {
	step := &p.steps[i]
	stated, slack, hinted := p.slackBetween(d.SetAt, i)
	left := d.MS - stated.Milliseconds()
	switch {
	case left > slack.Milliseconds() || d.MS == 0:
		return false
	case hinted:
		return true
	case !step.Command.ReadOnly:
		return false
	}
	return left <= briefLife.Milliseconds() || (d.Shown || step.Command.Lifetime != nil) && min(left, d.ShownMS) <= p.TypingDelay.Milliseconds()
}

// ageEntries makes the pending entries that the page shows claimed as idle as
// the command asks, if that much time can have passed.
func (p *player) ageEntries(c *conn, i int, args []string) error {
	step := &p.steps[i]
	idle := step.Command.MinIdle(args)
	if idle == 0 || p.delivered < 0 || !step.Command.Accepts(len(args)) {
		return nil
	}
	if stated, slack, _ := p.slackBetween(p.delivered, i); idle > stated+slack {
		return nil
	}
	control, err := p.controlAt(i)
	if err == nil {
		err = control.selectDB(c.db)
	}
	group := args[2] // in each of these commands
	for _, key := range step.Command.Keys(args) {
		for _, id := range shownTexts(&step.Want[0]) {
			if _, ok := ParseStreamID(id); !ok || err != nil {
				continue
			}
			var pending reply.Value
			if pending, err = control.askOne("XPENDING", key, group, id, id, "1"); err != nil || len(pending.Items) != 1 || len(pending.Items[0].Items) != 4 {
				continue
			}
			owner, deliveries := pending.Items[0].Items[1].Text, pending.Items[0].Items[3].Text
			_, err = control.askOne("XCLAIM", key, group, owner, "0", id, "IDLE", strconv.FormatInt(idle.Milliseconds()+1, 10), "RETRYCOUNT", deliveries, "JUSTID")
			p.seen[i].details().Steered = fmt.Sprintf("the entries shown were made idle for %v", idle)
		}
	}
	return err
}
