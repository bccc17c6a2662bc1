package replay

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/rehearse/rehearse/harness/internal/command"
	"github.com/rehearse/rehearse/harness/internal/transcript"
)

// Gap returns how much time must pass before a step, and how much more may.
func Gap(step *transcript.Step, strict bool, typingDelay time.Duration) (stated, slack time.Duration) {
	if strict {
		return step.Wait + step.Pause, 0
	}
	return step.Wait + step.Pause, step.MayPause + typingDelay
}

// passTime sleeps for a @wait, and moves deadlines for a stated pause.
func (p *player) passTime(i int) error {
	step, seen := &p.steps[i], &p.seen[i]
	if step.Wait > 0 {
		select {
		case <-p.ctx.Done():
			return p.ctx.Err()
		case <-time.After(step.Wait):
		}
	}
	if step.Pause > 0 {
		seen.details().Moved = step.Pause
		seen.Steered = fmt.Sprintf("the stated pause of %v was applied by moving deadlines", step.Pause)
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
	keyspace, err := control.askOne("INFO", "keyspace")
	for line := range strings.Lines(keyspace.Text) {
		name, counts, _ := strings.Cut(line, ":")
		db, notDB := strconv.Atoi(strings.TrimPrefix(name, "db"))
		timed := !strings.Contains(counts, "expires=0,") || strings.Contains(counts, "subexpiry=") && !strings.Contains(counts, "subexpiry=0") ||
			strings.Contains(counts, "keys_with_volatile_items=") && !strings.Contains(counts, "keys_with_volatile_items=0")
		if err == nil && notDB == nil && timed {
			err = moveDeadlinesIn(control, db, by)
		}
	}
	return err
}

func moveDeadlinesIn(control *conn, db int, by time.Duration) error {
	if err := control.selectDB(db); err != nil {
		return err
	}
	listed, err := control.ask([]string{"KEYS", "*"}, []string{"SCAN", "0", "COUNT", wholeScan, "TYPE", "hash"})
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
	fields, err := control.ask(listFields...)
	if err != nil {
		return err
	}
	for n, names := range fields {
		for _, field := range names.Items {
			targets = append(targets, command.Target{Key: listFields[n][1], Field: field.Text, IsField: true})
		}
	}
	_, err = shorten(control, targets, by)
	return err
}

// about builds a command on a key, or its hash-field twin.
func about(target command.Target, name string, args ...string) []string {
	if target.IsField {
		return slices.Concat([]string{"H" + name, target.Key}, args, []string{"FIELDS", "1", target.Field})
	}
	return append([]string{name, target.Key}, args...)
}

// shorten takes time off each target that has a deadline, and returns those
// that it ended. They expire and are not deleted, so that the server announces
// them as it would have.
func shorten(control *conn, targets []command.Target, by time.Duration) (ended []command.Target, err error) {
	var reads, writes, looks [][]string
	for _, target := range targets {
		reads = append(reads, about(target, "PTTL"))
	}
	left, err := control.ask(reads...)
	for n, target := range targets {
		if items := left[n].Listed(); err == nil && by > 0 && len(items) == 1 {
			if ms, ok := items[0].AsInt(); ok && ms >= 0 {
				writes = append(writes, about(target, "PEXPIRE", strconv.FormatInt(max(1, ms-by.Milliseconds()), 10)))
				if ms-by.Milliseconds() <= 1 {
					ended, looks = append(ended, target), append(looks, lookAt(target))
				}
			}
		}
	}
	if err == nil {
		_, err = control.ask(writes...)
	}
	if err == nil && len(ended) > 0 {
		time.Sleep(3 * time.Millisecond) // the last millisecond, and the clock's tick on each side
		_, err = control.ask(looks...)
	}
	return ended, err
}

func lookAt(target command.Target) []string {
	if target.IsField {
		return []string{"HEXISTS", target.Key, target.Field}
	}
	return []string{"EXISTS", target.Key}
}
