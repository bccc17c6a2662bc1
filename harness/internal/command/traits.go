package command

import (
	"strconv"
	"strings"
	"time"
)

// Traits are what rehearse must know of a command beyond what Redis says of it.
type Traits struct {
	Scope  Scope
	Family Family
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
	// ScoresWith is the option that adds its scores to a ranking.
	ScoresWith string
	// Lifetime is set when the reply tells a deadline.
	Lifetime *Lifetime
	// effects appends what the command does to deadlines.
	effects effector
	// takesCondition marks the commands that take GT and LT for a lifetime.
	takesCondition bool
	// Fields returns the hash fields that args name.
	Fields func(args []string) []string
	// ifMissing returns the reply of a write whose key is missing, where that tells it.
	ifMissing func(args []string) string
	// itemwise replies have an item for each target; countsKeys ones count those that exist.
	itemwise, countsKeys bool
	// NeedsKey marks a write that never creates its key.
	NeedsKey bool
	// creates returns the keys that args would create, where those are not just all that it names.
	creates func(args []string) []string
	// StartsIndexing marks the commands after which an index is built in the
	// background, and ReadsIndex those whose reply tells of the keys in one.
	StartsIndexing, ReadsIndex bool
	// laterSyntax names what in args, other than an option, needs which version of a module.
	laterSyntax func(args []string) (what, since string)

	// Timeout returns how long args may block; 0 is for ever.
	Timeout func(args []string) (limit time.Duration, blocks bool)
	// MinIdle returns how long a pending stream entry must have been idle.
	MinIdle func(args []string) time.Duration
	// Script returns the Lua source in args. RunsScript marks the commands that run some.
	Script     func(args []string) string
	RunsScript bool
	// Needs is the set-up without which the reply cannot be judged false.
	Needs string
}

// Family names the rule for the commands whose replies need one.
type Family uint8

// The families.
const (
	Plain     Family = iota // compared by Shape alone
	Picks                   // random members of a collection
	Scans                   // a page of a walk
	Rankings                // in order of score, with ties in any order
	Streams                 // generated ids and idle times
	Lifetimes               // deadlines
	Sorts
	Catalogue    // lists of the server's own commands
	Clients      // lists or ends connections
	Descriptions // of a module's key or index
	Searches
	Samples // writes to a time series
	HeavyHitters
	Families // how many there are
)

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
	_, clocked := c.ClockedSamples(args)
	return shape != nil && !shape.IsSpelling() || c.Family >= Picks && c.Family <= Rankings || c.Family == Lifetimes || c.Family == Searches ||
		c.GeneratedID(args) > 0 || len(clocked) > 0
}

// Subscribes reports whether the command starts or ends a subscription.
func (c *Command) Subscribes() bool {
	return c.Group == "pubsub" && strings.HasSuffix(c.Name, "SUBSCRIBE")
}

// InvitesPushes reports whether the server may send unasked after the command.
func (c *Command) InvitesPushes() bool {
	return c.Listens || c.Subscribes() || c.Name == "CLIENT TRACKING"
}

// Connection returns a connection's database and protocol once the command has run on it.
func (c *Command) Connection(args []string, db int, resp3 bool) (int, bool) {
	switch c.Name {
	case "SELECT":
		db, _ = strconv.Atoi(argument(args, 1))
	case "HELLO":
		resp3 = argument(args, 1) == "3" || len(args) == 1 && resp3
	case "RESET":
		return 0, false
	}
	return db, resp3
}

// MayWrite reports whether the command can change the keys that it names.
func (c *Command) MayWrite() bool { return c.Writes || c.RunsScript }

// ReadsKeyspace reports whether the reply can tell of keys that the command does not name.
func (c *Command) ReadsKeyspace(args []string) bool {
	if c.RunsScript {
		return c.Script == nil || strings.Contains(c.Script(args), "call")
	}
	return c.ReadOnly && (len(c.keySpecs) == 0 && (c.Group != "" || c.Module != "") || c.Name == "SORT_RO" || c.ReadsIndex) ||
		c.Name == "INFO" || c.Name == "SORT"
}
