package replay

import (
	"cmp"
	"slices"
	"time"

	"github.com/rehearse/rehearse/harness/internal/observe"
	"github.com/rehearse/rehearse/harness/internal/reply"
	"github.com/rehearse/rehearse/harness/internal/rule"
)

// A batch ends at either size, which keeps the time between its send and its
// last reply short.
const (
	batchLength = 512
	batchBytes  = 256 << 10
)

// pipeline sends the commands of one connection in batches, and records their replies.
type pipeline struct {
	run   *observe.Run
	rules *rule.Set
	start time.Time
	// current is the step that a failure is laid to.
	current int

	// batch is queued on conn, and flight was sent there and is not yet answered.
	conn          *conn
	batch, flight []sent
	flightSent    time.Duration
}

// sent is one run of a command on its way.
type sent struct {
	step int
	// count is how many commands it takes, and gather turns their replies into one.
	count   int
	gather  func([]reply.Value) (reply.Value, any)
	guessed bool
}

// add queues one run of a command, as its rule plans it.
func (p *pipeline) add(c *conn, turn *rule.Turn, repeated bool) error {
	plan, err := p.rules.Plan(turn)
	if err != nil {
		return err
	}
	if plan.Commands == nil {
		c.queue(turn.Args...)
	}
	for _, args := range plan.Commands {
		c.queue(args...)
	}
	p.batch, p.conn = append(p.batch, sent{turn.At, max(1, len(plan.Commands)), plan.Gather, plan.Guessed}), c
	if c.noteSent(turn.Request); repeated && p.full() {
		return p.flush()
	}
	return nil
}

func (p *pipeline) full() bool {
	return len(p.batch) >= batchLength || p.conn != nil && len(p.conn.unsent) >= batchBytes
}

func (p *pipeline) dispatchIfFull() error {
	if !p.full() {
		return nil
	}
	return p.dispatch()
}

// barrier waits for every earlier step, so that step i can depend on them.
func (p *pipeline) barrier(i int) error {
	err := p.flush()
	if err == nil {
		p.current = i
	}
	return err
}

// flush sends the batch, and reads every reply that is owed.
func (p *pipeline) flush() error {
	if err := p.dispatch(); err != nil {
		return err
	}
	return p.land()
}

// dispatch sends the batch and only then reads the replies to the one before,
// so that the server works while we do.
func (p *pipeline) dispatch() error {
	if len(p.batch) == 0 {
		return nil
	}
	at := time.Since(p.start)
	sendErr := p.conn.send()
	if err := p.land(); err != nil {
		return err
	}
	p.flight, p.batch, p.flightSent = p.batch, p.flight, at
	if sendErr != nil { // replies to what did get through are still worth reading
		return cmp.Or(p.land(), sendErr)
	}
	return nil
}

// land reads the replies to the batch in flight.
func (p *pipeline) land() error {
	values := make([]reply.Value, len(p.flight)) // one allocation for them all
	for n := range p.flight {
		p.current = p.flight[n].step
		seen := &p.run.Seen[p.current]
		if seen.Replies == nil {
			seen.Sent = p.flightSent
		}
		v, err := p.receive(&p.flight[n], seen)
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
		p.run.Seen[p.flight[i].step].Received = received
	}
	p.flight = p.flight[:0]
	return nil
}

func (p *pipeline) receive(next *sent, seen *observe.Observation) (reply.Value, error) {
	c, typed := p.conn, p.run.Steps[next.step].Command
	var one [1]reply.Value
	replies := one[:0]
	for range next.count {
		v, err := c.reply(&seen.Replies)
		if err != nil {
			return v, err
		}
		replies = append(replies, v)
	}
	v := replies[0]
	switch {
	case v.IsStatus("QUEUED") && seen.InMulti:
		c.queued = append(c.queued, *next)
		seen.Note().Calls = append(seen.Note().Calls, observe.Call{Step: next.step, Queued: true})
		return v, nil
	case typed.Name == "MULTI" && v.Kind == reply.Error && !seen.InMulti && len(p.flight) == 1:
		c.inMulti = false
	case typed.Name == "EXEC" || typed.Name == "DISCARD" && v.Kind != reply.Error:
		v = p.endTransaction(v, seen)
	case next.gather != nil:
		var call observe.Call
		v, call = next.fold(slices.Clone(replies))
		seen.Note().Calls = append(seen.Note().Calls, call)
	}
	return p.rules.Rename(v), nil
}

// fold turns the replies to a run's commands into its own.
func (s *sent) fold(replies []reply.Value) (reply.Value, observe.Call) {
	v, call := replies[0], observe.Call{Step: s.step, Guessed: s.guessed}
	if s.gather != nil {
		v, call.Evidence = s.gather(replies)
	}
	return v, call
}

// endTransaction folds the replies of our own questions out of EXEC's.
func (p *pipeline) endTransaction(v reply.Value, seen *observe.Observation) reply.Value {
	c := p.conn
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
	seen.Note().Calls = make([]observe.Call, 0, len(queued))
	for _, q := range queued {
		item, call := q.fold(items[:q.count])
		v.Items, items, seen.Calls = append(v.Items, item), items[q.count:], append(seen.Calls, call)
		if step := &p.run.Steps[q.step]; step.Command.Name == "SELECT" && item.Kind != reply.Error {
			c.noteAnswered(step.Command, step.Args)
		}
	}
	return v
}
