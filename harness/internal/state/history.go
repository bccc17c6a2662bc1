package state

import (
	"github.com/rehearse/rehearse/harness/internal/command"
	"github.com/rehearse/rehearse/harness/internal/observe"
	"github.com/rehearse/rehearse/harness/internal/reply"
)

// history says which step last wrote each key. Only a page with a failure asks,
// so it is brought up to date then, and not at every step.
type history struct {
	// upTo is the first step not yet in it.
	upTo      int
	lastWrite map[Key]int
	// flushed holds the databases that were emptied, and allDatabases for all.
	flushed map[int]bool
	// wrote is true once any step has created a key.
	wrote bool
}

const allDatabases = -1

// LastWrite returns the latest step before the current one that created or deleted a key.
func (m *Model) LastWrite(key Key) (step int, ok bool) {
	step, ok = m.past().lastWrite[key]
	return step, ok
}

// Flushed reports whether the page has emptied a database before the current step.
func (m *Model) Flushed(db int) bool { return m.past().flushed[db] || m.past().flushed[allDatabases] }

// Wrote reports whether the page has created any key before the current step.
func (m *Model) Wrote() bool { return m.past().wrote }

func (m *Model) past() *history {
	h := &m.history
	if h.lastWrite == nil {
		h.lastWrite, h.flushed = map[Key]int{}, map[int]bool{}
	}
	for ; h.upTo < m.now; h.upTo++ {
		h.add(m.run, h.upTo)
	}
	return h
}

// add goes by what the page takes a step to have done, whether or not it ran here.
func (h *history) add(run *observe.Run, at int) {
	step, db, args := &run.Steps[at], int(run.Seen[at].DB), run.Args(at)
	if len(step.Want) == 1 && step.Want[0].Kind == reply.Error {
		return
	}
	for _, name := range step.Command.Creates(args) {
		h.lastWrite[Key{db, name}], h.wrote = at, true
	}
	for _, effect := range step.Command.AppendEffects(nil, args, nil) {
		switch effect.Op {
		case command.Replace:
			h.lastWrite[Key{db, effect.Key}] = at
		case command.Move, command.Copy:
			if effect.Op == command.Move {
				h.lastWrite[Key{db, effect.Key}] = at
			}
			for _, other := range effect.Databases {
				h.lastWrite[Key{other, effect.To}] = at
			}
		case command.FlushDB:
			h.flushed[db] = true
		case command.FlushAll, command.Swap:
			h.flushed[allDatabases] = true
		default:
		}
	}
}
