// Package command is the one table of what rehearse knows about Redis commands.
// Facts that a server can state come from redis.tsv, which a test generates and
// holds against the server. What no server states is in table.go.
package command

import (
	"maps"
	"slices"
	"strings"

	"github.com/rehearse/rehearse/harness/internal/suggest"
)

// Command is one command or subcommand.
type Command struct {
	Name string // upper case, such as "GET" or "CONFIG SET"
	// Arity counts the name too. A negative arity is a minimum.
	Arity int
	// Since is the Redis version that brought the command; empty for a module's.
	Since string
	// Provider is the module or other server that has the command, if Redis itself does not.
	Provider string
	// Module is the name under which a server lists that module.
	Module string
	// Group is empty for a command that Redis itself does not describe.
	Group    string
	Writes   bool
	ReadOnly bool
	// Repeats is the size of the group of arguments that may repeat at the end, or 0.
	Repeats int
	// Changed is the latest version that changed the command.
	Changed string

	keySpecs    []keySpec
	options     map[string]option
	subcommands map[string]*Command
	// argumentNames are as Redis's own syntax lines spell them, with spaces between.
	argumentNames string
	// leadingKinds has a letter for each argument that every call has: "n" for a number.
	leadingKinds string

	Traits
}

type option struct {
	since      string
	takesValue bool
}

// Unknown stands for a command that is not in the table.
var Unknown = &Command{Arity: -1, Writes: true, Scope: ServerWide}

// Lookup returns the command that args call, or Unknown.
func Lookup(args []string) *Command {
	if len(args) == 0 {
		return Unknown
	}
	c := find(table(), args[0])
	if c.subcommands != nil && len(args) > 1 {
		return find(c.subcommands, args[1])
	}
	return c
}

// IsName reports whether word is a command's first word.
func IsName(word string) bool { return find(table(), word) != Unknown }

func find(commands map[string]*Command, name string) *Command {
	var upper [32]byte
	if len(name) > len(upper) {
		return Unknown
	}
	for i := range len(name) {
		if upper[i] = name[i]; name[i] >= 'a' && name[i] <= 'z' {
			upper[i] -= 'a' - 'A'
		}
	}
	if c, ok := commands[string(upper[:len(name)])]; ok {
		return c
	}
	return Unknown
}

// Nearest returns the command that unknown args most likely misspell, or "".
func Nearest(args []string) string {
	commands, word := table(), args[0]
	if parent := find(commands, word); parent.subcommands != nil && len(args) > 1 {
		commands, word = parent.subcommands, args[1]
	}
	var fitting, all []string
	for name, c := range commands {
		if all = append(all, name); c.Accepts(len(args)) {
			fitting = append(fitting, name)
		}
	}
	for _, names := range [][]string{fitting, all} {
		if near := suggest.Nearest(word, names); near != "" {
			return commands[near].Name
		}
	}
	return ""
}

// Accepts reports whether the command takes that many words, its name included.
func (c *Command) Accepts(words int) bool {
	return words == c.Arity || c.Arity < 0 && words >= -c.Arity
}

// Lacks reports whether the command needs more words than that.
func (c *Command) Lacks(words int) bool { return words < max(c.Arity, -c.Arity) }

// IsOption reports whether word is one of the command's keywords, and whether
// a value follows it.
func (c *Command) IsOption(word string) (is, takesValue bool) {
	o, is := c.options[strings.ToUpper(word)]
	return is, o.takesValue
}

// ResemblesOption reports whether word is a slip for one of the command's keywords.
func (c *Command) ResemblesOption(word string) bool {
	return suggest.Nearest(word, slices.Collect(maps.Keys(c.options))) != ""
}

// NewestOption returns the keyword among args that came last to Redis.
func (c *Command) NewestOption(args []string) (keyword, since string) {
	for _, arg := range args[1:] {
		if o := c.options[strings.ToUpper(arg)]; Older(since, o.since) {
			keyword, since = strings.ToUpper(arg), o.since
		}
	}
	return keyword, since
}

// IndexOf returns where keyword first stands in args at or after from, or -1.
func IndexOf(args []string, from int, keyword string) int {
	if from >= len(args) {
		return -1
	}
	if at := slices.IndexFunc(args[from:], func(arg string) bool { return strings.EqualFold(arg, keyword) }); at >= 0 {
		return from + at
	}
	return -1
}

// HasUndatedOption reports whether args hold a keyword for which Redis does not
// say when it came.
func (c *Command) HasUndatedOption(args []string) bool {
	return slices.ContainsFunc(args[1:], func(arg string) bool {
		o, is := c.options[strings.ToUpper(arg)]
		return is && o.since == ""
	})
}
