package command

import (
	"math"

	"github.com/rehearse/rehearse/harness/internal/reply"
)

// Shape says how a documented value is held against the real one. A nil Shape
// means exactly equal.
type Shape struct {
	Rule Rule
	// Item is the shape of each item, or of each value that Named leaves out.
	Item *Shape
	// Tuple gives the shape of each item by position.
	Tuple []*Shape
	// Named gives the shape of values by the name before them.
	Named map[string]*Shape
	// Kind is the kind expected where there is no real value to tell it.
	Kind     reply.Kind
	Min, Max int64
	// Ours is a setting's value on rehearse's servers, and Stock its default.
	Ours, Stock string
}

// Rule is one way to compare.
type Rule uint8

// The rules.
const (
	Ordered    Rule = iota // items in order, by Tuple and then Item
	Unordered              // items as a multiset
	Pairs                  // name and value pairs as a multiset
	Sample                 // any number of items that fit Item: the server's history decides
	Number                 // an integer from Min to Max
	UnixTime               // a plausible date, in units of Min milliseconds
	SameKind               // any value of the real one's kind
	Anything               // depends wholly on the installation
	Scores                 // exact, but a double may be spelt with more digits
	Version                // a dotted version number
	Hex                    // as many hex digits as the real value has
	Setting                // exact, or Stock where the real value is Ours
	InfoText               // the "name:value" lines of INFO; Named lists the exact ones
	ClientText             // the "name=value" lines of CLIENT LIST; Named lists the exact ones
	Payload                // a DUMP payload, whose last ten bytes tell the server's version
	ClientID               // names a connection; later steps may use it
	Excerpt                // some of the name and value pairs, in any order
	Ranked                 // items led by their scores, with ties in any order
	JSON                   // exact, but texts are compared as JSON
	Double                 // exact, but for how a module spells and rounds a double
	Distance               // as Double, for what is worked out in single precision
	Count                  // exact, but it may be in quotes, as older modules and web consoles print it
	Size                   // amounts of memory, at any depth: 0 where the real one is, and else above it
	Statistic              // at any depth, any number that is not negative where the real value is a number
)

var (
	scores   = &Shape{Rule: Scores}
	sameKind = &Shape{Rule: SameKind}
	anything = &Shape{Rule: Anything}
	text     = &Shape{Rule: SameKind, Kind: reply.Bulk}
	count    = between(0, math.MaxInt64)
	positive = between(1, math.MaxInt64)
	seconds  = &Shape{Rule: UnixTime, Kind: reply.Integer, Min: 1000}
	millis   = &Shape{Rule: UnixTime, Kind: reply.Integer, Min: 1}
)

// The shapes of a module's JSON documents, doubles and distances between vectors, at any depth.
var (
	Documents = &Shape{Rule: JSON}
	Doubles   = &Shape{Rule: Double}
	Distances = &Shape{Rule: Distance}
)

// Tally is the shape of a count of documents, and Statistics that of a module's times and other counters.
var (
	Tally      = &Shape{Rule: Count}
	Statistics = &Shape{Rule: Statistic}
)

// IsSpelling reports whether the shape only allows other spellings of each value, at any depth.
func (s *Shape) IsSpelling() bool {
	return s.Rule == Scores || s.Rule == JSON || s.Rule == Double || s.Rule == Distance
}

// Installed is the shape of a setting that tells where and how the server was installed.
var Installed = &Shape{Rule: SameKind, Kind: reply.Bulk}

type named = map[string]*Shape

func between(least, most int64) *Shape {
	return &Shape{Rule: Number, Kind: reply.Integer, Min: least, Max: most}
}

func each(item *Shape) *Shape      { return &Shape{Rule: Ordered, Item: item} }
func tuple(items ...*Shape) *Shape { return &Shape{Rule: Ordered, Tuple: items} }
func unordered(item *Shape) *Shape { return &Shape{Rule: Unordered, Item: item} }
func sample(item *Shape) *Shape    { return &Shape{Rule: Sample, Item: item} }

func pairs(others *Shape, byName named) *Shape {
	return &Shape{Rule: Pairs, Item: others, Named: byName}
}

func lines(rule Rule, exact ...string) *Shape {
	shape := &Shape{Rule: rule, Named: named{}}
	for _, name := range exact {
		shape.Named[name] = nil
	}
	return shape
}

// ItemAt returns the shape of the item at index.
func (s *Shape) ItemAt(index int) *Shape {
	switch {
	case s == nil || s.IsSpelling():
		return s
	case index < len(s.Tuple):
		return s.Tuple[index]
	}
	return s.Item
}

// ValueOf returns the shape of the value that goes with name.
func (s *Shape) ValueOf(name string) *Shape {
	if s == nil || s.IsSpelling() {
		return s
	}
	if shape, ok := s.Named[name]; ok {
		return shape
	}
	return s.Item
}
