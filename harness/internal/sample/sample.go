// Package sample finds the client code in a page, and the results that it states,
// and makes of it a program that tells which line printed what. It is pure.
package sample

import (
	"github.com/rehearse/rehearse/harness/internal/document"
)

// The languages in which a statement's value can be seen as well as its output.
const (
	Python     = "py"
	JavaScript = "js"
	TypeScript = "ts"
	Go         = "go"
)

// A Sample is a page's code in one language: one program, for an empty server.
// A place in it is an index into Lines plus one, as a line number is.
type Sample struct {
	// Name is that of its case, and File that of its page.
	Name, File string
	// Language is a file extension, and Tag the page's own word for it.
	Language, Tag string
	Lines         []Line
	Claims        []Claim
	// Typed is true if a person entered it bit by bit.
	Typed bool

	units []unit
}

// A Line is one line of code.
type Line struct {
	// Text lacks the block's indentation and any prompt.
	Text string
	// Number is the line in the page.
	Number int
	lexed

	// lead is the prose just above the line, if it starts a block.
	lead []string
	// source is the whole line, which a notebook's code does not have.
	source document.Line
	block  *document.Block
}

// A unit is code that stands together: a block, a cell, or one entry of a session.
type unit struct {
	from, to int
	kind     unitKind
}

type unitKind string

const (
	script unitKind = "script"
	entry  unitKind = "entry" // the value of each expression is printed
	cell   unitKind = "cell"  // the value of the last expression is its result
)

// Certainty is how surely a text states a result.
type Certainty uint8

// The certainties, from most to least.
const (
	// Saved text is what a session or a notebook shows.
	Saved Certainty = iota
	// Marked comments start with ">>>".
	Marked
	// Labelled comments start with an arrow or a word such as "Output:", as remarks also do.
	Labelled
	// Bare comments have no mark.
	Bare
)

// A Claim is a stated result.
type Claim struct {
	// Line is where the page states it, and Title the code that it is about.
	Line  int
	Title string
	// From and To are the places of that code; 0 if there is none.
	From, To  int
	Certainty Certainty
	// Stated holds its lines. Those after the first Sure ones may be a remark.
	Stated []string
	Sure   int

	// Under is true if it stands below the code, and may cover several statements.
	Under bool
	// OfOutput is true if its label speaks of output.
	OfOutput bool
	// Whole claims are about all that their code prints, whatever other claims say of it.
	Whole bool
	// OfValue claims are about the value of a cell, and not its output.
	OfValue bool
	// AnyOrder is true if the page says that the lines come in any order.
	AnyOrder bool
	// Raises is true if it names an error, so the program goes on after one.
	Raises bool
	// Prints is true if the code plainly prints, and Conditional if it need not be reached.
	Prints, Conditional bool
	// Unrunnable is why no program can give this result.
	Unrunnable string

	// tried is true if the code stands in a try block.
	tried bool
	place place
}

// wantsValue reports whether the value of the claim's last statement is to be reported.
func (c *Claim) wantsValue() bool {
	return c.To > 0 && !c.Prints && !c.Whole && c.Certainty != Saved || c.OfValue
}

// LineAt is the page's line for a place.
func (s *Sample) LineAt(place int) int { return s.Lines[min(max(place, 1), len(s.Lines))-1].Number }
