package replay

import (
	"cmp"
	"time"

	"github.com/rehearse/rehearse/harness/internal/command"
	"github.com/rehearse/rehearse/harness/internal/reply"
	"github.com/rehearse/rehearse/harness/internal/transcript"
)

// A batch ends at either size, which keeps the time between its send and its
// last reply short.
const (
	batchLength = 512
	batchBytes  = 256 << 10
)

// plan is how one run of a command goes over the wire. To learn whether a
// documented choice was legal, it may take several commands.
type plan struct {
	call Call
	// count is how many commands were queued; gather turns their replies into
	// the step's. Without gather there is one.
	count  int
	gather func(replies []reply.Value, call *Call) reply.Value
}

// pipelines reports whether a step can be sent before the ones above it are
// answered: nothing that we do next may depend on its reply, and it must not
// hold back their replies by running long.
func (p *player) pipelines(c *conn, step *transcript.Step) bool {
	if p.StepByStep || p.dirty || c.listening || step.Launch != nil || p.ids.toActual != nil || namesValues(step) {
		return false
	}
	switch step.Command.Name {
	case "MULTI", "DISCARD", "WATCH", "UNWATCH", "PING":
		return true
	case "EXEC":
		return !c.slowQueue
	}
	return step.Command.Scope == command.KeysOnly && step.Command.Timeout == nil
}

func (p *player) send(c *conn, i int, args []string) error {
	step := &p.steps[i]
	if !c.inMulti && (c.listening || subscribes(step.Command)) {
		return p.sendListening(c, i, args)
	}
	for run := range step.Times() {
		if limit, blocks := timeoutOf(step.Command, args); blocks && !c.inMulti {
			if err := p.sendBlocking(c, i, args, limit, run == step.Times()-1); err != nil {
				return err
			}
			continue
		}
		next, err := p.plan(c, i, run, args)
		if err != nil {
			return err
		}
		p.batch, p.batchConn = append(p.batch, next), c
		c.noteSent(step.Command, len(args))
		if run > 0 && (len(p.batch) >= batchLength || len(c.unsent) >= batchBytes) {
			if err := p.flush(); err != nil {
				return err
			}
		}
	}
	return nil
}

func (c *conn) noteSent(sent *command.Command, words int) {
	switch {
	case sent.Name == "MULTI" && words == 1:
		if !c.inMulti {
			c.inMulti, c.queuedCount, c.slowQueue, c.execAt = true, 0, false, 0
		}
	case sent.Name == "EXEC", sent.Name == "DISCARD" && words == 1:
		c.inMulti = false
	case c.inMulti && sent.Name != "WATCH":
		c.queuedCount++
		c.slowQueue = c.slowQueue || sent.Scope != command.KeysOnly
	}
}

// plan queues one run of a command.
func (p *player) plan(c *conn, i, run int, args []string) (plan, error) {
	switch sent := p.steps[i].Command; {
	case !sent.Accepts(len(args)):
	case sent.Pick != nil:
		return p.planPick(c, i, p.documented(c, i, run), args)
	case sent.Scan != nil:
		return planScan(c, i, sent, args), nil
	case sent.Ranked:
		return planRanked(c, i, args), nil
	case sent.Name == "XADD":
		return p.planEntry(c, i, p.documented(c, i, run), args)
	default:
		p.ids.forgetDeleted(sent, args)
	}
	c.queue(args...)
	return plan{call: Call{Step: i}, count: 1}, nil
}

// documented returns the reply that the page shows for one run of a command,
// which inside a transaction is an item under EXEC. It is nil if there is none.
func (p *player) documented(c *conn, i, run int) *reply.Value {
	step := &p.steps[i]
	if !c.inMulti {
		if step.Times() == 1 && len(step.Want) > 1 { // printed raw, one item a line
			return new(reply.List(step.Want...))
		}
		return itemAt(step.Want, run)
	}
	for c.execAt = max(c.execAt, i); c.execAt < len(p.steps); c.execAt++ {
		if end := &p.steps[c.execAt]; end.Conn == step.Conn && (end.Command.Name == "EXEC" || end.Command.Name == "DISCARD") {
			if len(end.Want) != 1 {
				return nil
			}
			return itemAt(end.Want[0].Items, c.queuedCount)
		}
	}
	return nil
}

