package state

import (
	"maps"
	"slices"
	"strconv"

	"github.com/rehearse/rehearse/harness/internal/command"
	"github.com/rehearse/rehearse/harness/internal/observe"
	"github.com/rehearse/rehearse/harness/internal/reply"
)

// Call is one run of a command, with its real reply and the state that it met.
type Call struct {
	observe.Call
	Command *command.Command
	Args    []string
	DB      int
	Got     *reply.Value
	// Inner are the calls that EXEC ran.
	Inner []Call
	// Readings has an entry for each lifetime that the reply tells.
	Readings []Reading
	// Lapsed are the deadlines of the call's keys that passed before it.
	Lapsed []Lapse
	// Doubt is what left one of its keys in doubt.
	Doubt *Doubt
}

// Apply changes the model by what the server really did at the next step. It
// returns that step's calls, which are valid until the next Apply.
func (m *Model) Apply(at int) []Call {
	m.Reach(at)
	step, seen := &m.run.Steps[at], &m.run.Seen[at]
	var lapsed []Lapse
	for _, lifetime := range seen.Before {
		lapsed = m.steered(lapsed, lifetime)
	}
	m.calls = m.calls[:0]
	evidence, db := seen.Calls, int(seen.DB)
	for i := range seen.Replies {
		got, own := &seen.Replies[i], observe.Call{Step: at}
		if step.Command.Name == "EXEC" && got.Kind == reply.Array {
			m.calls = append(m.calls, m.applyTransaction(db, got, evidence, lapsed))
			continue
		}
		if got.Kind != reply.Push && len(evidence) > 0 {
			own, evidence = evidence[0], evidence[1:]
		}
		m.calls = append(m.calls, Call{Call: own, DB: db, Got: got, Lapsed: lapsed})
		m.applyCall(&m.calls[len(m.calls)-1])
	}
	for _, lifetime := range seen.After {
		m.lookedUp(lifetime)
	}
	return m.calls
}

func (m *Model) applyTransaction(db int, got *reply.Value, queued []observe.Call, lapsed []Lapse) Call {
	step := &m.run.Steps[m.now]
	exec := Call{Step: m.now, Command: step.Command, Args: step.Args, DB: db, Got: got, Lapsed: lapsed}
	if len(queued) != len(got.Items) || len(queued) == 0 {
		return exec
	}
	exec.Inner = make([]Call, len(queued))
	for i := range queued {
		c := &exec.Inner[i]
		*c = Call{Call: queued[i], DB: db, Got: &got.Items[i]}
		if m.applyCall(c); c.Command.Name == "SELECT" && c.Got.Kind != reply.Error {
			db, _ = strconv.Atoi(c.Args[1])
		}
		if exec.Lapsed = append(exec.Lapsed, c.Lapsed...); exec.Doubt == nil {
			exec.Doubt = c.Doubt
		}
	}
	return exec
}

func (m *Model) applyCall(c *Call) {
	step := &m.run.Steps[c.Step]
	c.Command, c.Args = step.Command, m.run.Args(c.Step)
	if c.Queued || c.Got.Kind == reply.Push || step.Invalid || len(c.Args) == 0 {
		c.Command = command.Unknown
		return
	}
	if c.Command.RunsScript || c.Command.Group == "" {
		m.opaqueAt = m.now
	}
	m.effects = c.Command.AppendEffects(m.effects[:0], c.Args, c.Got)
	if len(m.keys) > 0 {
		m.meetKeys(c)
	}
	if c.Command.Lifetime != nil {
		m.read(c)
	}
	var set *Deadline // one command gives all its targets the same
	for i := range m.effects {
		effect := &m.effects[i]
		if effect.Op == command.Expire && set == nil {
			set = m.newDeadline(effect)
		}
		m.applyEffect(c.DB, effect, set)
	}
	if c.Doubt != nil && c.Command.MayWrite() {
		m.spreadDoubt(c)
	}
}

// spreadDoubt follows a write that met a doubt. One that replaced or moved the doubtful key spreads none.
func (m *Model) spreadDoubt(c *Call) {
	keys := KeysIn(c.DB, c.Command.Keys(c.Args))
	if why := m.DoubtOn(keys); why != nil && !slices.ContainsFunc(m.effects, func(e command.Effect) bool { return e.Op == command.Move }) {
		m.Doubt(keys, why)
	}
}

// meetKeys notes the doubts and deadlines that a call comes upon.
func (m *Model) meetKeys(c *Call) {
	timed := false
	m.names = c.Command.AppendKeys(m.names[:0], c.Args)
	for _, name := range m.names {
		e := m.keys[Key{c.DB, name}]
		if e == nil {
			continue
		}
		if timed = true; c.Doubt == nil {
			c.Doubt = e.doubt
		}
		m.dropIfOver(c, command.Target{Key: name})
	}
	if !timed {
		return
	}
	if c.Command.Fields != nil {
		for _, field := range c.Command.Targets(c.Args) {
			m.dropIfOver(c, field)
		}
	}
	if m.run.Steps[m.now].Want != nil && c.Command.Lifetime == nil {
		m.noteAlive(c)
		m.noteComparison(c)
	}
}

func (m *Model) applyEffect(db int, effect *command.Effect, set *Deadline) {
	key := Key{db, effect.Key}
	switch effect.Op {
	case command.Expire:
		if effect.MS <= 0 {
			m.expire(db, effect.Target)
		} else {
			m.setDeadline(db, effect.Target, set)
		}
	case command.Persist:
		m.setDeadline(db, effect.Target, nil)
	case command.Replace:
		delete(m.keys, key)
	case command.Move, command.Copy:
		m.carry(key, Key{slices.Concat(effect.Databases, []int{db})[0], effect.To}, effect.Op == command.Copy)
	case command.Blur:
		m.opaqueAt = m.now
	case command.FlushDB:
		maps.DeleteFunc(m.keys, func(key Key, _ *entry) bool { return key.DB == db })
		delete(m.latestDoubt, db)
	case command.FlushAll:
		clear(m.keys)
		m.latestDoubt = nil
	case command.Swap:
		m.swap(effect.Databases[0], effect.Databases[1])
	}
}

// KeysIn returns the keys with those names in a database.
func KeysIn(db int, names []string) (keys []Key) {
	for _, name := range names {
		keys = append(keys, Key{db, name})
	}
	return keys
}

// Keys returns the keys that a step names, or for EXEC its transaction.
func (m *Model) Keys(at int) (keys []Key) {
	step, seen := &m.run.Steps[at], m.run.Seen
	if step.Command.Name != "EXEC" {
		return KeysIn(int(seen[at].DB), step.Command.Keys(m.run.Args(at)))
	}
	for i := at - 1; i >= m.freshAt && seen[at].InMulti; i-- {
		if queued := &m.run.Steps[i]; queued.Conn == step.Conn {
			if !seen[i].InMulti {
				break
			}
			keys = append(keys, KeysIn(int(seen[i].DB), queued.Command.Keys(m.run.Args(i)))...)
		}
	}
	return keys
}
