package replay

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/rehearse/rehearse/harness/internal/command"
	"github.com/rehearse/rehearse/harness/internal/observe"
	"github.com/rehearse/rehearse/harness/internal/reply"
)

// passTime sleeps for a @wait, and moves deadlines for a stated pause.
func (p *player) passTime(i int) error {
	step := &p.Steps[i]
	if step.Wait > 0 {
		select {
		case <-p.ctx.Done():
			return p.ctx.Err()
		case <-time.After(step.Wait):
			p.waited += step.Wait
		}
	}
	if step.Pause > 0 {
		p.Seen[i].Note().Steered = fmt.Sprintf("the stated pause of %v was applied by moving deadlines", step.Pause)
	}
	// Redis announces an expiry only when it notices one, so a look at every key
	// makes notifications arrive on time.
	if step.Pause > 0 || step.Wait > 0 && slices.ContainsFunc(p.open, func(c *conn) bool { return c.listening }) {
		return p.moveDeadlines(step.Pause)
	}
	return nil
}

// moveDeadlines brings every deadline forward, in every database.
func (p *player) moveDeadlines(by time.Duration) error {
	control, err := p.controlConn()
	if err != nil {
		return err
	}
	p.moved += by
	keyspace, err := control.askOne("INFO", "keyspace")
	for line := range strings.Lines(keyspace.Text) {
		name, counts, _ := strings.Cut(line, ":")
		db, notDB := strconv.Atoi(strings.TrimPrefix(name, "db"))
		timed := !strings.Contains(counts, "expires=0,") || strings.Contains(counts, "subexpiry=") && !strings.Contains(counts, "subexpiry=0") ||
			strings.Contains(counts, "keys_with_volatile_items=") && !strings.Contains(counts, "keys_with_volatile_items=0")
		if err == nil && notDB == nil && timed {
			err = control.moveDeadlinesIn(db, by)
		}
	}
	return err
}

func (c *conn) moveDeadlinesIn(db int, by time.Duration) error {
	const everything = "1000000000"
	if err := c.selectDB(db); err != nil {
		return err
	}
	listed, err := c.ask([]string{"KEYS", "*"}, []string{"SCAN", "0", "COUNT", everything, "TYPE", "hash"})
	if err != nil || len(listed[1].Items) != 2 {
		return err
	}
	var targets []command.Target
	var listFields [][]string
	for _, key := range listed[0].Items {
		targets = append(targets, command.Target{Key: key.Text})
	}
	for _, hash := range listed[1].Items[1].Items {
		listFields = append(listFields, []string{"HKEYS", hash.Text})
	}
	fields, err := c.ask(listFields...)
	if err != nil {
		return err
	}
	for n, names := range fields {
		for _, field := range names.Items {
			targets = append(targets, command.Target{Key: listFields[n][1], Field: field.Text, IsField: true})
		}
	}
	_, err = c.shorten(targets, func(_ int, left int64) int64 { return left - by.Milliseconds() })
	return err
}

// about builds a command on a key, or its hash-field twin.
func about(target command.Target, name string, args ...string) []string {
	if target.IsField {
		return slices.Concat([]string{"H" + name, target.Key}, args, []string{"FIELDS", "1", target.Field})
	}
	return append([]string{name, target.Key}, args...)
}

// shorten gives each target that has a deadline the lifetime that cut makes of
// what is left. One that runs out expires and is not deleted, so that the server
// announces it as it would have.
func (c *conn) shorten(targets []command.Target, cut func(target int, leftMS int64) int64) ([]observe.Lifetime, error) {
	var reads, writes, looks [][]string
	for _, target := range targets {
		reads = append(reads, about(target, "PTTL"))
	}
	answers, err := c.ask(reads...)
	if err != nil {
		return nil, err
	}
	lifetimes := make([]observe.Lifetime, len(targets))
	for i, target := range targets {
		l := &lifetimes[i]
		*l = observe.Lifetime{DB: c.db, Target: target, LeftMS: observe.Missing}
		if items := answers[i].Listed(); len(items) == 1 && items[0].Kind == reply.Integer {
			l.LeftMS, _ = items[0].AsInt()
		}
		if shorter := cut(i, l.LeftMS); l.LeftMS >= 0 && shorter < l.LeftMS {
			l.LeftMS, l.Ended = max(1, shorter), shorter <= 1
			writes = append(writes, about(target, "PEXPIRE", strconv.FormatInt(l.LeftMS, 10)))
		}
		if l.Ended {
			looks = append(looks, lookAt(target))
		}
	}
	if _, err = c.ask(writes...); err == nil && looks != nil {
		time.Sleep(3 * time.Millisecond) // the last millisecond, and the clock's tick on each side
		_, err = c.ask(looks...)
	}
	return lifetimes, err
}

func lookAt(target command.Target) []string {
	if target.IsField {
		return []string{"HEXISTS", target.Key, target.Field}
	}
	return []string{"EXISTS", target.Key}
}
