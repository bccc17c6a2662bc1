package command

import "time"

// Traits are what rehearse must know of a command beyond what Redis says of it.
type Traits struct {
	Scope Scope
	// Outside returns why these arguments must not be sent to any server, or "".
	Outside func(args []string) string
	// PrintsRaw marks the commands whose text redis-cli never quotes.
	PrintsRaw bool
	// Listens marks the commands after which replies keep arriving.
	Listens bool
	// HashOffsets and TakesBrackets mark the commands to which "#2" and "(a b)" are arguments.
	HashOffsets, TakesBrackets bool

	// shape says which parts of the reply may vary; nil means none.
	shape func(args []string) *Shape
	Pick  *Pick
	Scan  *Scan
	// Ranked marks a reply in order of score, whose ties come in any order.
	Ranked bool
	// Lifetime is set when the reply tells a deadline.
	Lifetime *Lifetime
	// effects appends what the command does to deadlines.
	effects effector
	// Fields returns the hash fields that args name.
	Fields func(args []string) []string
	// IfMissing is the reply of a write whose key is missing, where that tells it.
	IfMissing string

	// Timeout returns how long args may block; 0 is for ever.
	Timeout func(args []string) (limit time.Duration, blocks bool)
	// MinIdle returns how long a pending stream entry must have been idle.
	MinIdle func(args []string) time.Duration
	// Script returns the Lua source in args.
	Script func(args []string) string
	// Needs is the set-up without which the reply cannot be judged false.
	Needs string
}

// Scope is how far a command's effects reach.
type Scope uint8

// The scopes, from narrowest to widest.
const (
	// KeysOnly commands touch only keys, and so may be pipelined.
	KeysOnly Scope = iota
	// OwnConnection commands change nothing, or only their own connection.
	OwnConnection
	// LeavesTrace commands leave something that a flush does not remove, such
	// as a cached script, but that harms no other user of the server.
	LeavesTrace
	// ServerWide commands change the server for everyone.
	ServerWide
)

// Pick describes a command that returns random members of a collection.
type Pick struct {
	// Lookup, given the key and a member, tells if it is there, or its value.
	Lookup string
	// Peek and Remove together do what a command that also removes does.
	Peek, Remove string
}

// Scan describes a command that walks a collection.
type Scan struct {
	// Cursor is the index of that argument.
	Cursor int
	// Size counts the collection.
	Size string
	// Pairs is true if each element comes with a value.
	Pairs bool
}

// Lifetime describes a reply that tells a deadline.
type Lifetime struct {
	Unit time.Duration
	// Absolute is true for a Unix time, false for the time left.
	Absolute bool
	// RoundsUp is true where Redis rounds up, not to the nearest. Valkey never does.
	RoundsUp bool
}

// Shape returns which parts of the reply to args may vary; nil means none.
func (c *Command) Shape(args []string) *Shape {
	switch {
	case c.shape != nil:
		return c.shape(args)
	case c.Group == "sorted-set" || c.Group == "geo":
		return scores
	}
	return nil
}

// Varies reports whether the reply to args may differ between two runs.
func (c *Command) Varies(args []string) bool {
	shape := c.Shape(args)
	return shape != nil && shape != scores || c.Pick != nil || c.Scan != nil || c.Ranked || c.Lifetime != nil || c.GeneratedID(args) > 0
}
