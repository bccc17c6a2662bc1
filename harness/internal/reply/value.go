// Package reply holds the value of a Redis reply, and converts it from RESP,
// from redis-cli's text and to redis-cli's text.
package reply

import (
	"iter"
	"strconv"
)

// Kind is the type of a value.
type Kind uint8

// The kinds that a server sends.
const (
	Nil Kind = iota
	// Status is a simple string. On a page it is any unquoted text, which may
	// also be a value that was printed raw or typed by hand.
	Status
	Error
	Integer
	Bulk
	Double
	Bool
	BigNumber
	Verbatim
	Array
	Set
	Map // Items alternate between keys and values
	Push
)

// The kinds that only a page shows.
const (
	// Elision stands for any number of items.
	Elision Kind = iota + Push + 1
	// Placeholder stands for one value. Text is the name it is captured under,
	// if any. Items holds one empty value when the page fixes its kind.
	Placeholder
)

// MaxDepth is how deeply aggregates may nest.
const MaxDepth = 128

// Value is one reply, or one item of it.
type Value struct {
	Kind Kind
	// Position is the number that a page gives the first item after an
	// elision; otherwise 0.
	Position int32
	Text     string
	Items    []Value
}

// String returns a bulk string.
func String(text string) Value { return Value{Kind: Bulk, Text: text} }

// Int returns an integer.
func Int(n int64) Value { return Value{Kind: Integer, Text: strconv.FormatInt(n, 10)} }

// List returns an array.
func List(items ...Value) Value { return Value{Kind: Array, Items: items} }

// IsAggregate reports whether the value holds items.
func (v Value) IsAggregate() bool { return v.Kind >= Array && v.Kind <= Push }

// IsText reports whether the value is a string, quoted or not.
func (v Value) IsText() bool { return v.Kind == Bulk || v.Kind == Status || v.Kind == Verbatim }

// IsStatus reports whether the value is that simple string.
func (v Value) IsStatus(text string) bool { return v.Kind == Status && v.Text == text }

// AsInt returns the number in an integer, or in a page's bare text.
func (v Value) AsInt() (int64, bool) {
	if v.Kind != Integer && v.Kind != Status {
		return 0, false
	}
	n, err := strconv.ParseInt(v.Text, 10, 64)
	return n, err == nil
}

// Listed returns the items of an aggregate, or else the value alone.
func (v Value) Listed() []Value {
	if v.IsAggregate() {
		return v.Items
	}
	return []Value{v}
}

// Walk yields the value and everything inside it, parents first.
func (v *Value) Walk() iter.Seq[*Value] {
	return func(yield func(*Value) bool) { v.walk(yield) }
}

func (v *Value) walk(yield func(*Value) bool) bool {
	if !yield(v) {
		return false
	}
	for i := 0; v.IsAggregate() && i < len(v.Items); i++ {
		if !v.Items[i].walk(yield) {
			return false
		}
	}
	return true
}

// Contains reports whether any of the values, or anything inside, is of that kind.
func Contains(values []Value, kind Kind) bool {
	for i := range values {
		if values[i].Kind == kind || Contains(values[i].Items, kind) {
			return true
		}
	}
	return false
}

// Clone returns a deep copy.
func Clone(values []Value) []Value {
	if values == nil {
		return nil
	}
	copies := make([]Value, len(values))
	for i, v := range values {
		v.Items = Clone(v.Items)
		copies[i] = v
	}
	return copies
}
