package command

import (
	_ "embed"
	"strconv"
	"strings"
	"sync"
)

//go:embed redis.tsv
var redisTSV string

// table is built on first use, so that commands that need none start sooner.
var table = sync.OnceValue(func() map[string]*Command {
	commands := make(map[string]*Command, 512)
	for row := range strings.Lines(redisTSV) {
		if !strings.HasPrefix(row, "#") {
			add(commands, parseRow(strings.TrimRight(row, "\r\n")))
		}
	}
	addElsewhere(commands)
	addModules(commands)
	for _, entry := range traits() {
		for name := range strings.SplitSeq(entry.names, ",") {
			entry.set(&lookupIn(commands, strings.Fields(name)).Traits)
		}
	}
	return commands
})

func lookupIn(commands map[string]*Command, words []string) *Command {
	c := commands[words[0]]
	if len(words) > 1 {
		return c.subcommands[words[1]]
	}
	return c
}

// add files a command, or a subcommand under its parent, which came before it.
func add(commands map[string]*Command, c *Command) {
	if c.Group == "scripting" || c.Group == "server" || c.Group == "cluster" || !c.Writes && !c.ReadOnly {
		c.Scope = ServerWide // until table.go says otherwise
	}
	parentName, name, nested := strings.Cut(c.Name, " ")
	if !nested {
		commands[c.Name] = c
		return
	}
	parent := commands[parentName]
	if parent.subcommands == nil {
		parent.subcommands = map[string]*Command{}
	}
	if parent.subcommands[name] = c; name == "HELP" {
		c.Scope = OwnConnection
	}
}

func parseRow(row string) *Command {
	cells := strings.Split(row, "\t")
	c := &Command{
		Name: cells[0], Arity: number(cells[1]), Since: cells[2], Changed: cells[3], Group: cells[4],
		Writes: cells[5] == "write", ReadOnly: cells[5] == "read", Repeats: number(cells[6]),
		argumentNames: cells[9], leadingKinds: cells[10],
	}
	for spec := range strings.FieldsSeq(cells[7]) {
		parts := strings.Split(spec, ":")
		k := keySpec{index: number(parts[0]), counted: parts[1] == "counted", last: number(parts[2]), step: number(parts[3]), divisor: number(parts[4])}
		if k.index == 0 {
			k.keyword = parts[0]
		}
		c.keySpecs = append(c.keySpecs, k)
	}
	for word := range strings.FieldsSeq(cells[8]) {
		c.addOption(word)
	}
	return c
}

// addOption reads KEYWORD[=][@since], where = means that a value follows.
func (c *Command) addOption(word string) {
	word, since, _ := strings.Cut(word, "@")
	keyword, takesValue := strings.CutSuffix(word, "=")
	if c.options == nil {
		c.options = map[string]option{}
	}
	c.options[keyword] = option{since: since, takesValue: takesValue}
}

func number(text string) int {
	n, _ := strconv.Atoi(text)
	return n
}
