package replay

import (
	"github.com/rehearse/rehearse/harness/internal/command"
	"github.com/rehearse/rehearse/harness/internal/observe"
	"github.com/rehearse/rehearse/harness/internal/reply"
	"github.com/rehearse/rehearse/harness/internal/rule"
	"github.com/rehearse/rehearse/harness/internal/state"
	"github.com/rehearse/rehearse/harness/internal/transcript"
)

// wire is the replay as the rules see it.
type wire struct {
	*player
	conn *conn
	turn rule.Turn
	own  [1]rule.Request
	// model is built when a rule first asks, and applied is how many steps it has had.
	model   *state.Model
	applied int
	// received is the memory that the page's replies take.
	received int
}

// turnOf presents step i to the rules. The turn is valid until the next one.
func (w *wire) turnOf(c *conn, i int, args []string) *rule.Turn {
	step := &w.Steps[i]
	w.conn, w.own[0] = c, rule.Request{Command: step.Command, Args: args, Want: documented(w.Steps, c, i, 0)}
	w.turn = rule.Turn{Wire: w, Request: w.own[0], Run: w.Run, At: i, DB: c.db, InMulti: c.inMulti, RESP3: c.resp3}
	if !c.inMulti {
		w.turn.Runs = w.own[:]
	} else if step.Command.Name == "EXEC" {
		w.turn.Runs = c.requests
	}
	return &w.turn
}

func (w *wire) Ask(commands ...[]string) ([]reply.Value, error) {
	if err := w.pipe.barrier(w.turn.At); err != nil {
		return make([]reply.Value, len(commands)), err
	}
	return w.conn.ask(commands...)
}

func (w *wire) Aside(commands ...[]string) ([]reply.Value, error) {
	control, err := w.control()
	if err != nil {
		return make([]reply.Value, len(commands)), err
	}
	return control.ask(commands...)
}

func (w *wire) Limit(targets []command.Target, limit func(int) int64) ([]observe.Lifetime, error) {
	control, err := w.control()
	if err != nil {
		return nil, err
	}
	return control.shorten(targets, func(i int, left int64) int64 { return min(left, limit(i)) })
}

func (w *wire) OwnClients() ([]string, error) {
	id, err := w.Aside([]string{"CLIENT", "ID"})
	return append(w.server.OwnClients(w.ctx), id[0].Text), err
}

func (w *wire) control() (*conn, error) {
	control, err := w.controlAt(w.turn.At)
	if err != nil {
		return nil, err
	}
	return control, control.selectDB(w.turn.DB)
}

func (w *wire) State() (*state.Model, error) {
	if err := w.pipe.barrier(w.turn.At); err != nil {
		return nil, err
	}
	m := w.modelBefore(w.turn.At)
	m.Reach(w.turn.At)
	return m, nil
}

// modelBefore applies the steps before one, all of which have been answered.
func (w *wire) modelBefore(step int) *state.Model {
	if w.model == nil {
		w.model = state.New(w.Run, w.Options.Options)
	}
	for ; w.applied < step; w.applied++ {
		w.model.BelieveAll(w.model.Apply(w.applied), w.Steps[w.applied].Want)
	}
	return w.model
}

// documented returns the reply that the page shows for one run of a command,
// which inside a transaction is an item under EXEC. It is nil if there is none.
func documented(steps []transcript.Step, c *conn, i, run int) *reply.Value {
	step := &steps[i]
	if !c.inMulti {
		if step.Times() == 1 && len(step.Want) > 1 { // printed raw, one item a line
			return new(reply.List(step.Want...))
		}
		return itemAt(step.Want, run)
	}
	for c.execAt = max(c.execAt, i); c.execAt < len(steps); c.execAt++ {
		if end := &steps[c.execAt]; end.Conn == step.Conn && (end.Command.Name == "EXEC" || end.Command.Name == "DISCARD") {
			if len(end.Want) != 1 {
				return nil
			}
			return itemAt(end.Want[0].Items, len(c.requests))
		}
	}
	return nil
}

func itemAt(items []reply.Value, index int) *reply.Value {
	const longestLookBack = 100 // keeps the search for dots linear in a long transaction
	if index >= len(items) || items[index].Kind == reply.Placeholder {
		return nil
	}
	for i := max(0, index-longestLookBack); i <= index; i++ {
		if items[i].Kind == reply.Elision {
			return nil
		}
	}
	return &items[index]
}
