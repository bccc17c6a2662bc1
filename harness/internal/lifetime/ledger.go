// Package lifetime keeps the page's clock: which step set each deadline, how
// much time may pass between steps, and whether a page's claims about time can
// all hold at once. It is pure. Times are in milliseconds.
package lifetime

import (
	"iter"
	"maps"

	"github.com/rehearse/rehearse/harness/internal/command"
	"github.com/rehearse/rehearse/harness/internal/reply"
)

// Deadline is what a page's commands say of one deadline.
type Deadline struct {
	// SetAt is the index of the step that set it.
	SetAt int
	// MS is the lifetime given then, or with Absolute the Unix time.
	MS       int64
	Absolute bool
	// Blurred means that a script may have set it anew since.
	Blurred bool

	// Shown is true once the page has shown the target alive, and ShownMS is
	// the latest lifetime that it gave.
	Shown   bool
	ShownMS int64
}

type place struct {
	db  int
	key string
}

type entry struct {
	own    *Deadline
	fields map[string]*Deadline
}

// Ledger follows deadlines through a page. The zero value is empty.
type Ledger struct {
	entries map[place]entry
	// Scratch space, since these are asked of every step.
	effects []command.Effect
	keys    []string
}

// Empty reports whether no deadline is known.
func (l *Ledger) Empty() bool { return len(l.entries) == 0 }

// Of returns the target's own deadline, or nil.
func (l *Ledger) Of(db int, target command.Target) *Deadline {
	e := l.entries[place{db, target.Key}]
	if target.IsField {
		return e.fields[target.Field]
	}
	return e.own
}

// Ending returns the deadline that ends a target: a field's own, else its key's.
func (l *Ledger) Ending(db int, target command.Target) (command.Target, *Deadline) {
	if d := l.Of(db, target); d != nil || !target.IsField {
		return target, d
	}
	key := command.Target{Key: target.Key}
	return key, l.Of(db, key)
}

// FieldsOf yields the fields of a hash that have deadlines.
func (l *Ledger) FieldsOf(db int, key string) iter.Seq2[string, *Deadline] {
	return maps.All(l.entries[place{db, key}].fields)
}

// Tracks reports whether a command names a key with a deadline.
func (l *Ledger) Tracks(db int, c *command.Command, args []string) bool {
	l.keys = c.AppendKeys(l.keys[:0], args)
	for _, key := range l.keys {
		if _, ok := l.entries[place{db, key}]; ok {
			return true
		}
	}
	return false
}

// Apply notes what a command did. Without got, it is taken to have succeeded.
func (l *Ledger) Apply(step, db int, c *command.Command, args []string, got *reply.Value) {
	l.effects = c.AppendEffects(l.effects[:0], args, got)
	var set *Deadline // one command gives all its targets the same
	for _, effect := range l.effects {
		from := place{db, effect.Key}
		switch effect.Op {
		case command.Expire:
			if set == nil {
				set = &Deadline{SetAt: step, MS: effect.MS, Absolute: effect.Absolute, ShownMS: effect.MS}
			}
			l.set(db, effect.Target, set)
		case command.Persist:
			l.Forget(db, effect.Target)
		case command.Replace:
			delete(l.entries, from)
		case command.Move, command.Copy:
			e, ok := l.entries[from]
			if delete(l.entries, place{db, effect.To}); effect.Op == command.Move {
				delete(l.entries, from)
			}
			if ok {
				l.entries[place{db, effect.To}] = entry{e.own, maps.Clone(e.fields)}
			}
		case command.Blur:
			blurred := Deadline{SetAt: step}
			if d := l.Of(db, effect.Target); d != nil {
				blurred = *d
			}
			blurred.Blurred = true
			l.set(db, effect.Target, &blurred)
		case command.Flush:
			clear(l.entries)
		}
	}
}

// Forget drops the target's deadline.
func (l *Ledger) Forget(db int, target command.Target) {
	if l.Of(db, target) != nil {
		l.set(db, target, nil)
	}
}

func (l *Ledger) set(db int, target command.Target, d *Deadline) {
	if l.entries == nil {
		l.entries = map[place]entry{}
	}
	at := place{db, target.Key}
	e := l.entries[at]
	switch {
	case !target.IsField:
		e.own = d
	case d == nil:
		delete(e.fields, target.Field)
	case e.fields == nil:
		e.fields = map[string]*Deadline{target.Field: d}
	default:
		e.fields[target.Field] = d
	}
	if l.entries[at] = e; e.own == nil && len(e.fields) == 0 {
		delete(l.entries, at)
	}
}

// Sighting is what a reply says of one target: there, or gone.
type Sighting struct {
	Target command.Target
	Value  reply.Value
	Gone   bool
}

// Sightings reads a reply for which of the command's targets exist. A reply
// that a missing key would give counts as gone, though a live one may give it too.
func Sightings(c *command.Command, args []string, v reply.Value) (seen []Sighting) {
	if v.Kind == reply.Error || !c.Accepts(len(args)) {
		return nil
	}
	targets := c.Targets(args)
	itemwise := c.Name == "MGET" || c.Fields != nil && v.IsAggregate()
	if itemwise && len(v.Items) != len(targets) || !itemwise && len(targets) != 1 {
		return nil
	}
	for i, target := range targets {
		value := v
		if itemwise {
			value = v.Items[i]
		}
		switch {
		case c.ReadOnly:
			seen = append(seen, Sighting{target, value, isNothing(c, value)})
		case c.IfMissing != "" && value.Text == c.IfMissing, c.Name == "SET" && value.Text == "OK" && command.IndexOf(args, 3, "NX") > 0:
			seen = append(seen, Sighting{target, value, true})
		}
	}
	return seen
}

func isNothing(c *command.Command, v reply.Value) bool {
	switch {
	case c.Lifetime != nil:
		return v.Text == "-2"
	case v.IsAggregate():
		return len(v.Items) == 0
	}
	return v.Kind == reply.Nil || v.Kind == reply.Integer && v.Text == "0" || c.Name == "TYPE" && v.Text == "none"
}