func itemAt(items []reply.Value, index int) *reply.Value {
	if index < len(items) && !reply.Contains(items[max(0, index-longestLookBack):index+1], reply.Elision) || index == 0 && len(items) > 0 {
		if item := &items[index]; item.Kind != reply.Elision && item.Kind != reply.Placeholder {
			return item
		}
	}
	return nil
}

// longestLookBack keeps the search for dots from being quadratic in a long transaction.
const longestLookBack = 100

// flush sends the batch, and reads every reply that is owed.
func (p *player) flush() error {
	if err := p.dispatch(); err != nil {
		return err
	}
	return p.land()
}

// dispatch sends the batch and only then reads the replies to the one before,
// so that the server works while we do.
func (p *player) dispatch() error {
	if len(p.batch) == 0 {
		return nil
	}
	sent := time.Since(p.start)
	sendErr := p.batchConn.send()
	if err := p.land(); err != nil {
		return err
	}
	p.flight, p.batch, p.flightSent = p.batch, p.flight, sent
	if sendErr != nil { // replies to what did get through are still worth reading
		return cmp.Or(p.land(), sendErr)
	}
	return nil
}

// land reads the replies to the batch in flight.
func (p *player) land() error {
	values := make([]reply.Value, len(p.flight)) // one allocation for them all
	for n := range p.flight {
		p.current = p.flight[n].call.Step
		seen := &p.seen[p.current]
		if seen.Replies == nil {
			seen.Sent = p.flightSent
		}
		v, err := p.receive(p.batchConn, &p.flight[n], seen)
		if err != nil {
			return err
		}
		if values[n] = v; seen.Replies == nil {
			seen.Replies = values[n : n+1 : n+1]
		} else {
			seen.Replies = append(seen.Replies, v)
		}
	}
	received := time.Since(p.start)
	for i := range p.flight {
		p.seen[p.flight[i].call.Step].Received = received
	}
	p.flight = p.flight[:0]
	return nil
}

func (p *player) receive(c *conn, next *plan, seen *Observation) (reply.Value, error) {
	sent := p.steps[next.call.Step].Command
	var one [1]reply.Value
	replies := one[:0]
	for range next.count {
		v, err := c.reply(&seen.Replies)
		if err != nil {
			return v, err
		}
		replies = append(replies, v)
	}
	var v reply.Value
	if len(replies) > 0 {
		v = replies[0]
	}
	switch {
	case v.IsStatus("QUEUED") && sent.Group != "scripting" || v.IsStatus("QUEUED") && c.inMulti:
		c.queued = append(c.queued, *next)
		seen.details().Calls = append(seen.details().Calls, Call{Step: next.call.Step, Queued: true})
		return v, nil
	case sent.Name == "MULTI" && v.Kind == reply.Error && len(p.flight) == 1 && v.Text != "ERR MULTI calls can not be nested":
		c.inMulti = false
	case sent.Name == "EXEC" || sent.Name == "DISCARD" && v.Kind != reply.Error:
		v = p.endTransaction(c, v, seen)
	case next.gather != nil:
		v = next.gather(append([]reply.Value(nil), replies...), &next.call)
		seen.details().Calls = append(seen.details().Calls, next.call)
	}
	if p.ids.toActual != nil {
		p.ids.rename(&v)
	}
	return v, nil
}

// endTransaction folds the replies of our own questions out of EXEC's.
func (p *player) endTransaction(c *conn, v reply.Value, seen *Observation) reply.Value {
	queued, items := c.queued, v.Items
	c.queued = c.queued[:0]
	total := 0
	for _, q := range queued {
		total += q.count
	}
	if len(items) != total || total == 0 {
		return v
	}
	v.Items = items[:0]
	seen.details().Calls = make([]Call, 0, len(queued))
	for _, q := range queued {
		item := items[0]
		if q.gather != nil {
			item = q.gather(items[:q.count], &q.call)
		}
		v.Items, items = append(v.Items, item), items[q.count:]
		seen.Calls = append(seen.Calls, q.call)
		if step := &p.steps[q.call.Step]; step.Command.Name == "SELECT" && item.Kind != reply.Error {
			p.changeState(c, step, step.Args)
		}
	}
	return v
}
