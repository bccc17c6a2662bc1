// Package rule holds what is special about each family of commands: how to steer
// the server to the page's choice, how to judge that choice, and what the true
// reply is. It does no I/O of its own: a replay lends it a Wire.
package rule

import (
	"github.com/rehearse/rehearse/harness/internal/command"
	"github.com/rehearse/rehearse/harness/internal/compare"
	"github.com/rehearse/rehearse/harness/internal/observe"
	"github.com/rehearse/rehearse/harness/internal/reply"
	"github.com/rehearse/rehearse/harness/internal/state"
)

// Rule is the knowledge of one family. A page has its own, which may remember.
type Rule interface {
	// Plan says how one run of a command goes over the wire.
	Plan(t *Turn) (Plan, error)
	// Fits reports whether Redis could have given want.
	Fits(t *Trial, want *reply.Value, c *state.Call) bool
	// Truth returns a reply that Redis could have given, near to want if there is one.
	Truth(t *Trial, want *reply.Value, c *state.Call) reply.Value
}

// A watcher is a rule that also looks at the commands of other families.
type watcher interface {
	Before(t *Turn) error
	After(t *Turn) error
}

// Set is the rules for one page on one server.
type Set struct {
	run      *observe.Run
	byFamily [command.Families]Rule
	watchers []watcher
	streams  *streams
	topK     *heavyHitters
	names    names
	// from is the first step on this server, and past what its steps do to it.
	from int
	past *serverPast
}

// NewSet returns the rules for the steps of a run from one that starts on an empty server.
func NewSet(run *observe.Run, from int) *Set {
	s := &Set{run: run, from: from, streams: &streams{delivered: -1}, topK: &heavyHitters{upTo: from, sketches: map[state.Key]*topK{}}}
	expiry, indexes := &lifetimes{}, &searches{}
	s.watchers = []watcher{expiry, s.streams, indexes}
	s.byFamily = [command.Families]Rule{
		command.Plain: plain{}, command.Picks: picks{}, command.Scans: &scans{}, command.Rankings: rankings{}, command.Sorts: sorts{},
		command.Streams: s.streams, command.Lifetimes: expiry, command.Catalogue: catalogue{}, command.Clients: clients{},
		command.Descriptions: descriptions{}, command.Searches: indexes, command.Samples: &samples{}, command.HeavyHitters: s.topK,
	}
	return s
}

// plain is the rule for a command that its shape alone describes, and what other rules fall back on.
type plain struct{}

func (plain) Plan(*Turn) (Plan, error) { return Plan{}, nil }

func (plain) Fits(t *Trial, want *reply.Value, c *state.Call) bool {
	return t.Fits(want, c.Got, c.Command.Shape(c.Args))
}

func (plain) Truth(t *Trial, want *reply.Value, c *state.Call) reply.Value {
	truth := t.Corrected(c.Got)
	compare.OrderLike(&truth, want, c.Command.Shape(c.Args))
	return truth
}

// shownTexts returns each distinct string in a documented reply.
func shownTexts(want *reply.Value) (texts []string) {
	if want == nil {
		return nil
	}
	known := map[string]bool{}
	for v := range want.Walk() {
		if v.IsText() && !known[v.Text] {
			texts, known[v.Text] = append(texts, v.Text), true
		}
	}
	return texts
}

var scores = &command.Shape{Rule: command.Scores}
