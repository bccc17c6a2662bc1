package command

import (
	"slices"
	"strconv"
	"strings"
)

// keySpec is one of Redis's key specifications.
type keySpec struct {
	// The search begins at index, or after keyword.
	index   int
	keyword string
	// With counted, the argument at last holds the number of keys. Otherwise
	// last is the last key, relative to the first or (if negative) to the end.
	counted bool
	last    int
	step    int
	// With a divisor of 2, only the first half of what is left are keys.
	divisor int
}

// AppendKeys appends the keys that args name. The first argument of a command
// that has no specification, such as an unknown one, is taken for its key.
func (c *Command) AppendKeys(keys, args []string) []string {
	if c.Group == "" && c.keySpecs == nil && len(args) > 1 {
		return append(keys, args[1])
	}
	for _, spec := range c.keySpecs {
		first := spec.index
		if spec.keyword != "" {
			if first = IndexOf(args, 1, spec.keyword) + 1; first == 0 {
				continue
			}
		}
		last := first + spec.last
		switch {
		case spec.counted && last < len(args):
			count, _ := strconv.Atoi(args[last])
			first = last + 1
			last = first + (min(count, len(args))-1)*spec.step
		case spec.divisor > 1:
			last = first + (len(args)-first)/spec.divisor - 1
		case spec.last < 0:
			last = len(args) + spec.last
		}
		for i := first; i <= last && i < len(args); i += spec.step {
			keys = append(keys, args[i])
		}
	}
	return keys
}

// Keys returns the keys that args name.
func (c *Command) Keys(args []string) []string { return c.AppendKeys(nil, args) }

// Creates returns the keys that args would create if they were missing. A
// command that moves or stores data creates only its destination.
func (c *Command) Creates(args []string) []string {
	if c.creates != nil && c.Accepts(len(args)) {
		return c.creates(args)
	}
	keys := c.Keys(args)
	switch c.Name {
	case "RENAME", "RENAMENX", "COPY", "SMOVE", "LMOVE", "BLMOVE", "RPOPLPUSH", "BRPOPLPUSH":
		return keys[min(1, len(keys)):]
	case "PFMERGE":
		return keys[:min(1, len(keys))]
	case "SET", "ZADD":
		if xx := IndexOf(args, 2, "XX"); xx > 2 || xx == 2 && c.Name == "ZADD" {
			return nil
		}
	case "XGROUP CREATE":
		if IndexOf(args, 5, "MKSTREAM") < 0 {
			return nil
		}
	}
	onlyReads := c.RunsScript && (strings.HasSuffix(c.Name, "_RO") || c.Script != nil && !slices.ContainsFunc(ScriptCalls(c.Script(args)), (*Command).MayWrite))
	if !c.MayWrite() || c.NeedsKey || onlyReads {
		return nil
	}
	if c.Group != "string" && !c.RunsScript && (len(keys) > 1 || c.ReadsKeyspace(args) || c.Group == "geo" && c.effects != nil) {
		keys = nil
		for _, effect := range c.AppendEffects(nil, args, nil) {
			keys = append(keys, effect.Key)
		}
	}
	return keys
}
