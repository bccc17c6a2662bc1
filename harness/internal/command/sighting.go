package command

import (
	"strconv"

	"github.com/rehearse/rehearse/harness/internal/reply"
)

// Sighting is what a reply says of one target: there, or gone.
type Sighting struct {
	Target Target
	Gone   bool
}

// Sightings reads a reply for which of the command's targets exist. A reply
// that a missing key would give counts as gone, though a live one may give it too.
func (c *Command) Sightings(args []string, v *reply.Value) (seen []Sighting) {
	if v.Kind == reply.Error && v.Text == "ERR no such key" && c.Group == "generic" && len(args) > 1 {
		return []Sighting{{Target{Key: args[1]}, true}}
	}
	if v.Kind == reply.Error || !c.Accepts(len(args)) || !c.ReadOnly && c.ifMissing == nil {
		return nil
	}
	targets := c.Targets(args)
	itemwise := c.itemwise && v.IsAggregate()
	switch {
	case itemwise && len(v.Items) != len(targets):
		return nil
	case c.ifMissing != nil && c.Fields != nil && !itemwise: // the reply is about the key
		targets = []Target{{Key: args[1]}}
	}
	for i, target := range targets {
		value := v
		if itemwise {
			value = &v.Items[i]
		}
		gone := c.IsNothing(value)
		if c.ifMissing != nil {
			expected := c.ifMissing(args)
			if gone = expected == value.Text && expected != "" || expected == nothing && gone; expected == "" {
				return nil
			}
		}
		if gone || itemwise || len(targets) == 1 || c.countsKeys && value.Text == strconv.Itoa(len(targets)) {
			seen = append(seen, Sighting{target, gone})
		}
	}
	return seen
}

// IsNothing reports whether v is what the command says of a missing key.
func (c *Command) IsNothing(v *reply.Value) bool {
	switch {
	case c.Lifetime != nil:
		return v.Text == "-2"
	case v.IsAggregate():
		return len(v.Items) == 0
	case v.Kind == reply.Status: // also as typed by hand
		return v.Text == "none" || v.Text == "nil" || v.Text == "0" && c.Group != "string"
	}
	return v.Kind == reply.Nil || v.Kind == reply.Integer && v.Text == "0"
}

// nothing stands for any reply that IsNothing accepts.
const nothing = "(nothing)"

func answers(text string) func([]string) string { return func([]string) string { return text } }

// countsFrom answers with the number of arguments from an index on, as a push does.
func countsFrom(index int) func([]string) string {
	return func(args []string) string { return strconv.Itoa(len(args) - index) }
}

func setsIfMissing(args []string) string {
	switch has := func(option string) bool { return IndexOf(args, 3, option) > 0 }; {
	case has("GET") || has("XX"):
		return nothing
	case has("NX"):
		return "OK"
	}
	return ""
}

func expiresIfMissing(args []string) string {
	if IsConditional(args) {
		return ""
	}
	return "0"
}
