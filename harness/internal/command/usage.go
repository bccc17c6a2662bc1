package command

import (
	"slices"
	"strconv"
	"strings"
	"unicode"
)

// Usage is how much a line reads as a command's syntax, and not as a call of it.
type Usage uint8

// The usages, from least to most.
const (
	Example     Usage = iota // no argument is a name for one
	PartlyNamed              // some are, or they are numbered, as in "key1 value1"
	AllNamed                 // all are, yet Redis would take the line: "SET key value"
	Template                 // it cannot be meant to run: "ZCOUNT key min max", "GET key [key ...]"
)

// UsageOf tells how much args read as the command's syntax.
func (c *Command) UsageOf(args []string) Usage {
	operands := args[min(len(args), 1+strings.Count(c.Name, " ")):]
	named, plain, standIns := 0, 0, 0
	for i, word := range operands {
		isKeyword, _ := c.IsOption(word)
		wantsNumber := i < len(c.leadingKinds) && c.leadingKinds[i] == 'n'
		switch {
		case isSyntaxMark(c, word):
			return Template
		case strings.HasPrefix(word, "<") && strings.HasSuffix(word, ">"):
			standIns++
		case isKeyword && word == strings.ToUpper(word):
		case c.namesArgument(word) && wantsNumber:
			return Template
		case c.namesArgument(word):
			named++
		case c.namesArgument(strings.TrimRight(word, "0123456789N_-")):
			named, plain = named+1, plain+1
		default:
			plain++
		}
	}
	switch {
	case plain == 0 && standIns > 0:
		return Template
	case plain == 0 && named > 0:
		return AllNamed
	case named+standIns > 0:
		return PartlyNamed
	}
	return Example
}

// isSyntaxMark recognises "...", "KEY1..KEYN", "NX|XX" and "[COUNT".
func isSyntaxMark(c *Command, word string) bool {
	inner := strings.Trim(word, "[]<>")
	first, _, alternatives := strings.Cut(inner, "|")
	isKeyword, _ := c.IsOption(first)
	from, _, ranges := strings.Cut(inner, "..")
	switch {
	case inner == "..." || inner == ".." || inner == "…":
		return true
	case ranges:
		return c.namesArgument(strings.TrimRight(from, "0123456789"))
	case strings.HasPrefix(word, "["): // not a bound such as "[a" or "[min"
		return isKeyword || c.Group != "sorted-set" && c.namesArgument(strings.TrimRight(first, "0123456789"))
	}
	return alternatives && isKeyword
}

// namesArgument reports whether word is what a syntax line would call one of
// the arguments: Redis's own name for it, a usual one, or capitals such as LIST_NAME.
func (c *Command) namesArgument(word string) bool {
	if _, err := strconv.ParseFloat(word, 64); err == nil || word == "" {
		return false
	}
	lower := strings.ToLower(word)
	parts := strings.FieldsFunc(lower, func(r rune) bool { return r == '_' || r == '-' })
	isName := func(name string) bool {
		return slices.Contains(usualNames, name) || slices.Contains(strings.Fields(c.argumentNames), name)
	}
	if word == strings.ToUpper(word) && len(parts) > 1 && !strings.ContainsFunc(word, func(r rune) bool { return r != '_' && !unicode.IsUpper(r) }) {
		return true
	}
	return isName(lower) || isName(strings.Join(parts, "-")) || len(parts) == 2 && isName(parts[0]) && (parts[1] == "name" || isName(parts[1]))
}

// usualNames are those that tutorials use where Redis's own differ.
var usualNames = []string{
	"key", "value", "field", "member", "element", "index", "start", "stop", "end", "count", "seconds", "timeout", "pattern", "score",
	"amount", "number", "offset", "timestamp", "keyname", "键", "值", "键名", "字段", "成员",
}

// IsAnyCommandsSyntax recognises "COMMAND KEY_NAME".
func IsAnyCommandsSyntax(args []string) bool {
	return len(args) > 1 && strings.HasPrefix(args[0], "COMMAND") && strings.HasPrefix(args[1], "KEY")
}
